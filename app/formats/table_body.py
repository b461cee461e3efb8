"""Detection of a table's heading and data rows among its titles and footers."""

import math
import re
from collections import Counter
from collections.abc import Callable
from itertools import zip_longest

from app.formats.cells import Cell, estimate_number, is_missing, is_number, split_number_pair
from app.formats.dates import is_date
from app.formats.row_options import apply_row_options
from app.formats.tables import MAX_COLUMNS, Row, Table
from app.formats.text import FileParseError

MAX_TITLE_ROWS = 100
TOTAL_PATTERN = re.compile(
    # A capitalised second word suggests a name, as in "Total Wine".
    r"((grand )?totals?( (km|miles|distance|(?-i:[a-z]+)))?|sum|summe|somme|suma|gesamt(summe|ergebnis)?|Σ|∑"
    r"|mean|average|mittelwert|moyenne|median|minimum|maximum|st(d|andard)?\.? ?dev(iation|\.)?)( \(.*\))?:?",
    re.IGNORECASE,
)
_MIN_SUMMED_ROWS = 5  # With fewer, a row can be a sum by chance: 0 + 1 + 2 = 3.
_UNIT_PATTERN = re.compile(
    r"|[(\[].*[)\]]|-|°.?|(decimal )?deg(rees)?|mi(les)?|units?"
    r"|%|min|h|(?-i:[kcmµμn]?([msgVANJWK]|Hz|Pa))(/[sh])?",
    re.IGNORECASE,
)
_FOOTNOTE_PATTERN = re.compile(r"[*†©(]|(sources?|notes?|quelle)\b|[^:]*:( |$)|(\S+ +){4}", re.IGNORECASE)


def find_body(table: Table, is_known_heading: Callable[[str], object]) -> None:
    """Set the `heading`, `body` and `width` of `table`. `is_known_heading` matches the expected titles.

    Invalid rows stay in the body, so that the caller reports them.
    """
    _transpose_if_horizontal(table, is_known_heading)
    rows = table.list_active_rows()
    shapes = [_find_value_columns(row) for row in rows[: 3 * MAX_TITLE_ROWS]]
    counts = Counter(shape for shape in shapes if shape)
    shape = max(counts, key=lambda shape: counts[shape] * min(len(shape), 2), default=())
    if (start := find_chosen_start(table, rows)) is not None:
        heading = rows[start - 1] if start else Row(0, [])
    else:
        heading, start = _detect_heading(table, rows, shapes, shape, is_known_heading)
    first_row = next((rows[index] for index in range(start, len(shapes)) if shapes[index] == shape), heading)
    width = len(first_row.cells)
    if table.is_space_separated and heading.width == width + 1 and heading.get_text(0).endswith(":"):
        del heading.cells[0]  # A caption, as in "Data: y x".
    elif heading.width == width - 1 and len(heading.cells) < width and _has_row_names(rows[start:]):
        heading.cells.insert(0, "")
    elif table.is_space_separated and heading.width != width:  # Multi-word titles cannot be aligned.
        heading = Row(0, [])
    elif not table.is_space_separated and _count_known_titles(heading, is_known_heading) > 1:
        width = len(heading.cells)
    body = remove_footers(table, rows[start:]) if shape else rows[start:]
    if ends_with_sums(body) and body[-1].line not in table.kept_lines:
        body.pop().skip_reason = "sum of the rows above"
    set_body(table, heading, [row for row in body if row.cells != heading.cells], max(width, heading.width))


def set_body(table: Table, heading: Row, rows: list[Row], width: int) -> None:
    """Make `rows`, and any that the user keeps, the body of `table`."""
    if table.kept_lines:
        row_set = set(rows)
        rows = [row for row in table.list_active_rows() if row in row_set or row.line in table.kept_lines]
    table.heading, table.body, table.width = heading, rows, width


def find_chosen_start(table: Table, rows: list[Row]) -> int | None:
    """Return the index in `rows` after the heading that the option `heading` names, or None if it is unset."""
    if rows[0].line == 0:  # The format has its own heading, such as the keys of JSON records.
        return 1
    if not (value := table.options.get("heading")):
        return None
    starts = {"none": 0} | {str(row.line): index for index, row in enumerate(rows[:MAX_TITLE_ROWS], 1)}
    if value not in starts:
        raise FileParseError(
            f"The option 'heading' must be none, or the line of one of the first {MAX_TITLE_ROWS} rows "
            f"that are not skipped; got {value[:40]!r}"
        )
    return starts[value]


def remove_footers(table: Table, rows: list[Row]) -> list[Row]:
    """Return `rows` without the totals and footnotes at their end."""
    end = len(rows)
    while end > 1 and rows[end - 1].line not in table.kept_lines and _is_footer(rows[end - 1], rows[end - 2]):
        end -= 1
    return rows[:end]


def check_row_widths(table: Table) -> None:
    """Raise an error for the first row in the body of `table` whose cells cannot be aligned."""
    for row in table.body:
        if row.width > table.width or (table.is_space_separated and row.width < table.width):
            hint = ". Put quotes around a value that holds the separator" if row.width > table.width else ""
            raise table.create_row_error(
                row, f"There are {row.width} values, where the table has {table.width} columns{hint}"
            )


def ends_with_sums(rows: list[Row]) -> bool:
    """Return whether the last of `rows` has several numbers, each the sum of the positive ones above it."""
    columns = rows[-1].find_numeric_columns() if rows else ()
    for column in columns:
        total, subtotal, count = estimate_number(rows[-1][column]), 0.0, 0
        for row in rows[:-1]:
            number = 0 if is_missing(row[column]) else estimate_number(row[column])
            subtotal, count = subtotal + number, count + (number > 0)
            if not number >= 0 or subtotal > 2 * total:
                return False
        if count < _MIN_SUMMED_ROWS or not math.isclose(subtotal, total, rel_tol=1e-6):
            return False
    return len(columns) > 1


def _transpose_if_horizontal(table: Table, is_known_heading: Callable[[str], object]) -> None:
    """Transpose `table` if it is two long rows of numbers that each start with a known heading."""
    rows = table.rows
    if len(rows) == 2 and all(
        row.width > 3 and is_known_heading(row.get_text(0)) and is_number(row[1]) for row in rows
    ):
        columns = zip_longest(*(row.cells for row in rows), fillvalue="")
        table.rows = [Row(line, list(cells)) for line, cells in enumerate(columns, 1)]
        table.row_label = "Item"
        apply_row_options(table)


def _find_value_columns(row: Row) -> tuple[int, ...]:
    return tuple(column for column, cell in enumerate(row.cells[:MAX_COLUMNS]) if _is_value(cell))


def _is_value(cell: Cell) -> bool:
    return is_number(cell) or is_date(cell) or bool(split_number_pair(cell))


def _count_known_titles(row: Row, is_known_heading: Callable[[str], object]) -> int:
    return sum(isinstance(cell, str) and bool(is_known_heading(cell)) for cell in row.cells[:MAX_COLUMNS])


def _detect_heading(
    table: Table,
    rows: list[Row],
    shapes: list[tuple[int, ...]],
    shape: tuple[int, ...],
    is_known_heading: Callable[[str], object],
) -> tuple[Row, int]:
    """Return the heading of `rows`, and the index of the first data row.

    `shapes` has the value columns of each leading row, and `shape` is the most common of them.
    """
    if not shape:
        has_heading = rows and _count_known_titles(rows[0], is_known_heading)
        return (rows[0], 1) if has_heading else (Row(0, []), 0)
    first_index = shapes.index(shape)
    title_indices = [
        index
        for index, row in enumerate(rows[:MAX_TITLE_ROWS])
        if (not set(shape) & set(shapes[index]) or _titles_two_columns(row, shape, is_known_heading))
        and row.line not in table.kept_lines
        and not all(is_missing(row[column]) for column in shape)
    ]
    known_indices = [i for i in title_indices if _count_known_titles(rows[i], is_known_heading) > 1]
    min_width = max(2, rows[first_index].width - _has_row_names(rows[first_index:]))
    candidates = (
        [index for index in known_indices if index < first_index]
        # A title may have the shape of a data row.
        or [index for index in known_indices if index <= first_index + 2 and shape in shapes[index:]][:1]
        or [index for index in title_indices if index < first_index and rows[index].width >= min_width]
    )
    if candidates:
        index = candidates[-1]
        if len(candidates) > 1 and _is_unit_row(rows[index], shape):
            index = candidates[-2]
        has_units = index + 1 < first_index and _is_unit_row(rows[index + 1], shape)
        return rows[index], index + 1 + has_units
    if (_is_column_counter(rows) or _is_series_heading(rows)) and rows[0].line not in table.kept_lines:
        return rows[0], 1
    # Without a heading, the body starts at the first row with two values, or with one and the full width.
    width = len(rows[first_index].cells)
    if first_index == 1 and rows[0].width < width and str(len(rows) - 1) in rows[0].cells:
        return Row(0, []), 1  # The first row counts the others.
    return Row(0, []), next(
        index
        for index, columns in enumerate(shapes)
        if (len(rows[index].cells) >= width and set(shape) & set(columns)) or len(columns) > 1
    )


def _titles_two_columns(
    row: Row, columns: tuple[int, ...], is_known_heading: Callable[[str], object]
) -> bool:
    """Return whether `row` has known titles for two of `columns`. Its other titles may be numbers, such as years."""
    return _count_known_titles(Row(row.line, [row[column] for column in columns]), is_known_heading) > 1


def _is_series_heading(rows: list[Row]) -> bool:
    """Return whether `rows` are a matrix that pandas stacked: two index titles and 0, above repeating labels."""
    origin = rows[0].width - 3  # 1 after a column of row numbers.
    if len(rows) < 3 or origin not in (0, 1) or rows[0].get_text(origin + 2) != "0":
        return False
    titles = rows[0].cells[origin : origin + 2]
    labels = {cell for row in rows[1:] for cell in row.cells[origin : origin + 2]}
    return (
        rows[1][origin] == rows[2][origin] and not any(map(is_number, titles)) and labels.isdisjoint(titles)
    )


def _is_unit_row(row: Row, columns: tuple[int, ...]) -> bool:
    texts = [row.get_text(column) for column in columns]
    return any(texts) and all(map(_UNIT_PATTERN.fullmatch, texts))


def _is_column_counter(rows: list[Row]) -> bool:
    """Return whether the first of `rows` numbers the columns from 0, as pandas does for unnamed columns."""
    texts = [rows[0].get_text(column) for column in range(rows[0].width)]
    titles = texts[1:] if texts[:1] == [""] else texts
    if len(titles) < 2 or titles != [str(index) for index in range(len(titles))]:
        return False
    return titles != texts or all(isinstance(c, str) and "." in c for row in rows[1:20] for c in row.cells)


def _has_row_names(rows: list[Row]) -> bool:
    """Return whether `rows` are numbered from 1 in a first column, for which R writes no title."""
    return len(rows) > 1 and all(
        row.get_text(0) == str(n) and row.width > 2 for n, row in enumerate(rows[:9], 1)
    )


def _is_footer(row: Row, previous_row: Row) -> bool:
    texts = [cell for cell in row.cells[:MAX_COLUMNS] if isinstance(cell, str) and cell]
    if any(map(TOTAL_PATTERN.fullmatch, texts[:3])):
        return True
    if any(map(_is_value, row.cells[:MAX_COLUMNS])) or all(map(is_missing, texts)):
        return False
    if len(row.cells) == 1:
        return not re.search(r"\d[.,]\d|^\W*\d", texts[0]) or bool(_FOOTNOTE_PATTERN.match(texts[0]))
    is_detached = row.line > previous_row.line + 1 and len(texts) == 1
    return is_detached or bool(_FOOTNOTE_PATTERN.match(texts[0]))
