"""AB-cycles: closed walks that alternate between edges of parent A and parent B.

Every city on such a walk loses as many A-edges as it gains B-edges, so swapping them leaves each city
with two edges.
"""

from typing import NamedTuple

import numpy as np

from app.core.arrays import Genes, Genomes, Indices
from app.core.random import RngState, draw_integer
from app.jit.decorators import inlined


class AbCycles(NamedTuple):
    cities: Genes  # The cycles end to end. An A-edge leads from each even index, a B-edge from each odd one.
    bounds: Indices  # Cycle k is cities[bounds[k]:bounds[k + 1]].
    unused_edges: Genomes  # [city, parent]: the endpoints of the untraversed edges,
    unused_counts: Genomes  # and their count.
    starts: Genes  # The cities where the parents differ.
    path: Genes
    visit_indices: Genomes  # [city, parent]: where on the path that parent's edge last left the city.


def allocate_cycles(size: int) -> AbCycles:
    return AbCycles(
        cities=np.zeros(4 * size, np.uint32),
        bounds=np.zeros(size + 1, np.int64),
        unused_edges=np.zeros((size, 2, 2), np.uint32),
        unused_counts=np.zeros((size, 2), np.uint8),
        starts=np.zeros(size + 1, np.uint32),
        path=np.zeros(4 * size + 1, np.uint32),
        visit_indices=np.zeros((size, 2), np.int32),
    )


@inlined
def find_ab_cycles(
    cycles: AbCycles, a: Genomes, b: Genomes, symmetric: bool, max_cycles: int, rng: RngState
) -> int:
    """Store up to `max_cycles` random AB-cycles of the links `a` and `b` in `cycles`, and return their count."""
    start_count = _collect_differing_cities(cycles, a, b, symmetric)
    path, cycle_count, end = cycles.path, 0, 0
    while cycle_count < max_cycles and start_count > 0:
        if end == 0:
            start_index = draw_integer(rng, start_count)
            path[0] = cycles.starts[start_index]
            if cycles.unused_counts[path[0], 0] == 0:
                start_count -= 1
                cycles.starts[start_index] = cycles.starts[start_count]
                continue
        cycles.visit_indices[path[end], end & 1] = end
        city = _take_edge(cycles, path[end], end & 1, symmetric, rng)
        end += 1
        path[end] = city
        previous_visit = cycles.visit_indices[city, end & 1]
        if previous_visit < end and previous_visit & 1 == end & 1 and path[previous_visit] == city:
            if end - previous_visit > 2:  # A cycle of length 2 is a shared edge, and has no effect.
                _store_cycle(cycles, cycle_count, previous_visit, end)
                cycle_count += 1
            end = previous_visit
    return cycle_count


@inlined
def _collect_differing_cities(cycles: AbCycles, a: Genomes, b: Genomes, symmetric: bool) -> int:
    unused_edges, count = cycles.unused_edges, 0
    for city in range(len(a)):
        a0, a1, b0, b1 = a[city, 0], a[city, 1], b[city, 0], b[city, 1]
        cycles.starts[count] = city
        if not symmetric:
            unused_edges[city, 0, 0], unused_edges[city, 1, 0] = a1, b0
            cycles.unused_counts[city, 0] = a1 != b1
            count += a1 != b1
            continue
        count += not (((a0 == b0) & (a1 == b1)) | ((a0 == b1) & (a1 == b0)))
        (
            unused_edges[city, 0, 0],
            unused_edges[city, 0, 1],
            unused_edges[city, 1, 0],
            unused_edges[city, 1, 1],
        ) = a0, a1, b0, b1
        cycles.unused_counts[city, 0] = cycles.unused_counts[city, 1] = 2
    return count


@inlined
def _take_edge(cycles: AbCycles, city: int, parent: int, symmetric: bool, rng: RngState) -> int:
    """Remove a random unused edge of `parent` at `city`, and return its other endpoint."""
    unused_edges, unused_counts = cycles.unused_edges, cycles.unused_counts
    endpoint: int = unused_edges[
        city, parent, draw_integer(rng, unused_counts[city, parent]) if symmetric else 0
    ]
    _remove_edge(cycles, city, parent, endpoint)
    if symmetric:
        _remove_edge(cycles, endpoint, parent, city)
    return endpoint


@inlined
def _remove_edge(cycles: AbCycles, city: int, parent: int, endpoint: int) -> None:
    first, second = cycles.unused_edges[city, parent, 0], cycles.unused_edges[city, parent, 1]
    cycles.unused_edges[city, parent, 0] = second if first == endpoint else first
    cycles.unused_counts[city, parent] -= 1


@inlined
def _store_cycle(cycles: AbCycles, index: int, first: int, end: int) -> None:
    start, shift = cycles.bounds[index], first & 1  # A cycle is stored from an A-edge.
    for offset in range(end - first):
        cycles.cities[start + offset] = cycles.path[first + shift + offset]
    cycles.bounds[index + 1] = start + end - first
