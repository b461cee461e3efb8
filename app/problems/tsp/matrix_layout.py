"""Detection of a distance matrix in a table, by its labels, its diagonal or its triangular shape."""

from dataclasses import dataclass
from itertools import pairwise

from app.formats.cells import Cell, estimate_number, format_cell, is_counter, is_number
from app.formats.table_body import (
    MAX_TITLE_ROWS,
    TOTAL_PATTERN,
    ends_with_sums,
    find_chosen_start,
    remove_footers,
)
from app.formats.tables import Row, Table
from app.problems.tsp.distances import is_no_road
from app.problems.tsp.limits import normalize_name

_MAX_LABEL_COLUMNS = 4
_LABEL_COUNTS = {str(count): str(count or "None") for count in range(_MAX_LABEL_COLUMNS + 1)}


@dataclass(frozen=True)
class Segment:
    """The cells of `row` from `first_column` on: the distances from `origin` to each of `destinations`."""

    row: Row
    first_column: int
    origin: int
    destinations: range | list[int]


@dataclass(frozen=True)
class MatrixLayout:
    heading: Row
    segments: list[Segment]
    city_count: int
    label_count: int  # The columns to the left of the distances.
    name_column: int | None
    names: list[str]  # Empty if the cities have none.

    @property
    def is_unmistakable(self) -> bool:
        """False if the matrix could also be three rows of an id, x and y."""
        if self.city_count > 3 or self.label_count:
            return True
        rows = [segment.row for segment in self.segments]
        return all(rows[a][b] == rows[b][a] for a in range(3) for b in range(a))


def find_matrix(table: Table, *, is_required: bool) -> MatrixLayout | None:
    """Return the layout of the matrix in `table`, or None. If `is_required`, the diagonal may be anything."""
    rows = table.list_active_rows()
    start = find_chosen_start(table, rows)
    rows = [row for row in rows[max((start or 0) - 1, 0) :] if not _repeats_one_word(row)] or rows
    heading_indices = range(min(MAX_TITLE_ROWS, len(rows)) if start is None else min(start, 1))
    label_counts = range(_MAX_LABEL_COLUMNS + 1)
    if table.options.get("labels"):
        label_count = int(choose_label_count(table, ""))
        label_counts = range(label_count, label_count + 1)
    for index in heading_indices:
        if layout := _match_labels(table, rows, index, label_counts):
            return layout
    rows = remove_footers(table, rows)
    candidates = [_match_diagonal(rows, count, is_any_diagonal=False) for count in label_counts]
    candidates += [_match_triangle(rows, count) for count in label_counts]
    if is_required:
        candidates += [_match_diagonal(rows, count, is_any_diagonal=True) for count in label_counts]
    return next(
        (c for c in candidates if c and (start is None or bool(c.heading.cells) == bool(start))), None
    )


def choose_label_count(table: Table, detected: str) -> str:
    return table.choose_value("labels", "Label columns", detected, _LABEL_COUNTS)


def _match_labels(table: Table, rows: list[Row], index: int, label_counts: range) -> MatrixLayout | None:
    """Return the matrix below `rows[index]` if that row repeats one of the first columns."""
    heading = rows[index]
    width = _measure_heading(heading)
    if not 3 < len(rows) - index <= width + MAX_TITLE_ROWS:
        return None
    while width and all(_is_text(row[width - 1]) for row in rows[index + 1 : index + 4]):  # Remarks.
        width -= 1
    for label_count in filter(None, label_counts):
        for first_title in (label_count, 0):  # The corner cells may be absent.
            city_count = width - first_title
            if not 3 <= city_count < len(rows) - index <= city_count + MAX_TITLE_ROWS:
                continue
            body = rows[index + 1 : index + 1 + city_count]
            titles = [_normalize_label(cell) for cell in heading.cells[first_title:width]]
            for column in range(label_count):
                labels = [_normalize_label(row[column]) for row in body]
                if (
                    sorted(labels) != sorted(titles)
                    or _has_surplus_rows(remove_footers(table, rows[index:])[1:], city_count)
                    or all(a.width == b.width + 1 for a, b in pairwise(body))  # A left-aligned triangle.
                    or (first_title == 0 and max(row.width for row in body) > label_count + city_count)
                    or (first_title and _is_matrix_row(table, heading, body, column, label_count))
                ):
                    continue
                city_by_label = {label: city for city, label in enumerate(labels)}
                if labels != titles and len(city_by_label) < city_count:
                    continue
                order = range(city_count) if labels == titles else [city_by_label[title] for title in titles]
                heading.cells[:0] = [""] * (label_count - first_title)
                segments = [Segment(row, label_count, city, order) for city, row in enumerate(body)]
                return _build_layout(heading, segments, city_count, label_count, column)
    return None


def _has_surplus_rows(rows: list[Row], city_count: int) -> bool:
    """Return whether `rows` has more than `city_count` rows, besides a last row of sums."""
    return len(rows) > city_count + (len(rows) == city_count + 1 and ends_with_sums(rows))


def _is_matrix_row(table: Table, heading: Row, body: list[Row], column: int, label_count: int) -> bool:
    """Return whether `heading` holds distances: each row of a symmetric matrix also repeats a `column`."""
    labels, corner = [row[column] for row in body], heading[column]
    if table.options.get("labels") or table.options.get("heading"):
        return False
    if body[0].width <= label_count + 1:  # No row above a lower triangle is as wide as its heading.
        return False
    if any(map(_is_text, labels)):
        return False
    if _is_text(corner) or (corner == "" and body[0][label_count] != ""):
        return False
    numbers = [estimate_number(label) for label in labels]
    is_numbering = corner == "" or (is_counter(labels) and numbers[0] <= 1)
    if label_count == 1 and is_numbering and numbers == sorted(set(numbers)):
        choose_label_count(table, "")
        raise table.create_row_error(
            heading,
            "The first row and column may hold city numbers or distances; choose 1 label column or none",
        )
    return True


def _match_diagonal(rows: list[Row], label_count: int, *, is_any_diagonal: bool) -> MatrixLayout | None:
    """Return the square matrix at the end of `rows`, after `label_count` columns, if its diagonal is constant."""
    width = max(rows[-1].width, *(row.width for row in rows[-2:]))
    if label_count + 1 >= rows[-1].width:  # The upper triangle alone.
        width = max(row.width for row in rows[:MAX_TITLE_ROWS])
    width -= any(row.width == width > _measure_heading(row) for row in rows[:MAX_TITLE_ROWS])
    city_count = width - label_count
    if not 3 <= city_count <= len(rows) <= city_count + MAX_TITLE_ROWS:
        return None
    titles, body = rows[:-city_count], rows[-city_count:]
    entry, *other_entries = {_normalize_entry(row[label_count + city]) for city, row in enumerate(body)}
    # A small table of coordinates can have a constant diagonal by chance.
    is_placeholder = entry == "" or (isinstance(entry, float) and (not 0 < entry < 999 or city_count > 4))
    first_cells = [row[label_count] for row in body]
    if (
        not (is_any_diagonal or (is_placeholder and not other_entries))
        or 2 * sum(map(_is_text, first_cells)) >= city_count
        or not any(map(is_number, body[1].cells[label_count:]))
        or (body[0].width <= label_count + 1 and body[1].width > label_count + 2)  # A title.
        or (body[0].width > label_count + 1 and not any(map(is_number, body[0].cells[label_count:])))
    ):
        return None
    heading = _find_heading(titles, city_count, width)
    if heading is None:
        return None
    segments = [Segment(row, label_count, city, range(city_count)) for city, row in enumerate(body)]
    return _build_layout(heading, segments, city_count, label_count, 0)


def _match_triangle(rows: list[Row], label_count: int) -> MatrixLayout | None:
    """Return the triangle at the end of `rows`: after `label_count` columns, each row has one more or one less."""
    last_label = rows[-1].get_text(0) if label_count and rows[-1].width <= label_count else ""
    rows = rows[:-1] if last_label else rows
    if not 3 <= len(rows) <= 5000:
        return None

    def find_columns(row: Row) -> range:
        return range(next((c for c in range(label_count, row.width) if row[c] != ""), row.width), row.width)

    is_lower = len(find_columns(rows[-1])) > 1
    size = 0
    if is_lower:
        size = len(find_columns(rows[-1]))
    else:
        while size < len(rows) and len(find_columns(rows[-1 - size])) == size + 1:
            if not any(map(is_number, rows[-1 - size].cells[label_count:])) and size:
                break
            size += 1
    if not 3 <= size <= len(rows):
        return None
    titles, body = rows[:-size], rows[-size:]
    spans = [find_columns(row) for row in body]
    first_cells = [row[0] for row in body]
    if [len(span) for span in spans] != list(range(1, size + 1))[:: 1 if is_lower else -1] or (
        not label_count and (is_counter(first_cells) or any(map(_is_text, first_cells)))
    ):
        return None
    ends = {_normalize_entry(row[span[-1 if is_lower else 0]]) for row, span in zip(body, spans, strict=True)}
    gap = 0 if ends <= {"", 0.0} else 1  # 1 if the diagonal is omitted.
    city_count = size + gap
    segments = [
        Segment(row, span[0], index + gap, range(index + 1))
        if is_lower
        else Segment(row, span[0], index, range(index + gap, city_count))
        for index, (row, span) in enumerate(zip(body, spans, strict=True))
    ]
    first_label = titles[-1].get_text(0) if titles and label_count and titles[-1].width <= label_count else ""
    heading = _find_heading(titles, size, label_count + city_count)
    if heading is None:
        return None
    names = [format_cell(cell) for cell in heading.cells[: heading.width]]
    if label_count:
        labels = [row.get_text(0) for row in body]
        # Without the diagonal, one city has no distances in its row, and may be named only in the heading.
        others = [name for name in names[-city_count:] if name and name not in labels][-1:]
        extra = (
            [first_label if is_lower else last_label] if (first_label if is_lower else last_label) else others
        )
        names = extra * gap + labels if is_lower else labels + extra * gap
    names = names[-city_count:] if len(names) >= city_count else []
    return MatrixLayout(heading, segments, city_count, label_count, 0 if label_count else None, names)


def _find_heading(titles: list[Row], city_count: int, width: int) -> Row | None:
    """Return the row of `titles` that labels `city_count` columns, an empty row, or None if they hold data."""
    wide_rows = [row for row in titles if row.width >= city_count]
    numeric_rows = [row for row in wide_rows if 2 * len(row.find_numeric_columns()) > min(city_count, 200)]
    if not numeric_rows:
        return max(reversed(wide_rows), key=lambda row: len(set(row.cells)), default=Row(0, []))  # Not units.
    heading = numeric_rows[0]
    labels = heading.cells[: heading.width][-city_count:]
    is_id_row = len(set(labels)) == city_count > 3 and all(estimate_number(cell) % 1 == 0 for cell in labels)
    has_corner = heading.width == width > city_count
    is_label_row = is_counter(labels) or (is_id_row and not has_corner)
    return heading if heading is titles[-1] and is_label_row else None


def _build_layout(
    heading: Row, segments: list[Segment], city_count: int, label_count: int, matched_column: int
) -> MatrixLayout:
    """Name the cities from a label column with distinct text, preferably `matched_column`, else from `heading`."""
    titles = [format_cell(cell) for cell in heading.cells[: _measure_heading(heading)][-city_count:]]
    is_numbered = label_count == 1 and is_counter(segment.row[0] for segment in segments)
    if not label_count or (is_numbered and len(set(filter(_is_text, titles))) == city_count):
        return MatrixLayout(heading, segments, city_count, label_count, None, titles)
    labels = {
        c: [segment.row.get_text(c) for segment in segments] for c in (matched_column, *range(label_count))
    }
    column = max(labels, key=lambda c: (len(set(labels[c])), not all(map(is_number, labels[c]))))
    return MatrixLayout(heading, segments, city_count, label_count, column, labels[column])


def _measure_heading(row: Row) -> int:
    """Return the width of `row` without a last column of totals."""
    return row.width - bool(row.width and TOTAL_PATTERN.fullmatch(row.get_text(row.width - 1)))


def _repeats_one_word(row: Row) -> bool:
    """Return whether `row` has the same text, such as a unit, in every column after the first."""
    return row.width > 3 and row[1] == row[2] and _is_text(row[1]) and len(set(row.cells[1 : row.width])) == 1


def _is_text(cell: Cell) -> bool:
    return not (is_number(cell) or is_no_road(cell))


def _normalize_label(cell: Cell) -> str:
    return normalize_name(format_cell(cell)).removesuffix(".0").strip("[,]")  # R prints [1,] and [,1].


def _normalize_entry(cell: Cell) -> Cell:
    return "" if is_no_road(cell) else estimate_number(cell) if is_number(cell) else cell
