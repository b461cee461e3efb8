import pytest

from app.config import Change, RunConfig
from app.engine.loop import SliceBudget, advance_run
from app.problems import PROBLEMS
from app.runs.replay.inspection import compute_findings

SEEDS = range(100, 108)
ONEMAX, WORD = {"kind": "onemax", "length": 200}, {"kind": "word"}
GREEDY = {"population": 30, "selection": {"kind": "tournament", "size": 8}}
FAILURE_CASES = [
    ("lost_alleles", ONEMAX, {"population": 20, "mutation": {"kind": "none"}}, 100),
    ("lost_alleles", WORD, {"population": 30, "mutation": {"kind": "none"}}, 100),
    ("random_search", ONEMAX, {"mutation": {"per_gene": 0.3}}, 300),
    ("random_search", {"kind": "tsp", "cities": 40}, {"mutation": {"per_gene": 0.4}}, 400),
    ("flat_wheel", ONEMAX, {"selection": {"kind": "roulette"}}, 100),
    ("converged", {"kind": "deceptive"}, GREEDY | {"mutation": {"per_gene": 0.005}}, 200),
    ("converged", {"kind": "tsp", "cities": 40}, GREEDY | {"mutation": {"kind": "none"}}, 200),
    (
        "converged",
        {"kind": "benchmark", "name": "rastrigin"},
        GREEDY | {"mutation": {"kind": "gaussian", "range_share": 0.001}},
        600,
    ),
]


def build_config(problem, algorithm, seed, generations, **overrides):
    stop = {"generations": generations}
    return RunConfig.model_validate(
        {"problem": problem, "algorithm": algorithm, "seed": seed, "stop": stop} | overrides
    )


def run_to_final_state(config):
    return advance_run(config, None, SliceBudget()).state


@pytest.mark.parametrize(("kind", "problem", "algorithm", "generations"), FAILURE_CASES)
def test_failure_is_detected_and_suggested_fix_improves_result(kind, problem, algorithm, generations):
    detected_count = improved_count = 0
    for seed in SEEDS:
        config = build_config(problem, algorithm, seed, generations)
        original_state = run_to_final_state(config)
        for finding in compute_findings(config, original_state)[:1]:
            assert finding["kind"] == kind
            fork = finding["cure"]["fork"]
            corrected_state = run_to_final_state(
                config.apply_change(Change(algorithm=fork["algorithm"]), fork["generation"] + 1)
            )
            detected_count += 1
            improved_count += (
                config.problem.sign * (corrected_state.best.value - original_state.best.value) > 0
            )
    assert detected_count >= 0.6 * len(SEEDS)
    assert improved_count >= 0.75 * detected_count


@pytest.mark.parametrize("kind", PROBLEMS.kinds)
def test_default_preset_has_no_findings(kind):
    config, state = RunConfig.model_validate({"problem": {"kind": kind}, "seed": 5}), None
    for _ in range(6):
        result = advance_run(config, state, SliceBudget(generations=25, seconds=0.3))
        state = result.state
        assert compute_findings(config, state) == []


@pytest.mark.parametrize("algorithm", [{}, {"selection": {"kind": "sigma"}}, {"population": 20}])
def test_improving_run_has_no_findings(algorithm):
    for generations in (25, 60, 150):
        config = build_config({"kind": "onemax", "length": 1000}, algorithm, 1, generations)
        assert compute_findings(config, run_to_final_state(config)) == []


def test_convergence_to_optimum_has_no_findings():
    config = build_config({"kind": "onemax", "length": 10}, {"mutation": {"kind": "none"}}, 1, 100)
    state = run_to_final_state(config)
    assert (state.population.genomes == 1).all()
    assert compute_findings(config, state) == []


def test_swarm_at_global_optimum_has_no_findings():
    config = RunConfig.model_validate({"problem": {"kind": "benchmark"}, "preset": "swarm", "seed": 1})
    state = run_to_final_state(config)
    assert 0 < state.best.value < 0.1
    assert compute_findings(config, state) == []


def test_recent_edit_suppresses_findings():
    settings = ONEMAX, {"selection": {"kind": "roulette"}}, 1
    edits = [{"generation": 50, "algorithm": {"population": 80}}]
    early, late = (build_config(*settings, generations, edits=edits) for generations in (55, 90))
    assert compute_findings(early, run_to_final_state(early)) == []
    assert compute_findings(late, run_to_final_state(late))[0]["cure"]["fork"]["generation"] == 49
