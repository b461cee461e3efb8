import numpy as np
import pytest

from app.operators.multiobjective.directions import build_reference_directions, find_neighborhoods


@pytest.mark.parametrize(
    ("objective_count", "count"), [(2, 2), (2, 100), (3, 2), (3, 91), (3, 100), (15, 100)]
)
def test_directions_are_distinct_points_of_the_simplex(objective_count, count):
    directions = build_reference_directions(objective_count, count)
    assert np.unique(directions, axis=0).shape == (count, objective_count)
    assert directions.min() >= 0
    np.testing.assert_allclose(directions.sum(axis=1), 1)
    assert (directions == 1).sum() == min(count, objective_count)


def test_full_lattice_has_equal_steps():
    assert set((build_reference_directions(3, 91) * 12).round(9).flat) == set(range(13))


def test_neighborhood_holds_the_nearest_directions():
    assert find_neighborhoods(2, 5, 3).tolist() == [[0, 1, 2], [1, 0, 2], [2, 1, 3], [3, 2, 4], [4, 3, 2]]
    assert find_neighborhoods(2, 2, 20).tolist() == [[0, 1], [1, 0]]
