"""Tables of stops, as people save them."""

import json

import pytest

from app.formats.text import FileParseError
from app.problems.vrp import Vrp
from tests.support.workbooks import build_xlsx

CLEAN = """name,x,y,demand,earliest,latest,service
Depot,0,0,0,8:00,17:00,0
Café,3,4,2.5,9:30,11:00,15
Mill,6,1,4,13:00,14:15,10
Inn,2,7,1,,,5
"""
STOPS = {
    "names": ["Depot", "Café", "Mill", "Inn"],
    "demands": [0, 2.5, 4, 1],
    "time_windows": [[480, 1020], [570, 660], [780, 855], [0, None]],
    "service_times": [0, 15, 10, 5],
    "clock_times": True,
    "speed": 60,
}
EXPECTED = STOPS | {"points": [[0, 0], [3, 4], [6, 1], [2, 7]], "metric": "euclidean"}
MATRIX = [[0, 5, 6, 7], [5, 0, 4, 3], [6, 4, 0, 8], [7, 3, 9, 0]]
HEADING, *ROWS = CLEAN.splitlines()


def replace_times(*times):
    text = CLEAN
    for old, new in zip(("8:00", "17:00", "9:30", "11:00", "13:00", "14:15"), times, strict=True):
        text = text.replace(f",{old},", f",{new},")
    return text


def add_matrix(*, is_last):
    """Return `CLEAN` with a matrix in place of its coordinates, as its last columns or right after the names."""
    lines = []
    for line, distances in zip(CLEAN.splitlines(), [STOPS["names"], *MATRIX], strict=True):
        name, _, _, *cells = line.split(",")
        lines.append(
            ",".join(map(str, [name, *cells, *distances] if is_last else [name, *distances, *cells]))
        )
    return "\n".join(lines)


def import_text(text, **options):
    result = Vrp.read_file(text.encode() if isinstance(text, str) else text, "", options)
    Vrp.model_validate(result.problem)
    return result


EQUIVALENT_FILES = {
    "clean": CLEAN,
    "depot last": "\n".join([HEADING, *ROWS[1:], ROWS[0]]),
    "title and total": f"Tuesday's deliveries\n\n{CLEAN}Total,,,7.5,,,30\n",
    "empty depot cells": CLEAN.replace("0,0,0,8:00,17:00,0", "0,0,,8:00,17:00,"),
    "twelve-hour clock": replace_times("8 am", "5:00 PM", "9:30 AM", "11am", "1:00:00 PM", "2:15 p.m."),
    "points for colons": replace_times("8.00", "17.00", "9.30", "11.00", "13.00", "14.15"),
    "four digits": replace_times("0800", "1700", "0930", "1100", "1300", "1415"),
    "whole hours": replace_times("8", "17", "9:30", "11", "13", "14:15"),
    "dates": replace_times(*(f"2026-05-04 {t}" for t in ("08:00", "17:00", "09:30", "11:00", "13:00", "14:15"))),
    "long headings": CLEAN.replace(
        HEADING, "Customer name,X,Y,Weight (kg),Time window start,TimeWindowEnd,Service time [min]"
    ),
    "unknown headings": CLEAN.replace("demand,earliest,latest", "bags,t1,t2"),
    "service on the clock": CLEAN.replace(",15\n", ",0:15\n").replace(",10\n", ",10 min\n"),
    "german": """Nr;Kunde;PLZ;X;Y;Menge;Zeitfenster;Standzeit
1;Depot;10115;0;0;;08:00 - 17:00;
2;Café;10117;3;4;2,5;9.30 Uhr bis 11 Uhr;15
3;Mill;10119;6;1;4;13:00–14:15;10
4;Inn;10178;2;7;1;;5""".encode("cp1252"),
    "workbook": build_xlsx(
        {"Stops": [[float(c) if c.replace(".", "").isdigit() else c for c in line.split(",")] for line in [HEADING, *ROWS]]}
    ),
    "records": json.dumps([dict(zip(HEADING.split(","), row.split(","), strict=True)) for row in ROWS]),
}  # fmt: skip


@pytest.mark.parametrize("text", EQUIVALENT_FILES.values(), ids=EQUIVALENT_FILES)
def test_equivalent_files_give_the_same_problem(text):
    assert import_text(text).problem == EXPECTED


@pytest.mark.parametrize("is_last", [False, True])
def test_matrix_beside_demands_and_windows(is_last):
    assert import_text(add_matrix(is_last=is_last)).problem == STOPS | {"matrix": MATRIX}


def test_depot_moves_to_the_front_of_a_matrix():
    problem = import_text(",A,B,Hub,demand\nA,0,1,2,5\nB,3,0,4,6\nHub,7,8,0,0").problem
    assert (problem["matrix"], problem["demands"]) == ([[0, 7, 8], [2, 0, 1], [4, 3, 0]], [0, 5, 6])


@pytest.mark.parametrize("text", ["0 5 6 7\n5 0 4 3\n6 4 0 8\n7 3 8 0", "2\n6 4\n7 3 8"])
def test_bare_matrix_has_unit_demands(text):
    result = import_text(text)
    assert (result.problem["matrix"][3], "demands" in result.problem) == ([7, 3, 8, 0], False)
    assert "There are no demands, so each customer counts as 1." in result.notes


def test_geographic_table_has_real_times():
    text = "name,lat,lng,pallets,open,close\nA,52.5,13.4,0,8,17\nB,52.6,13.5,3,9.5,12\nC,52.4,13.3,2,9,10"
    problem = import_text(text, speed="40").problem
    assert (problem["metric"], problem["speed"], problem["time_windows"][1]) == (
        "great_circle",
        40,
        [570, 720],
    )


def test_demands_take_the_decimal_mark_of_the_coordinates():
    problem = import_text("x;y;demand;due\n0,5;0;0;\n3,5;4;1.200;9.30\n6,5;1;40;10.15").problem
    assert (problem["demands"], problem["time_windows"][1]) == ([0, 1200, 40], [0, 570])


def test_speed_is_read():
    assert import_text(f"Average speed: 45 km/h\n{CLEAN}").problem == EXPECTED | {"speed": 45}


def test_planar_numbers_stay_as_they_are():
    problem = import_text("id x y demand ready due\n0 0 0 0 0 24\n1 3 4 2 5 9\n2 6 1 4 8 12").problem
    assert (problem["time_windows"][1], problem["clock_times"]) == ([5, 9], False)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (f"Vehicles capacity: 6\nVehicles,2\n{CLEAN}", {}),
        ("\n".join([f"{HEADING},capacity,vehicles", f"{ROWS[0]},6,2", *ROWS[1:]]), {}),
        (f"Capacity: 99\n{CLEAN}", {"capacity": "6", "vehicles": "2"}),
    ],
)
def test_fleet_is_read(text, options):
    assert import_text(text, **options).problem == EXPECTED | {"capacity": 6, "vehicles": 2}


@pytest.mark.parametrize(
    ("text", "expected", "options"),
    [
        ("x,y,demand\n0,0,1\n3,4,2\n6,1,4", "choose the depot", {"depot": "3"}),
        ("name,x,y,q\nDepot 1,0,0,0\nDepot 2,3,4,0\nA,6,1,4\nB,2,2,1", "Only one depot", {"skip": "3"}),
        ("x,y,weight,volume\n0,0,0,0\n3,4,2,9\n6,1,4,8", "“weight” or “volume” for demand", {"demand": "4"}),
        ("x,y,when\n0,0,17:00\n3,4,9:00\n6,1,10:00", "“when” for latest", {"earliest": "3"}),
        (
            replace_times("8", "17", "9.3", "11:00", "13", "14.15"),
            "which time '9.3' means",
            {"times": "h.mm"},
        ),
    ],
)
def test_ambiguous_table_needs_an_option(text, expected, options):
    with pytest.raises(FileParseError, match=expected):
        import_text(text)
    assert import_text(text, **options).size >= 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CLEAN.replace("14:15", "2:15"), "Line 4: The window closes at 2:15, before it opens at 13:00"),
        (CLEAN.replace("9:30", "morning"), "Line 3: Column 5 holds 'morning', which is not a time"),
        (CLEAN.replace("2.5", "-2"), "Line 3: Column 4 holds '-2', which is not a demand"),
        (CLEAN.replace("2.5", ""), "Line 3: Column 4 is empty"),
        (CLEAN.replace(",15\n", ",15:00\n"), "may be hours or minutes"),
        ("x,y,q,capacity\n0,0,0,\n3,4,2,9\n6,1,4,8", "The capacity must be one number, got 9, 8"),
        (add_matrix(is_last=True).replace(",9,", ",-,"), "no distance from Inn to Mill"),
        (add_matrix(is_last=True).replace(",9,", ",far,"), "Line 5: Column 8 holds 'far'"),
        ('{"distance_matrix": [[0, 1], [1, 0]], "demands": [0, 1]}', "must be a problem"),
    ],
)
def test_invalid_table_is_rejected(text, expected):
    with pytest.raises(FileParseError, match=expected):
        import_text(text)


def test_pickups_beside_deliveries_are_refused_until_ignored():
    table = b"name,x,y,demand,pickup\nDepot,0,0,0,0\nA,3,4,2,7\nB,6,1,4,0\nC,2,2,1,3\n"
    with pytest.raises(FileParseError, match="lists pickups") as raised:
        Vrp.read_file(table, "", {})
    assert [choice.name for choice in raised.value.choices if not choice.value] == ["pickups"]
    assert Vrp.read_file(table, "", {"pickups": "ignore"}).problem["demands"] == [0, 2, 4, 1]
    only_pickups = b"name,x,y,pickup\nDepot,0,0,0\nA,3,4,7\nB,6,1,5\n"
    assert Vrp.read_file(only_pickups, "", {}).problem["demands"] == [0, 7, 5]


def test_assumed_speed_is_reported_first():
    assert "arrival times assume 60 units" in Vrp.read_file(CLEAN.encode(), "", {}).notes[1]
    assert "assume" not in " ".join(Vrp.read_file(CLEAN.encode(), "", {"speed": "60"}).notes)
