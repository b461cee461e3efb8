"""Hypervolume and IGD against brute force."""

import math
from itertools import combinations

import moocore
import numpy as np
import pytest

from app.core.indicators import compute_hypervolume, compute_igd


def sum_by_inclusion_exclusion(costs, reference):
    return sum(
        (-1) ** (size + 1) * np.maximum(reference - np.max(subset, axis=0), 0).prod()
        for size in range(1, len(costs) + 1)
        for subset in combinations(costs, size)
    )


@pytest.mark.parametrize("objective_count", [2, 3, 4, 5])
def test_hypervolume_equals_inclusion_exclusion(objective_count):
    rng = np.random.default_rng(objective_count)
    for _ in range(40):  # With ties, dominated points, and points on and beyond the reference point.
        grid_size = rng.choice([4, 1000])
        costs = rng.integers(0, grid_size + 2, (rng.integers(0, 8), objective_count)) / grid_size - 2
        reference = np.full(objective_count, -1.0)
        expected = sum_by_inclusion_exclusion(costs, reference)
        assert compute_hypervolume(costs, reference) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("objective_count", [2, 3])
@pytest.mark.parametrize("decimals", [1, 9])
def test_hypervolume_of_a_large_front_equals_moocore(objective_count, decimals):
    costs = np.random.default_rng(1).dirichlet([1] * objective_count, 500).round(decimals)
    reference = np.linspace(0.9, 1.2, objective_count)
    assert compute_hypervolume(costs, reference) == pytest.approx(moocore.hypervolume(costs, reference))


def test_many_objective_estimate_is_repeatable_and_ignores_units():
    scales = 10.0 ** np.arange(7)
    costs, reference = np.random.default_rng(1).dirichlet([1] * 7, 8) * scales, 1.1 * scales
    volume = compute_hypervolume(costs, reference)
    assert volume == compute_hypervolume(costs, reference)
    assert volume == pytest.approx(sum_by_inclusion_exclusion(costs, reference), rel=0.03)
    assert compute_hypervolume(costs + reference, reference) == 0


@pytest.mark.parametrize("objective_count", [2, 3, 4, 6])
def test_igd_is_the_mean_distance_to_the_nearest_point(objective_count):
    points, true_front = np.split(np.random.default_rng(1).random((50, objective_count)), [13])
    expected = np.mean([min(math.dist(point, target) for point in points) for target in true_front])
    assert compute_igd(points, true_front.T.copy()) == pytest.approx(expected)
    assert math.isnan(compute_igd(points[:0], true_front.T.copy()))
