import math
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.core.feasibility import VIOLATION, apply_feasibility_rules, argsort_individuals, sum_violations
from app.core.population import Population
from app.core.state import StepResult, build_next_state
from app.core.stop import StopCriteria
from app.engine import checkpoints

NAN, INF = math.nan, math.inf


def create_population(values, violations):
    values = np.array(values, float)
    return Population(values[:, None].copy(), values, values, {VIOLATION: np.array(violations, float)})


def advance_state(state, values, violations, discarded=None):
    return build_next_state(
        state, StepResult(create_population(values, violations), 1, discarded=discarded), -1
    )


def test_violation_sums_positive_constraint_values():
    constraint_values = np.array([[-1, 0], [2, -5], [1, 0.5], [NAN, -1], [-INF, 0]])
    assert sum_violations(constraint_values).tolist() == [0, 2, 1.5, INF, 0]


def test_individuals_sort_by_violation_then_value():
    population = create_population([1, 9, NAN, 5, 0, 2], [2, 0, 0, 0, 1, 1])
    assert argsort_individuals(population, -1).tolist() == [3, 1, 4, 5, 0, 2]
    assert argsort_individuals(population, 1).tolist() == [1, 3, 5, 4, 0, 2]


def test_infeasible_fitness_is_the_worst_feasible_plus_the_violation():
    parents, offspring = apply_feasibility_rules(
        create_population([7, 1], [0, 2]), create_population([3, NAN, 0], [0, 0.5, INF]), -1
    )
    assert parents.fitness == pytest.approx([7, 9])
    assert offspring.fitness == pytest.approx([3, 7.5, NAN], nan_ok=True)


@given(
    st.floats(-1e300, 1e300), st.floats(-1e300, 1e300), st.floats(1e-300, 1e300), st.sampled_from([-1.0, 1.0])
)
def test_feasible_fitness_always_beats_infeasible(feasible_value, infeasible_value, violation, sign):
    parents, offspring = apply_feasibility_rules(
        create_population([feasible_value], [0]), create_population([infeasible_value], [violation]), sign
    )
    assert sign * parents.fitness[0] > sign * offspring.fitness[0]


def test_best_is_the_least_violation_until_one_is_feasible():
    state = advance_state(None, [1, 2], [3, 2])
    assert (state.best.value, state.best.violation) == (2, 2)
    assert np.isnan([state.best.feasible_value, *astuple(state.statistics)[:4]]).all()
    assert checkpoints.from_bytes(checkpoints.to_bytes(state)).best.violation == 2
    state = advance_state(state, [0, 8], [5, 1])
    assert (state.best.value, state.best.generation, state.steady_since) == (8, 1, 1)
    state = advance_state(state, [0, 50, 70], [0.1, 0, 0])
    assert (state.best.value, state.best.violation, astuple(state.statistics)) == (50, 0, (50, 60, 70, 10, 0))
    state = advance_state(state, [0], [1e-9], discarded=create_population([1, 40], [1, 0]))
    assert (state.best.value, state.best.violation) == (40, 0)


@pytest.mark.parametrize(("reason", "limit"), [("target", 10), ("mean", 10), ("deviation", 1)])
def test_infeasible_population_meets_no_stop_criterion(reason, limit):
    stop = StopCriteria(**{reason: limit})
    assert stop.get_stop_reason(advance_state(None, [1, 1], [1, 1]), -1, 0) is None
    assert stop.get_stop_reason(advance_state(None, [1, 1], [0, 1]), -1, 0) == reason


def test_one_feasible_individual_is_not_convergence():
    assert StopCriteria(deviation=1).get_stop_reason(advance_state(None, [1, 5, 9], [0, 1, 1]), -1, 0) is None
