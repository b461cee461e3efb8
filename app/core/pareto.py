"""Non-dominated sorting and crowding distances of `costs`: a row of minimised objectives per individual."""

import math

import numpy as np

from app.core.arrays import Floats, Indices
from app.core.sorting import argsort_keys
from app.jit.decorators import kernel

NO_VIOLATIONS = np.empty(0)  # What a kernel takes as the violations of an unconstrained problem.
_BLOCK_LENGTH = 32  # A loop over whole blocks needs no scalar remainder.


def compute_ranks(costs: Floats, violations: Floats | None = None) -> Indices:
    """Return the index of each row's front in `costs`, from 0. A row of NaN is undefined, and ranks last.

    Rows with positive `violations` follow the feasible ones, with a front for each distinct violation.
    """
    return assign_ranks(costs, NO_VIOLATIONS if violations is None else violations, sort_objectives(costs))


def compute_crowding_distances(costs: Floats, ranks: Indices) -> Floats:
    """Return the crowding distance (Deb et al., 2002) of each row of `costs` within its front in `ranks`.

    It is the sum, over the objectives, of the gap between the row's two neighbours as a fraction of the front's
    range. The first and last row in any objective get infinity; of equal costs, the earlier row comes first.
    """
    return sum_neighbor_gaps(costs, ranks, sort_objectives(costs))


@kernel
def sort_objectives(costs: Floats) -> Indices:
    """Return, for each objective, the rows of `costs` in stable increasing order, with NaN last."""
    count, objective_count = costs.shape
    orders, keys = np.empty((objective_count, count), np.int64), np.empty(count)
    for objective in range(objective_count):
        for row in range(count):
            keys[row] = costs[row, objective] if costs[row, objective] < math.inf else math.inf
        order = argsort_keys(keys)
        for position in range(count):
            orders[objective, position] = order[position]
    return orders


@kernel
def assign_ranks(costs: Floats, violations: Floats, orders: Indices) -> Indices:
    """Return `compute_ranks` of `costs` and `violations`, given their `orders` from `sort_objectives`."""
    count = len(costs)
    feasible_rows, infeasible_rows, keys = (
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.empty(count),
    )
    feasible_count, infeasible_count = 0, 0
    for row in range(count):
        if math.isnan(costs[row, 0]):
            continue
        if len(violations) and violations[row] > 0:
            infeasible_rows[infeasible_count], keys[infeasible_count] = row, violations[row]
            infeasible_count += 1
        else:
            feasible_rows[feasible_count] = row
            feasible_count += 1
    ranks = _rank_by_dominance(costs, orders, feasible_rows[:feasible_count])
    last_rank, last_violation = -1, 0.0
    for row in range(count):
        last_rank = max(last_rank, ranks[row])
    for index in argsort_keys(keys[:infeasible_count]):
        last_rank += keys[index] > last_violation
        ranks[infeasible_rows[index]], last_violation = last_rank, keys[index]
    for row in range(count):
        ranks[row] = last_rank + 1 if ranks[row] < 0 else ranks[row]
    return ranks


@kernel
def _rank_by_dominance(costs: Floats, orders: Indices, rows: Indices) -> Indices:
    """Return the front of each of `rows` among them, and -1 for the other rows of `costs`.

    A row's front follows the last front of the rows that dominate it. Each cost is replaced by its position among
    the distinct ones, so that a comparison takes 32 bits. A dominating row then has a smaller sum, and in order of
    the sums each row needs one vectorised pass over those before it.
    """
    count, objective_count = costs.shape
    levels, sums = np.empty((objective_count, count), np.int32), np.zeros(count, np.int64)
    for objective in range(objective_count):
        level, previous_cost = 0, -math.inf
        for position in range(count):
            row = orders[objective, position]
            level += costs[row, objective] > previous_cost
            levels[objective, row], previous_cost = level, costs[row, objective]
            sums[row] += level
    starts = np.zeros(objective_count * count + 2, np.int64)  # A counting sort by `sums`.
    for row in rows:
        starts[sums[row] + 1] += 1
    for total in range(1, len(starts)):
        starts[total] += starts[total - 1]
    capacity = len(rows) + _BLOCK_LENGTH
    sorted_rows, sorted_levels = (
        np.empty(len(rows), np.int64),
        np.zeros((objective_count, capacity), np.int32),
    )
    for row in rows:
        position = starts[sums[row]]
        sorted_rows[position], starts[sums[row]] = row, position + 1
        for objective in range(objective_count):
            sorted_levels[objective, position] = levels[objective, row]

    # An entry of `next_ranks` stays 0, and so has no effect, until the rows with larger sums are reached.
    ranks, next_ranks, bounds = np.full(count, -1), np.zeros(capacity, np.int32), np.empty(capacity, np.int32)
    first, second, third = sorted_levels[0], sorted_levels[1], sorted_levels[min(2, objective_count - 1)]
    smaller_count = 0
    for position in range(len(rows)):
        while sums[sorted_rows[smaller_count]] < sums[sorted_rows[position]]:
            next_ranks[smaller_count] = ranks[sorted_rows[smaller_count]] + 1
            smaller_count += 1
        length = (smaller_count + _BLOCK_LENGTH - 1) // _BLOCK_LENGTH * _BLOCK_LENGTH
        for objective in range(3, objective_count):  # The last pass takes three objectives at once.
            limit = sorted_levels[objective, position]
            for other in range(length):
                bound = next_ranks[other] if objective == 3 else bounds[other]
                bounds[other] = bound * (sorted_levels[objective, other] <= limit)
        rank, x, y, z = np.int32(0), first[position], second[position], third[position]
        for other in range(length):
            is_dominated = (first[other] <= x) & (second[other] <= y) & (third[other] <= z)
            bound = bounds[other] if objective_count > 3 else next_ranks[other]
            rank = max(rank, np.int32(bound & -np.int32(is_dominated)))
        ranks[sorted_rows[position]] = rank
    return ranks


@kernel
def sum_neighbor_gaps(costs: Floats, ranks: Indices, orders: Indices) -> Floats:
    """Return `compute_crowding_distances` of `costs` and `ranks`, given their `orders` from `sort_objectives`."""
    count = len(costs)
    distances, lows, highs = np.zeros(count), np.empty(count), np.empty(count)
    below, above, last_rows = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.int64)
    for objective in range(costs.shape[1]):
        for row in range(count):
            above[row] = last_rows[row] = -1
        for position in range(count):  # One pass links the neighbours of all fronts.
            row = orders[objective, position]
            rank = ranks[row]
            below[row], highs[rank] = last_rows[rank], costs[row, objective]
            if last_rows[rank] < 0:
                lows[rank] = costs[row, objective]
            else:
                above[last_rows[rank]] = row
            last_rows[rank] = row
        for row in range(count):
            span = highs[ranks[row]] - lows[ranks[row]]
            if below[row] < 0 or above[row] < 0:
                distances[row] = math.inf
            elif span > 0:
                distances[row] += (costs[above[row], objective] - costs[below[row], objective]) / span
    return distances
