"""Faults that no continuous optimiser may have, on random boxes, sizes and seeds."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evoscope as evo
from app.engine import checkpoints, serialization
from app.engine.loop import SliceBudget, advance_run, compute_next_state, trace_generation
from tests.support.optimizers import build_config, run_to_end

ALGORITHMS = {
    "shade": {"kind": "differential_evolution"},
    "classic": {"kind": "differential_evolution", "strategy": "rand_1", "scale": 0.9},
    "swarm": {"kind": "particle_swarm"},
    "ring": {"kind": "particle_swarm", "topology": "ring"},
    "cma_es": {"kind": "cma_es"},
}
ELITIST_KINDS = ("differential_evolution", "particle_swarm")
EXPRESSIONS = [
    "x",
    "-x^2 - 3",
    "0x",
    "sqrt(x) + y",
    "1e300 sin(x y) + z",
    "floor(x) + log(y)",
    "sqrt(-1 - x^2)",
]


@pytest.fixture(scope="module", params=ALGORITHMS)
def algorithm(request):
    return ALGORITHMS[request.param]


def build_problem(expression, bounds=(-1, 1), goal="min"):
    return {"kind": "function", "expression": expression, "bounds": [list(bounds)], "goal": goal}


@settings(max_examples=12)
@given(
    expression=st.sampled_from(EXPRESSIONS),
    bounds=st.sampled_from(
        [(-1, 1), (2, 2), (0.1, 0.7), (-1e100, 1e100), (1e9, 1e9 + 1e-3), (-1e-200, 3e-200)]
    ),
    goal=st.sampled_from(["min", "max"]),
    size=st.sampled_from([4, 5, 9]),
    seed=st.integers(0, 2**53 - 1),
)
def test_generations_are_valid_and_replayable(algorithm, expression, bounds, goal, size, seed):
    config = build_config(build_problem(expression, bounds, goal), algorithm | {"population": size}, seed)
    problem, phase = config.problem, config.get_phase(0)
    state = compute_next_state(config, phase, None)
    for _ in range(8):
        previous, stored = state, checkpoints.to_bytes(state)
        state = compute_next_state(config, phase, previous)
        assert checkpoints.to_bytes(previous) == stored
        traced_state = trace_generation(config, phase, checkpoints.from_bytes(stored))[0]
        assert checkpoints.to_bytes(traced_state) == checkpoints.to_bytes(state)
        genomes, values = state.population.genomes, state.population.values
        assert len(genomes) == state.evaluations - previous.evaluations
        assert len(genomes) == size or state.metrics["population_size"] == len(genomes)
        assert ((bounds[0] <= genomes) & (genomes <= bounds[1])).all()
        np.testing.assert_array_equal(
            problem.evaluate_population(np.vstack((genomes, state.best.genes))).values,
            [*values, state.best.value],
        )
        assert not (problem.sign * values > problem.sign * state.best.value).any()
        assert math.isnan(state.best.value) <= np.isnan(values).all()
        if algorithm["kind"] in ELITIST_KINDS:
            assert not (problem.sign * values < problem.sign * previous.population.values).any()
            assert (np.isnan(values) <= np.isnan(previous.population.values)).all()
    assert serialization.encode_json(serialization.serialize_frame(problem, state, 0.0))


@pytest.mark.parametrize(("goal", "expected"), [("min", [0.1, 0.7]), ("max", [0.7, 0.1])])
def test_reaches_either_bound(algorithm, goal, expected):
    result = run_to_end(build_problem("x - y - 5", (0.1, 0.7), goal), algorithm, generations=300)
    assert result.state.best.genes == pytest.approx(expected, abs=1e-9)


def test_finds_an_optimum_on_a_constraint(algorithm):
    @evo.problem(evo.reals(2, -2, 2), goal="min", constraints=lambda x: [1 - x[0] - x[1]])
    def squared_norm(x):
        return x @ x

    best = evo.solve(
        squared_norm, algorithm=algorithm | {"population": 20}, stop={"generations": 100}, seed=1
    ).best
    assert best.feasible
    assert best.value == pytest.approx(0.5, abs=0.01)


def test_undefined_values_rank_last(algorithm):
    result = run_to_end(build_problem("sqrt(x) + sqrt(y)", goal="max"), algorithm, generations=200)
    assert result.state.best.value == pytest.approx(2)


@pytest.mark.parametrize("generations", [0, 1])
def test_stops_at_generation_limit(algorithm, generations):
    result = run_to_end(build_problem("x y"), algorithm | {"population": 6}, generations=generations)
    assert (result.state.generation, result.state.evaluations) == (generations, 6 * (generations + 1))


@pytest.mark.parametrize("limit", [7, 8, 40])
def test_stops_at_evaluation_limit_and_can_continue(algorithm, limit):
    settings = build_problem("x y"), algorithm | {"population": 6}
    state = run_to_end(*settings, evaluations=limit).state
    assert state.evaluations == limit
    continued = advance_run(build_config(*settings), state, SliceBudget(2)).state
    assert (len(continued.population), continued.evaluations) == (6, limit + 12)


def test_does_not_drift_on_a_plateau(algorithm):
    problem, settings = build_problem("0x + 0y"), algorithm | {"population": 20}
    means = [
        run_to_end(problem, settings, seed, generations=5).state.population.genomes.mean()
        for seed in range(60)
    ]
    assert abs(np.mean(means)) < 4 * np.std(means) / math.sqrt(len(means))
