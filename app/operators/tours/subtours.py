"""Subtour membership after an AB-cycle has split parent A into segments and reconnected them."""

from typing import NamedTuple

import numpy as np

from app.core.arrays import BoolArray, Genes, Indices
from app.jit.decorators import inlined
from app.operators.tours.child import AFTER, EaxChild


class Subtours(NamedTuple):
    cuts: Indices  # Segment s covers A's positions from cuts[s] up to cuts[s + 1]. The first wraps around.
    segment: Genes  # For a city at the end of a segment, which one.
    union_parents: Genes  # A union-find forest: segments with the same root make one subtour.
    size: Indices  # For a root, the number of cities in its subtour. Otherwise 0.
    members: Genes  # The cities of the subtour being joined,
    is_member: BoolArray  # and whether each city is one of them.


def allocate_subtours(size: int) -> Subtours:
    cuts, sizes = np.zeros((2, size + 1), np.int64)
    segment, union_parents, members = np.zeros((3, size), np.uint32)
    return Subtours(cuts, segment, union_parents, sizes, members, np.zeros(size, np.bool_))


@inlined
def init_subtours(subtours: Subtours, child: EaxChild, cut_count: int) -> None:
    """Initialise each of the `cut_count` segments as a separate subtour."""
    cut_positions = subtours.cuts
    _sort_in_place(cut_positions[1 : cut_count + 1])
    cut_positions[0] = cut_positions[cut_count] - len(child.order)
    for segment in range(cut_count):
        start, end = cut_positions[segment], cut_positions[segment + 1]
        subtours.segment[child.order[start]] = subtours.segment[child.order[end - 1]] = segment
        subtours.union_parents[segment], subtours.size[segment] = segment, end - start


@inlined
def record_cut(subtours: Subtours, child: EaxChild, index: int, city: int, other: int) -> None:
    subtours.cuts[index + 1] = child.positions[city if child.a[city, AFTER] == other else other] + 1


@inlined
def _sort_in_place(numbers: Indices) -> None:
    """Sort `numbers` with Shellsort, which is fast for the usual few elements and adequate for thousands."""
    gap = len(numbers)
    while gap > 1:
        gap = gap // 5 * 2 + 1 if gap > 12 else 1
        for index in range(gap, len(numbers)):
            number, slot = numbers[index], index
            while slot >= gap and numbers[slot - gap] > number:
                numbers[slot] = numbers[slot - gap]
                slot -= gap
            numbers[slot] = number


@inlined
def _find_root(subtours: Subtours, segment: int) -> int:
    while subtours.union_parents[segment] != segment:
        segment = subtours.union_parents[segment]
    return segment


@inlined
def merge_segments(subtours: Subtours, first: int, second: int) -> bool:
    """Merge the subtours of segments `first` and `second`, and return whether they were distinct."""
    small, large = _find_root(subtours, first), _find_root(subtours, second)
    if small == large:
        return False
    if subtours.size[small] > subtours.size[large]:
        small, large = large, small
    subtours.union_parents[small] = large
    subtours.size[large] += subtours.size[small]
    subtours.size[small] = 0
    return True


@inlined
def collect_smallest_subtour(subtours: Subtours, child: EaxChild, segment_count: int) -> tuple[int, int]:
    """List and mark the cities of the smallest subtour in `subtours`. Return its root and size."""
    root, min_size = 0, len(child.order)
    for segment in range(segment_count):
        if 0 < subtours.size[segment] < min_size:
            root, min_size = segment, subtours.size[segment]
    count = 0
    for segment in range(segment_count):
        if _find_root(subtours, segment) == root:
            for position in range(subtours.cuts[segment], subtours.cuts[segment + 1]):
                city = child.order[position]
                subtours.members[count], subtours.is_member[city] = city, True
                count += 1
    return root, count


@inlined
def find_segment(subtours: Subtours, child: EaxChild, segment_count: int, city: int) -> int:
    preceding_cut_count = 0
    for segment in range(segment_count):
        preceding_cut_count += subtours.cuts[segment + 1] <= child.positions[city]
    return 0 if preceding_cut_count == segment_count else preceding_cut_count
