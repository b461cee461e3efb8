"""Maze text parsers: one character per cell, thin walls (micromouse), a wall table or a Moving AI map."""

import re
from collections import Counter
from functools import lru_cache

from app.formats.text import FileParseError
from app.problems.maze.layout import Layout
from app.problems.maze.parsers import blocks, moving_ai, thin_walls, wall_table
from app.problems.maze.parsers.symbols import (
    CELL_CHARACTERS,
    SIZE_PATTERN,
    Line,
    Lines,
    ParsedMaze,
    is_caption,
)

_MAX_LINES = 20_000


@lru_cache(maxsize=4)
def parse_maze(text: str) -> ParsedMaze:
    if wall_table.matches_format(text):
        return wall_table.parse_text(text)
    raw_lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff").replace("\xa0", " "), maxsplit=_MAX_LINES)
    if len(raw_lines) > _MAX_LINES:
        raise FileParseError(f"This maze is too large: the limit is {_MAX_LINES:,} lines")
    lines = [Line(line_number, text) for line_number, text in enumerate(raw_lines, 1) if text]
    if moving_ai.matches_format(lines):
        return moving_ai.parse_lines(lines)

    body_indices = _find_row_indices(lines)
    if not body_indices:
        raise FileParseError(
            "The text contains no maze: draw walls with #, the start with S and the goal with G"
        )
    header, body, footer = (
        lines[: body_indices[0]],
        lines[body_indices[0] : body_indices[-1] + 1],
        lines[body_indices[-1] + 1 :],
    )
    layout, notes = (thin_walls if thin_walls.matches_format(body) else blocks).parse_lines(body)
    _check_stated_size(header, layout)
    if captions := [
        str(line_number)
        for line_number, text in header + footer
        if text.strip() and not SIZE_PATTERN.fullmatch(text)
    ]:
        notes.append(f"Lines skipped as captions: {', '.join(captions[:10])}{'…' * (len(captions) > 10)}.")
    if body[-1].number - body[0].number >= len(body):
        notes.append("Empty lines within the maze were skipped.")
    return layout, notes


def _find_row_indices(lines: Lines) -> list[int]:
    """Return the indices of the `lines` that are not captions. A row such as SOOX spells a word, too."""
    alphabet = set(CELL_CHARACTERS + "Oo")
    widths = [len(text.strip()) if set(text.strip()) <= alphabet else 0 for _, text in lines]
    ((common_width, count),) = Counter(filter(None, widths)).most_common(1) or [(0, 0)]
    return [
        index
        for index, (_, text) in enumerate(lines)
        if not is_caption(text)
        or (count > 1 and widths[index] == common_width and not SIZE_PATTERN.fullmatch(text))
    ]


def _check_stated_size(lines: Lines, layout: Layout) -> None:
    rows, columns = layout.open_cells.shape
    for line_number, text in lines:
        if (size := SIZE_PATTERN.fullmatch(text)) and {int(size[1]), int(size[2])} != {rows, columns}:
            raise FileParseError(
                f"The size is given as {size[1]} by {size[2]}, but {rows} rows of {columns} cells follow",
                line_number,
            )
