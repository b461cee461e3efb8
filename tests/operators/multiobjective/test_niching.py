import numpy as np
import pytest

from app.core.random import create_rng
from app.operators.multiobjective.niching import (
    associate_points,
    compute_intercepts,
    find_extreme_points,
    sample_niching_order,
)


def test_extreme_points_are_nearest_the_axes():
    costs = np.array([[0.5, 5], [0.01, 10], [1, 0.0001], [30, 0]])
    assert find_extreme_points(costs, np.zeros(2), np.array([1.0, 10])).tolist() == [2, 1]


def test_intercepts_solve_the_hyperplane():
    points = np.random.default_rng(1).random((5, 5))
    assert compute_intercepts(points.copy()) == pytest.approx(1 / np.linalg.solve(points, np.ones(5)))
    assert not np.isfinite(compute_intercepts(np.ones((3, 3)))).all()


def test_points_join_the_line_at_the_least_perpendicular_distance():
    points, directions = np.split(np.random.default_rng(1).random((50, 4)), [30])
    units = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    expected = np.linalg.norm(points[:, None] - (points @ units.T)[..., None] * units, axis=2)
    niches, distances = associate_points(points, directions)
    assert niches.tolist() == expected.argmin(axis=1).tolist()
    assert distances == pytest.approx(expected.min(axis=1))


def test_each_admission_fills_an_emptiest_niche_and_an_empty_one_takes_its_nearest():
    rng = np.random.default_rng(1)
    for seed in range(50):
        niches, distances, counts = rng.integers(0, 5, 14), rng.random(14), rng.integers(0, 3, 5)
        order = sample_niching_order(niches, distances, counts.copy(), create_rng(seed, 0)).argsort()
        for position, row in enumerate(order):
            assert counts[niches[row]] == counts[niches[order[position:]]].min()
            assert counts[niches[row]] or distances[row] == distances[niches == niches[row]].min()
            counts[niches[row]] += 1
