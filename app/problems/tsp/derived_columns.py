"""Coordinates that share a cell or span several columns, converted to one column each."""

from collections.abc import Collection

import numpy as np

from app.formats.cells import Cell, split_number_pair
from app.formats.table_body import check_row_widths
from app.formats.tables import MAX_COLUMNS, Table
from app.problems.tsp.headings import list_meanings

_HEMISPHERES = {"latitude": ("N", "S"), "longitude": ("E", "W")}


def derive_coordinate_columns(table: Table, excluded: Collection[int] = ()) -> None:
    """Append columns to `table` for coordinates such as "48.85, 2.35" or 48, 51, 0, N, outside `excluded`."""
    columns = range(min(table.width, MAX_COLUMNS - 2))
    samples = [[] if column in excluded else table.sample_column(column)[:50] for column in columns]
    letter_columns = {
        axis: column
        for axis, letters in _HEMISPHERES.items()
        for column, cells in enumerate(samples)
        if cells and all(str(cell).upper() in letters for cell in cells)
    }
    if len(letter_columns) == 2:
        _join_angle_columns(table, letter_columns)
        return
    for column, cells in enumerate(samples):
        if 2 * sum(bool(split_number_pair(cell)) for cell in cells) > len(cells):
            _split_pair_column(table, column, str(cells[0]))
            return


def _split_pair_column(table: Table, column: int, first_cell: str) -> None:
    check_row_widths(table)
    title = table.heading.get_text(column)[:100]
    titles = [meaning for meaning in list_meanings(title) if meaning in ("latitude", "longitude", "x", "y")]
    if first_cell.upper().startswith("POINT"):  # Well-known text.
        titles = ["x", "y"]
    pairs = [split_number_pair(row[column]) or [row.get_text(column)] * 2 for row in table.body]
    for index in range(2):
        cells: list[Cell] = [pair[index] for pair in pairs]
        table.append_column(titles[index] if len(titles) == 2 else f"Part {index + 1}", cells)


def _join_angle_columns(table: Table, letter_columns: dict[str, int]) -> None:
    """Join each of `letter_columns` (by axis) with the degrees, minutes and seconds to its left."""
    numeric_columns = set(table.find_numeric_columns())
    part_count = 0
    while part_count < 3 and all(c - part_count - 1 in numeric_columns for c in letter_columns.values()):
        part_count += 1
    if not part_count:
        return
    check_row_widths(table)
    for axis, column in letter_columns.items():
        parts = np.abs(table.parse_columns(range(column - part_count, column)))
        cells: list[Cell] = []
        for row, (degrees, *fractions) in zip(table.body, parts.tolist(), strict=True):
            letter = row.get_text(column).upper()
            if letter not in _HEMISPHERES[axis]:
                raise table.create_cell_error(row, column, " or ".join(_HEMISPHERES[axis]))
            if any(fraction > 60 for fraction in fractions):
                raise table.create_row_error(row, f"The minutes and seconds of the {axis} must be at most 60")
            angle = round(degrees + sum(part / 60**power for power, part in enumerate(fractions, 1)), 10)
            cells.append(-angle if letter in "SW" else angle)
        table.append_column(axis, cells)
