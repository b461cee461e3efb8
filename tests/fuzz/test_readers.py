"""Seeded fuzzing: corrupted files and boundary settings must either run or raise a validation error."""

import io
import random
import re
import zipfile
from contextlib import suppress
from dataclasses import replace

import pytest
from pydantic import ValidationError

from app.accounts.class_list import read_class_list
from app.config import RunConfig
from app.core.errors import FieldValidationError
from app.engine import serialization
from app.engine.loop import SliceBudget, advance_run
from app.engine.simulated_ratings import add_simulated_ratings
from app.formats.text import FileParseError
from app.problems import PROBLEMS
from app.problems.vrp.solution_check import SolutionCheck
from app.runs.archive.reader import ArchiveReader
from app.runs.archive.writer import ArchiveWriter
from app.runs.models import Run
from app.settings import Settings
from tests.accounts.test_class_list import EXPORTS
from tests.problems import test_knapsack_files, test_maze_images, test_vrp_files
from tests.problems.test_maze_files import BLOCK_MAZE, OCTILE_MAP, THIN_WALL_MAZE, WALL_TABLE
from tests.problems.test_timetable import SMALL_CTT, SMALL_ECTT
from tests.problems.test_tsp_files import CLEAN_CSV, FILE_VARIANTS, TSPLIB_NODES
from tests.support.workbooks import build_xlsx_members, build_zip

ITERATION_COUNT = 40
EXPLICIT_TSPLIB = "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n1 2 3 4 5 6"
FILES = {
    "tsp": [
        CLEAN_CSV,
        TSPLIB_NODES,
        EXPLICIT_TSPLIB,
        FILE_VARIANTS["json"],
        FILE_VARIANTS["geojson"],
        ",A,B,C\nA,-,1,2\nB,1,-,3\nC,2,3,-",
    ],
    "maze": [BLOCK_MAZE, THIN_WALL_MAZE, OCTILE_MAP, WALL_TABLE, "XXXXX\nXAOOX\nXXXOX\nXBOOX\nXXXXX"],
    "timetable": [SMALL_CTT, SMALL_ECTT],
    "knapsack": [
        test_knapsack_files.FILES[name]
        for name in ("optimal bits", "capacity last", "collection", "named", "json")
    ],
    "regression": [
        "t;h\n0,5;3\n1,5;-4\n7;2",
        "1 2 3\n2 4 9\n3 8 27",
        "id,a,b,target\n1,2,5,7\n2,3,1,4\n3,,2,9\n4,6,2,8",
    ],
    "vrp": [test_vrp_files.VRPLIB, test_vrp_files.SOLOMON],
}
FORMULAS = ["50(sin x + 1)", "6x^3 - 2x - 5", "|x| / sqrt(x²) + max(x, 2e3) * log(x)"]
FORMULAS += [
    r"\min f(x) = \sum_{i=1}^{n-1} \frac{x_{i+1}}{\sqrt[3]{i}} \sin^{2}\left|x_i\right|, n = 3",
    "f = @(x) sum(x(2:end).^2 ./ (1:2)) + log(x(1), 2), n = 3;",
]
EDGE_CASE_TOKENS = [
    *(
        "0",
        "-1",
        "1",
        "2",
        "99999",
        "1e308",
        "1e999",
        "1e-320",
        "nan",
        "inf",
        "null",
        "true",
        "[]",
        "{}",
        "()",
    ),
    *",;.\"'²٣½SG#^-\0\ufeff",
    *("", " ", "\t", "\n", "\r", "9" * 20, "9" * 5000, "[" * 2000, '"\\ud800"'),
]


def corrupt_text(text, rng):
    tokens = re.findall(r"[\w.]+|\W", text)
    for _ in range(rng.choice((1, 1, 2, 4))):
        start = rng.randrange(len(tokens) + 1)
        span = slice(start, start + rng.choice((0, 1, 1, 1, 3, 20, 1000)))
        tokens[span] = rng.choice(
            ([rng.choice(EDGE_CASE_TOKENS)], [rng.choice(EDGE_CASE_TOKENS)], tokens[span] * 2)
        )
    return "".join(tokens)


def try_run_config(request):
    """Return False if validation fails. Otherwise render, and run two generations unless too slow."""
    try:
        config = add_simulated_ratings(RunConfig.model_validate(request | {"seed": 1}), 2)
    except ValidationError:
        return False
    serialization.encode_json([config.to_json(), serialization.serialize_scene(config)])
    if (
        not config.problem.get_infeasibility_reason()
        and config.algorithm.get_max_genome_count() * config.problem.genome.length < 10**5
    ):
        state = advance_run(config, None, SliceBudget(3)).state
        serialization.encode_json(
            [
                serialization.serialize_frame(config.problem, state, 0),
                serialization.serialize_best_solution(config.problem, state),
            ]
        )
    return True


def build_small_config(problem):
    return {"problem": problem, "algorithm": {"population": 4}}


def try_read_file(kind, data):
    try:
        imported = PROBLEMS.kinds[kind].read_file(data, "", {})
    except FieldValidationError, ValidationError:
        return False
    serialization.encode_json(vars(imported))
    return try_run_config(build_small_config({"kind": kind} | imported.problem))


CELLS = {"A1": 5, "B1": 7, "A2": 9, "B2": 4, "A3": 6, "B3": 8}


@pytest.mark.parametrize("kind", FILES)
def test_corrupted_files_run_or_are_rejected(kind):
    rng = random.Random(kind)
    outcomes = {
        try_read_file(kind, corrupt_text(text, rng).encode())
        for text in FILES[kind]
        for _ in range(ITERATION_COUNT)
    }
    assert outcomes == {True, False}


def test_corrupted_maze_images_run_or_are_rejected():
    rng, floor = random.Random(1), test_maze_images.generate_floor(1, rows=4, columns=5)
    images = test_maze_images.draw_blocks(floor), test_maze_images.draw_lines(floor, 8, 2, 3)
    outcomes = set()
    for _ in range(4 * ITERATION_COUNT):
        format = rng.choice(("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF"))
        image = rng.choice(images).copy()
        corner = rng.randrange(image.width), rng.randrange(image.height)
        image.paste(
            rng.choice(("black", "white", "red")), (*corner, *(n + rng.choice((1, 4, 50)) for n in corner))
        )
        data = bytearray(test_maze_images.encode_image(image, format))
        data[rng.randrange(len(data))] = rng.choice((0, 1, 127, 255))
        outcomes.add(try_read_file("maze", bytes(data)))
    assert outcomes == {True, False}


def test_corrupted_class_lists_give_valid_names_or_are_rejected():
    rng, names = random.Random(1), []
    for text in [*EXPORTS.values()] * ITERATION_COUNT:
        with suppress(FileParseError):
            names += read_class_list(corrupt_text(text, rng).encode(), {}).problem["names"]
    assert names
    assert all(1 <= len(name) <= 100 for name in names)


def test_corrupted_route_solutions_are_checked_or_rejected():
    rng, problem = (
        random.Random(1),
        PROBLEMS.kinds["vrp"].read_file(test_vrp_files.SOLOMON.encode(), "", {}).problem,
    )
    results = []
    for _ in range(ITERATION_COUNT):
        solution = corrupt_text("Route #1: 1\nRoute #2: 2\nCost 27.5", rng)
        with suppress(ValidationError):
            results.append(serialization.encode_json(SolutionCheck(problem=problem, solution=solution).run()))
    assert 0 < len(results) < ITERATION_COUNT


def test_corrupted_formulas_run_or_are_rejected():
    rng = random.Random(1)
    formulas = [corrupt_text(formula, rng) for formula in FORMULAS for _ in range(ITERATION_COUNT)]
    assert {
        try_run_config(build_small_config({"kind": "function", "expression": formula}))
        for formula in formulas
    } == {True, False}


def test_corrupted_workbooks_run_or_are_rejected():
    rng, members = random.Random(1), build_xlsx_members({"S": CELLS})
    assert try_read_file("tsp", build_zip(members))
    outcomes = [
        try_read_file("tsp", build_zip(members | {name: corrupt_text(members[name], rng)}))
        for name in members
    ]
    assert not all(outcomes)


# Only the memory limit, which kills the subprocess, produces the first of these messages.
@pytest.mark.parametrize(
    ("address", "start"), [("ALL40000", "too large. "), ("XFD1048576", "^"), ("A200001", "^")]
)
def test_cell_beyond_sheet_limit_is_rejected(address, start):
    with pytest.raises(FileParseError, match=f"{start}A sheet may have at most 200,000 rows"):
        PROBLEMS.kinds["tsp"].read_file(build_zip(build_xlsx_members({"S": CELLS | {address: 1}})), "", {})


def export_run_members(request):
    config = add_simulated_ratings(RunConfig.model_validate(request | {"seed": 1}), 2)
    result, file = advance_run(config, None, SliceBudget(2)), io.BytesIO()
    writer = ArchiveWriter(file, config.algorithm)
    writer.add_history(result.records)
    writer.add_snapshot(result.state, 0)
    writer.finish_archive(replace(Run.from_config(config), status="finished", created="2000-01-01T00:00:00Z"))
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def try_import_corrupted_run(members, rng):
    name = rng.choice(list(members))
    if name.endswith(".json"):
        content = corrupt_text(members[name].decode(), rng)
    else:
        content = bytearray(members[name])
        content[rng.randrange(len(content))] = rng.choice((0, 1, 48, 57, 127, 255))
    with suppress(FieldValidationError):
        reader = ArchiveReader(io.BytesIO(build_zip(members | {name: content})), Settings())
        list(reader.read_history())
        problem, state = reader.config.problem, reader.read_states()[-1]
        serialization.encode_json(
            [
                serialization.serialize_frame(problem, state, 0),
                serialization.serialize_best_solution(problem, state),
            ]
        )
        return True
    return False


@pytest.mark.parametrize(
    ("kind", "algorithm"),
    [
        *((kind, {"population": 4}) for kind in ("tsp", "maze", "regression", "vrp", "cars", "moving_peaks")),
        ("multiobjective", {"kind": "nsga2", "population": 4}),
        ("maze", {"kind": "map_elites"}),
    ],
)
def test_corrupted_run_files_import_or_are_rejected(kind, algorithm):
    rng = random.Random(kind)
    members = export_run_members({"problem": {"kind": kind}, "algorithm": algorithm})
    assert {try_import_corrupted_run(members, rng) for _ in range(ITERATION_COUNT)} == {True, False}


def iterate_boundary_settings(
    model, bound_keys=("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")
):
    """Enumerate each numeric setting at each of its bounds."""
    for name, field in model.model_json_schema()["properties"].items():
        for variant_schema in field.get("anyOf", [field]):
            step = 1 if variant_schema.get("type") == "integer" else 1e-12
            exclusive_offsets = {"exclusiveMinimum": step, "exclusiveMaximum": -step}
            yield from (
                {name: variant_schema[bound_key] + exclusive_offsets.get(bound_key, 0)}
                for bound_key in bound_keys
                if bound_key in variant_schema
            )


@pytest.mark.parametrize("kind", PROBLEMS.kinds)
def test_minimum_settings_run_or_are_rejected(kind):
    minimum_settings = [{}, *iterate_boundary_settings(PROBLEMS.kinds[kind], ("minimum", "exclusiveMinimum"))]
    assert (
        sum(try_run_config(build_small_config({"kind": kind} | setting)) for setting in minimum_settings) > 0
    )
