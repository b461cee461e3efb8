"""A distance matrix whose rows may also have columns such as the demand."""

from dataclasses import replace

import numpy as np

from app.core.problem import Json
from app.formats.table_body import MAX_TITLE_ROWS
from app.formats.tables import MAX_COLUMNS, Row, Table
from app.formats.text import FileParseError
from app.problems.tsp.headings import classify_heading
from app.problems.tsp.matrix_layout import MatrixLayout, find_matrix
from app.problems.tsp.matrix_table import read_matrix_table
from app.problems.vrp.files.headings import SETTING_LABELS, STOP_ROLES, classify_stop_heading

_FURTHER_ROLES = (*STOP_ROLES, *SETTING_LABELS, "window")


def find_stop_matrix(table: Table, *, is_required: bool) -> MatrixLayout | None:
    """Return the layout of the matrix in `table`, or None. If `is_required`, the diagonal may be anything."""
    heading, further_columns = _find_further_columns(table)
    if not further_columns:
        return find_matrix(table, is_required=is_required)
    rows = [row for row in table.list_active_rows() if row.line >= heading.line]
    if heading.width - len(further_columns) < 3 or any(row.width > heading.width for row in rows):
        return None
    columns = [column for column in range(heading.width) if column not in further_columns]
    sources = {Row(row.line, [row[column] for column in columns]): row for row in rows}
    layout = find_matrix(replace(table, rows=list(sources)), is_required=is_required)
    if layout is None or len(layout.segments) != layout.city_count:
        return None
    first_column = columns[layout.label_count]
    shift = first_column - layout.label_count
    if columns[-1] - shift != len(columns) - 1:  # A further column interrupts the distances.
        return None
    return replace(
        layout,
        heading=heading,
        segments=[
            replace(segment, row=sources[segment.row], first_column=segment.first_column + shift)
            for segment in layout.segments
        ],
        label_count=first_column,
        name_column=None if layout.name_column is None else columns[layout.name_column],
    )


def read_stop_matrix(table: Table, layout: MatrixLayout) -> tuple[Json, list[str]]:
    """Return the `matrix` and `names` that `layout` locates in `table`, and notes on them."""
    result = read_matrix_table(table, layout)
    if _find_further_columns(table)[1]:
        del table.choices["labels"]  # Its value would count the further columns too.
    table.width = max(table.width, table.heading.width)
    matrix = np.array(result.problem["matrix"], np.float64)
    for origin, destination in np.argwhere(~(matrix >= 0))[:1].tolist():
        names = result.problem.get("names") or [f"stop {number}" for number in range(len(matrix))]
        raise FileParseError(
            f"There is no distance from {names[origin]} to {names[destination]}. "
            "Vehicle routing needs every distance, and none negative: give the length of the detour"
        )
    return result.problem, [note.replace(" cities,", " stops,") for note in result.notes]


def _find_further_columns(table: Table) -> tuple[Row, list[int]]:
    """Return the first wide row of `table` with titles such as "demand" or "x", and the columns of those."""
    for row in table.list_active_rows()[:MAX_TITLE_ROWS]:
        columns = [
            column
            for column, cell in enumerate(row.cells[:MAX_COLUMNS])
            if isinstance(cell, str) and _is_further_heading(cell)
        ]
        if columns and row.width > 3:
            return row, columns
        if len(row.find_numeric_columns()) > 1:
            break
    return Row(0, []), []


def _is_further_heading(text: str) -> bool:
    # A stop may be called "E" or "North", and the corner "From".
    if text.lower() in ("from", "to", "start", "von") or (len(text) == 1 and text not in "xy"):
        return False
    is_coordinate = text in ("x", "y") or classify_heading(text) in ("latitude", "longitude")
    return is_coordinate or classify_stop_heading(text) in _FURTHER_ROLES
