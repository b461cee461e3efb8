"""Edge assembly (Nagata and Kobayashi 2013): swap in the B-edges of AB-cycles, then join the subtours."""

from typing import NamedTuple

from app.core.arrays import BoolArray, Genes, Indices
from app.jit.decorators import inlined
from app.operators.tours.child import AFTER, BEFORE, EaxChild, allocate_child, replace_link
from app.operators.tours.cycles import AbCycles, allocate_cycles
from app.operators.tours.subtours import (
    Subtours,
    allocate_subtours,
    collect_smallest_subtour,
    find_segment,
    init_subtours,
    merge_segments,
    record_cut,
)
from app.representations.cities import NeighborLists, compute_distance

_JOIN_NEIGHBOR_COUNT = 8  # More neighbours rarely give a cheaper join.
_NO_LIMIT = 2**62

type Join = tuple[int, int, int, int, int]  # (cost, a, b, c, d): a-c and d-b replace a-b and d-c.


class EaxWorkspace(NamedTuple):
    """Scratch arrays, reused for every child."""

    child: EaxChild
    cycles: AbCycles
    subtours: Subtours


def allocate_workspace(size: int) -> EaxWorkspace:
    return EaxWorkspace(allocate_child(size), allocate_cycles(size), allocate_subtours(size))


@inlined
def apply_ab_cycles(
    child: EaxChild,
    subtours: Subtours,
    neighbor_lists: NeighborLists,
    cities: Genes,
    bounds: Indices,
    requires_gain: bool,
) -> int:
    """Apply the AB-cycles between `bounds` to `child`, merge its subtours, and return the gain in ticks.

    If `requires_gain`, a child that cannot be shorter than its parent is left incomplete, and the result is 0.
    """
    gain, segment_count = 0, 0
    for cycle in range(len(bounds) - 1):
        walk = cities[bounds[cycle] : bounds[cycle + 1]]
        for index in range(0, len(walk), 2):
            new, city, old = walk[index - 1], walk[index], walk[index + 1]
            length = compute_distance(neighbor_lists.distances, city, new)
            gain += compute_distance(neighbor_lists.distances, city, old) - length
            replace_link(child, city, AFTER, old, new, length)
            replace_link(child, new, BEFORE, walk[index - 2], city, length)
            record_cut(subtours, child, segment_count, city, old)
            segment_count += 1
    init_subtours(subtours, child, segment_count)
    count = segment_count
    for cycle in range(len(bounds) - 1):
        walk = cities[bounds[cycle] : bounds[cycle + 1]]
        for index in range(0, len(walk), 2):
            count -= merge_segments(
                subtours, subtours.segment[walk[index - 1]], subtours.segment[walk[index]]
            )
    for remaining_joins in range(count - 1, 0, -1):
        root, size = collect_smallest_subtour(subtours, child, segment_count)
        limit = gain if requires_gain and remaining_joins == 1 else _NO_LIMIT
        cost, a, b, c, d = _find_cheapest_join(
            child, neighbor_lists, subtours.members[:size], subtours.is_member, limit
        )
        if cost == limit:
            return 0
        gain -= cost
        _join_subtours(child, neighbor_lists, a, b, c, d)
        merge_segments(subtours, root, find_segment(subtours, child, segment_count, c))
    return gain


@inlined
def _join_subtours(child: EaxChild, neighbor_lists: NeighborLists, a: int, b: int, c: int, d: int) -> None:
    ac_length, db_length = (
        compute_distance(neighbor_lists.distances, a, c),
        compute_distance(neighbor_lists.distances, d, b),
    )
    replace_link(child, a, AFTER, b, c, ac_length)
    replace_link(child, c, BEFORE, d, a, ac_length)
    replace_link(child, d, AFTER, c, b, db_length)
    replace_link(child, b, BEFORE, a, d, db_length)


@inlined
def _find_cheapest_join(
    child: EaxChild, neighbor_lists: NeighborLists, members: Genes, is_member: BoolArray, limit: int
) -> Join:
    """Return the cheapest join, costing less than `limit`, of the subtour `members` with another subtour."""
    best: Join = (limit, 0, 0, 0, 0)
    for index in range(len(members)):
        a = members[index]
        for slot in range(min(_JOIN_NEIGHBOR_COUNT, neighbor_lists.neighbors.shape[1])):
            c, length = neighbor_lists.neighbors[a, slot], neighbor_lists.lengths[a, slot]
            # A join is found from the shorter of its new edges, so the other is at least as long.
            if (
                not is_member[c]
                and 2 * length - child.max_edge_lengths[a] - child.max_edge_lengths[c] < best[0]
            ):
                best = _improve_join(child, neighbor_lists, a, c, length, best)
    if best[0] == _NO_LIMIT:  # An isolated cluster has no outside neighbour: use parent A's exit edges.
        for a in members:
            c = child.a[a, AFTER]
            if not is_member[c]:
                best = _improve_join(
                    child, neighbor_lists, a, c, compute_distance(neighbor_lists.distances, a, c), best
                )
    for index in range(len(members)):
        is_member[members[index]] = False
    return best


@inlined
def _improve_join(
    child: EaxChild, neighbor_lists: NeighborLists, a: int, c: int, length: int, best: Join
) -> Join:
    """Return `best`, or a cheaper join that uses the edge from `a` to `c`."""
    side_count = 2 if neighbor_lists.symmetric else 1
    for side_a in range(side_count):
        b = child.links[a, 1 - side_a]
        partial_cost = length - compute_distance(neighbor_lists.distances, a, b)
        for side_c in range(side_count):
            d = child.links[c, side_c]
            cost = (
                partial_cost
                - compute_distance(neighbor_lists.distances, d, c)
                + compute_distance(neighbor_lists.distances, d, b)
            )
            if cost < best[0]:
                best = (cost, a, b, c, d)
    return best
