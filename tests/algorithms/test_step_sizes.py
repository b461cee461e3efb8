import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.algorithms.add_ons.step_sizes import apply_one_fifth_rule
from app.core.genomes import Bits, Reals
from app.engine import checkpoints
from app.engine.loop import compute_next_state, trace_generation
from tests.support.optimizers import build_config, run_to_end

SPHERE = {"kind": "benchmark", "name": "sphere", "dimensions": 8}
ONE_PLUS_ONE = {
    "kind": "evolution_strategy",
    "parents": 1,
    "children": 1,
    "survival": "plus",
    "crossover": {"kind": "none"},
}


@pytest.mark.parametrize(
    ("offspring_scores", "exponent"),
    [([0, 1, 1, 2, math.nan], 0), ([1, 1, 1, 1, 1], -1 / 8), ([0, 0, 0, 0, 0], 1 / 2)],
)
def test_rule_is_neutral_at_one_success_in_five(offspring_scores, exponent):
    genome, scores = Reals(10, np.array([[0.0], [1.0]]).repeat(10, 1)), np.array(offspring_scores, float)
    step_sizes = apply_one_fifth_rule(np.full((5, 10), 0.1), genome, np.ones(5), scores, -1.0)
    np.testing.assert_allclose(step_sizes, 0.1 * math.exp(exponent))


def test_rule_keeps_a_mutation_rate_of_one_change_per_genome():
    assert apply_one_fifth_rule(np.full((1, 1), 0.1), Bits(10), np.ones(1), np.zeros(1), 1.0) == 0.1


def test_rule_holds_the_success_rate_near_a_fifth_and_records_the_step_size():
    records = run_to_end(SPHERE, ONE_PLUS_ONE | {"one_fifth_rule": True}, generations=1500).records
    assert 0.12 < (np.diff(records["best"]) < 0).mean() < 0.22
    assert records["best"][-1] < 1e-12
    assert records["step_size"][0] == pytest.approx(0.1)
    assert records["step_size"][-1] < 1e-6


RULE = ONE_PLUS_ONE | {"one_fifth_rule": True}


def build_problem(expression, bounds=(-1, 1), goal="min"):
    return {"kind": "function", "expression": expression, "bounds": [list(bounds)], "goal": goal}


@given(st.lists(st.tuples(st.floats(), st.floats()), min_size=1, max_size=10), st.sampled_from([1.0, -1.0]))
def test_rule_follows_the_success_rate_for_any_scores(pairs, sign):
    parents, offspring = np.array(pairs).T.copy()
    parent_scores, offspring_scores = (np.fmax(sign * scores, -np.inf) for scores in (parents, offspring))
    genome = Reals(1, np.array([[0.0], [1.0]]))
    step_size = apply_one_fifth_rule(np.full((1, 1), 0.1), genome, parents, offspring, sign).item()
    assert np.sign(step_size - 0.1) == np.sign(5 * (offspring_scores > parent_scores).sum() - len(pairs))


@settings(max_examples=25)
@given(
    expression=st.sampled_from(
        ["x", "-x^2 - 3", "0x", "sqrt(x) + y", "1e300 sin(x y) + z", "sqrt(-1 - x^2)"]
    ),
    bounds=st.sampled_from([(-1, 1), (2, 2), (0.1, 0.7), (-1e100, 1e100), (-1e-200, 3e-200)]),
    goal=st.sampled_from(["min", "max"]),
    encoding=st.sampled_from(["real", "gray"]),
    sizes=st.sampled_from([(1, 1), (1, 5), (2, 3)]),
    survival=st.sampled_from(["plus", "comma"]),
    seed=st.integers(0, 2**53 - 1),
)
def test_rule_gives_valid_and_replayable_generations(
    expression, bounds, goal, encoding, sizes, survival, seed
):
    algorithm = RULE | {"parents": sizes[0], "children": sizes[1], "survival": survival}
    config = build_config(build_problem(expression, bounds, goal) | {"encoding": encoding}, algorithm, seed)
    problem, phase = config.problem, config.get_phase(0)
    state = compute_next_state(config, phase, None)
    for _ in range(8):
        previous, stored = state, checkpoints.to_bytes(state)
        state = compute_next_state(config, phase, previous)
        assert checkpoints.to_bytes(previous) == stored
        traced_state = trace_generation(config, phase, checkpoints.from_bytes(stored))[0]
        assert checkpoints.to_bytes(traced_state) == checkpoints.to_bytes(state)
        assert state.evaluations - previous.evaluations == sizes[1]
        points = problem.decode_points(state.population.genomes)
        assert ((bounds[0] <= points) & (points <= bounds[1])).all()
        assert 0 < state.metrics["step_size"] <= 1
        np.testing.assert_equal(
            problem.evaluate_population(state.best.genes[None]).values[0], state.best.value
        )
        assert math.isnan(state.best.value) <= np.isnan(state.population.values).all()
        if survival == "plus":
            np.testing.assert_array_equal(state.statistics.best, state.best.value)


@pytest.mark.parametrize(("goal", "expected"), [("min", 0.1), ("max", 0.7)])
def test_rule_reaches_either_bound(goal, expected):
    assert (
        run_to_end(build_problem("x - 5", (0.1, 0.7), goal), RULE, generations=200).state.best.genes
        == expected
    )


@pytest.mark.parametrize(
    ("stop", "expected"), [({"generations": 0}, 1), ({"generations": 1}, 2), ({"evaluations": 7}, 7)]
)
def test_rule_stops_at_the_limit(stop, expected):
    assert run_to_end(SPHERE, RULE, **stop).state.evaluations == expected


def test_rule_does_not_drift_on_a_plateau():
    def measure_displacement(seed):
        first, last = (
            run_to_end(build_problem("0x"), RULE, seed, generations=count).state for count in (0, 5)
        )
        return (last.population.genomes[0] - first.population.genomes[0]).item()

    displacements = [measure_displacement(seed) for seed in range(100)]
    assert abs(np.mean(displacements)) < 4 * np.std(displacements) / 10
