import itertools
from collections import Counter

import numpy as np
import pytest
from pydantic import ValidationError

from app.problems.tsp import Tsp, frame_encoding

FOUR_CITIES = [[0, 10, 20, 30], [10, 0, 20, 30], [20, 20, 0, 10], [30, 30, 10, 0]]


def compute_tour_lengths(problem, tours):
    return problem.evaluate_population(
        problem.genome.parse_rows([list(tour) for tour in tours], "genomes")
    ).values


def test_matrix_tour_lengths_match_reference():
    tours = [(0, 1, 2, 3), (0, 2, 1, 3), (1, 3, 2, 0), (3, 0, 1, 2)]
    assert compute_tour_lengths(Tsp(matrix=FOUR_CITIES), tours).tolist() == [70, 100, 70, 70]


def test_great_circle_length_of_octant():
    problem = Tsp(points=[(0, 0), (0, 90), (90, 0)], metric="great_circle")
    assert compute_tour_lengths(problem, [(0, 1, 2)])[0] == pytest.approx(0.75 * 40_030, abs=1)
    assert problem.measure.unit == "km"


@pytest.mark.parametrize(("layout", "cities"), [("circle", 7), ("grid", 8), ("grid", 9)])
def test_reported_optimum_matches_brute_force(layout, cities):
    problem = Tsp(layout=layout, cities=cities)
    tours = [(0, *rest) for rest in itertools.permutations(range(1, cities))]
    assert compute_tour_lengths(problem, tours).min() == pytest.approx(
        problem.get_reference_values()["Optimum"], abs=1e-7
    )


def test_incomplete_grid_and_custom_points_have_no_optimum():
    assert Tsp(layout="grid", cities=13).get_reference_values() == {}
    assert Tsp(layout="circle", points=[(0, 0), (1, 0), (0, 1)]).get_reference_values() == {}


def test_seeded_points_are_stable():
    assert (161.237, 508.46) in Tsp(cities=3, seed=1).build_scene_data()["points"]


@pytest.mark.parametrize(
    ("settings", "expected_message"),
    [
        ({"matrix": [[0, 1, 2], [1, 0], [2, 1, 0]]}, "must have 3 distances, got 2"),
        ({"matrix": FOUR_CITIES, "names": ["A"]}, "4 cities, but 1 names"),
        ({"points": [(0, 0), (1, 1), (120, 5)], "metric": "great_circle"}, "latitude within"),
        ({"metric": "att"}, "requires points"),
    ],
)
def test_inconsistent_city_settings_are_rejected(settings, expected_message):
    with pytest.raises(ValidationError, match=expected_message):
        Tsp(**settings)


def test_edges_are_counted_in_either_direction():
    tours = np.array([[0, 1, 2, 3], [3, 2, 1, 0], [0, 2, 1, 3]])
    result = frame_encoding.count_common_edges(tours, tours[0])
    counts = dict(zip(map(tuple, result["edges"].reshape(-1, 2).tolist()), result["counts"], strict=True))
    assert counts == Counter({(1, 2): 3, (0, 3): 3, (0, 1): 2, (2, 3): 2, (0, 2): 1, (1, 3): 1})


def test_embedding_preserves_matrix_distances():
    def compute_distance_matrix(points):
        return np.linalg.norm(points[:, None] - points, axis=2)

    matrix = compute_distance_matrix(np.random.default_rng(1).random((30, 2)))
    assert (
        np.corrcoef(
            compute_distance_matrix(frame_encoding.embed_distance_matrix(matrix)).ravel(), matrix.ravel()
        )[0, 1]
        > 0.99
    )
