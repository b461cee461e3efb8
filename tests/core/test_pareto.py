"""Sorting and crowding against their definitions."""

import math

import numpy as np
import pytest

from app.core.pareto import compute_crowding_distances, compute_ranks


def generate_cases(objective_count):
    """Yield costs and violations. Coarse grids give ties and duplicates."""
    rng = np.random.default_rng(objective_count)
    for trial in range(60):
        count = int(rng.integers(1, 45))
        costs = rng.integers(0, rng.choice([2, 5, 10**6]), (count, objective_count)) - 1.5
        costs[rng.random(count) < rng.choice([0, 0, 0.2, 1])] = math.nan
        yield costs, rng.choice([0, 0, 0.5, 2, math.inf], count) if trial % 2 else None


def peel_fronts(costs, violations):
    rows, violations = costs.tolist(), [0] * len(costs) if violations is None else violations

    def is_dominating(a, b):
        if math.isnan(rows[a][0]) or math.isnan(rows[b][0]):
            return not math.isnan(rows[a][0])
        if violations[a] or violations[b]:
            return violations[a] < violations[b]
        return rows[a] != rows[b] and all(x <= y for x, y in zip(rows[a], rows[b], strict=True))

    ranks, remaining = np.empty(len(rows), int), set(range(len(rows)))
    for rank in range(len(rows)):
        front = [b for b in remaining if not any(is_dominating(a, b) for a in remaining)]
        ranks[front] = rank
        remaining -= set(front)
    return ranks


def measure_crowding(front):
    distances = np.zeros(len(front))
    for column in front.T:
        order = sorted(range(len(front)), key=column.__getitem__)
        for below, row, above in zip(order, order[1:], order[2:], strict=False):
            distances[row] += (column[above] - column[below]) / (np.ptp(column) or 1)
        distances[[order[0], order[-1]]] = math.inf
    return distances


@pytest.mark.parametrize("objective_count", [2, 3, 4, 7])
def test_ranks_equal_repeated_removal_of_non_dominated_rows(objective_count):
    for costs, violations in generate_cases(objective_count):
        np.testing.assert_array_equal(compute_ranks(costs, violations), peel_fronts(costs, violations))


@pytest.mark.parametrize("objective_count", [2, 3, 7])
def test_crowding_equals_the_definition_in_each_front(objective_count):
    for costs, violations in generate_cases(objective_count):
        ranks = compute_ranks(costs, violations)
        distances = compute_crowding_distances(costs, ranks)
        assert not np.isnan(distances).any()
        for rank in set(ranks[~np.isnan(costs[:, 0])]):
            np.testing.assert_allclose(distances[ranks == rank], measure_crowding(costs[ranks == rank]))


def test_worked_example():
    costs = np.array([[0, 10], [1, 6], [3, 4], [4, 0], [2, 7], [4, 7]], float)
    ranks = compute_ranks(costs)
    assert ranks.tolist() == [0, 0, 0, 0, 1, 2]
    assert compute_crowding_distances(costs, ranks)[:4] == pytest.approx([math.inf, 1.35, 1.35, math.inf])


def test_empty_costs_have_no_ranks():
    assert compute_ranks(np.empty((0, 2))).tolist() == []
