"""Invariants of every search algorithm on every compatible problem."""

import numpy as np
import pytest

from app.algorithms import ALGORITHMS
from app.algorithms.evolution_strategy import EvolutionStrategy
from app.algorithms.searcher import SequentialSearch
from app.config import RunConfig
from app.core.stop import StopCriteria
from app.engine import checkpoints, serialization
from app.engine.loop import SliceBudget, advance_run, compute_next_state
from app.problems import PROBLEMS

SEARCHERS = [
    kind
    for kind, algorithm_type in ALGORITHMS.kinds.items()
    if issubclass(algorithm_type, SequentialSearch | EvolutionStrategy)
]
PROBLEM_INSTANCES = {
    kind: RunConfig.model_validate({"problem": {"kind": kind}}).problem for kind in PROBLEMS.kinds
}
COMPATIBLE_PAIRS = [
    (s, p)
    for s in SEARCHERS
    for p in PROBLEM_INSTANCES
    if ALGORITHMS.kinds[s].is_compatible(PROBLEM_INSTANCES[p])
]


@pytest.fixture(params=COMPATIBLE_PAIRS, ids="-".join)
def config(request):
    searcher, problem = request.param
    size = {"children": 17} if searcher == "evolution_strategy" else {"block": 17}
    settings = {
        "problem": PROBLEM_INSTANCES[problem],
        "algorithm": {"kind": searcher} | size,
        "stop": {},
        "seed": 5,
    }
    return RunConfig.model_validate(settings)


def are_arrays_equal(first, second):
    return np.array_equal(first, second, equal_nan=True)


def test_reports_valid_genomes_and_correct_values(config):
    problem, state = config.problem, advance_run(config, None, SliceBudget(12)).state
    rows = [problem.genome.to_json(genes) for genes in (state.best.genes, *state.population.genomes)]
    assert are_arrays_equal(
        problem.evaluate_population(problem.genome.parse_rows(rows, "rows")).values,
        [state.best.value, *state.population.values],
    )
    assert not (problem.sign * state.population.values > problem.sign * state.best.value).any()
    assert serialization.encode_json(serialization.serialize_frame(problem, state, 0.0))


def test_resumes_from_checkpoint(config):
    uninterrupted, first = (
        advance_run(config, None, SliceBudget(9)),
        advance_run(config, None, SliceBudget(4)),
    )
    for state in (checkpoints.from_bytes(checkpoints.to_bytes(first.state)), first.state, first.state):
        assert (
            advance_run(config, state, SliceBudget(5)).records.tobytes()
            == uninterrupted.records[4:].tobytes()
        )


@pytest.mark.parametrize("limit", [1, 40])
def test_stops_exactly_at_evaluation_limit(config, limit):
    result = advance_run(config.with_fields(stop=StopCriteria(evaluations=limit)), None, SliceBudget())
    assert (result.stop_reason, result.state.evaluations) == ("evaluations", limit)


def test_observer_receives_every_trial_and_count_stops_at_target(config):
    if config.algorithm.kind == "local_search":
        pytest.skip("It prices moves without building their tours, and reports the edges that it changed.")
    problem, phase = config.problem, config.get_phase(0)
    state = compute_next_state(config, phase, None)
    observed = state.population.values.tolist()

    def record_stage(stage, plan, result):
        if stage == "trials":
            assert are_arrays_equal(problem.evaluate_population(result).values, plan["values"])
        if stage in ("trials", "evaluation"):
            observed.extend(plan.get("values", result))

    for _ in range(8):
        unobserved_state, state = (
            compute_next_state(config, phase, state),
            compute_next_state(config, phase, state, record_stage),
        )
        assert checkpoints.to_bytes(state) == checkpoints.to_bytes(unobserved_state)
    assert len(observed) == state.evaluations
    if problem.relative:  # No record is kept across generations, and no target can be set.
        assert state.best.value == state.population.values[np.argmax(problem.sign * state.population.values)]
        return
    best_index = np.nanargmax(problem.sign * np.array(observed))
    assert state.best.value == observed[best_index]

    result = advance_run(
        config.with_fields(stop=StopCriteria(target=state.best.value, generations=8)), None, SliceBudget()
    )
    assert (result.stop_reason, result.state.evaluations) == ("target", best_index + 1)
