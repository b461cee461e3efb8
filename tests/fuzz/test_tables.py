"""Seeded fuzzing of the table readers under a memory cap, with corrupted files and arbitrary options."""

import json
import random

import psutil
import pytest
from pydantic import ValidationError

from app.engine.serialization import encode_json
from app.formats.text import FileParseError
from app.problems import PROBLEMS
from tests.formats.test_table_import import KML, TITLED
from tests.fuzz.test_readers import corrupt_text
from tests.problems import test_knapsack_files, test_vrp_files, test_vrp_tables

ITERATION_COUNT = 60
MEMORY_CAP_BYTES = 400 * 2**20
GPX_POINTS = "".join(f'<wpt lat="4{n}" lon="{n}.5"><name>P{n}</name></wpt>' for n in range(3))
FILES = {
    "tsp": [
        TITLED,
        KML,
        f"<gpx>{GPX_POINTS}</gpx>",
        "from;to;km;min\nA;B;1,5;3\nB;C;2;4\nC;A;3;9\nA;D;-1;2\nD;B;4;1",
        "Id,Town,A,B,C,D\n1,A,0,3,inf,4\n2,B,3,0,4,5\n3,C,inf,4,0,3\n4,D,4,5,3,0\nTotal,,7,12,7,12",
        "A B C\nB 10\nC 20 21\nD 30 31 12",
        "0 10 20 30\n0 21 31\n0 12\n0",
        'name,location\nA,"48.85, 2.35"\nB,POINT (4 45)\nC,"(43.3, 5.37)"',
        "48,51,0,N,2,21,0,E,A\n45,45,36,N,4,50,24,E,B\n47,13,12,N,1,33,0,W,C",
        json.dumps({a: {b: {"distance": 3, "time": 4} for b in "ABC"} for a in "ABC"}),
        json.dumps({"x": {"0": 1, "1": 5, "2": 3}, "y": [4, 2, 9]}),
        "\n".join(json.dumps({"geometry": {"type": "Point", "coordinates": [n, 7]}}) for n in range(3)),
        json.dumps({"type": "LineString", "coordinates": [[1, 2], [3, 4], [5, 7]]}),
    ],
    "vrp": [
        *(test_vrp_tables.EQUIVALENT_FILES[name] for name in ("clean", "dates", "four digits", "records")),
        *(test_vrp_tables.add_matrix(is_last=is_last) for is_last in (False, True)),
        "Capacity: 9\nname;location;q;slot\nHub;48.8, 2.3;;8-17\nA;45.7, 4.8;3;9:00-11:00\nB;43.3, 5.3;4;1-3pm",
        test_vrp_files.VRPLIB,
        test_vrp_files.SOLOMON,
    ],
    "knapsack": [*test_knapsack_files.FILES.values()],
    "regression": ["date,price\n13/01/2020,$5\n2020-02-01 10:00,\n3 Mar 2020,7", "Data: y x\n1 2\n#3 4\n5 6"],
}
OPTION_VALUES = {
    "layout": ["points", "matrix", "pairs"],
    "separator": ["space", "comma", "bar"],
    "encoding": ["utf-16", "cp932"],
    "metric": ["great_circle"],
    "incomplete": ["skip"],
    "times": ["hhmm", "days"],
    **dict.fromkeys(["demand", "earliest", "service", "depot", "capacity"], ("1", "3", "5", "none")),
    "missing": ["0", "-1"],
    **dict.fromkeys(["skip", "keep"], ("1", "2-999999999", "0-2", "3,5")),
    **dict.fromkeys(
        ["heading", "labels", "x", "y", "name", "from", "to", "distance", "weight", "value", "copies"],
        ("1", "2", "3", "none"),
    ),
}


@pytest.fixture(autouse=True)
def memory_cap():
    """Make allocations beyond the cap raise `MemoryError`, where the system can."""
    if not psutil.LINUX:
        yield
        return
    process = psutil.Process()
    limits = process.rlimit(psutil.RLIMIT_AS)
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + MEMORY_CAP_BYTES, limits[1]))
    yield
    process.rlimit(psutil.RLIMIT_AS, limits)


def try_read_table(kind, text, options):
    problem = PROBLEMS.kinds[kind]
    try:
        result = problem.read_file(text.encode(), "", options)
    except FileParseError as error:
        encode_json([error.choices, error.preview])
        return False
    encode_json(vars(result))
    try:
        problem.model_validate(result.problem)
    except ValidationError:
        return False
    return True


def draw_options(rng):
    names = rng.sample(list(OPTION_VALUES), rng.choice((0, 0, 1, 2, 3)))
    return {name: rng.choice(OPTION_VALUES[name]) for name in names}


@pytest.mark.parametrize("kind", FILES)
def test_corrupted_tables_are_read_or_rejected(kind):
    rng = random.Random(kind)
    outcomes = {
        try_read_table(kind, corrupt_text(text, rng) if rng.random() < 0.8 else text, draw_options(rng))
        for text in FILES[kind]
        for _ in range(ITERATION_COUNT)
    }
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    "build_text",
    [
        lambda: "from,to,km\n" + "".join(f"a{n},a{n + 1},1\n" for n in range(20_000)),
        lambda: json.dumps([{f"key{n}": n} for n in range(30_000)]),
        lambda: "," * 100_000 + "1\n" + "1,2,3\n" * 5000,
        lambda: "<kml>" + "<Placemark>" * 20_000 + "</Placemark>" * 20_000 + "</kml>",
    ],
    ids=["many cities in pairs", "distinct keys", "one wide row", "nested placemarks"],
)
def test_small_file_with_large_dense_form_is_rejected(build_text):
    assert not try_read_table("tsp", build_text(), {})
