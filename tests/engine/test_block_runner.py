"""Blocks of generations must be indistinguishable from single steps."""

import random
from dataclasses import astuple, replace

import numpy as np
import pytest

from app.algorithms import ALGORITHMS
from app.algorithms.genetic import Genetic
from app.config import RunConfig, list_compatible_algorithms
from app.engine import block_runner, loop
from app.engine.loop import SliceBudget, advance_run, replay_generations
from app.engine.snapshot_schedule import SnapshotCollector
from app.engine.traced_generation import BlockBuffers
from app.problems import PROBLEMS as PROBLEM_REGISTRY

PROBLEMS = {
    "bits": {"kind": "onemax", "length": 40},
    "integers": {"kind": "word"},
    "reals": {"kind": "benchmark", "name": "rastrigin", "dimensions": 5},
    "permutation": {"kind": "queens"},
}
# docs/development/native-loop.md lists these.
TRACED_KINDS = {
    "selection": {"tournament", "roulette", "sigma"},
    "crossover": {"none", "one_point", "two_point", "n_point", "uniform", "arithmetic", "blend", "sbx"}
    | {"order", "pmx", "cycle"},
    "mutation": {
        "none",
        "bit_flip",
        "reset",
        "creep",
        "gaussian",
        "polynomial",
        "swap",
        "insert",
        "inversion",
    },
    "survival": {"generational"},
}
GENETIC = {"kind": "genetic", "population": 12}


@pytest.fixture(autouse=True)
def block_sizes(monkeypatch):
    """Start blocks at once, whatever the machine's speed, and return the size of each one that succeeds."""
    sizes, compute_block = [], BlockBuffers.compute_block

    def compute_counted_block(buffers, state, seed, count):
        if result := compute_block(buffers, state, seed, count):
            sizes.append(count)
        return result

    monkeypatch.setattr(block_runner, "TRACE_DELAY", 1)
    monkeypatch.setattr(block_runner, "BLOCK_SECONDS", 1000)
    monkeypatch.setattr(BlockBuffers, "compute_block", compute_counted_block)
    return sizes


def build_config(problem, algorithm=GENETIC, stop=None, **fields):
    stop = stop or {"generations": 40}
    return RunConfig.model_validate(
        {"problem": problem, "algorithm": algorithm, "stop": stop, "seed": 3} | fields
    )


def run_slice(config, budget):
    collector = SnapshotCollector()
    result = advance_run(config, None, budget, collector)
    return result, [result.state, *(state for state, _ in collector.snapshots)]


def compare_with_single_steps(config, budget=None):
    """Assert that `config` gives the same records, states and stop reason with and without blocks."""
    result, states = run_slice(config, budget or SliceBudget())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loop, "create_block_runner", lambda *_: None)
        expected, expected_states = run_slice(config, budget or SliceBudget())
    assert result.stop_reason == expected.stop_reason
    assert result.records.dtype == expected.records.dtype
    for name in result.records.dtype.names:
        np.testing.assert_array_equal(result.records[name], expected.records[name], name)
    np.testing.assert_equal(list(map(astuple, states)), list(map(astuple, expected_states)))
    return result


def list_operator_choices(problem):
    return Genetic.get_operator_choices(build_config(problem).problem)


@pytest.mark.parametrize("genome", PROBLEMS)
def test_every_operator_gives_the_same_run(genome, block_sizes):
    for field, kinds in list_operator_choices(PROBLEMS[genome]).items():
        for kind in kinds if field != "first_population" else ():
            block_sizes.clear()
            compare_with_single_steps(build_config(PROBLEMS[genome], GENETIC | {field: {"kind": kind}}))
            assert sum(block_sizes) > 30 or kind not in TRACED_KINDS.get(field, ()), (field, kind)


@pytest.mark.parametrize("seed", range(16))
def test_random_combinations_give_the_same_run(seed, block_sizes):
    rng, problem = random.Random(seed), list(PROBLEMS.values())[seed % len(PROBLEMS)]
    choices = list_operator_choices(problem)
    algorithm = GENETIC | {"population": rng.randint(3, 30), "elites": rng.randint(0, 2)}
    for field, kinds in TRACED_KINDS.items():
        algorithm[field] = {"kind": rng.choice(sorted(kinds.intersection(choices[field])))}
    if algorithm["crossover"]["kind"] != "none":
        algorithm["crossover"] |= {"rate": rng.random(), "children": rng.randint(1, 2)}
    algorithm["selection"] |= (
        {"epsilon": rng.choice([0, 0.3]), "winner": rng.choice(["best", "wheel"])}
        if algorithm["selection"]["kind"] == "tournament"
        else {"sampling": rng.choice(["spins", "universal"])}
    )
    compare_with_single_steps(build_config(problem, algorithm, {"generations": 150}, seed=seed))
    assert sum(block_sizes) > 130


def test_every_algorithm_gives_the_same_run(block_sizes):
    traced_kinds = set()
    for kind in list_compatible_algorithms(build_config(PROBLEMS["reals"]).problem):
        if ALGORITHMS.kinds[kind].is_external:
            continue
        block_sizes.clear()
        compare_with_single_steps(build_config(PROBLEMS["reals"], {"kind": kind}, {"generations": 20}))
        traced_kinds |= {kind} if block_sizes else set()
    assert traced_kinds >= {"genetic", "differential_evolution", "particle_swarm"}


@pytest.mark.parametrize(
    "add_on",
    [
        {"islands": {"count": 2, "interval": 7}},
        {"catastrophe": {"stall": 3}},
        {"random_immigrants": {}},
        {"self_adaptation": {}},
        {"fitness_sharing": {}},
    ],
)
def test_an_add_on_gives_the_same_run(add_on):
    compare_with_single_steps(build_config(PROBLEMS["bits"], GENETIC | add_on))


@pytest.mark.parametrize("algorithm", [GENETIC, {"kind": "differential_evolution", "population": 12}])
@pytest.mark.parametrize(
    "stop",
    [
        {"generations": 77},
        {"evaluations": 1000},
        {"evaluations": 1000, "exact": True},
        {"evaluations": 1200, "exact": True},
        {"target": 0, "tolerance": 0.01},
        {"stall": 6},
        {"mean": 0.05},
        {"mean_stall": 5},
        {"deviation": 0.01},
    ],
)
def test_a_block_ends_at_the_generation_that_meets_a_criterion(algorithm, stop, block_sizes):
    config = build_config(PROBLEMS["reals"] | {"name": "sphere"}, algorithm, stop)
    assert compare_with_single_steps(config).stop_reason == next(iter(stop))
    assert block_sizes


def test_a_step_that_reads_the_target_gives_the_same_run(monkeypatch):
    def run_generation(algorithm, problem, state, stop, rng, observer):
        evaluation_count = algorithm.population if stop.target is None else algorithm.population + 2
        result = algorithm.step_population(problem, state, algorithm.population, rng, observer)
        return replace(result, evaluations=evaluation_count)

    monkeypatch.setattr(Genetic, "run_generation", run_generation)
    compare_with_single_steps(build_config(PROBLEMS["bits"], stop={"generations": 20, "target": 40}))


def test_a_block_respects_the_limits_of_a_slice(block_sizes):
    config = build_config(PROBLEMS["bits"], stop={"generations": 1000})
    assert len(compare_with_single_steps(config, SliceBudget(generations=50)).records) == 50
    assert compare_with_single_steps(config, SliceBudget(max_generation=61)).stop_reason == "limit"
    state = advance_run(config, None, SliceBudget(generations=50)).state
    assert len(advance_run(config, state, SliceBudget(seconds=0)).records) == 1
    assert block_sizes


def test_a_time_limit_ends_a_run_of_blocks(block_sizes):
    result = advance_run(build_config(PROBLEMS["bits"], stop={"seconds": 0.1}), None, SliceBudget())
    assert result.stop_reason == "seconds"
    assert block_sizes


def test_edits_apply_at_their_generations_in_a_run_and_in_a_replay(block_sizes):
    edits = [
        {"generation": 30, "algorithm": {"population": 21}},
        {"generation": 55, "seed": 9},
        {"generation": 90, "algorithm": {"fitness_sharing": {}}},  # It adds a column to the records.
    ]
    config = build_config(PROBLEMS["bits"], stop={"generations": 95}, edits=edits)
    records = compare_with_single_steps(config).records
    block_sizes.clear()
    state = replay_generations(config, None, 80, 1000)
    assert (state.generation, state.mean, state.deviation) == records[["generation", "mean", "deviation"]][
        80
    ].item()
    assert sum(block_sizes) > 60


@pytest.mark.parametrize(
    ("problem", "population"),
    [
        ({"kind": "royal_road"}, 12),  # It has an observation log.
        ({"kind": "onemax", "length": 2000}, 12),  # Only every eighth generation has a hash.
        ({"kind": "tsp"}, 12),
        (
            {"kind": "function", "expression": "sqrt(x - 9.9)", "bounds": [[0, 10]]},
            4,
        ),  # Most values are NaN.
    ],
)
def test_a_long_run_is_the_same(problem, population, block_sizes):
    compare_with_single_steps(
        build_config(problem, GENETIC | {"population": population}, {"generations": 300})
    )
    assert sum(block_sizes) > 280


def test_the_best_individual_keeps_its_identity_while_it_is_unbeaten(block_sizes):
    config = build_config(PROBLEMS["bits"], stop={"generations": 1000})
    state = advance_run(config, None, SliceBudget(900)).state
    block_sizes.clear()
    assert advance_run(config, state, SliceBudget()).state.best is state.best
    assert block_sizes


def test_slow_generations_are_single_steps(monkeypatch, block_sizes):
    monkeypatch.setattr(block_runner, "BLOCK_SECONDS", 1e-6)
    advance_run(build_config(PROBLEMS["bits"]), None, SliceBudget())
    assert not block_sizes


def test_trials_share_one_trace(monkeypatch, block_sizes):
    config = build_config(PROBLEMS["bits"])
    advance_run(config, None, SliceBudget())
    monkeypatch.setattr(block_runner, "TracedGeneration", None)
    block_sizes.clear()
    compare_with_single_steps(config.with_fields(seed=4))
    assert sum(block_sizes) == 40


@pytest.mark.parametrize(
    "kind", [kind for kind, problem in PROBLEM_REGISTRY.kinds.items() if problem.has_full_warmup]
)
def test_every_problem_gives_the_same_run(kind, monkeypatch):
    monkeypatch.setattr(block_runner, "MIN_BLOCK_SIZE", 2)
    problem = RunConfig.model_validate({"problem": {"kind": kind}}).problem
    if "genetic" in list_compatible_algorithms(problem):
        compare_with_single_steps(build_config({"kind": kind}, GENETIC, {"generations": 8}))
