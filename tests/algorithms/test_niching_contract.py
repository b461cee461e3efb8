"""Faults that no niching method may have, on random objectives, sizes and seeds, and on every genome type."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evoscope as evo
from app.engine import checkpoints, serialization
from app.engine.loop import compute_next_state, trace_generation
from tests.support.operator_cases import find_genome_errors
from tests.support.optimizers import build_config, run_to_end

ALGORITHMS = {
    "sharing": {"fitness_sharing": {"radius": 0.5}, "selection": {"kind": "roulette"}},
    "sharing-mixing": {"fitness_sharing": {"radius": 0.5}, "survival": {"kind": "mixing"}},
    "deterministic": {"survival": {"kind": "crowding"}},
    "probabilistic": {"survival": {"kind": "crowding", "rule": "probabilistic"}},
    "cellular": {"kind": "cellular"},
}
EXPRESSIONS = ["x", "-x^2 - 3", "0x", "sqrt(x) + y", "1e308 sin(x y)", "sqrt(-1 - x^2)"]


@pytest.fixture(scope="module", params=ALGORITHMS)
def algorithm(request):
    return ALGORITHMS[request.param]


def assert_generations_are_valid(config, generation_count):
    problem, phase = config.problem, config.get_phase(0)
    state = compute_next_state(config, phase, None)
    for _ in range(generation_count):
        previous, stored = state, checkpoints.to_bytes(state)
        state = compute_next_state(config, phase, previous)
        assert checkpoints.to_bytes(previous) == stored
        traced_state, trace = trace_generation(config, phase, checkpoints.from_bytes(stored))
        assert checkpoints.to_bytes(traced_state) == checkpoints.to_bytes(state)
        genomes, values = state.population.genomes, state.population.values
        assert len(genomes) == state.evaluations - previous.evaluations == config.algorithm.population
        assert not find_genome_errors(problem.genome, genomes)
        np.testing.assert_array_equal(
            problem.evaluate_population(np.vstack((genomes, state.best.genes))).values,
            [*values, state.best.value],
        )
        assert np.isnan(state.best.value) <= np.isnan(values).all()
        if state.population.fitness is values:
            assert not (problem.sign * trace.child_values > problem.sign * state.best.value).any()
            assert not problem.sign * state.statistics.best < problem.sign * previous.statistics.best
        assert state.metrics["entropy"] >= 0
    assert serialization.encode_json(serialization.serialize_frame(problem, state, 0.0))


@settings(max_examples=12)
@given(
    expression=st.sampled_from(EXPRESSIONS),
    bounds=st.sampled_from([(-1, 1), (2, 2), (-1e100, 1e100), (-1e-200, 3e-200)]),
    goal=st.sampled_from(["min", "max"]),
    size=st.sampled_from([2, 3, 5, 9]),
    seed=st.integers(0, 2**53 - 1),
)
def test_generations_are_valid_elitist_and_replayable(algorithm, expression, bounds, goal, size, seed):
    problem = {"kind": "function", "expression": expression, "bounds": [list(bounds)], "goal": goal}
    algorithm = algorithm | {"population": size, "mutation": {"per_gene": 1}}
    assert_generations_are_valid(build_config(problem, algorithm, seed), 5)


@pytest.mark.parametrize("kind", ["onemax", "diophantine", "queens", "tsp", "maze", "regression"])
def test_every_genome_type_is_supported(algorithm, kind):
    assert_generations_are_valid(build_config({"kind": kind}, algorithm | {"population": 7}), 2)


def test_approaches_an_optimum_on_a_constraint(algorithm):
    @evo.problem(evo.reals(2, -2, 2), goal="min", constraints=lambda x: [1 - x[0] - x[1]])
    def squared_norm(x):
        return x @ x

    best = evo.solve(
        squared_norm, algorithm=algorithm | {"population": 30}, stop={"generations": 60}, seed=1
    ).best
    assert best.feasible
    assert best.value == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    ("stop", "expected"),
    [({"generations": 0}, 6), ({"generations": 1}, 12), ({"evaluations": 15, "exact": True}, 15)],
)
def test_stops_at_the_limit(algorithm, stop, expected):
    assert (
        run_to_end({"kind": "multimodal"}, algorithm | {"population": 6}, **stop).state.evaluations
        == expected
    )
