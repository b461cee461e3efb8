"""Maze file import. Images and wall tables are converted to text, which is how a maze is stored."""

import re

import numpy as np

from app.formats.text import Choice, FileParseError, decode_text
from app.problems.maze.layout import Layout
from app.problems.maze.parsers import letters, parse_maze, wall_table
from app.problems.maze.parsers.symbols import is_caption

_IMAGE_PATTERN = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{4}\0{4}|RIFF.{4}WEBP|II\*\0|MM\0\*", re.DOTALL
)


def read_maze_file(data: bytes, options: dict[str, str]) -> tuple[str, list[str], tuple[Choice, ...]]:
    """Return the maze in `data` as text, with notes and the choices that `options` can override."""
    if _IMAGE_PATTERN.match(data):
        from app.problems.maze.image.reader import parse_image  # Importing SciPy would slow every start.

        (layout, notes), choice = parse_image(data, options)
        return format_layout(layout), notes, (choice,)
    if wall_table.matches_format(text := decode_text(data)):
        layout, notes = parse_maze(text)
        return format_layout(layout), notes, ()
    roles = letters.read_symbol_roles(options)
    choices = tuple(letters.create_symbol_choice(*item) for item in roles.items())
    text, choices = _apply_wall_digit(text, options, choices)
    text = letters.apply_symbol_roles(text, roles)
    try:
        return text, parse_maze(text)[1], choices
    except FileParseError as error:
        error.choices = choices + error.choices
        raise


def format_layout(layout: Layout) -> str:
    """Return `layout` as text that `parse_maze` reads back."""
    tiles = np.where(layout.floor, ".", "#")
    cells = tiles
    if layout.has_thin_walls:
        tiles = np.where(layout.floor, " ", "|")
        tiles[::2] = np.where(layout.floor[::2], " ", "-")
        tiles[::2, ::2], cells = "+", tiles[1::2, 1::2]
    cells[layout.start], cells[tuple(np.transpose(layout.goals))] = "S", "G"
    return "\n".join(map("".join, tiles.tolist()))


def _apply_wall_digit(
    text: str, options: dict[str, str], choices: tuple[Choice, ...]
) -> tuple[str, tuple[Choice, ...]]:
    """If `text` is drawn in 0 and 1, add the choice of which is a wall to `choices`, and apply it."""
    lines = text.split("\n")
    if not set("01") <= set("".join(line for line in lines if not is_caption(line))):
        return text, choices
    labels = {"1": "1", "0": "0"}
    digit = Choice("walls", "Walls", "1", labels).resolve_value(options)
    if digit == "0":
        text = "\n".join(
            line if is_caption(line) else line.translate(str.maketrans("01", "10")) for line in lines
        )
    return text, (*choices, Choice("walls", "Walls", digit, labels))
