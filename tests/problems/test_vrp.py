"""Validation of vehicle routing instances, and proofs of infeasibility."""

from itertools import permutations

import pytest
from pydantic import ValidationError

from app.config import RunConfig, list_compatible_algorithms
from app.problems.vrp import Vrp
from tests.support.deliveries import create_random_problem, is_solution_feasible, list_splits

POINTS = {"points": [[0, 0], [3, 4], [6, 8], [0, 1]]}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"demands": [0, 1]}, "demands requires points or a matrix"),
        (POINTS | {"demands": [1, 2, 3]}, "Expected 4 entries, one per stop with the depot first, got 3"),
        (POINTS | {"demands": [1, 2, 3, 4]}, r"demands\[0\] must be 0, got 1"),
        (POINTS | {"demands": [0, -2, 3, 4]}, "greater than or equal to 0"),
        (POINTS | {"time_windows": [[0, 9]] * 3 + [[5, 4]]}, "closes at 4, before it opens at 5"),
        ({"matrix": [[0, 1], [1, 0, 2]]}, "Expected 2 entries"),
        ({"points": [[0, 0], [91, 0]], "metric": "great_circle"}, "latitude within ±90"),
        ({"points": [[0, 0]] * 3002}, "at most 3001 items"),
    ],
)
def test_invalid_instance_is_rejected(settings, expected):
    with pytest.raises(ValidationError, match=expected):
        Vrp.model_validate(settings)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (
            {"demands": [0, 1, 7, 1], "capacity": 6, "names": ["Depot", "A", "B", "C"]},
            "Customer 2 (B) has a demand of 7, above the capacity of 6.",
        ),
        (
            {"time_windows": [[1, None], [0, 5], [0, None], [0, None]]},
            "Customer 1 cannot be reached before 6, but its time window closes at 5.",
        ),
        (
            {"time_windows": [[0, 19]] * 4},
            "Customer 2 keeps a vehicle out until 20, but the depot closes at 19.",
        ),
        ({"max_distance": 9}, "above max_distance (9). The same check fails for 2 customers in all."),
        (
            {"max_route_time": 12, "speed": 2, "service_times": [0, 0, 3, 0]},
            "needs 13 for driving and service",
        ),
        (
            {"capacity": 2, "vehicles": 1},
            "The total demand is 3 and the capacity is 2, so at least 2 vehicles",
        ),
        (
            {"demands": [0, 6, 6, 6], "capacity": 10, "vehicles": 2},
            "3 customers each fill more than half a vehicle",
        ),
        (
            {"service_times": [0, 30, 30, 30], "max_route_time": 50, "vehicles": 1},
            "Service takes 90 in total",
        ),
    ],
)
def test_impossible_instance_has_a_reason(settings, expected):
    assert expected in Vrp.model_validate(POINTS | settings).get_infeasibility_reason()


def test_customer_that_only_a_detour_reaches_is_not_refused():
    assert Vrp(matrix=[[0, 1, 50], [1, 0, 1], [1, 1, 0]], max_distance=3).get_infeasibility_reason() is None


def test_no_solvable_instance_is_refused():
    refused_count = 0
    for seed in range(150):
        settings = create_random_problem(seed, 3) | {"max_distance": 20}
        if Vrp.model_validate(settings).get_infeasibility_reason():
            solutions = [split for order in permutations([1, 2, 3]) for split in list_splits(list(order))]
            assert not any(is_solution_feasible(settings, routes) for routes in solutions), seed
            refused_count += 1
    assert refused_count > 20


@pytest.mark.parametrize("windows", ["none", "wide", "narrow"])
@pytest.mark.parametrize("layout", ["random", "clusters"])
@pytest.mark.parametrize("customers", [1, 2, 500])
def test_generated_instance_is_solvable(customers, layout, windows):
    assert (
        Vrp(customers=customers, layout=layout, windows=windows, route_size=2).get_infeasibility_reason()
        is None
    )


def test_operators_for_single_tours_are_not_offered():
    config = RunConfig.model_validate({"problem": {"kind": "vrp"}, "preset": "textbook"})
    choices = config.algorithm.get_operator_choices(config.problem)
    offered = {*list_compatible_algorithms(config.problem), *choices["crossover"], *choices["local_search"]}
    assert {"order", "pmx", "route_exchange", "ruin_recreate"} <= offered
    assert not offered & {"eax", "greedy", "two_opt", "or_opt", "edge_assembly", "local_search"}
