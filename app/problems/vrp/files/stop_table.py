"""Reader for tables with one stop per row, and either coordinates or a distance matrix."""

import numpy as np

from app.core.problem import Json
from app.formats.cells import Cell, estimate_number, format_cell
from app.formats.setting_rows import parse_setting, take_setting_rows
from app.formats.table_body import find_body
from app.formats.tables import Table
from app.formats.text import Choice, FileParseError, ImportResult
from app.problems.tsp.columns import PointColumns
from app.problems.tsp.derived_columns import derive_coordinate_columns
from app.problems.tsp.matrix_layout import MatrixLayout
from app.problems.tsp.pair_table import find_declared_endpoints
from app.problems.tsp.point_table import POINT_OPTIONS, choose_point_columns, parse_points
from app.problems.vrp.files.benchmarks import check_stop_count, describe_fleet
from app.problems.vrp.files.depot import choose_depot
from app.problems.vrp.files.headings import SETTING_LABELS, STOP_ROLES, is_known_heading
from app.problems.vrp.files.setting_options import convert_setting, parse_setting_options
from app.problems.vrp.files.stop_columns import StopColumns
from app.problems.vrp.files.stop_matrix import find_stop_matrix, read_stop_matrix
from app.problems.vrp.files.times import parse_quantities, read_times

_LAYOUTS = {"points": "Coordinates", "matrix": "A matrix of distances"}
_PER_STOP_SETTINGS = ("points", "names", "demands", "time_windows", "service_times")
_GEOGRAPHIC_SPEED = 30  # In km/h along straight lines, which are shorter than roads.
_SPEEDS = {
    **{str(speed): f"{speed} km/h, or mph" for speed in (15, 20, 30, 40, 50)},
    "60": "60 km/h, or distances are minutes",
    "3600": "Distances are seconds",
    "30000": "30 km/h, with distances in metres",
}


def read_stop_table(table: Table, stated_settings: dict[str, list[Cell]]) -> ImportResult:
    """Read the stops in `table`. `stated_settings` has the values for `SETTING_LABELS` from outside the table."""
    setting_cells = {
        name: stated_settings.get(name, []) + take_setting_rows(table, name, pattern)
        for name, pattern in SETTING_LABELS.items()
    }
    if not table.list_active_rows():
        raise FileParseError("The file has no stops")
    layout = _choose_matrix_layout(table)
    problem, notes, evidence, columns = _read_matrix(table, layout) if layout else _read_points(table)

    is_geographic = problem.get("metric") == "great_circle"
    problem |= read_times(table, columns, is_geographic)
    if "demand" not in columns:
        notes.append("There are no demands, so each customer counts as 1.")
    if len(table.body) == _count_stops(problem):  # A triangle may have no row for one stop.
        names, flag_columns = problem.get("names", []), evidence.find_columns("depot")
        notes += _read_demands(
            table, problem, columns, choose_depot(table, names, columns.get("demand"), flag_columns)
        )

    problem |= parse_setting_options(table.options)
    for name, cells in setting_cells.items():
        cells += [cell for column in evidence.find_columns(name) for cell in table.sample_column(column)]
        nonzero_cells = [cell for cell in cells if estimate_number(cell) != 0]
        if name not in problem and (value := parse_setting(table, name, nonzero_cells)):
            problem[name] = convert_setting(name, value)
    notes.append(describe_fleet(problem))
    if problem["clock_times"]:
        is_assumed = "speed" not in problem
        text = format_cell(float(problem.setdefault("speed", _GEOGRAPHIC_SPEED if is_geographic else 60)))
        table.choices["speed"] = Choice("speed", "Speed", text, {text: f"{text} per hour"} | _SPEEDS)
        speed = f"{text} {'km' if is_geographic else 'units of distance'} an hour"
        if is_assumed:
            notes.insert(0, f"The file gives no speed, so arrival times assume {speed}: set Speed.")
        else:
            notes.append(f"Vehicles cover {speed}.")
    return ImportResult(problem, _count_stops(problem), notes)


def _choose_matrix_layout(table: Table) -> MatrixLayout | None:
    """Return the layout of the matrix in `table`, or None if it is a table of coordinates."""
    implied = "points" if any(map(table.options.get, POINT_OPTIONS)) else ""
    name = table.choose_value("layout", "Layout", implied, _LAYOUTS)
    layout = None if name == "points" else find_stop_matrix(table, is_required=name == "matrix")
    if name == "matrix" and not layout:
        raise FileParseError(
            "A matrix needs a column of distances for each of its rows, or must be a triangle"
        )
    layout = layout if layout and (name or layout.is_unmistakable) else None
    table.choose_value("layout", "Layout", "matrix" if layout else "points", _LAYOUTS)
    return layout


def _read_points(table: Table) -> tuple[Json, list[str], StopColumns, dict[str, int]]:
    """Return the settings for the coordinates in `table`, notes, the evidence and the column of each role."""
    find_body(table, is_known_heading)
    check_stop_count(len(table.body), is_matrix=False)
    evidence = StopColumns(table)
    derive_coordinate_columns(table, evidence.reserved_columns)
    points = PointColumns(table, evidence.reserved_columns)
    try:
        point_columns = choose_point_columns(table, points, STOP_ROLES, {})
    except FileParseError as error:
        if find_declared_endpoints(table):
            error.message += ". A list of roads is not supported: give a matrix"
        elif len(table.body) < table.width:
            error.message += ". A matrix needs its names on the left, and its distances in adjacent columns"
        raise
    used_columns = [column for role, column in point_columns.items() if role not in STOP_ROLES]
    columns = choose_point_columns(table, points, STOP_ROLES, evidence.detect_columns(used_columns))
    evidence.check_choices(columns, ())
    result = parse_points(table, points, columns, "stops")
    return (
        result.problem,
        result.notes + evidence.describe_unused_columns(columns.values()),
        evidence,
        columns,
    )


def _read_matrix(table: Table, layout: MatrixLayout) -> tuple[Json, list[str], StopColumns, dict[str, int]]:
    """Like `_read_points`, for the matrix that `layout` locates."""
    problem, notes = read_stop_matrix(table, layout)
    matrix_roles = {column: role for column, role in table.column_roles.items() if role != "Label"}
    evidence = StopColumns(table, matrix_roles)
    if len(table.body) < _count_stops(problem) or all(
        column in matrix_roles for column in range(table.width)
    ):
        return problem, notes, evidence, {}
    columns = table.choose_columns(STOP_ROLES, evidence.detect_columns(matrix_roles), STOP_ROLES)
    evidence.check_choices(columns, matrix_roles)
    table.column_roles = matrix_roles | table.column_roles
    sources = ", ".join(f"{role} from {table.format_title(column)}" for role, column in columns.items())
    notes += [f"Read {sources}."] if columns else []
    return problem, notes + evidence.describe_unused_columns(table.column_roles), evidence, columns


def _read_demands(table: Table, problem: Json, columns: dict[str, int], depot: int) -> list[str]:
    """Add the demands to `problem`, and put the row at the index `depot` first. Return notes on the depot."""
    if "demand" in columns:
        demands = parse_quantities(table, [row[columns["demand"]] for row in table.body], columns)
        for index in np.flatnonzero(~(demands >= 0)).tolist():
            if index != depot:
                raise table.create_cell_error(table.body[index], columns["demand"], "a demand of at least 0")
        problem["demands"] = demands.tolist()
    _move_depot_first(problem, depot)
    notes = [f"The depot is in {table.row_label.lower()} {table.body[depot].line}."]
    for name, title in (("demands", "demand"), ("service_times", "service time")):
        if name in problem:
            notes += [f"Its {title} is not used."] * (problem[name][0] > 0)
            problem[name][0] = 0
    return notes


def _count_stops(problem: Json) -> int:
    return len(problem.get("matrix") or problem["points"])


def _move_depot_first(problem: Json, depot: int) -> None:
    """Move the stop at the index `depot` to the front of each list in `problem`."""
    lists = [problem[name] for name in _PER_STOP_SETTINGS if name in problem]
    if matrix := problem.get("matrix"):
        lists += [*matrix, matrix]
    for values in lists:
        values.insert(0, values.pop(depot))
