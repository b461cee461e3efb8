"""The quality of a front: its hypervolume, and its inverted generational distance (IGD) from the true front."""

import math

import numpy as np

from app.core.arrays import Floats
from app.core.sorting import argsort_keys
from app.jit.decorators import kernel

# For 100 points the exact hypervolume takes 0.3 ms with 5 objectives, 5 ms with 6 and 84 ms with 7.
MAX_EXACT_OBJECTIVES = 5
_DIRECTION_COUNT = 4096


def compute_hypervolume(costs: Floats, reference: Floats) -> float:
    """Return the volume that the finite `costs`, a row of minimised objectives per point, dominate below `reference`.

    With more than `MAX_EXACT_OBJECTIVES` objectives it is a deterministic quasi-Monte Carlo estimate.
    """
    if len(reference) <= 3:  # moocore's call would take a fifth of a generation of 100.
        return _sweep_hypervolume(costs, reference)
    import moocore  # Here, so that only processes that need it pay its start-up time and memory.

    if len(reference) <= MAX_EXACT_OBJECTIVES:
        return float(moocore.hypervolume(costs, reference))
    costs = costs[(costs < reference).all(axis=1)]
    if not len(costs):
        return 0.0
    spans = reference - costs.min(axis=0)  # The estimate's directions are evenly spread only in a cube.
    volume = moocore.hv_approx((costs - reference) / spans, np.zeros(len(spans)), nsamples=_DIRECTION_COUNT)
    return float(volume * math.prod(spans.tolist()))


@kernel
def _sweep_hypervolume(costs: Floats, reference: Floats) -> float:
    """Return the hypervolume of 2 or 3 objectives. In order of the third, each point extends a staircase in the others."""
    count, is_planar = len(costs), len(reference) == 2
    keys, xs, ys = np.empty(count), np.empty(count), np.empty(count)  # The steps, by increasing x.
    for row in range(count):
        keys[row] = costs[row, 0 if is_planar else 2]
    volume, step_count = 0.0, 0
    for row in argsort_keys(keys):
        x, y, depth = costs[row, 0], costs[row, 1], 1.0 if is_planar else reference[2] - keys[row]
        first = step_count
        while first > 0 and xs[first - 1] > x:
            first -= 1
        left, top, last = x, ys[first - 1] if first else reference[1], first
        if x >= reference[0] or y >= top or depth <= 0:
            continue
        while last < step_count and ys[last] >= y:  # The steps that the point dominates.
            volume += (xs[last] - left) * (top - y) * depth
            left, top, last = xs[last], ys[last], last + 1
        volume += ((xs[last] if last < step_count else reference[0]) - left) * (top - y) * depth
        shift = first + 1 - last
        for index in range(step_count - last if shift else 0):
            source = step_count - 1 - index if shift > 0 else last + index
            xs[source + shift], ys[source + shift] = xs[source], ys[source]
        xs[first], ys[first], step_count = x, y, step_count + shift
    return volume


@kernel
def compute_igd(points: Floats, true_front_columns: Floats) -> float:
    """Return the mean distance from each point of the true front to the nearest of `points`, or NaN if there is none.

    `true_front_columns` has a row per objective, so that the inner loops vectorise.
    """
    columns, objective_count, target_count = true_front_columns, points.shape[1], true_front_columns.shape[1]
    # A minimum taken in place would compile to a slow masked store, so two arrays alternate.
    nearest, squares = np.full(target_count, math.inf), np.empty(target_count)
    for row in range(len(points)):
        x, y, z = points[row, 0], points[row, 1], points[row, objective_count - 1]
        if objective_count == 2:
            for target in range(target_count):
                dx, dy = columns[0, target] - x, columns[1, target] - y
                squares[target] = min(nearest[target], dx * dx + dy * dy)
        elif objective_count == 3:
            for target in range(target_count):
                dx, dy, dz = columns[0, target] - x, columns[1, target] - y, columns[2, target] - z
                squares[target] = min(nearest[target], dx * dx + dy * dy + dz * dz)
        else:
            for objective in range(objective_count):
                value = points[row, objective]
                for target in range(target_count):
                    offset = columns[objective, target] - value
                    squares[target] = offset * offset + (squares[target] if objective else 0.0)
            for target in range(target_count):
                squares[target] = min(nearest[target], squares[target])
        nearest, squares = squares, nearest
    total = 0.0
    for target in range(target_count):
        total += math.sqrt(nearest[target])
    return total / target_count if len(points) else math.nan
