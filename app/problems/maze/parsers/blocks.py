"""Parser for mazes with one character per cell."""

import re

import numpy as np

from app.problems.maze.parsers.letters import infer_translation, list_unknown_symbol_choices
from app.problems.maze.parsers.symbols import (
    CELL_CHARACTERS,
    WALL_CHARACTERS,
    Line,
    Lines,
    ParsedMaze,
    build_character_grid,
    build_parsed_maze,
    check_characters,
    find_endpoints,
    match_characters,
)

_SEPARATOR_PATTERN = re.compile(r"[,;\t]")


def parse_lines(lines: Lines) -> ParsedMaze:
    lines = _strip_separators(lines)
    translation = infer_translation([text for _, text in _strip_spacing(lines)])
    lines = [Line(line_number, text.translate(translation)) for line_number, text in lines]
    check_characters(
        ~match_characters(build_character_grid(lines, "#"), CELL_CHARACTERS),
        lines,
        "# for walls, a space or . for floor, S for the start and G for the goal",
        list_unknown_symbol_choices([text for _, text in lines]),
    )
    lines = _strip_spacing(_strip_margins(lines))
    characters = build_character_grid(lines, "#")
    walls = match_characters(characters, WALL_CHARACTERS)
    wall_characters = " ".join(map(chr, np.unique(characters[walls])))
    readings = "".join(f" and {chr(code)} read as {character}" for code, character in translation.items())
    description = f"with {wall_characters or 'nothing'} for walls{readings}"
    return build_parsed_maze(~walls, False, find_endpoints(characters, lines), description)


def _strip_separators(lines: Lines) -> Lines:
    """Remove field separators from `lines` if each field is one cell, else remove surrounding tabs."""
    table = [[field.strip(' "') or " " for field in _SEPARATOR_PATTERN.split(text)] for _, text in lines]
    if all(len(field) == 1 for fields in table for field in fields) and max(map(len, table)) > 1:
        return [
            Line(line.number, "".join(row)) for line, row in zip(lines, table, strict=True) if len(row) > 1
        ]
    indent = min(len(text) - len(text.lstrip("\t")) for _, text in lines)
    return [Line(line_number, _strip_trailing_tabs(text[indent:])) for line_number, text in lines]


def _strip_trailing_tabs(text: str) -> str:
    return text.rstrip() if "\t" in text[len(text.rstrip()) :] else text


def _strip_margins(lines: Lines) -> Lines:
    """Remove margins from `lines`. Spaces denote floor, so only those that cannot be cells are removed."""
    nonblank_lines = [text for _, text in lines if text.strip()]
    is_dotted = any("." in text for text in nonblank_lines) and not any(
        " " in text.strip() for text in nonblank_lines
    )
    left = min(len(text) - len(text.lstrip()) for text in nonblank_lines)
    right = max(len(text.rstrip()) for text in nonblank_lines)
    is_sealed = [all(text[edge : edge + 1] != " " for text in nonblank_lines) for edge in (left, right - 1)]
    span = slice(left if is_sealed[0] else 0, right if is_sealed[1] or is_dotted else None)
    return [
        Line(line_number, text[span]) for line_number, text in lines if text.strip() or len(text) >= right
    ]


def _strip_spacing(lines: Lines) -> Lines:
    """Remove the space after each cell if the first of `lines` alternates cells and spaces."""
    is_spaced = len(lines) > 2 and re.fullmatch(r"\S( \S){2,} ?", lines[0].text)
    if is_spaced and not any(text[1::2].strip() for _, text in lines):
        return [Line(line_number, text[::2]) for line_number, text in lines]
    return lines
