"""An EAX child: parent A with a few edges changed.

It is stored as each city's two neighbours plus a list of changed cities, so building and undoing it takes time
proportional to the changes, not to the tour length.
"""

from typing import NamedTuple

import numpy as np

from app.core.arrays import Genes, Genomes, Indices
from app.jit.decorators import inlined
from app.representations.cities import Distances, compute_distance

BEFORE, AFTER = 0, 1  # Link columns. In a child they keep this meaning only for asymmetric distances.


class EaxChild(NamedTuple):
    order: Genes  # Parent A's cities in order,
    positions: Genes  # each city's index in `order`,
    a: Genomes  # and its links.
    b: Genomes  # Parent B's links.
    links: Genomes
    max_edge_lengths: Indices  # For each city, the longer of its edges in parent A or in this child.
    max_edge_lengths_in_a: Indices
    changed_cities: Genes  # The cities whose links were set, perhaps more than once.
    change_count: Indices  # One element: the used length of `changed_cities`.


def allocate_child(size: int) -> EaxChild:
    a, b, links = np.zeros((3, size, 2), np.uint32)
    order, changed_cities = np.zeros(size, np.uint32), np.zeros(6 * size, np.uint32)
    max_edge_lengths, max_edge_lengths_in_a = np.zeros((2, size), np.int64)
    return EaxChild(
        order,
        np.zeros(size, np.int32),
        a,
        b,
        links,
        max_edge_lengths,
        max_edge_lengths_in_a,
        changed_cities,
        np.zeros(1, np.int64),
    )


@inlined
def init_child_from_parent(child: EaxChild, distances: Distances, a: Genes, b: Genes) -> None:
    """Initialise `child` as a copy of tour `a`, with `b` as the other parent."""
    _fill_links(child.a, a)
    _fill_links(child.b, b)
    incoming_length = compute_distance(distances, a[-1], a[0])
    for position in range(len(a)):
        city = np.uint32(a[position])
        outgoing_length = compute_distance(distances, a[position], child.a[city, AFTER])
        child.order[position], child.positions[city] = city, position
        child.max_edge_lengths_in_a[city], incoming_length = (
            max(incoming_length, outgoing_length),
            outgoing_length,
        )
    for index in range(len(a)):
        restore_city_links(child, index)
    child.change_count[0] = 0


@inlined
def _fill_links(links: Genomes, tour: Genes) -> None:
    predecessor, city = np.uint32(tour[-2]), np.uint32(tour[-1])
    for position in range(len(tour)):
        successor = np.uint32(tour[position])
        links[city, BEFORE], links[city, AFTER] = predecessor, successor
        predecessor, city = city, successor


@inlined
def restore_city_links(child: EaxChild, city: int) -> None:
    child.links[city, BEFORE], child.links[city, AFTER] = child.a[city, BEFORE], child.a[city, AFTER]
    child.max_edge_lengths[city] = child.max_edge_lengths_in_a[city]


@inlined
def replace_link(child: EaxChild, city: int, side: int, old: int, new: int, length: int) -> None:
    """Link `city` to `new` in place of `old`, which is looked for on `side` first."""
    child.links[city, side if child.links[city, side] == old else 1 - side] = new
    child.max_edge_lengths[city] = max(child.max_edge_lengths[city], length)
    child.changed_cities[child.change_count[0]] = city
    child.change_count[0] += 1


@inlined
def undo_changes(child: EaxChild) -> None:
    for index in range(child.change_count[0]):
        restore_city_links(child, child.changed_cities[index])
    child.change_count[0] = 0


@inlined
def write_tour(child: EaxChild, tour: Genes) -> None:
    city = child.order[0]
    predecessor = child.links[city, BEFORE]
    for position in range(len(tour)):
        tour[position] = city
        # XOR selects the link that is not `predecessor`, without a branch.
        predecessor, city = (
            city,
            np.uint32(child.links[city, BEFORE] ^ child.links[city, AFTER] ^ predecessor),
        )
