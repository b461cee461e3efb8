"""Distances, rounding conventions and schedules."""

import pytest

from app.problems.vrp import Vrp


@pytest.mark.parametrize(
    ("rounding", "expected"), [("none", 2 * 8**0.5), ("nearest", 6), ("one_decimal", 5.6)]
)
def test_each_edge_is_rounded(rounding, expected):
    problem = Vrp(points=[(0, 0), (2, 2)], rounding=rounding)
    assert problem.describe_routes([[1]])["distance"] == pytest.approx(expected, abs=1e-12)


def test_great_circle_distance_is_in_kilometres():
    problem = Vrp(points=[(0, 0), (0, 90)], metric="great_circle")
    assert problem.describe_routes([[1]])["distance"] == pytest.approx(20015.114, abs=1e-3)


def test_schedule_waits_for_windows_and_divides_by_speed():
    problem = Vrp(
        matrix=[[9, 10, 99], [99, 9, 4], [6, 99, 9]],
        demands=[0, 2, 3],
        time_windows=[(1, None), (8, 9), (20, None)],
        service_times=[0, 1, 2],
        speed=2,
    )
    schedule = {"departure": 3, "arrivals": [8, 11], "starts": [8, 20], "return": 25, "legs": [10, 4, 6]}
    expected = {"routes": [[1, 2]], "distance": 20, "loads": [5], "distances": [20], "schedules": [schedule]}
    assert problem.describe_routes([[1, 2]]) == expected
