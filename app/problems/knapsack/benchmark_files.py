"""The layouts of knapsack benchmark files, which state an item count and a capacity and have no heading."""

import re

from app.formats.cells import estimate_number, is_counter
from app.formats.tables import Row, Table
from app.formats.text import Choice, FileParseError

_MAX_INSTANCES = 1000
# Pisinger's collections: a name, then lines for n, c, z and the time, then "index,value,weight,packed".
_INSTANCE_PATTERN = re.compile(
    r'^"?n[ \t]+([0-9]{1,9})[",;\s]*^"?c[ \t]+([0-9]{1,15})[",;\s]*(?:^"?(?:z|time)[ \t].*\s*){0,2}',
    re.MULTILINE,
)
_NUMBER_PATTERN = re.compile(r"[0-9]{1,15}")


def read_collection(text: str, options: dict[str, str]) -> tuple[list[list[int]], int, Choice] | None:
    """Return the items and capacity of the instance in `text` that `options` chooses, or None for another format."""
    if not _INSTANCE_PATTERN.search(text[:2000]):
        return None
    headers = [
        match for match, _ in zip(_INSTANCE_PATTERN.finditer(text), range(_MAX_INSTANCES), strict=False)
    ]
    labels = {
        str(number): f"{number}: {int(match[1]):,} items, capacity {int(match[2]):,}"
        for number, match in enumerate(headers, 1)
    }
    number = Choice("instance", "Instance", "1", labels).resolve_value(options)
    header, choice = headers[int(number) - 1], Choice("instance", "Instance", number, labels)
    end = headers[int(number)].start() if int(number) < len(headers) else len(text)
    first_line, items = text.count("\n", 0, header.end()) + 1, list[list[int]]()
    for line_number, line in enumerate(text[header.end() : end].split("\n"), first_line):
        if not (fields := re.findall(r'[^\s,;"]+', line)) or not fields[0][0].isdigit():
            continue
        if len(fields) not in (3, 4) or not all(map(_NUMBER_PATTERN.fullmatch, fields)):
            raise FileParseError("Expected an index, a value and a weight", line_number, (choice,))
        items.append([int(fields[2]), int(fields[1])])
    if len(items) != int(header[1]):
        cause = f"The instance says 'n {header[1]}', but {len(items):,} items follow"
        raise FileParseError(cause, text.count("\n", 0, header.start()) + 1, (choice,))
    return items, int(header[2]), choice


def find_counted_items(table: Table) -> Row | None:
    """If `table` states its item count, set its body to the items, and return a row with only the capacity.

    The count and the capacity share the first line or take one each, or the capacity is the last line. Up to
    two lines with the optimum or its bits may end the file.
    """
    rows = table.list_active_rows()
    numeric_indices = [index for index, row in enumerate(rows) if _is_numeric(row)]
    if len(numeric_indices) < 2 or any(
        row.width > 1 and not table.is_space_separated for row in rows[: numeric_indices[0]]
    ):
        return None
    first, *rows = rows[numeric_indices[0] : numeric_indices[-1] + 1]
    numbers = [Row(first.line, [cell]) for cell in first.cells[: first.width]]
    if first.width == 1:
        numbers.append(rows.pop(0 if rows[0].width == 1 else -1))
    if len(numbers) != 2 or numbers[1].width != 1 or not rows:
        return None
    width = rows[0].width
    for count_row, capacity_row in (numbers, numbers[::-1]):
        count = estimate_number(count_row[0])
        if not count.is_integer() or not 1 <= count <= len(rows):
            continue
        body, footer = rows[: int(count)], rows[int(count) :]
        has_index = width == 3 and is_counter(row[0] for row in body)
        if (width == 2 or has_index) and len(footer) <= 2 and all(_is_solution(row, count) for row in footer):
            table.body, table.width = body, width
            return capacity_row
    return None


def _is_numeric(row: Row) -> bool:
    return len(row.find_numeric_columns()) >= min(row.width, 4)


def _is_solution(row: Row, count: float) -> bool:
    """Return whether `row` is one number, or `count` bits."""
    bits = " ".join(map(row.get_text, range(row.width))).split()
    return len(bits) == 1 or (len(bits) == count and set(bits) <= {"0", "1"})
