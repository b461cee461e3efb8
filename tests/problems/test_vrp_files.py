"""Vehicle routing's benchmark files, solution files and itineraries."""

import csv
import io

import numpy as np
import pytest
import vrplib

from app.core.errors import FieldValidationError
from app.problems.vrp import Vrp
from app.problems.vrp.files.solutions import parse_routes
from app.problems.vrp.solution_check import SolutionCheck
from tests.support.paths import SHARED_DATA, requires_shared_data

PUBLISHED_FILES = (
    "A-n32-k5.vrp", "E-n13-k4.vrp", "F-n72-k4.vrp", "CMT6.vrp", "X-n101-k25.vrp", "X-n200-k36.vrp",
    "X-n502-k39.vrp", "X-n1001-k43.vrp", "C101.txt", "R101.txt", "RC201.txt",
)  # fmt: skip
VRPLIB = """NAME : GEOFF
TYPE : CVRP
DIMENSION : 3
EDGE_WEIGHT_TYPE : EUC_2D
CAPACITY : 10
NODE_COORD_SECTION
1 0 0
2 1 1
3 3 4
DEMAND_SECTION
3 7
1 0
2 5
DEPOT_SECTION
1
-1
EOF
"""
SOLOMON = """Small

VEHICLE
NUMBER     CAPACITY
  2         10

CUSTOMER
CUST NO.  XCOORD.   YCOORD.    DEMAND   READY TIME  DUE DATE   SERVICE   TIME

    0      0         0          0          0       100          0
    1      1.5       2          5          10      20           3
    2      3         4          7          0       6.5          3
"""
BAKERY = {
    "points": [[0, 0], [3, 4], [3, 0]],
    "names": ["", "=1+1", 'Café "Nord", 2'],
    "demands": [0, 2.5, 4],
    "time_windows": [[480, 1020], [540, 600], [570, None]],
    "service_times": [0, 10, 5],
    "clock_times": True,
    "speed": 30,
}


def read_settings(text, **options):
    return Vrp.read_file(text.encode(), "", options).problem


def export_routes(settings, format, routes):
    problem = Vrp.model_validate(settings)
    return problem.export_solution(format, np.concatenate(routes) - 1, problem.describe_routes(routes))


@requires_shared_data
@pytest.mark.parametrize("name", PUBLISHED_FILES)
def test_published_solution_has_its_published_cost(name):
    path = SHARED_DATA / "vrp" / name
    settings, solution_path = Vrp.read_file(path.read_bytes(), name, {}).problem, path.with_suffix(".sol")
    result = SolutionCheck(problem=settings, solution=solution_path.read_text()).run()
    assert result["violations"] == []
    assert round(result["solution"]["distance"], 2) == vrplib.read_solution(solution_path)["cost"]

    file_format = "solomon" if name.endswith(".txt") else "vrplib"
    expected = vrplib.read_instance(path, file_format, compute_edge_weights=False)
    keys = {
        "demand": "demands",
        "capacity": "capacity",
        "node_coord": "points",
        "time_window": "time_windows",
    }
    keys |= {"vehicles": "vehicles", "edge_weight": "matrix", "distance": "max_route_time"}
    for key, setting in keys.items():
        assert np.array_equal(settings.get(setting), expected.get(key)), setting


def test_vrplib_sections_are_matched_by_node_number():
    expected = {
        "demands": [0, 5, 7],
        "points": [[0, 0], [1, 1], [3, 4]],
        "capacity": 10,
        "rounding": "nearest",
    }
    assert read_settings(VRPLIB) == expected
    assert read_settings(VRPLIB, rounding="none") == expected | {"rounding": "none"}


def test_vrplib_depot_moves_to_the_front():
    text = VRPLIB.replace("1 0\n2 5", "1 5\n2 0").replace("SECTION\n1\n", "SECTION\n2\n")
    settings = read_settings(text)
    assert (settings["points"], settings["demands"]) == ([[1, 1], [0, 0], [3, 4]], [0, 5, 7])


def test_solomon_keeps_decimals():
    settings = read_settings(SOLOMON)
    assert (settings["points"][1], settings["time_windows"][2]) == ([1.5, 2], [0, 6.5])
    assert (settings["vehicles"], settings["capacity"], settings["rounding"]) == (2, 10, "one_decimal")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (VRPLIB.replace("CVRP", "OVRP"), "Line 2: TYPE OVRP is not supported"),
        (VRPLIB.replace("CVRP", "VRPTW"), "has no TIME_WINDOW_SECTION"),
        (VRPLIB.replace("\n1\n-1", "\n1\n2\n-1"), "Only one depot is supported"),
        (VRPLIB.replace("DEMAND_", "BACKHAUL_"), "BACKHAUL_SECTION is not supported"),
        (VRPLIB.replace("CAPACITY", "VEHICLES_FIXED_COST"), "VEHICLES_FIXED_COST is not supported"),
        (VRPLIB.replace("2 5\n", ""), "DIMENSION is 3, but DEMAND_SECTION has 2 nodes"),
        (VRPLIB.replace("2 5\n", "2 5 1\n"), "Line 13: Expected 2 values"),
        (SOLOMON.replace("6.5", ""), "Line 12: Expected 7 values"),
        ("25 200 1\n0 40 50 0 0 1236 0 0 0\n1 45 68 -10 912 967 90 11 0\n", "pickups with deliveries"),
        ("2 4 50 4\n0 80\n0 80\n1 37 52 0 7 1 4 1 2 4 8\n", "several depots"),
        ("Route #1: 2 1\nCost 10\n", "This is a solution"),
    ],
)
def test_unsupported_file_is_rejected(text, expected):
    with pytest.raises(FieldValidationError, match=expected):
        read_settings(text)


def test_check_lists_every_violation(server):
    problem = server.client.post("/api/problems/vrp/import", content=SOLOMON).json()["problem"]
    body = {"problem": problem, "solution": "Route #1:\t1 2\nRoute #2: 2\nRoute #3: 2\nRoute #4:\n"}
    result = server.request_json("POST", "/api/problems/vrp/check", body)
    assert (result["feasible"], result["solution"]["distance"]) == (False, 30)
    assert result["violations"] == [
        "Customer 2 is visited 3 times",
        "3 routes for a fleet of 2",
        "Route 1: the load is 12, above 10",
        "Route 1: the start at customer 2 is 15.5, above 6.5",
    ]


@pytest.mark.parametrize("text", ["Cost 5", "Route #1: 0 1 2 0", "Route #1: 3", "Route #1: 1, 2"])
def test_invalid_solution_is_rejected(text):
    with pytest.raises(FieldValidationError):
        parse_routes(text, 2)


def test_itinerary_has_clock_times_loads_and_literal_names():
    rows = list(csv.DictReader(io.StringIO(export_routes(BAKERY, "csv", [[1, 2]]))))
    columns = ("name", "arrival", "service_start", "departure", "latest", "load_after", "total_distance")
    assert [[row[column] for column in columns] for row in rows] == [
        ["Depot", "", "", "08:50", "17:00", "6.5", "0"],
        ["'=1+1", "09:00", "09:00", "09:10", "10:00", "4", "5"],
        ['Café "Nord", 2', "09:18", "09:30", "09:35", "", "0", "9"],
        ["Depot", "09:41", "", "", "17:00", "0", "12"],
    ]


def test_exports_mark_infeasible_routes():
    assert export_routes(BAKERY, "sol", [[1], [2]]) == "Route #1: 1\nRoute #2: 2\nCost 16\n"
    settings = BAKERY | {"vehicles": 1}
    assert export_routes(settings, "sol", [[1], [2]]).endswith("# Infeasible: 2 routes for a fleet of 1\n")
    rows = csv.DictReader(io.StringIO(export_routes(settings, "csv", [[1], [2]])))
    assert [bool(row["warning"]) for row in rows] == 3 * [True] + 3 * [False]


def test_infeasibility_reason_has_clock_times():
    reason = Vrp.model_validate(BAKERY | {"speed": 2}).get_infeasibility_reason()
    assert "cannot be reached before 10:30, but its time window closes at 10:00" in reason
