"""Numbers that a file states beside its table, as in "Capacity: 50"."""

import math
import re
from collections.abc import Collection

from app.core.arrays import Floats
from app.formats.cells import Cell, detect_decimal_mark, is_number
from app.formats.tables import MAX_COLUMNS, Table
from app.formats.text import FileParseError

_SEARCHED_ROWS = 20  # At each end of the table.


def take_setting_rows(table: Table, name: str, label_pattern: str) -> list[Cell]:
    """Skip the rows of `table` that state the setting `name` after `label_pattern`, and return their numbers."""
    pattern = re.compile(rf"\W*(?:{label_pattern})\b\D*?(?P<number>-?\d[\d.,]*)\D*", re.IGNORECASE)
    numbers: list[Cell] = []
    for row in dict.fromkeys(table.rows[:_SEARCHED_ROWS] + table.rows[-_SEARCHED_ROWS:]):
        cells = [cell for cell in row.cells[:MAX_COLUMNS] if cell != ""]
        match = pattern.fullmatch(" ".join(map(str, cells))[:200])
        if match and row.line not in table.kept_lines:
            row.skip_reason = name
            numbers.append(next((c for c in cells if isinstance(c, float)), match["number"].rstrip(".,")))
    return numbers


def find_json_settings(text: str, key_pattern: str) -> list[Cell]:
    """Return the numbers in `text` that are JSON values under a key that matches `key_pattern`."""
    pattern = rf'"(?:{key_pattern})"\s*:\s*([0-9]{{1,15}}(?:\.[0-9]+)?)\s*[,}}]'
    return list(map(float, re.findall(pattern, text, re.IGNORECASE)))


def parse_setting(table: Table, name: str, cells: list[Cell]) -> float | None:
    """Return the one number in `cells`, with the decimal mark of `table`, or None if there are no cells."""
    if not cells:
        return None
    numbers: set[float] = set(parse_cells_like_columns(table, cells, table.column_roles).tolist())
    if len(numbers) > 1 or math.isnan(number := numbers.pop()):
        values = ", ".join(map(str, list(dict.fromkeys(cells))[:3]))
        raise FileParseError(f"The {name} must be one number, got {values[:60]}")
    return number


def parse_cells_like_columns(table: Table, cells: list[Cell], columns: Collection[int]) -> Floats:
    """Parse `cells`. If they do not show their decimal mark, as 1.200 does not, take it from `columns` of `table`."""
    if detect_decimal_mark(cell for cell in cells if isinstance(cell, str)):
        return table.parse_cells(cells)
    samples = [row[column] for row in table.body[:100] for column in columns if is_number(row[column])]
    return table.parse_cells([*cells, *samples])[: len(cells)]
