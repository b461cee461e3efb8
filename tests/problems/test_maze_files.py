"""Maze file parsing, including common formatting variants."""

import csv

import pytest

from app.formats.text import FileParseError
from app.problems.maze import Maze
from app.problems.maze.shortest_path import find_shortest_path
from tests.support.paths import SHARED_DATA, requires_shared_data

DATA_DIRECTORY = SHARED_DATA / "mazes"

BLOCK_MAZE = """\
#######
#S  # #
### # #
#G    #
#######"""
THIN_WALL_MAZE = """\
o---o---o---o
|       | G |
o   o   o   o
| S |       |
o---o---o---o"""
OCTILE_MAP = "type octile\nheight 3\nwidth 4\nmap\n@.GT\n@WS@\nO..."

FILE_ENCODERS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "title": lambda text: f"Labyrinthe de l'été 2019\n\n{text}".encode("cp1252"),
    "comment and footer": lambda text: f"# Maze 1\n{text}\n\nDrawn on Monday\n".encode(),
    "blank rows": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "trailing tabs": lambda text: text.replace("\n", "\t\n").encode(),
}


def import_maze(data):
    return Maze(**Maze.read_file(data, "", {}).problem)


def summarize_maze(maze):
    layout, route = maze.layout, find_shortest_path(maze.layout)
    return layout.open_cells.shape, layout.start, layout.goals, route and len(route)


@pytest.mark.parametrize("encode_file", FILE_ENCODERS.values(), ids=FILE_ENCODERS)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BLOCK_MAZE, ((5, 7), (1, 1), ((3, 1),), 6)),
        (THIN_WALL_MAZE, ((2, 3), (1, 0), ((0, 2),), 5)),
        (OCTILE_MAP, ((3, 4), (0, 1), ((2, 3),), 4)),
    ],
    ids=["blocks", "thin", "map"],
)
def test_each_format_parses_in_every_encoding(text, expected, encode_file):
    assert summarize_maze(import_maze(encode_file(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        BLOCK_MAZE.translate(str.maketrans("#SG", "*AB")),
        BLOCK_MAZE.translate(str.maketrans("# SG", "█.se")),
        BLOCK_MAZE.translate(str.maketrans("# ", "10")),
        f"5 7\n{BLOCK_MAZE}",
        "\n".join(f"    {line}" for line in BLOCK_MAZE.split("\n")),
        *("\n".join(map(separator.join, BLOCK_MAZE.split("\n"))) for separator in ",;\t "),
    ],
)
def test_alternative_symbols_and_separators_give_same_maze(text):
    assert summarize_maze(Maze(text=text)) == summarize_maze(Maze(text=BLOCK_MAZE))


def test_thin_wall_format_allows_narrow_cells_and_openings():
    assert summarize_maze(
        Maze(text="+--+--+--+\n|     |G  \n+  +  +  +\n S |     |\n+--+--+--+")
    ) == summarize_maze(Maze(text=THIN_WALL_MAZE))


def test_trailing_spaces_are_floor_and_missing_cells_are_walls():
    assert summarize_maze(Maze(text="S  \n## \nG  "))[3] == 6
    assert summarize_maze(Maze(text="S  \n##\nG  "))[3] is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BLOCK_MAZE.replace("### #", "###?#"), r"Line 3: Unexpected '\?' in column 4"),
        (BLOCK_MAZE.replace("G ", "GS"), "Line 4: A second start; the first is on line 2"),
        (BLOCK_MAZE.replace("G", " "), "Line 2: .* no goal"),
        (BLOCK_MAZE.replace("S", " "), "Line 4: .* no start"),
        (f"6 7\n{BLOCK_MAZE}", "Line 1: The size is given as 6 by 7, but 5 rows of 7"),
        (THIN_WALL_MAZE.replace("o   o   o   o", "o   o-- o   o"), "Line 3: Expected a row of posts"),
        (THIN_WALL_MAZE.replace("| S |       |", "| S |"), "Line 4: This line is 5 characters wide"),
        (THIN_WALL_MAZE.replace("| S |  ", "| S  | "), r"Line 4: Unexpected '\|' in column 6"),
        (THIN_WALL_MAZE.rpartition("\n")[0], "Line 4: .* without its bottom wall"),
        (OCTILE_MAP.replace("@WS@", "@WS"), "Line 6: This row has 3 cells"),
        (OCTILE_MAP.replace("W", "?"), r"Line 6: Unexpected '\?' in column 2"),
        (OCTILE_MAP.replace("height 3", "height 4"), "Line 7: The map ends after 3 rows"),
        (OCTILE_MAP.replace("height 3", "height 2"), "Line 7: The map has more rows"),
        (OCTILE_MAP.replace("width 4\n", ""), "Line 3: The header needs"),
        ("version 1\n0\tsome.map\t4\t3\t1\t0\t3\t2\t3.4", "Line 1: This is a list of scenarios"),
        ("Dear reader,\nnothing here.", "contains no maze"),
        ("###\n#.#", "at least two open cells"),
        pytest.param("." * 3000 + "\n." * 3000, "too large", id="large"),
    ],
)
def test_invalid_file_error_reports_line_and_cause(text, message):
    with pytest.raises(FileParseError, match=message):
        import_maze(text.encode())


@requires_shared_data
@pytest.mark.parametrize(
    "encode_file", [str.encode, *FILE_ENCODERS.values()], ids=["as published", *FILE_ENCODERS]
)
def test_public_mazes_match_published_results(encode_file):
    reference_rows = list(csv.DictReader((DATA_DIRECTORY / "answers.csv").read_text().splitlines()))
    assert reference_rows
    for reference in reference_rows:
        start = int(reference["start_row"]), int(reference["start_col"])
        goals = tuple(tuple(map(int, goal.split(":"))) for goal in reference["goals_row:col"].split())
        data = (DATA_DIRECTORY / reference["file"]).read_bytes()
        maze = import_maze(encode_file(data.decode().replace("\r\n", "\n")))
        if reference["endpoints"] == "scenario file":
            maze = Maze(text=maze.text, start=start, goal=goals[0])
        steps = None if reference["shortest_moves"] == "none" else int(reference["shortest_moves"])
        assert summarize_maze(maze) == (
            (int(reference["rows"]), int(reference["cols"])),
            start,
            goals,
            steps,
        ), reference["file"]


WALL_TABLE = '  cell  ,E,W,N,S\n"(1, 1)",1,0,0,0\n"(2, 1)",1,0,0,0\n"(1, 2)",0,1,0,1\n"(2, 2)",0,1,1,0\n'


@requires_shared_data
@pytest.mark.parametrize(
    ("name", "steps"), [("maze-letter-o.txt", 6), ("maze-f-finish.txt", 6), ("maze-wall-table.csv", 2)]
)
def test_sample_file_has_expected_route(name, steps):
    assert summarize_maze(import_maze((SHARED_DATA / "inputs" / name).read_bytes()))[3] == steps


@pytest.mark.parametrize("symbols", ["XOAB", "xosf", "# SF", "O.SG", "# OX"])
def test_letters_take_their_role_from_the_other_symbols(symbols):
    maze = Maze(text=BLOCK_MAZE.translate(str.maketrans("# SG", symbols)))
    assert summarize_maze(maze) == summarize_maze(Maze(text=BLOCK_MAZE))


def test_outer_rows_of_letters_are_not_captions():
    assert summarize_maze(Maze(text="Box\nSOOX\nXXOX\nFOOX")) == ((3, 4), (0, 0), ((2, 0),), 6)


def test_unknown_symbols_are_offered_as_choices():
    data = BLOCK_MAZE.translate(str.maketrans("# SG", "1023")).encode()
    with pytest.raises(FileParseError, match="Unexpected '2'") as exc_info:
        Maze.read_file(data, "", {})
    assert [choice.name for choice in exc_info.value.choices] == ["walls", "symbol_2", "symbol_3"]
    imported = Maze.read_file(data, "", {"symbol_2": "start", "symbol_3": "goal"})
    assert summarize_maze(Maze(**imported.problem)) == summarize_maze(Maze(text=BLOCK_MAZE))


def test_zero_can_be_chosen_as_the_wall_digit():
    data = f"5 7\n{BLOCK_MAZE.translate(str.maketrans('# ', '01'))}".encode()
    maze = Maze(**Maze.read_file(data, "", {"walls": "0"}).problem)
    assert summarize_maze(maze) == summarize_maze(Maze(text=BLOCK_MAZE))


@pytest.mark.parametrize("encode_file", FILE_ENCODERS.values(), ids=FILE_ENCODERS)
def test_wall_table_starts_at_the_bottom_right(encode_file):
    text = WALL_TABLE.replace(",", ";").replace("; ", ", ")
    maze = import_maze(encode_file(text))
    assert summarize_maze(maze) == ((2, 2), (1, 1), ((0, 0),), 2)
    assert maze.text == "+-+-+\n|G  |\n+-+ +\n|  S|\n+-+-+"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('1)",1,0,0,0', '1)",1,0,0,1', "Line 3: This cell has a wall to the N"),
        ("(2, 2)", "(1, 2)", "must list each cell once"),
        ("0,1,1,0", "0,1,1", "Line 5: Expected a cell"),
    ],
)
def test_inconsistent_wall_table_is_rejected(old, new, message):
    with pytest.raises(FileParseError, match=message):
        import_maze(WALL_TABLE.replace(old, new, 1).encode())
