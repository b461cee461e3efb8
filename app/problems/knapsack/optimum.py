"""The exact optimum, which marks the curve and ends a run. The search never uses it."""

import math
from typing import NamedTuple

import numpy as np

from app.core.arrays import BoolArray, Floats, Indices

# These bound the time, since the optimum is computed during a request.
_MAX_TABLE_SIZE, _MAX_STATES = 3 * 10**7, 2 * 10**6
_STATES_PER_STEP = 300  # The fixed cost of one step, in states.
_BISECTION_STEPS = 26


class _Relaxation(NamedTuple):
    """A Lagrangian relaxation. No packing is worth more than `bound` less the `costs` of its deviations."""

    bound: float
    costs: Floats  # For each item, the loss from reversing its entry in `packed`.
    packed: BoolArray
    fractional_count: float


def compute_optimum(weights: Indices, values: Indices, capacity: int) -> int | None:
    """Return the greatest value within `capacity`, or None if proving it would take too long."""
    is_useful = (weights > 0) & (weights <= capacity) & (values > 0)
    free_value = int(values[weights == 0].sum())
    weights, values = weights[is_useful], values[is_useful]
    if weights.sum() <= capacity:
        return free_value + int(values.sum())
    divisor = int(np.gcd.reduce(weights))
    weights, capacity = weights // divisor, capacity // divisor
    is_small = max(len(weights), 30) * capacity <= _MAX_TABLE_SIZE
    optimum = (_fill_table if is_small else search_core)(weights, values, capacity)
    return None if optimum is None else free_value + optimum


def _fill_table(weights: Indices, values: Indices, capacity: int) -> int:
    best_by_capacity = np.zeros(capacity + 1, np.int64)
    for weight, value in zip(weights, values, strict=True):
        with_item = best_by_capacity[: capacity + 1 - weight] + value
        np.maximum(best_by_capacity[weight:], with_item, out=best_by_capacity[weight:])
    return int(best_by_capacity[-1])


def search_core(weights: Indices, values: Indices, capacity: int) -> int | None:
    """Return the optimum by dynamic programming over deviations from the relaxation, cheapest first.

    `weights` must be from 1 to `capacity`, with a greater sum. The result is None after `_MAX_STATES` states.
    """
    order = np.argsort(weights / values, kind="stable")
    weights, values = weights[order], values[order]
    relaxation = _relax(weights, values, capacity, 0, 0)
    best = _compute_best_swap(weights, values, capacity, relaxation.packed)
    relaxation = _tighten_relaxation(weights, values, capacity, best, relaxation)
    bound = relaxation.bound * (1 + 1e-12) + 1e-6  # Allows for rounding.
    signs = np.where(relaxation.packed, -1, 1)
    state_weights, state_values = (np.array([array[relaxation.packed].sum()]) for array in (weights, values))
    state_costs, state_count = np.zeros(1), 0
    for item in np.argsort(relaxation.costs, kind="stable").tolist():
        is_promising = state_costs + relaxation.costs[item] <= bound - (best + 1)
        if not is_promising.any():
            break
        if (state_count := state_count + int(is_promising.sum()) + _STATES_PER_STEP) > _MAX_STATES:
            return None
        changes = signs[item] * weights[item], signs[item] * values[item], relaxation.costs[item]
        state_weights, state_values, state_costs = (
            np.concatenate((array[is_promising], array[is_promising] + change))
            for array, change in zip((state_weights, state_values, state_costs), changes, strict=True)
        )
        kept = np.argsort(state_weights, kind="stable")
        records = np.maximum.accumulate(state_values[kept])
        kept = kept[np.diff(records, prepend=records[0] - 1) > 0]  # The rest are heavier and worth no more.
        state_weights, state_values, state_costs = state_weights[kept], state_values[kept], state_costs[kept]
        best = int(state_values[state_weights <= capacity].max(initial=best))
    return best


def _relax(weights: Indices, values: Indices, capacity: int, item_price: float, count: int) -> _Relaxation:
    """Solve the fractional problem in which each item packed beyond `count` costs `item_price`."""
    densities = (values - item_price) / weights
    order = np.argsort(-densities, kind="stable")[: np.count_nonzero(densities > 0)]
    packed_count = int(np.searchsorted(weights[order].cumsum(), capacity, "right"))
    packed = np.zeros(len(weights), np.bool_)
    packed[order[:packed_count]] = True
    weight_price, fraction = 0.0, 0.0
    if packed_count < len(order):
        split_item = order[packed_count]
        weight_price, fraction = (
            densities[split_item],
            (capacity - weights[packed].sum()) / weights[split_item],
        )
    slack_value = weight_price * (capacity - weights[packed].sum()) + item_price * (count - packed_count)
    costs = np.abs(values - item_price - weight_price * weights)
    return _Relaxation(int(values[packed].sum()) + slack_value, costs, packed, packed_count + fraction)


def _tighten_relaxation(
    weights: Indices, values: Indices, capacity: int, best: int, relaxation: _Relaxation
) -> _Relaxation:
    """Price the item count if `relaxation` packs more items than fit, or fewer than can beat `best`.

    This closes the gap where values are strongly correlated with weights (Martello and Toth 1997).
    """
    max_count = int(np.searchsorted(np.sort(weights).cumsum(), capacity, "right"))
    min_count = int(np.searchsorted(np.sort(values)[::-1].cumsum(), best, "right")) + 1
    if min_count <= relaxation.fractional_count <= max_count:
        return relaxation
    sign, count = (1, max_count) if relaxation.fractional_count > max_count else (-1, min_count)
    near, far = 0.0, sign * math.pi * float(values.max())  # An irrational end avoids exact ties.
    for _ in range(_BISECTION_STEPS):
        candidate = _relax(weights, values, capacity, middle := (near + far) / 2, count)
        if sign * (candidate.fractional_count - count) > 0:
            near, relaxation = middle, candidate
        else:
            far = middle
    return relaxation


def _compute_best_swap(weights: Indices, values: Indices, capacity: int, packed: BoolArray) -> int:
    """Return the greatest value of `packed` with one item added, and at most one removed."""
    order = np.argsort(weights[~packed])
    best_additions = np.maximum.accumulate(np.append(0, values[~packed][order]))
    free_capacities = capacity - weights[packed].sum() + np.append(0, weights[packed])
    additions = best_additions[np.searchsorted(weights[~packed][order], free_capacities, "right")]
    return int(values[packed].sum() + (additions - np.append(0, values[packed])).max())
