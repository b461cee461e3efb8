"""The entry point for importers that read a table. The format is detected from content, not the file name."""

from collections.abc import Callable
from dataclasses import replace

from app.formats.delimited import read_delimited_text
from app.formats.json_table import is_json, parse_json, read_json_document
from app.formats.preview import build_preview, describe_skipped_rows
from app.formats.row_options import apply_row_options
from app.formats.table_body import MAX_TITLE_ROWS
from app.formats.tables import Row, Table
from app.formats.text import Choice, FileParseError, ImportResult, choose_encoding, decode_text
from app.formats.waypoints import extract_kml, is_xml, read_waypoints
from app.formats.workbook import WorkbookError, open_workbook

TABLE_OPTIONS = (
    "encoding",
    "separator",
    "sheet",
    "list",
    "heading",
    "skip",
    "keep",
    "incomplete",
    "decimal",
    "dates",
)
_FILE_CHOICES = ("heading", "separator", "encoding")  # Listed last, since they rarely need a change.


def import_table(
    data: bytes,
    options: dict[str, str],
    read_table: Callable[[Table], ImportResult],
    read_text: Callable[[str], ImportResult | None] = lambda _: None,
) -> ImportResult:
    """Parse `data` into a table, and return `read_table(table)` with the table's notes, choices and preview.

    `options` are the user's overrides. `read_text` is tried first on a text file, for the importer's own
    formats, and returns None for any other. A `FileParseError` also gets the choices and the preview.
    """
    table = Table(options)
    try:
        if is_workbook(data) and (kml := extract_kml(data)) is not None:
            read_waypoints(table, decode_text(kml))
        elif is_workbook(data):
            _read_workbook(table, data)
        else:
            encoding = table.choices["encoding"] = choose_encoding(data, options)
            text = decode_text(data, encoding.value)
            if result := read_text(text):
                return result
            _read_text(table, text)
        apply_row_options(table)
        result = read_table(table)
    except FileParseError as error:
        error.choices += _list_choices(table)
        error.preview = build_preview(table) if table.rows else None
        raise
    notes = [table.note, *result.notes, *describe_skipped_rows(table)]
    choices = result.choices + _list_choices(table)
    return replace(result, notes=notes, choices=choices, preview=build_preview(table))


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def _read_text(table: Table, text: str) -> None:
    if is_xml(text):
        read_waypoints(table, text)
    elif is_json(text):
        read_json_document(table, parse_json(text))
    else:
        read_delimited_text(table, text)


def _read_workbook(table: Table, data: bytes) -> None:
    """Fill `table` from the chosen sheet of `data`, by default the first visible one with 3 numeric rows."""
    table.row_label = "Row"
    try:
        with open_workbook(data, table.options.get("sheet", "")) as messages:
            is_visible = next(messages)
            labels = {name: name if is_visible[name] else f"{name} (hidden)" for name in is_visible}
            chosen_name = table.choose_value("sheet", "Sheet", "", labels)
            best_score = -1
            for name in [chosen_name] if chosen_name else filter(is_visible.get, labels):
                rows = [Row(*row) for row in next(messages)]
                # A cover sheet may have a number or two on each row, so prefer more numbers.
                score = sum(sorted(min(len(row.find_numeric_columns()), 2) for row in rows[:100])[-3:])
                if rows and score > best_score:
                    best_score, table.rows, table.note = score, rows, f"A workbook, sheet “{name}”."
                    table.choose_value("sheet", "Sheet", name, labels)
                if score == 6:
                    break
    except WorkbookError as error:
        raise FileParseError(str(error)) from None
    if len(labels) == 1:
        del table.choices["sheet"]


def _list_choices(table: Table) -> tuple[Choice, ...]:
    choices = dict(table.choices)
    if table.rows and table.rows[0].line:  # Keys are the heading of JSON records, at line 0.
        rows = table.list_active_rows()[:MAX_TITLE_ROWS]
        last_line = table.heading.line + 10
        labels = {str(row.line): f"{table.row_label} {row.line}" for row in rows if row.line <= last_line}
        value = choices["heading"].value if "heading" in choices else str(table.heading.line or "none")
        choices["heading"] = Choice("heading", "Heading", value, {"none": "None"} | labels)
    file_choices = [choices.pop(name) for name in _FILE_CHOICES if name in choices]
    return (*choices.values(), *file_choices)
