"""The choice among the formats of an instance."""

import re
from dataclasses import replace

from app.formats.cells import Cell
from app.formats.json_table import is_json
from app.formats.setting_rows import find_json_settings
from app.formats.table_import import TABLE_OPTIONS, import_table
from app.formats.text import FileParseError, ImportResult
from app.problems.tsp.file_import import read_saved_problem
from app.problems.tsp.point_table import POINT_OPTIONS
from app.problems.tsp.tsplib import is_tsplib
from app.problems.vrp.files.benchmarks import read_solomon, read_vrplib
from app.problems.vrp.files.headings import SETTING_LABELS, STOP_ROLES
from app.problems.vrp.files.setting_options import parse_setting_options
from app.problems.vrp.files.stop_table import read_stop_table

IMPORT_OPTIONS = (
    *(*SETTING_LABELS, "rounding", "layout", *POINT_OPTIONS, "name", "labels", "missing"),
    *(*STOP_ROLES, "times", "depot", "pickups", *TABLE_OPTIONS),
)
_SOLUTION_PATTERN = re.compile(r"^[ \t]*Route[ \t]*#?\d+[ \t]*:[ \t]*\d", re.MULTILINE)
# Formats without keywords, by their first two lines.
_UNSUPPORTED_FORMATS = {
    r"(\d+[ \t]+){2}\d+\s+0([ \t]+\d+){8}[ \t]*\n": "Li and Lim's format, for pickups with deliveries",
    r"[0-7]([ \t]+\d+){3}[ \t]*\n\s*\d+[ \t]+\d+[ \t]*\n": "Cordeau's format, for several depots or days",
}
_JSON_MATRIX_PATTERN = re.compile(r'"\w*(matrix|locations|points)"\s*:\s*\[\s*\[')


def read_instance(data: bytes, options: dict[str, str]) -> ImportResult:
    """Return the instance in `data`. `options` override the result's choices."""
    stated_settings: dict[str, list[Cell]] = {}

    def read_text(text: str) -> ImportResult | None:
        if is_tsplib(text):
            return read_vrplib(text, options)
        if result := read_solomon(text, options):
            return result
        if result := read_saved_problem(text, "vrp", "stops"):
            return replace(result, problem=result.problem | parse_setting_options(options))
        _reject_other_formats(text)
        stated_settings["capacity"] = find_json_settings(text, "(?:vehicle_?)?capacity")
        stated_settings["vehicles"] = find_json_settings(text, "(?:num_?)?vehicles")
        return None

    return import_table(data, options, lambda table: read_stop_table(table, stated_settings), read_text)


def _reject_other_formats(text: str) -> None:
    start = text[:5000].lstrip()
    if _SOLUTION_PATTERN.search(start):
        raise FileParseError(
            "This is a solution, not an instance. Open its instance, and enter this file's cost as the Optimum"
        )
    for pattern, description in _UNSUPPORTED_FORMATS.items():
        if re.match(pattern, start):
            raise FileParseError(f"This looks like {description}, which is not supported")
    if '"demands"' in text and _JSON_MATRIX_PATTERN.search(text) and is_json(text):
        raise FileParseError(
            'JSON with separate lists must be a problem, with "kind": "vrp", "points" or "matrix", and "demands"'
        )
