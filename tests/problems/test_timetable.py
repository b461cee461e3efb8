"""Timetables: the competition's costs, the files, and the operators of the memetic algorithm."""

import csv
import io
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.config import RunConfig
from app.core.random import create_rng
from app.engine.loop import SliceBudget, advance_run
from app.formats.text import FileParseError
from app.operators.crossover.curriculum import CurriculumCrossover
from app.operators.local_search.lectures.moves import anneal_timetable
from app.operators.local_search.timetable_annealing import TimetableAnnealing
from app.problems.timetable import Timetable
from app.problems.timetable.ctt import format_ctt, parse_ctt
from app.problems.timetable.instance import Course, Instance
from app.representations.timetable import HARD_CONSTRAINTS, SOFT_CONSTRAINTS
from tests.support.paths import SHARED_DATA, requires_shared_data

DATA_DIRECTORY = SHARED_DATA / "timetables"

SMALL_CTT = """Name: Café
Courses: 3
Rooms: 2
Days: 2
Periods_per_day: 3
Curricula: 2
Constraints: 1

COURSES:
Algèbre maths 2 2 30
007 maths 1 1 10
=Art art 2 1 25

ROOMS:
1 20
Hall 40

CURRICULA:
first 2 Algèbre =Art
second 2 Algèbre 007

UNAVAILABILITY_CONSTRAINTS:
=Art 1 2

END.
"""


def encode_solution(problem, solution_text):
    instance = problem.instance
    courses, rooms = list(instance.courses), list(instance.rooms)
    lines = sorted(
        (line.split() for line in solution_text.splitlines() if line), key=lambda line: courses.index(line[0])
    )
    slots = [(int(d) * instance.periods + int(p)) * len(rooms) + rooms.index(room) for _, room, d, p in lines]
    return problem.genome.parse_rows([slots], "genes")[0]


def import_timetable(data):
    return Timetable.read_file(data, "school.ctt", {}).problem


@requires_shared_data
def test_costs_match_official_validator():
    rows = list(csv.DictReader(io.StringIO((DATA_DIRECTORY / "solution_costs.csv").read_text())))
    assert rows
    for row in rows:
        problem = Timetable(**import_timetable((DATA_DIRECTORY / f"{row['instance']}.ctt").read_bytes()))
        solution_text = (DATA_DIRECTORY / row["solution"]).read_text()
        genes = encode_solution(problem, solution_text)
        solution = problem.decode_solution(genes)
        assert solution["costs"] == {name: int(row[name]) for name in HARD_CONSTRAINTS + SOFT_CONSTRAINTS}
        totals = int(row["hard_total"]), int(row["soft_total"])
        assert (solution["hard"], solution["soft"]) == totals
        assert (
            divmod(
                problem.evaluate_population(genes[None]).values[0],
                problem.genome.timetable_arrays.hard_weight,
            )
            == totals
        )
        exported_lines = problem.export_solution("sol", genes, problem.decode_solution(genes)).splitlines()
        assert sorted(map(str.split, exported_lines)) == sorted(
            filter(None, map(str.split, solution_text.splitlines()))
        )


@requires_shared_data
def test_every_instance_has_its_published_size():
    for row in csv.DictReader(io.StringIO((DATA_DIRECTORY / "best_known.csv").read_text())):
        instance = parse_ctt((DATA_DIRECTORY / f"{row['instance']}.ctt").read_text())
        sizes = (
            instance.lecture_count,
            len(instance.rooms),
            len(instance.curricula),
            len(instance.unavailable),
        )
        assert sizes == tuple(int(row[name]) for name in ("lectures", "rooms", "curricula", "unavailability"))


def test_each_constraint_violation_is_counted():
    problem = Timetable(text=SMALL_CTT)
    solution = problem.decode_solution(
        encode_solution(problem, "Algèbre 1 0 0\nAlgèbre Hall 0 0\n007 1 0 0\n=Art 1 1 1\n=Art Hall 1 2")
    )
    # Algèbre and 007 share both a teacher and a curriculum, which is one conflict.
    assert list(solution["costs"].values()) == [1, 1, 1, 1, 15, 5, 6, 1]
    assert solution["lectures"][:2] == [("Algèbre", "1", 0, 0), ("007", "1", 0, 0)]


@pytest.mark.parametrize(
    "file_bytes",
    [
        SMALL_CTT.replace("\n", "\r\n").encode("utf-8-sig"),
        SMALL_CTT.replace("\n", "\r").encode("utf-16"),
        SMALL_CTT.replace(" ", " \t ").replace("\n", "  \n\n").encode(),
        SMALL_CTT.replace(" ", ";").replace("\n", ";;\n").encode(),
        "\n".join(",".join(f'"{word}"' for word in line.split()) for line in SMALL_CTT.split("\n")).encode(),
        ("Autumn term, all courses: draft 2\n\n" + SMALL_CTT + "Saved on Monday\n").encode(),
        re.sub(r"\w+:", lambda heading: heading[0].lower(), SMALL_CTT).replace(": ", ":").encode(),
        SMALL_CTT.replace("first 2 ", "first 2\n").replace("END.\n", "").encode(),
        " ".join(SMALL_CTT.split()).encode(),
    ],
    ids=["windows", "utf-16", "spaces", "semicolons", "quoted", "title", "case", "wrapped", "one line"],
)
def test_file_variants_parse_to_same_instance(file_bytes):
    assert import_timetable(file_bytes) == {"text": SMALL_CTT}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Courses: 3", "Courses: 4", "Line 2: The header says 'Courses: 4', but 3"),
        ("Days: 2", "Days: two", "Line 4: Days must be an integer"),
        ("Days: 2\n", "", "Line 4: 'Days:' is missing"),
        ("Days: 2", "Days: 2\nMin_Max_Daily_Lectures: 2 5", "'RoomConstraints:' is missing"),
        ("007 maths 1 1 10", "007 maths 1 10", "Line 11: A word is missing or extra"),
        ("007 maths 1 1 10", "007 maths 1 1 10 9", "Line 11: A word is missing or extra"),
        ("007 maths 1 1 10", "007 maths 1 1 -10", "Line 11: A course's students must be"),
        ("007 maths", "=Art maths", "Line 12: The course '=Art' is listed twice"),
        ("maths 2 2 30\n007 maths 1", "maths 6 2 30\n007 maths 6", "Line 14: 14 lectures cannot fit"),
        ("Algèbre 007", "Algèbre 7", "Line 20: The course '7' is not listed"),
        ("first 2", "first 3", "Line 19: A word is missing or extra"),
        ("=Art 1 2", "=Art 1 3", "Line 23: The period must be an integer from 0 to 2"),
        (SMALL_CTT[SMALL_CTT.index("CURRICULA") :], "", "Line 16: 'CURRICULA:' is missing"),
        (SMALL_CTT, "Algèbre Hall 0 0", "Line 1: This is not a .ctt or .ectt instance"),
    ],
    ids=lambda text: text[:24],
)
def test_invalid_file_error_reports_line_and_cause(old, new, message):
    with pytest.raises(FileParseError, match=message):
        import_timetable(SMALL_CTT.replace(old, new).encode())


@st.composite
def generate_instances(draw):
    days, periods, count = draw(st.integers(1, 4)), draw(st.integers(2, 7)), draw(st.integers(2, 6))
    numbers = st.tuples(st.sampled_from("tuvwxyz"), st.integers(1, 2), st.integers(0, 3), st.integers(0, 9))
    courses = {f"c{index}": Course(*draw(numbers)) for index in range(count)}
    course = st.sampled_from(list(courses))
    curricula = draw(st.lists(st.lists(course, max_size=3, unique=True), max_size=4))
    unavailable = draw(
        st.lists(st.tuples(course, st.integers(0, days - 1), st.integers(0, periods - 1)), max_size=4)
    )
    rooms = {f"r{seats}": seats for seats in range(max(2, -(-2 * count // (days * periods))))}
    return Instance(
        "any", days, periods, courses, rooms, {f"q{i}": c for i, c in enumerate(curricula)}, unavailable
    )


@given(generate_instances())
def test_incremental_cost_matches_full_evaluation(instance):
    problem, rng = Timetable(text=format_ctt(instance)), create_rng(1, 0)
    assert problem.instance == instance
    genes, timetable_arrays = problem.genome.sample_genomes(1, rng)[0], problem.genome.timetable_arrays
    for _ in range(40):
        before = problem.decode_solution(genes)
        cost_delta = anneal_timetable(genes, timetable_arrays, 100, 20.0, False, rng)
        after = problem.decode_solution(genes)
        assert len(set(genes.tolist())) == len(genes)
        if before["hard"] == 0:
            assert (after["hard"], after["soft"]) == (0, before["soft"] + cost_delta)


def test_cooling_period_doubles_up_to_limit():
    search = TimetableAnnealing(hot=8, cold=0.5, cooling=5)
    temperatures = np.array(
        [search.compute_schedule(generation)["temperature"][0] for generation in range(1000)]
    )
    assert temperatures[:6] == pytest.approx([8, 4, 2, 1, 0.5, 8])
    assert np.diff(np.flatnonzero(temperatures == 8)).tolist() == [5, 10, 20, 40, 80, 160, 320, 320]


def test_move_count_ramps_to_maximum():
    search = TimetableAnnealing(hot=1, moves=8000, ramp=3)
    assert [search.compute_schedule(generation)["moves"][0] for generation in range(5)] == [
        8,
        80,
        800,
        8000,
        8000,
    ]


def test_crossover_exchanges_one_whole_curriculum():
    genome, crossover = Timetable(text=SMALL_CTT).genome, CurriculumCrossover(rate=1)
    parents = np.array([[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]], np.int32)
    plan = crossover.sample_plan(genome, 20, create_rng(1, 0))
    children = crossover.apply_plan(plan, genome, parents, np.tile([0, 1], 20)).reshape(20, 10)
    assert set(map(tuple, children.tolist())) == {
        (5, 6, 2, 8, 9, 0, 1, 7, 3, 4),
        (5, 6, 7, 3, 4, 0, 1, 2, 8, 9),
    }


def test_default_preset_solves_builtin_instance():
    config = RunConfig.model_validate(
        {"problem": {"kind": "timetable"}, "seed": 1, "stop": {"target": 0, "generations": 200}}
    )
    solution = config.problem.decode_solution(advance_run(config, None, SliceBudget()).state.best.genes)
    assert (solution["hard"], solution["soft"], len(solution["lectures"])) == (0, 0, 80)


def test_api_imports_solves_and_exports_file(server):
    response = server.client.post(
        "/api/problems/timetable/import?filename=a.ctt", content=SMALL_CTT.encode()
    ).json()
    assert response["size"] == 5
    path = server.submit_run({"problem": response["problem"], "stop": {"generations": 2}})
    solution = server.wait_until_inactive(path)["best"]["solution"]
    solution_text = server.client.get(f"{path}/export/sol").text
    assert [line.split() for line in solution_text.splitlines()] == [
        list(map(str, row)) for row in solution["lectures"]
    ]
    table = list(csv.reader(io.StringIO(server.client.get(f"{path}/export/csv").content.decode("utf-8-sig"))))
    assert (solution["hard"], len(table), table[-1][0], table[-1][-1]) == (0, 6, "'=Art", "art")


SMALL_ECTT = (
    SMALL_CTT.replace(
        "Constraints: 1", "Min_Max_Daily_Lectures: 1 2\nUnavailabilityConstraints: 1\nRoomConstraints: 2"
    )
    .replace("2 30\n", "2 30 1\n")
    .replace("1 10\n", "1 10 0\n")
    .replace("1 25\n", "1 25 0\n")
    .replace("1 20\nHall 40", "1 20 0\nHall 40 1")
    .replace("END.", "ROOM_CONSTRAINTS:\n007 Hall\n=Art 1\n\nEND.")
)


def test_ectt_gives_the_ctt_instance_and_lists_unscored_constraints():
    extended, plain = (Timetable.read_file(text.encode(), "", {}) for text in (SMALL_ECTT, SMALL_CTT))
    assert extended.problem == plain.problem
    assert extended.notes[1:] == [
        "The cost is that of ITC-2007, so these are not scored: the daily load of a curriculum (1 to 2 lectures); "
        "double lectures (asked for by 1 of the courses); travel between 2 sites; unsuitable rooms (2 listed)."
    ]
    assert not plain.notes[1:]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("RoomConstraints: 2", "RoomConstraints: 3", "'RoomConstraints: 3', but 2 are listed"),
        ("Min_Max_Daily_Lectures: 1 2\n", "", "'Min_Max_Daily_Lectures:' is missing"),
        ("Hall 40 1", "Hall 40", "room, seats, site"),
    ],
)
def test_inconsistent_ectt_is_rejected(old, new, message):
    with pytest.raises(FileParseError, match=message):
        Timetable.read_file(SMALL_ECTT.replace(old, new).encode(), "", {})
