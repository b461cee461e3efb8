"""The options `skip` and `keep`, which override the detection of data rows."""

import re

from app.formats.tables import Table
from app.formats.text import FileParseError

_LINE_RANGE_PATTERN = re.compile(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*")
_MAX_LINE_RANGES = 200


def apply_row_options(table: Table) -> None:
    """Mark the rows of `table` that its options skip or keep."""
    table.kept_lines = _select_lines(table, "keep")
    skipped_lines = _select_lines(table, "skip")
    for row in table.rows:
        if row.line in skipped_lines:
            row.skip_reason = "on request"
        elif row.line in table.kept_lines or str(row.line) == table.options.get("heading"):
            row.skip_reason = ""
    if not table.list_active_rows():
        raise FileParseError("The table has no rows")


def _select_lines(table: Table, option: str) -> set[int]:
    """Return the lines of `table` that `option` lists, in a form such as "1,5-7"."""
    if not (value := table.options.get(option)):
        return set()
    matches = [_LINE_RANGE_PATTERN.fullmatch(part) for part in value.split(",")]
    if not all(matches) or len(matches) > _MAX_LINE_RANGES:
        raise FileParseError(
            f"The option '{option}' must list at most {_MAX_LINE_RANGES} lines or ranges, such as 1,5-7; "
            f"got {value[:40]!r}"
        )
    lines: set[int] = set()
    end, last_line = 0, table.rows[-1].line if table.rows else 0
    for first, last in sorted((int(match[1]), int(match[2] or match[1])) for match in matches if match):
        lines.update(range(max(first, end), min(last, last_line) + 1))
        end = max(end, last)
    return lines
