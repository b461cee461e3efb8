"""NSGA-II, NSGA-III and MOEA/D: faults that none may have, and what each is known to achieve."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evoscope as evo
from app.config import RunConfig, list_compatible_algorithms
from app.core.feasibility import VIOLATION
from app.core.objectives import OBJECTIVES, REFERENCE_POINT
from app.core.pareto import compute_ranks
from app.engine import checkpoints, serialization
from app.engine.loop import SliceBudget, advance_run, compute_next_state, trace_generation
from tests.support.optimizers import build_config, run_to_end

FORMULAS = [
    "min x\nmax x",
    "min x\nmin 2x",
    "min 0x\nmax 0y",
    "max -x^2 - 3\nmin -(x - y)^2",
    "min sqrt(x) + y\nmin log(y) - x",
    "max 1e300 sin(x y)\nmin z\nmin floor(x)",
    "min sqrt(-1 - x^2)\nmin x",
    "min x\nmin y\nx + y >= 0.9",
    "min x\nmax y\nx^2 <= -1",
    "min x\nmin sqrt(y)\nsqrt(x) <= 0.5",
]


@pytest.fixture(scope="module", params=["nsga2", "nsga3", "moead"])
def algorithm(request):
    return {"kind": request.param}


def build_problem(expressions, bounds=(-1, 1)):
    return {"kind": "multiobjective_function", "expressions": expressions, "bounds": [list(bounds)]}


def build_benchmark(name, **settings):
    return {"kind": "multiobjective", "name": name} | settings


def get_objectives(result):
    return result.state.population.columns[OBJECTIVES]


@settings(max_examples=40)
@given(
    expressions=st.sampled_from(FORMULAS),
    bounds=st.sampled_from(
        [(-1, 1), (2, 2), (0.1, 0.7), (-1e100, 1e100), (1e9, 1e9 + 1e-3), (-1e-200, 3e-200)]
    ),
    size=st.sampled_from([2, 5, 8]),
    seed=st.integers(0, 2**53 - 1),
)
def test_generations_are_valid_and_replayable(algorithm, expressions, bounds, size, seed):
    config = build_config(build_problem(expressions, bounds), algorithm | {"population": size}, seed)
    problem, phase, space = config.problem, config.get_phase(0), config.problem.objective_space
    state = compute_next_state(config, phase, None)
    for _ in range(4):
        previous, stored = state, checkpoints.to_bytes(state)
        state = compute_next_state(config, phase, previous)
        assert checkpoints.to_bytes(previous) == stored
        traced_state, trace = trace_generation(config, phase, checkpoints.from_bytes(stored))
        assert checkpoints.to_bytes(traced_state) == checkpoints.to_bytes(state)

        population, genomes = state.population, state.population.genomes
        candidates = np.vstack((previous.population.genomes, trace.recording.subpopulations[0].genomes))
        np.testing.assert_array_equal(candidates[trace.origins], genomes)
        assert len(genomes) == state.evaluations - previous.evaluations == size
        assert ((bounds[0] <= genomes) & (genomes <= bounds[1])).all()
        fresh = problem.evaluate_population(genomes)
        for name, column in fresh.columns.items():
            np.testing.assert_array_equal(population.columns[name], column)
        np.testing.assert_array_equal(space.rank_population(population), space.rank_population(fresh))

        front = fresh.columns[OBJECTIVES][space.find_front(fresh)]
        assert state.metrics["front_size"] == len(front) >= min(previous.metrics["front_size"], 1)
        if len(front):
            assert state.best.value == space.compute_hypervolume(
                front, state.auxiliary_state[REFERENCE_POINT]
            )
        else:
            assert math.isnan(state.best.feasible_value)
    assert serialization.encode_json(serialization.serialize_frame(problem, state, 0.0))


@pytest.mark.parametrize("kind", ["nsga2", "nsga3"])
def test_no_discarded_individual_has_an_earlier_front_than_a_survivor(kind):
    config = build_config(
        build_benchmark("dtlz2"), {"kind": kind, "population": 11, "mutation": {"per_gene": 1}}
    )
    state = compute_next_state(config, config.get_phase(0), None)
    for _ in range(20):
        state, trace = trace_generation(config, config.get_phase(1), state)
        genomes = np.vstack((trace.before.genomes, trace.recording.subpopulations[0].genomes))
        ranks = compute_ranks(config.problem.evaluate_population(genomes).columns[OBJECTIVES])
        assert len(set(trace.origins)) == 11
        assert ranks[trace.origins].max() <= np.delete(ranks, trace.origins).min()


@pytest.mark.parametrize(
    ("name", "hypervolume"), [("zdt1", 0.868), ("zdt2", 0.534), ("zdt3", 1.32), ("dtlz2", 0.69)]
)
def test_default_run_reaches_the_front(algorithm, name, hypervolume):
    state = run_to_end(build_benchmark(name), algorithm, generations=250).state
    assert state.best.value > hypervolume
    assert state.metrics["igd"] < (0.08 if name == "dtlz2" else 0.01)


def test_maximising_a_negated_objective_gives_the_same_run(algorithm):
    results = [
        run_to_end(build_problem(f"min x^2 + y^2\n{line}"), algorithm, generations=20)
        for line in ("min (x - 1)^2 + y", "max -((x - 1)^2 + y)")
    ]
    np.testing.assert_array_equal(*(result.state.population.genomes for result in results))
    np.testing.assert_array_equal(*(result.records["best"] for result in results))


def test_spread_does_not_depend_on_units(algorithm):
    problem = build_problem("min 1000000 x\nmin 1 - x + y", (0, 1))
    first = np.sort(
        get_objectives(run_to_end(problem, algorithm | {"population": 21}, generations=100))[:, 0]
    )
    assert np.diff(first, prepend=0, append=1e6).max() < 0.13e6


def test_front_lies_on_the_boundary_of_a_small_feasible_region(algorithm):
    problem = build_problem("min x\nmin y\n(x - 3)^2 + (y - 3)^2 <= 0.01", (-5, 5))
    result = run_to_end(problem, algorithm | {"population": 20}, generations=300)
    assert math.isnan(result.records["best"][0])
    assert not result.state.population.columns[VIOLATION].any()
    assert np.median(np.hypot(*(get_objectives(result) - 3).T)) == pytest.approx(0.1, abs=0.005)
    assert result.state.best.value > 0


@pytest.mark.parametrize("generations", [0, 1])
def test_stops_at_generation_limit(algorithm, generations):
    state = run_to_end(build_benchmark("zdt1"), algorithm | {"population": 6}, generations=generations).state
    assert (state.generation, state.evaluations) == (generations, 6 * (generations + 1))


@pytest.mark.parametrize("limit", [2, 7, 40])
def test_exact_budget_leaves_no_invented_objectives(algorithm, limit):
    settings = build_benchmark("dtlz2"), algorithm | {"population": 6}
    result = run_to_end(*settings, evaluations=limit, exact=True)
    config, population = build_config(*settings), result.state.population
    is_evaluated = ~np.isnan(get_objectives(result)[:, 0])
    assert (result.state.evaluations, is_evaluated.sum()) == (limit, min(limit, 6))
    expected = config.problem.evaluate_population(population.genomes[is_evaluated]).columns[OBJECTIVES]
    np.testing.assert_array_equal(get_objectives(result)[is_evaluated], expected)
    assert advance_run(config, result.state, SliceBudget(2)).state.evaluations == limit + 12


def test_target_and_stall_apply_to_the_hypervolume():
    result = run_to_end(build_benchmark("zdt1"), {}, target=0.5)
    assert result.stop_reason == "target"
    assert result.records["best"][-2] < 0.5 <= result.records["best"][-1]
    result = run_to_end(build_benchmark("zdt1"), {"population": 20}, stall=7)
    assert result.stop_reason == "stall"
    assert result.state.generation - result.records["best"].argmax() == 7
    assert result.state.best.value > 0


@pytest.mark.parametrize("rule", ["mean", "mean_stall", "deviation"])
def test_stop_rules_on_individual_values_are_rejected(rule):
    with pytest.raises(ValueError, match=f"{rule} cannot be used"):
        build_config(build_benchmark("zdt1"), {}, **{rule: 1})


def test_algorithms_are_offered_only_for_their_number_of_objectives():
    multiple, single = (
        set(list_compatible_algorithms(RunConfig.model_validate({"problem": {"kind": kind}}).problem))
        - {"external"}
        for kind in ("multiobjective", "benchmark")
    )
    assert multiple == {"nsga2", "nsga3", "moead"}
    assert not multiple & single


@pytest.mark.parametrize("kind", ["nsga2", "nsga3"])
@pytest.mark.parametrize("size", [3, 31])
def test_population_can_change_during_a_run(kind, size):
    edits = [{"generation": 3, "algorithm": {"population": size}}]
    config = {
        "problem": build_benchmark("dtlz2"),
        "algorithm": {"kind": kind, "population": 10},
        "edits": edits,
    }
    assert len(advance_run(RunConfig.model_validate(config), None, SliceBudget(4)).state.population) == size


@pytest.mark.parametrize("kind", ["multiobjective", "multiobjective_tour", "multiobjective_knapsack"])
def test_every_offered_operator_gives_valid_genomes(kind):
    config = build_config({"kind": kind}, {})
    for field, operators in config.algorithm.get_operator_choices(config.problem).items():
        for operator in operators:
            for algorithm in ("nsga2",) if field == "selection" else ("nsga2", "moead"):
                settings = {"kind": algorithm, "population": 5, field: {"kind": operator}}
                genomes = run_to_end({"kind": kind}, settings, generations=2).state.population.genomes
                assert [config.problem.genome.get_validation_error(genes) for genes in genomes] == [None] * 5


def test_reference_directions_beat_crowding_with_many_objectives():
    igds = {
        kind: run_to_end(
            build_benchmark("dtlz2", objectives=5), {"kind": kind}, generations=100
        ).state.metrics["igd"]
        for kind in ("nsga2", "nsga3")
    }
    assert igds["nsga3"] < 0.85 * igds["nsga2"]


@pytest.mark.parametrize(
    ("name", "decomposition", "finds_interior"),
    [
        ("zdt2", "weighted_sum", False),
        ("zdt1", "weighted_sum", True),
        ("zdt2", "tchebycheff", True),
        ("zdt2", "pbi", True),
    ],
)
def test_only_weighted_sums_miss_a_concave_front(name, decomposition, finds_interior):
    result = run_to_end(
        build_benchmark(name), {"kind": "moead", "decomposition": decomposition}, generations=250
    )
    interior_count = (np.abs(get_objectives(result)[:, 0] - 0.5) < 0.49).sum()
    assert interior_count > 40 if finds_interior else interior_count == 0


def test_infeasible_population_reports_no_hypervolume():
    problem = {
        "kind": "multiobjective_function",
        "bounds": [[0, 10]],
        "expressions": ["x", "max y", "y >= 30"],
    }
    result = evo.solve(problem, stop={"generations": 2}, seed=1)
    assert (result.best.value, result.best.feasible, len(result.front.objectives)) == (0, False, 0)
