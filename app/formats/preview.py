"""The report on how a table was read: its skipped rows and a sample for the import panel."""

from collections import defaultdict
from itertools import islice

from app.formats.tables import MAX_COLUMNS, Row, Table
from app.formats.text import PreviewRow, TablePreview

_LEADING_ROWS, _TRAILING_ROWS, _NON_ASCII_ROWS, _SKIPPED_ROWS = 5, 2, 3, 30
_MAX_FIXED_COLUMNS, _MAX_CELL_LENGTH, _MAX_LISTED_LINES = 12, 40, 10


def find_skipped_rows(table: Table) -> dict[Row, str]:
    """Return the reason for each row of `table` that is neither its heading nor in its body."""
    used_rows = {table.heading, *(table.body or table.list_active_rows())}
    return {row: row.skip_reason or "title or footnote" for row in table.rows if row not in used_rows}


def describe_skipped_rows(table: Table) -> list[str]:
    """Return one note for each reason for which rows of `table` are skipped."""
    lines_by_reason = defaultdict(list)
    for row, reason in find_skipped_rows(table).items():
        lines_by_reason[reason].append(str(row.line))
    notes = []
    for reason, lines in lines_by_reason.items():
        label = table.row_label.lower() + "s" * (len(lines) > 1)
        remainder = f" and {len(lines) - _MAX_LISTED_LINES:,} more" * (len(lines) > _MAX_LISTED_LINES)
        notes.append(f"Skipped {label} {', '.join(lines[:_MAX_LISTED_LINES])}{remainder} ({reason}).")
    return notes


def build_preview(table: Table) -> TablePreview:
    """Sample the ends of the body of `table`, its skipped rows, and rows that depend on the encoding."""
    skipped_rows = find_skipped_rows(table)
    body = table.body or table.list_active_rows()
    non_ascii_rows = (row for row in body[:2000] if not str(row.cells[:_MAX_FIXED_COLUMNS]).isascii())
    sample = {
        table.heading,
        table.invalid_row,
        *body[:_LEADING_ROWS],
        *body[-_TRAILING_ROWS:],
        *islice(non_ascii_rows, _NON_ASCII_ROWS),
        *islice(skipped_rows, _SKIPPED_ROWS),
        *list(skipped_rows)[-_TRAILING_ROWS:],
    }
    rows = [row for row in table.rows if row in sample]
    column_count = max([table.width, *(row.width for row in rows if row not in skipped_rows)])
    columns = range(min(column_count, MAX_COLUMNS if table.column_choices else _MAX_FIXED_COLUMNS))

    def build_row(row: Row) -> PreviewRow:
        cells = [row.get_text(column)[:_MAX_CELL_LENGTH] for column in columns]
        if row is table.heading:
            return PreviewRow(row.line, cells, "heading", "")
        if row in skipped_rows:
            return PreviewRow(row.line, cells, "skipped", skipped_rows[row])
        return PreviewRow(row.line, cells, "invalid" if row is table.invalid_row else "data", "")

    roles = [table.column_roles.get(column, "") for column in columns]
    choices = table.column_choices, table.column_list_choices
    return TablePreview(roles, *choices, list(map(build_row, rows)), len(body), column_count)
