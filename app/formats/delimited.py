"""Parsing of delimited text: its separator, comments and rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice

from app.formats.cells import Cell, is_missing, is_number
from app.formats.dates import is_date
from app.formats.tables import Row, Table
from app.formats.text import FileParseError

MAX_LINES = 500_000
# The comma is last because it may be a decimal mark, and the earlier separator wins a tie.
_SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "space": " ", "comma": ","}
_SAMPLE_ROWS, _SAMPLE_CHARACTERS, _SAMPLE_CELLS = 150, 100_000, 20
_COMMENT_PATTERN = re.compile(r" *(#+|%+|//)(?![,;|\t]|N/A|[A-Z/0]+[!?])( *)")
# Excel's separator hint, and the fences and rules of Markdown.
_MARKUP_PATTERN = re.compile(r'"?sep=."?$|```|(?=.*---)[-+|:= ]+$')
# Numbers as Python or MATLAB writes them, possibly in an assignment.
_ARRAY_LITERAL_PATTERN = re.compile(
    r"""\s*(?:\w[\w.\[\]"']* *= *)?(?:(?:np\.)?array)?([(\[][][()\d\s.,;eE+-]*)"""
)
_TITLE_WITH_UNIT_PATTERN = re.compile(r"\S+(?: +[(\[][^][()]{1,20}[)\]])?")
_UNSPLIT_BY_COMMA_PATTERN = re.compile(r"[\d-][\t;| ]+-?\d+$")
_UNSPLIT_BY_SPACE_PATTERN = re.compile(r"[,;|]\S|\d[,;]$")


def read_delimited_text(table: Table, text: str) -> None:
    """Fill `table` with the rows of `text`."""
    if text.count("\n") > MAX_LINES:
        raise FileParseError(f"A table may have at most {MAX_LINES:,} lines")
    if literal := _ARRAY_LITERAL_PATTERN.fullmatch(text):
        text = re.sub(
            r"(?m)[][()]|[,;](?= {0,9}$)", "", "\n" * text.count("\n", 0, literal.start(1)) + literal[1]
        )
    lines = ["" if _MARKUP_PATTERN.match(line) else line for line in text.split("\n")]
    comments = {index: match for index, line in enumerate(lines) if (match := _COMMENT_PATTERN.match(line))}
    sample = "\n".join(line for index, line in enumerate(lines[:2000]) if index not in comments)
    sample_lines = (sample or text)[:_SAMPLE_CHARACTERS].split("\n")
    labels = {name: f"{name.capitalize()}s" for name in _SEPARATORS}
    name = table.choose_value("separator", "Separator", _detect_separator(sample_lines), labels)
    table.separator, table.note = _SEPARATORS[name], f"Text, separated by {name}s."

    first_cells = [row[0] for row in _split_sample(sample_lines, table.separator)]
    if 2 * sum(map(is_number, first_cells)) <= len(first_cells):  # Among names, "#1" is another name.
        comments = {index: match for index, match in comments.items() if match[2]}
    for index, match in comments.items():
        lines[index] = lines[index][match.end() :].replace('"', "")
    table.rows = list(_split_rows(lines, table.separator))
    for row in table.rows if comments else ():
        row.skip_reason = "comment" if row.line - 1 in comments else ""
    if table.is_space_separated and not _has_one_word_per_column(table.rows[:_SAMPLE_ROWS]):
        for row in table.rows:
            row.cells = _join_words(row.cells)
    if table.is_space_separated:
        _align_titles(table.rows[:_SAMPLE_ROWS], lines)
    _restore_commented_heading(table.rows)


def _detect_separator(lines: list[str]) -> str:
    """Return the name of the separator that aligns the most numbers in `lines`, or else the most rows."""
    scores = {}
    for name, separator in _SEPARATORS.items():
        rows = _split_sample(lines, separator)
        row_count = len(rows)
        rows = [row for row in rows if len(row.cells) > 1 and _is_fully_split(row, separator)]
        widths = Counter(len(row.cells) for row in rows)
        width, aligned_count = widths.most_common(1)[0] if widths else (0, 0)
        if separator in "\t;|" and width > 2 and aligned_count > max(0.8 * len(rows), 0.5 * row_count):
            return name
        shapes = Counter(row.find_numeric_columns() for row in rows)
        counts = [count for shape, count in shapes.items() if len(shape) > 1]
        numeric_score = sum(counts) + max(counts) if 4 * sum(counts) > aligned_count else 0
        scores[name] = (numeric_score, 0 if numeric_score else aligned_count - (name == "space") / 2)
    if (
        scores["tab"][0] and scores["tab"][0] + 2 >= scores["space"][0]
    ):  # Splitting at spaces also splits at tabs.
        del scores["space"]
    return max(scores, key=scores.__getitem__) if max(scores.values()) > (0, 0) else "comma"


def _is_fully_split(row: Row, separator: str) -> bool:
    """Return False if the cells of `row` show that `separator` is not the one between its values."""
    if separator == "," and not is_date(row[0]):
        is_decimal = (
            len(row.cells) == 2 and re.search(r" -?\d+$", row.get_text(0)) and row.get_text(1).isdigit()
        )
        return not is_decimal and not any(_UNSPLIT_BY_COMMA_PATTERN.search(str(cell)) for cell in row.cells)
    if separator == " ":
        first_part, comma, _ = " ".join(map(str, row.cells)).partition(",")
        if comma and is_date(first_part):
            return False
        words = [str(cell) for cell in row.cells if not is_number(cell)]
        return len(words) < len(row.cells) and not any(map(_UNSPLIT_BY_SPACE_PATTERN.search, words))
    return True


def _split_sample(lines: list[str], separator: str) -> list[Row]:
    try:
        rows = islice(_split_rows(lines, separator), _SAMPLE_ROWS)
        return [Row(row.line, row.cells[:_SAMPLE_CELLS]) for row in rows]
    except FileParseError:
        return []


def _split_rows(lines: list[str], separator: str) -> Iterator[Row]:
    if separator == " ":
        lines = [line.replace("\t", " ").replace("\xa0", " ").strip() for line in lines]
    elif separator == "|":
        lines = [line.strip()[1:-1] if re.fullmatch(r" *\|.*\| *", line) else line for line in lines]
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for raw_cells in reader:
            cells: list[Cell] = list(map(str.strip, raw_cells))
            if any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise FileParseError("A value is too long; check for an unclosed quote", line) from None


def _has_one_word_per_column(rows: list[Row]) -> bool:
    """Return whether `rows` have equal word counts, and either a matching heading or a single number each."""
    shapes = [(len(row.cells), len(row.find_numeric_columns())) for row in rows]
    data_shapes = {shape for shape in shapes if shape[1] and shape[0] > 1}
    if len(data_shapes) != 1:
        return False
    width, number_count = data_shapes.pop()
    return number_count in (1, width) or (width, 0) in shapes


def _join_words(words: list[Cell]) -> list[Cell]:
    """Join consecutive `words` of text into one cell if the row also contains numbers."""
    runs = [(is_value, list(run)) for is_value, run in groupby(words, _is_value_word)]
    if len(runs) == 1:
        return words
    return [cell for is_value, run in runs for cell in (run if is_value else [" ".join(map(str, run))])]


def _is_value_word(word: Cell) -> bool:
    return is_number(word) or is_missing(word) or str(word).lower() in ("inf", "∞")


def _align_titles(rows: list[Row], lines: list[str]) -> None:
    """Split the `lines` of text in `rows` into one title per column, at wide gaps or after units, if possible."""
    widths = Counter(row.width for row in rows if row.find_numeric_columns())
    for width, _ in widths.most_common(1):
        for row in rows:
            if row.width > width > 1 and not row.find_numeric_columns():
                line = lines[row.line - 1].strip()
                splits = re.split(r"\s{2,}|\t", line), _TITLE_WITH_UNIT_PATTERN.findall(line)
                row.cells = next(([*titles] for titles in splits if len(titles) == width), row.cells)


def _restore_commented_heading(rows: list[Row]) -> None:
    """Unskip the comment directly above the first row if it has one title for each of that row's cells."""
    index = next((index for index, row in enumerate(rows) if not row.skip_reason), 0)
    if index and rows[index].find_numeric_columns():
        comment = rows[index - 1]
        if comment.width == rows[index].width and not comment.find_numeric_columns():
            comment.skip_reason = ""
