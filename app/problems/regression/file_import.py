"""Import of regression points from a table."""

import re

import numpy as np

from app.core.problem import Json
from app.formats.cells import is_counter
from app.formats.dates import is_date
from app.formats.table_body import check_row_widths, find_body
from app.formats.tables import MAX_COLUMNS, Table
from app.formats.text import FileParseError, ImportResult
from app.problems.regression.points import MAX_MAGNITUDE, MAX_NAME_LENGTH, MAX_POINTS

_INDEX_HEADINGS = {"#", "id", "index", "no", "no.", "nr", "row", "rownames", "obs", "unnamed: 0"}
_AXIS_PATTERN = re.compile(r"(?:([xy])|f\(x\)|target)(?:[ _-]?(?:values?|data)| ?[(\[].*)?", re.IGNORECASE)
_MAX_LISTED_TITLES = 8


def read_points(table: Table) -> ImportResult:
    """Read one point from each row of `table`. A date counts as the days since the earliest one."""
    find_body(table, _classify_heading)
    date_columns = [column for column in range(min(table.width, MAX_COLUMNS)) if _has_dates(table, column)]
    candidates = _list_candidates(table, date_columns)
    input_columns, y_column = _choose_columns(table, candidates)
    columns = [*input_columns, y_column]
    check_row_widths(table)
    table.skip_incomplete_rows(columns, by_default=True)
    point_count = len(table.body)
    if not 2 <= point_count <= MAX_POINTS:
        raise FileParseError(f"The file must have 2 to {MAX_POINTS:,} points, got {point_count:,}")

    sources = _list_titles(table, input_columns)
    sources = f"x from {sources}" if len(input_columns) == 1 else f"the inputs {sources},"
    notes = [f"{point_count:,} points, with {sources} and y from {table.format_title(y_column)}."]
    if unused := [c for c in range(table.width) if c not in columns and table.sample_column(c)]:
        notes.append(f"Not used: {_list_titles(table, unused)}.")
    numeric_columns = [column for column in columns if column not in date_columns]
    numbers = table.parse_columns(numeric_columns, MAX_MAGNITUDE)
    values = dict(zip(numeric_columns, numbers.T.tolist(), strict=True))
    names = _name_inputs(table, input_columns) if len(input_columns) > 1 else {input_columns[0]: "x"}
    for column in [column for column in columns if column in date_columns]:
        dates = np.array(table.parse_dates(column))
        start = dates.min()
        values[column] = ((dates - start) / np.timedelta64(1, "D")).tolist()
        notes.append(f"{names.get(column, 'y')} is in days since {np.datetime_as_string(start, 'auto')}.")
    inputs: Json = {name: values[column] for column, name in names.items()}
    problem = ({"inputs": inputs} if len(inputs) > 1 else inputs) | {"y": values[y_column]}
    return ImportResult(problem, point_count, notes)


def _classify_heading(heading: str) -> str | None:
    match = _AXIS_PATTERN.fullmatch(heading)
    return (match[1] or "y").lower() if match else None


def _has_dates(table: Table, column: int) -> bool:
    cells = table.sample_column(column)[:20]
    return 2 * sum(map(is_date, cells)) > len(cells)


def _list_candidates(table: Table, date_columns: list[int]) -> list[int]:
    """Return `date_columns` and then the columns of numbers, without an index unless it is needed as x."""
    if table.width > MAX_COLUMNS:
        raise FileParseError(f"The file must have at most {MAX_COLUMNS} columns, got {table.width:,}")
    candidates = list(dict.fromkeys(date_columns + table.find_numeric_columns()))
    if len(candidates) < 2 and not all(map(table.options.get, "xy")):
        raise FileParseError(f"A point needs an x and a y, but {len(candidates)} of the columns hold numbers")
    data_columns = [column for column in candidates if not _is_index_column(table, column)]
    return data_columns if len(data_columns) >= 2 else candidates


def _choose_columns(table: Table, candidates: list[int]) -> tuple[list[int], int]:
    """Return the input columns and the column of y. By default, every other one of `candidates` is an input."""
    detected = _detect_target(table, candidates)
    if table.options.get("x") == str((detected or 0) + 1):  # The user took the target for the only input.
        detected = next((column for column in reversed(candidates) if column != detected), None)
    y_column = table.choose_columns({"y": "y"}, {} if detected is None else {"y": detected})["y"]
    input_columns = table.choose_column_list(
        "x", "x", [column for column in candidates if column != y_column]
    )
    if y_column in input_columns:
        raise FileParseError("Choose different columns for x and y")
    return input_columns, y_column


def _detect_target(table: Table, candidates: list[int]) -> int | None:
    """Return the column headed y or target, or else the last of `candidates` that is not headed x."""
    axes = {column: _classify_heading(table.heading.get_text(column)) for column in range(table.width)}
    matches = [column for column, axis in axes.items() if axis == "y"]
    # Beside a target, "y" is a coordinate.
    targets = [column for column in matches if table.heading.get_text(column).lower().startswith("target")]
    if len(matches := targets or matches) > 1:
        return None
    return next(iter(matches or [column for column in reversed(candidates) if axes[column] != "x"]), None)


def _is_index_column(table: Table, column: int) -> bool:
    title = table.heading.get_text(column).lower()
    is_untitled = bool(table.heading.cells) and not title
    return title in _INDEX_HEADINGS or (is_untitled and is_counter(table.sample_column(column)))


def _name_inputs(table: Table, columns: list[int]) -> dict[int, str]:
    """Return a distinct name for each of `columns`: its title, or else x and its number."""
    names: dict[int, str] = {}
    for column in columns:
        name = table.heading.get_text(column)[: MAX_NAME_LENGTH - 20] or f"x{column + 1}"
        while name in names.values():
            name += f"_{column + 1}"
        names[column] = name
    return names


def _list_titles(table: Table, columns: list[int]) -> str:
    titles = ", ".join(map(table.format_title, columns[:_MAX_LISTED_TITLES]))
    return titles + f" and {len(columns) - _MAX_LISTED_TITLES} more" * (len(columns) > _MAX_LISTED_TITLES)
