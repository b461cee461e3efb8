"""The choice of the depot among the rows of a table."""

import re

from app.formats.cells import estimate_number, is_missing
from app.formats.tables import MAX_COLUMNS, Row, Table
from app.formats.text import FileParseError
from app.problems.vrp.files.headings import DEPOT_PATTERN

_NAME_PATTERN = re.compile(rf"((central|main|the) )?({DEPOT_PATTERN})( ?\d+| \w| ?[(:].*)?", re.IGNORECASE)
_TRUE_MARKERS = ("1", "x", "y", "yes", "true", "ja", "oui", "si", "sí")


def choose_depot(table: Table, names: list[str], demand_column: int | None, flag_columns: list[int]) -> int:
    """Return the index of the depot in the body of `table`, whose stops may have `names`.

    It is the row that one of `flag_columns` or a cell such as "Depot" marks, else the one without a demand.
    """
    rows = table.body
    candidates = [row for row in rows if any(row.get_text(c).lower() in _TRUE_MARKERS for c in flag_columns)]
    if not candidates:
        candidates = [row for row in rows if _has_depot_name(row)]
        # A customer may be called "Warehouse 3".
        candidates = [row for row in candidates if _lacks_demand(row, demand_column)] or candidates
        if rows[0] not in candidates and not any(_lacks_demand(row, demand_column) for row in candidates):
            candidates = []
    error = "Only one depot is supported, but the table marks several; choose one, and skip the others"
    if not candidates:
        candidates = [row for row in rows if _lacks_demand(row, demand_column)]
        candidates = rows[:1] if rows[0] in candidates else candidates
        error = "No single row is called depot or has no demand; choose the depot, or add a row for it"
    labels = {
        str(row.line): f"{table.row_label} {row.line}" + (f": {name[:40]}" if name else "")
        for row, name in zip(rows, names or [""] * len(rows), strict=True)
    }
    line = table.choose_value(
        "depot", "Depot", str(candidates[0].line) if len(candidates) == 1 else "", labels
    )
    if not line:
        raise FileParseError(error)
    return list(labels).index(line)


def _has_depot_name(row: Row) -> bool:
    return any(isinstance(cell, str) and _NAME_PATTERN.fullmatch(cell) for cell in row.cells[:MAX_COLUMNS])


def _lacks_demand(row: Row, column: int | None) -> bool:
    return column is None or is_missing(row[column]) or estimate_number(row[column]) == 0
