import math

import numpy as np

from app.core.objectives import OBJECTIVES, REFERENCE_POINT, ObjectiveSpace
from app.core.problem import EvaluationContext
from app.core.random import create_rng

NAMES, GOALS = ("cost", "strength"), ("min", "max")


def build_population(space, objectives, context=None):
    return space.build_population(np.zeros((len(objectives), 1)), np.array(objectives, float), context)


def test_value_is_the_box_to_the_reference_point_and_infinite_rows_are_undefined():
    space = ObjectiveSpace(NAMES, GOALS, np.array([10.0, 0]))
    population = build_population(space, [[8, 3], [11, -1], [-math.inf, 5], [9, 1], [9, 5]])
    np.testing.assert_array_equal(population.values, [6, 0, math.nan, 1, 5])
    assert np.isnan(population.columns[OBJECTIVES][2]).all()
    assert space.find_front(population).tolist() == [0, 4]
    assert space.compute_hypervolume(population.columns[OBJECTIVES][[0, 4]], space.reference_point) == 8


def test_first_defined_generation_fixes_an_undeclared_reference_point():
    space, context = ObjectiveSpace(NAMES, GOALS), EvaluationContext(0, create_rng(1, 0), {})
    build_population(space, [[math.nan, 1]], context)
    assert context.auxiliary_state == {}
    build_population(space, [[0, 0], [10, 100], [5, 50], [1e9, 0]], context)
    build_population(space, [[500, -500]], context)
    assert context.auxiliary_state[REFERENCE_POINT].tolist() == [11, -10]
