"""Parser for pyamaze's wall table: a row per cell, with 1 for each of its sides that is open."""

import re

import numpy as np

from app.formats.text import FileParseError
from app.problems.maze.parsers.symbols import ParsedMaze, build_parsed_maze

_MAX_CELLS = 500 * 500
_OFFSETS = {"E": (0, 1), "W": (0, -1), "N": (-1, 0), "S": (1, 0)}
_HEADING_PATTERN = re.compile(r"^[^\w\n]*cell" + r"[^\w\n]+([EWNS])" * 4 + r"[^\w\n]*$", re.I | re.M)
_NUMBER_PATTERN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")


def matches_format(text: str) -> bool:
    return bool(_HEADING_PATTERN.search(text[:2000]))


def parse_text(text: str) -> ParsedMaze:
    heading = _HEADING_PATTERN.search(text[:2000])
    assert heading
    heading_line, sides = text.count("\n", 0, heading.start()) + 1, "".join(heading.groups()).upper()
    if len(set(sides)) < len(_OFFSETS):
        raise FileParseError("The heading must name each of E, W, N and S once", heading_line)
    records = _parse_records(text[heading.end() :], heading_line)
    table = np.array(list(records.values()), np.int64).reshape(-1, 6)
    line_numbers, cells = list(records), table[:, :2] - 1
    rows, columns = (cells.max(axis=0, initial=0) + 1).tolist()
    if not rows * columns == len(cells) == len(np.unique(cells, axis=0)) or columns < 2:
        raise FileParseError(
            f"A table of {rows:,} by {columns:,} cells must list each cell once and have at least 2 columns; "
            f"got {len(cells):,} rows"
        )
    floor = np.zeros((2 * rows + 1, 2 * columns + 1), np.bool_)
    floor[1::2, 1::2] = True
    tiles = [tuple((2 * cells + 1 + _OFFSETS[side]).T) for side in sides]
    for column, tile in enumerate(tiles, 2):
        floor[tile] |= table[:, column] == 1
    for column, (side, tile) in enumerate(zip(sides, tiles, strict=True), 2):
        if (is_one_way := floor[tile] & (table[:, column] == 0)).any():
            cause = f"This cell has a wall to the {side}, but its neighbour there has none"
            raise FileParseError(cause, line_numbers[is_one_way.argmax()])
    floor[[0, -1]] = floor[:, [0, -1]] = False
    description = "from a pyamaze table, with its start at the bottom right and its goal at the top left"
    return build_parsed_maze(floor, True, ((rows - 1, columns - 1), ((0, 0),)), description)


def _parse_records(text: str, first_line_number: int) -> dict[int, list[float]]:
    """Return the row, column and four flags of each line of `text` that has numbers, by line number."""
    records = {}
    for line_number, line in enumerate(text.split("\n"), first_line_number):
        if not (numbers := [float(number) for number in _NUMBER_PATTERN.findall(line)]):
            continue
        has_position = all(1 <= number <= _MAX_CELLS and number.is_integer() for number in numbers[:2])
        if len(numbers) != 6 or not has_position or not set(numbers[2:]) <= {0, 1}:
            raise FileParseError('Expected a cell and its four sides, like "(1, 2)",0,1,0,1', line_number)
        records[line_number] = numbers
        if len(records) > _MAX_CELLS:
            raise FileParseError(f"This maze is too large: a table's limit is {_MAX_CELLS:,} cells")
    return records
