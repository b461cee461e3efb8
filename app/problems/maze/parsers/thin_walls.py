"""Parser for thin-walled (micromouse) mazes: posts `o` or `+`, joined by `---` and `|`."""

import re

import numpy as np

from app.formats.text import FileParseError
from app.problems.maze.parsers.symbols import (
    GOAL_CHARACTERS,
    START_CHARACTERS,
    Line,
    Lines,
    ParsedMaze,
    build_character_grid,
    build_parsed_maze,
    check_characters,
    find_endpoints,
    match_characters,
)

_WALL_PATTERN = re.compile(r"[oO+](-+)[oO+]")
_CONTEST_SIZES = (16, 32)


def matches_format(lines: Lines) -> bool:
    """Return whether the first of `lines` is a wall with 3 or more posts; 2 may frame a block maze."""
    return len(re.findall(r"[oO+]", lines[0].text)) > 2 and bool(_WALL_PATTERN.search(lines[0].text))


def parse_lines(lines: Lines) -> ParsedMaze:
    indent = len(lines[0].text) - len(lines[0].text.lstrip())
    lines = [
        Line(line_number, text[indent:])
        for line_number, text in lines
        if text.strip() or len(text) >= len(lines[0].text)
    ]
    pitch = len(_WALL_PATTERN.findall(lines[0].text)[0]) + 1  # Characters from one post to the next.
    characters = build_character_grid(_validate_lines(lines, pitch), " ", 2 * pitch)
    cell_rows, is_side = lines[1::2], np.arange(characters.shape[1]) % pitch == 0
    check_characters(
        is_side & ~match_characters(characters[1::2], "| "), cell_rows, "| or a space between two cells"
    )
    check_characters(
        ~is_side & ~match_characters(characters[1::2], " " + START_CHARACTERS + GOAL_CHARACTERS),
        cell_rows,
        "spaces, S or G within a cell",
    )

    rows, columns = len(cell_rows), characters.shape[1] // pitch
    floor = np.zeros((2 * rows + 1, 2 * columns + 1), np.bool_)
    floor[1:-1, 1::2] = ~match_characters(characters[1:-1, 1::pitch], "-")
    floor[1::2, 2:-1:2] = ~match_characters(characters[1::2, pitch:-1:pitch], "|")
    endpoints, format_description = find_endpoints(characters[1::2], cell_rows, pitch), "with thin walls"
    if endpoints is None and rows == columns and rows in _CONTEST_SIZES:
        middle = (rows // 2 - 1, rows // 2)
        endpoints = (rows - 1, 0), tuple((row, column) for row in middle for column in middle)
        format_description += " and, as nothing is marked, a contest's start and goal: bottom left and centre"
    return build_parsed_maze(floor, True, endpoints, format_description)


def _validate_lines(lines: Lines, pitch: int) -> Lines:
    """Check that `lines` alternate between post rows and cell rows, and truncate them to equal width."""
    width, wall, gap = len(lines[0].text.rstrip()), "-" * (pitch - 1), " " * (pitch - 1)
    post_row_pattern = re.compile(f"[oO+](?:(?:{wall}|{gap})[oO+. ])+")
    for index, (line_number, text) in enumerate(lines):
        if index % 2 == 0 and not post_row_pattern.fullmatch(text.rstrip()):
            raise FileParseError(f"Expected a row of posts and walls, like 'o{wall}o{gap}o'", line_number)
        if not len(text.rstrip()) <= width <= len(text) + index % 2:  # An exit may replace the last |.
            raise FileParseError(
                f"This line is {len(text.rstrip())} characters wide, but the first is {width}", line_number
            )
    if len(lines) % 2 == 0 or len(lines) == 1:
        raise FileParseError("The maze ends here, without its bottom wall", lines[-1].number)
    return [Line(line_number, text[:width]) for line_number, text in lines]
