"""Edge frequencies in a population, and the entropy change that a child causes."""

from typing import NamedTuple

import numpy as np

from app.core.arrays import Floats, Genomes, Indices
from app.core.portable_math import compute_log
from app.jit.decorators import inlined, kernel
from app.operators.tours.child import AFTER, EaxChild, restore_city_links


class EdgeFrequencyTable(NamedTuple):
    """A hash table of edges, since a table of all pairs of cities would not fit in memory."""

    edges: Indices  # 0 marks a free slot.
    counts: Genomes
    remaining_capacity: Indices  # One element: how many more edges can be inserted.
    entropy: Floats  # -p log p for an edge that 0, 1, 2, ... tours have.
    symmetric: bool


def build_edge_table(tours: Genomes, symmetric: bool, uses_entropy: bool) -> EdgeFrequencyTable:
    """Return the edge frequencies of `tours`. Unless `uses_entropy`, every entropy term is 0."""
    frequencies = np.arange(len(tours) + 2) / len(tours)
    entropy = -frequencies * compute_log(np.maximum(frequencies, 1e-300)) * uses_entropy
    slot_count = 1 << (12 * tours.shape[1]).bit_length()
    while True:
        remaining_capacity = np.array([slot_count // 2])
        edge_table = EdgeFrequencyTable(
            np.zeros(slot_count, np.int64),
            np.zeros(slot_count, np.int32),
            remaining_capacity,
            entropy,
            symmetric,
        )
        if _count_tour_edges(edge_table, tours):
            remaining_capacity += slot_count // 4  # For the new edges of children.
            return edge_table
        slot_count *= 4


@kernel(_nrt=False)
def _count_tour_edges(edge_table: EdgeFrequencyTable, tours: Genomes) -> bool:
    for row in range(len(tours)):
        current = tours[row, -1]
        for position in range(tours.shape[1]):
            _update_edge_count(edge_table, current, tours[row, position], 1)
            current = tours[row, position]
        if edge_table.remaining_capacity[0] == 0:
            return False
    return True


@inlined
def _find_slot(edge_table: EdgeFrequencyTable, a: int, b: int) -> tuple[int, int]:
    """Return the slot for the edge from `a` to `b` (a free slot if it is absent), and the edge's key."""
    low, high = (min(a, b), max(a, b)) if edge_table.symmetric else (a, b)
    edge, slot_mask = low << 20 | high, len(edge_table.edges) - 1
    slot = (edge * 0x2545F4914F6CDD1D >> 32) & slot_mask
    while edge_table.edges[np.uint32(slot)] != edge and edge_table.edges[np.uint32(slot)] != 0:
        slot = (slot + 1) & slot_mask
    return int(np.uint32(slot)), edge


@inlined
def _update_edge_count(edge_table: EdgeFrequencyTable, a: int, b: int, delta: int) -> None:
    slot, edge = _find_slot(edge_table, a, b)
    if edge_table.edges[slot] == 0:
        # If the table is full, a new edge is not inserted and keeps a count of 0.
        if edge_table.remaining_capacity[0] == 0:
            return
        edge_table.edges[slot] = edge
        edge_table.remaining_capacity[0] -= 1
    edge_table.counts[slot] += delta


@inlined
def compute_entropy_loss(edge_table: EdgeFrequencyTable, child: EaxChild, updates_counts: bool) -> float:
    """Return the entropy lost if `child` replaces parent A. If `updates_counts`, also update `edge_table`.

    Each changed city is restored once counted, to avoid double counting, so this resets `child` to parent A.
    """
    loss = 0.0
    for index in range(child.change_count[0]):
        city = child.changed_cities[index]
        for side in range(2):
            old, new = child.a[city, side], child.links[city, side]
            if _is_canonical_endpoint(edge_table, city, side, old) and not _has_edge(
                edge_table, child.links, city, old
            ):
                loss += _compute_edge_entropy_loss(edge_table, city, old, -1, updates_counts)
            if _is_canonical_endpoint(edge_table, city, side, new) and not _has_edge(
                edge_table, child.a, city, new
            ):
                loss += _compute_edge_entropy_loss(edge_table, city, new, 1, updates_counts)
        restore_city_links(child, city)
    child.change_count[0] = 0
    return loss


@inlined
def _is_canonical_endpoint(edge_table: EdgeFrequencyTable, city: int, side: int, other: int) -> bool:
    """Return whether the edge to `other` is counted at `city`, so that each edge is counted once."""
    return city < other if edge_table.symmetric else side == AFTER


@inlined
def _has_edge(edge_table: EdgeFrequencyTable, links: Genomes, city: int, other: int) -> bool:
    return bool((links[city, AFTER] == other) | (edge_table.symmetric & (links[city, 0] == other)))


@inlined
def _compute_edge_entropy_loss(
    edge_table: EdgeFrequencyTable, a: int, b: int, delta: int, updates_counts: bool
) -> float:
    count = edge_table.counts[_find_slot(edge_table, a, b)[0]]
    if updates_counts:
        _update_edge_count(edge_table, a, b, delta)
    return float(edge_table.entropy[count] - edge_table.entropy[count + delta])
