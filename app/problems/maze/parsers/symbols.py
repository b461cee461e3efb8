"""Shared maze parsing: character sets, character grids, and start and goal detection."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import BoolArray
from app.formats.text import Choice, FileParseError
from app.problems.maze.layout import Layout, Position

MAX_CELLS, MAX_GOALS = 2**21, 256

WALL_CHARACTERS = (
    "#*Xx@%1+-|■" + "".join(map(chr, range(0x2500, 0x2591))) + "▒▓"
)  # With box-drawing lines and blocks.
FLOOR_CHARACTERS, START_CHARACTERS, GOAL_CHARACTERS = " .0·", "SsAa", "GgEeBbFf"
CELL_CHARACTERS = WALL_CHARACTERS + FLOOR_CHARACTERS + START_CHARACTERS + GOAL_CHARACTERS
SIZE_PATTERN = re.compile(r"\s*(\d{1,9})(?:\s+|\s*[,;x×]\s*)(\d{1,9})\s*")

_WORD_PATTERN = re.compile(r"[^\W\d_]{3,}")


class Line(NamedTuple):
    number: int
    text: str


type Lines = list[Line]
type CharacterGrid = NDArray[np.uint32]  # Character codes by row and column.
type ParsedMaze = tuple[Layout, list[str]]  # The layout and the import notes.


def is_caption(text: str) -> bool:
    """Return whether `text` is blank, a size, or has a word that is not a row of cells with one typo."""
    words = map(set, _WORD_PATTERN.findall(text))
    is_prose = any(len(word) > 2 and not word <= set("XxSsAaGgEeBb") for word in words)
    return is_prose or not text.strip(" \t,;=") or bool(SIZE_PATTERN.fullmatch(text))


def build_character_grid(lines: Lines, fill_character: str, characters_per_cell: int = 1) -> CharacterGrid:
    """Convert `lines` to a grid of code points, padding short lines with `fill_character`."""
    width = max(len(text) for _, text in lines)
    if len(lines) * width > MAX_CELLS * characters_per_cell:
        raise FileParseError(f"This maze is too large: the limit is {MAX_CELLS:,} cells")
    padded = "".join(text.ljust(width, fill_character) for _, text in lines)
    return np.frombuffer(padded.encode("utf-32-le", "replace"), "<u4").reshape(len(lines), width)


def match_characters(characters: CharacterGrid, alphabet: str) -> BoolArray:
    return np.isin(characters, [ord(character) for character in alphabet])


def check_characters(
    is_invalid: BoolArray, lines: Lines, expected_characters: str, choices: tuple[Choice, ...] = ()
) -> None:
    if is_invalid.any():
        row, column = divmod(int(is_invalid.argmax()), is_invalid.shape[1])
        number, text = lines[row]
        raise FileParseError(
            f"Unexpected {text[column]!r} in column {column + 1}; use {expected_characters}", number, choices
        )


def find_endpoints(
    characters: CharacterGrid, lines: Lines, characters_per_cell: int = 1
) -> tuple[Position, tuple[Position, ...]] | None:
    """Return the start and goal positions in `characters`, or None if neither is marked."""
    starts, goals = (
        [(row, column // characters_per_cell) for row, column in np.argwhere(mask)[: MAX_GOALS + 1].tolist()]
        for mask in (
            match_characters(characters, START_CHARACTERS),
            match_characters(characters, GOAL_CHARACTERS),
        )
    )
    line_numbers = [lines[row].number for row, _ in starts + goals]
    if len(starts) > 1:
        raise FileParseError(f"A second start; the first is on line {line_numbers[0]}", line_numbers[1])
    if len(goals) > MAX_GOALS:
        raise FileParseError(f"A maze has at most {MAX_GOALS} goal cells", line_numbers[-1])
    if starts and not goals:
        raise FileParseError(
            "This line has a start, but there is no goal: mark one with G, E, F or B", line_numbers[0]
        )
    if goals and not starts:
        raise FileParseError(
            "This line has a goal, but there is no start: mark one with S or A", line_numbers[0]
        )
    return (starts[0], tuple(goals)) if starts else None


def build_parsed_maze(
    floor: BoolArray,
    has_thin_walls: bool,
    endpoints: tuple[Position, tuple[Position, ...]] | None,
    format_description: str,
) -> ParsedMaze:
    cells = floor[1::2, 1::2] if has_thin_walls else floor
    notes = ["Read {:,} rows of {:,} cells, {}.".format(*cells.shape, format_description)]
    if cells.sum() < 2:
        raise FileParseError(
            f"A maze needs at least two open cells, for its start and its goal, got {cells.sum()}"
        )
    if endpoints is None:
        first, last = (divmod(int(cell), cells.shape[1]) for cell in np.flatnonzero(cells)[[0, -1]])
        endpoints = first, (last,)
        notes.append(
            "No start or goal is marked, so the first and last open cells stand in. Both can be moved."
        )
    return Layout(floor, has_thin_walls, *endpoints), notes
