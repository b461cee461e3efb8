"""Parser for Moving AI grid maps (Sturtevant 2012), in which G and S are terrain, not goal and start."""

import re

from app.formats.text import FileParseError
from app.problems.maze.parsers.symbols import (
    Line,
    Lines,
    ParsedMaze,
    build_character_grid,
    build_parsed_maze,
    check_characters,
    is_caption,
    match_characters,
)

_GROUND, _OBSTACLES = ".GS", "@OTW"
_HEADER_PATTERN = re.compile(r"\s*(type\s+octile|version\s+[\d.]+|height\s+\d+)\s*", re.IGNORECASE)


def matches_format(lines: Lines) -> bool:
    return any(_HEADER_PATTERN.fullmatch(text) for _, text in lines[:20])


def parse_lines(lines: Lines) -> ParsedMaze:
    lines = [Line(line_number, text.strip().upper()) for line_number, text in lines if text.strip()]
    if len(lines) > 1 and ".MAP" in lines[1].text and lines[0].text.startswith("VERSION"):
        raise FileParseError(
            "This is a list of scenarios; load the .map file that it belongs to", lines[0].number
        )
    map_line_index = next((index for index, line in enumerate(lines) if line.text == "MAP"), 0)
    header = "\n".join(text for _, text in lines[:map_line_index])
    sizes = dict(re.findall(r"^(HEIGHT|WIDTH)\s+([1-9]\d{0,8})$", header, re.MULTILINE))
    if len(sizes) < 2:
        raise FileParseError(
            "The header needs three lines like 'height 32', 'width 32' and 'map'",
            lines[map_line_index].number,
        )

    height, width = int(sizes["HEIGHT"]), int(sizes["WIDTH"])
    rows, trailing_lines = (
        lines[map_line_index + 1 : map_line_index + 1 + height],
        lines[map_line_index + 1 + height :],
    )
    for line_number, text in rows:
        if len(text) != width:
            raise FileParseError(
                f"This row has {len(text)} cells, but the header gives a width of {width}", line_number
            )
    if len(rows) < height:
        raise FileParseError(
            f"The map ends after {len(rows)} rows, but the header gives a height of {height}",
            lines[-1].number,
        )
    if extra_line_numbers := [line_number for line_number, text in trailing_lines if not is_caption(text)]:
        raise FileParseError(
            f"The map has more rows than the header's height of {height}", extra_line_numbers[0]
        )
    characters = build_character_grid(rows, "@")
    check_characters(
        ~match_characters(characters, _GROUND + _OBSTACLES),
        rows,
        ". G or S for ground, and @ O T or W for obstacles",
    )
    return build_parsed_maze(
        match_characters(characters, _GROUND),
        False,
        None,
        "as a Moving AI map that is walked without diagonals",
    )
