"""Distances in every metric."""

import math

import numpy as np
import pytest

from app.representations.cities import EARTH_RADIUS, Cities, compute_tour_lengths
from app.representations.tour import Tour


def compute_tour_length(cities, tour):
    return compute_tour_lengths(np.array([tour], np.int32), cities.distances)[0]


@pytest.mark.parametrize("copies", [1, 600], ids=["from a table", "computed"])
@pytest.mark.parametrize(
    ("metric", "points", "expected"),
    [
        ("euclidean", [[0, 0], [2.5, 0], [0, 1.2]], 3.7 + math.hypot(2.5, 1.2)),
        ("euc_2d", [[0, 0], [2.5, 0], [0, 1.2]], 3 + 3 + 1),
        ("ceil_2d", [[0, 0], [2.5, 0], [0, 1.2]], 3 + 3 + 2),
        ("att", [[0, 0], [30, 10], [0, 10]], 10 + 10 + 4),
        ("great_circle", [[0, 0], [0, 90], [90, 0]], 1.5 * math.pi * EARTH_RADIUS),
        # Half a degree is 55.7 km and a whole one 111.3, and each edge is cut off after adding 1.
        ("geo", [[0, 0], [0, 0.3], [0, -0.3]], 56 + 112 + 56),
    ],
)
def test_triangle_length_in_each_metric(metric, points, expected, copies):
    cities = Cities(np.array(points * copies, float), metric)
    assert compute_tour_length(cities, range(3 * copies)) == pytest.approx(expected * copies, rel=1e-11)


@pytest.mark.parametrize("size", [50, 500])
def test_tour_length_is_invariant_to_rotation_and_reversal(size):
    cities, tour = Cities(np.random.default_rng(1).random((size, 2))), np.arange(size)
    assert (
        len(
            {
                compute_tour_length(cities, np.roll(tour, shift)[::step])
                for shift in range(9)
                for step in (1, -1)
            }
        )
        == 1
    )


def test_reversed_asymmetric_tour_is_distinct():
    genome = Tour(3, Cities.from_matrix(np.array([[9999, 1, 5], [5, 9999, 1], [1, 5, 9999]])))
    tours = np.array([[0, 1, 2], [1, 2, 0], [2, 1, 0]], np.int32)
    assert compute_tour_lengths(tours, genome.cities.distances).tolist() == [3, 3, 15]
    assert [genome.compute_mean_distance(tours, np.array([pair])) for pair in ([0, 1], [0, 2])] == [0, 1]
    assert genome.canonicalize_genomes(tours).tolist() == [[0, 1, 2], [0, 1, 2], [0, 2, 1]]


def test_neighbor_lists_contain_nearest_cities():
    points = np.random.default_rng(1).random((300, 2))
    distance_matrix = np.hypot(*(points[:, None] - points).T)
    for cities in (Cities(points), Cities.from_matrix(distance_matrix)):
        assert np.array_equal(cities.neighbor_lists.neighbors, np.argsort(distance_matrix)[:, 1:11])
