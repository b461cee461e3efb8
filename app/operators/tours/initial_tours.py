"""The initial population for edge assembly: nearest-neighbour tours improved by local search."""

import numpy as np

from app.core.arrays import Genomes
from app.core.random import Seeds
from app.operators.tours.descent import improve_tours
from app.operators.tours.nearest_neighbor import build_nearest_neighbor_tours
from app.operators.tours.route import Route
from app.representations.cities import Cities, compute_edge_lengths

# An edge leaves a cluster if it is this many times longer than any in its city's neighbour list.
_CLUSTER_EXIT_RATIO = 3
_MIN_BOUNDARY_CITIES = 24  # With fewer, edge assembly quickly optimises the cluster order.


def create_initial_tours(cities: Cities, seeds: Seeds) -> tuple[Genomes, int]:
    """Return one tour of `cities` for each of `seeds`, and the number of moves tried."""
    tours, route = build_nearest_neighbor_tours(cities, seeds), Route.from_size(len(cities))
    all_selected = np.ones(len(tours), np.bool_)
    move_count = improve_tours(tours, all_selected, route, cities.neighbor_lists, True)
    # Neighbour lists in a dense cluster contain no outside city. The cities where a tour enters and leaves clusters
    # get each other as neighbours, so that the cluster order is improved too.
    successors = np.empty((len(cities), 1), np.int64)
    exit_thresholds = _CLUSTER_EXIT_RATIO * cities.neighbor_lists.lengths[:, -1]
    for tour in tours:
        successors[tour[:-1], 0], successors[tour[-1]] = tour[1:], tour[0]
        exits = np.flatnonzero(compute_edge_lengths(cities.distances, successors)[:, 0] > exit_thresholds)
        if 2 * len(exits) >= _MIN_BOUNDARY_CITIES:
            for neighbor_lists in (
                cities.build_subset_neighbor_lists(np.union1d(exits, successors[exits])),
                cities.neighbor_lists,
            ):
                move_count += improve_tours(tour[None], all_selected, route, neighbor_lists, True)
    return tours, move_count
