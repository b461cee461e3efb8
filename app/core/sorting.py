"""A stable sort for kernels. It compiles faster than Numba's, and has no unpredictable branch."""

import math

import numpy as np

from app.core.arrays import Floats, Indices
from app.jit.decorators import inlined, kernel

_RUN_LENGTH = 256  # Up to this length, counting the smaller keys with vector instructions beats merging.


@kernel
def argsort_keys(keys: Floats) -> Indices:
    """Return the indices that sort `keys`, which must have no NaN, with equal keys in their original order."""
    count = len(keys)
    sorted_keys, merged_keys = np.empty(count), np.empty(count)
    order, merged_order = np.empty(count, np.int64), np.empty(count, np.int64)
    run, tie_counts = np.empty(_RUN_LENGTH), np.empty(_RUN_LENGTH, np.int64)
    for start in range(0, count, _RUN_LENGTH):
        length = min(_RUN_LENGTH, count - start)
        padded_length = (length + 15) // 16 * 16  # Whole vectors, so that no scalar loop follows.
        for index in range(padded_length):
            run[index], tie_counts[index] = keys[start + index] if index < length else math.inf, 0
        for index in range(length):
            smaller_count, key = 0, run[index]
            for other in range(padded_length):
                smaller_count += run[other] < key
            position = start + smaller_count + tie_counts[smaller_count]
            sorted_keys[position], order[position] = key, start + index
            tie_counts[smaller_count] += 1
    width = _RUN_LENGTH
    while width < count:
        for start in range(0, count, 2 * width):
            middle, stop = min(start + width, count), min(start + 2 * width, count)
            _merge_runs(sorted_keys, order, merged_keys, merged_order, start, middle, stop)
        sorted_keys, merged_keys, order, merged_order = merged_keys, sorted_keys, merged_order, order
        width *= 2
    return order


@inlined
def _merge_runs(
    keys: Floats,
    order: Indices,
    merged_keys: Floats,
    merged_order: Indices,
    start: int,
    middle: int,
    stop: int,
) -> None:
    left, right, target = start, middle, start
    while left < middle and right < stop:
        is_right_first = keys[np.uint64(right)] < keys[np.uint64(left)]
        source = np.uint64(left + (right - left) * is_right_first)
        merged_keys[np.uint64(target)], merged_order[np.uint64(target)] = keys[source], order[source]
        left, right, target = left + 1 - is_right_first, right + is_right_first, target + 1
    offset = (left if left < middle else right) - target
    for position in range(target, stop):
        source = np.uint64(position + offset)
        merged_keys[np.uint64(position)], merged_order[np.uint64(position)] = keys[source], order[source]
