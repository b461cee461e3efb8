"""Randomised nearest-neighbour tours, for a fast and diverse initial population."""

import numpy as np

from app.core.arrays import BoolArray, Genomes, Indices
from app.core.random import RngState, Seeds, draw_integer, draw_uniform
from app.jit.decorators import inlined, kernel
from app.representations.cities import Cities, NeighborLists, compute_distance

_SKIP_PROBABILITY = 0.1  # The probability of skipping a neighbour, which makes the tours differ.
_SEARCH_WINDOW = 50


def build_nearest_neighbor_tours(cities: Cities, seeds: Seeds) -> Genomes:
    """Return one tour of `cities` for each of `seeds`."""
    size = len(cities)
    tours = np.empty((len(seeds), size), np.int32)
    # Unvisited cities form a circular linked list, in spatial order if there are coordinates.
    ring = np.empty((size, 2), np.int64)
    ring[cities.spatial_order] = np.column_stack(
        (np.roll(cities.spatial_order, 1), np.roll(cities.spatial_order, -1))
    )
    window = _SEARCH_WINDOW if cities.matrix is None else size
    for tour, rng in zip(tours, seeds.reshape(-1, 1).copy(), strict=True):
        _build_tour(tour, cities.neighbor_lists, ring.copy(), np.zeros(size, np.bool_), window, rng)
    return tours


@kernel(_nrt=False)
def _build_tour(
    tour: Genomes,
    neighbor_lists: NeighborLists,
    ring: Indices,
    visited: BoolArray,
    window: int,
    rng: RngState,
) -> None:
    current = draw_integer(rng, len(tour))
    for position in range(len(tour)):
        tour[position], visited[current] = current, True
        predecessor, successor = ring[current, 0], ring[current, 1]
        ring[predecessor, 1], ring[successor, 0] = successor, predecessor
        next_city = -1
        for slot in range(neighbor_lists.neighbors.shape[1]):
            if not visited[neighbor_lists.neighbors[current, slot]]:
                next_city = neighbor_lists.neighbors[current, slot]
                if draw_uniform(rng) >= _SKIP_PROBABILITY:
                    break
        if next_city < 0:
            next_city = _find_nearest_unvisited(
                neighbor_lists, ring, current, min(window, (len(tour) - position) // 2)
            )
        current = next_city


@inlined
def _find_nearest_unvisited(neighbor_lists: NeighborLists, ring: Indices, current: int, window: int) -> int:
    nearest, min_length = current, 2**63 - 1
    for side in range(2):
        city = current
        for _ in range(window):
            city = ring[city, side]
            length = compute_distance(neighbor_lists.distances, current, city)
            if length < min_length:
                nearest, min_length = city, length
    return nearest
