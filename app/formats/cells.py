"""Table cells: numbers with decimal commas, thousands separators or degrees, and missing values."""

import math
import re
import unicodedata
from collections.abc import Iterable

# A float is a number that a workbook or JSON stored as one. It is never parsed again.
type Cell = str | float

_PLAIN_NUMBER_PATTERN = re.compile(r"[+-]?(\d+(\.\d*|,\d+)?|[.,]\d+)([eEdD][+-]?\d+)?")
_FLOAT_SYNTAX = str.maketrans(",dD", ".ee")  # Fortran writes the exponent of a double with D.
_GROUPED_NUMBER_PATTERNS = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. ']\d{3})+(,\d+)?"),
}
_SYMBOL_PATTERN = re.compile(r"^([+-]?)[$€£¥] ?| ?(?:[$€£¥%]|km)$")
_ANGLE_PART_PATTERN = r"(\d+(?:[.,]\d+)?)"
_ANGLE_PATTERN = re.compile(
    rf"([+-]?){_ANGLE_PART_PATTERN}"
    rf"(?:° ?(?:{_ANGLE_PART_PATTERN}['′] ?(?:{_ANGLE_PART_PATTERN}(?:\"|”|′′|''))?)?| ?(?=[NSEW])) ?([NSEW]?)"
)
_LEADING_HEMISPHERE_PATTERN = re.compile(r"([NSEW]) ?(\d+(?:[.,]\d.*|°.*))")
_DIGIT_PATTERN = re.compile(r"\d")
_BRACKETS_PATTERN = re.compile(r"(?:POINT ?)?[(\[] *(.*?) *[)\]]", re.IGNORECASE)
_ELEVATED_POINT_PATTERN = re.compile(r"POINT ?Z ?\((\S+ \S+) \S+\)", re.IGNORECASE)
_PAIR_SEPARATOR_PATTERNS = tuple(map(re.compile, (r" ?[;/] ?|, ", ",", r"(?<=[NS]) ", " +")))
_MISSING_MARKERS = {"", "-", "--", "–", "—", "?", ".", "..", "na", "n/a", "#n/a", "nan", "null", "none"}
_MAX_CELL_LENGTH = 64


def format_cell(cell: Cell) -> str:
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def is_missing(cell: Cell) -> bool:
    """Return whether `cell` is empty or a placeholder such as NA."""
    return isinstance(cell, str) and cell.lower() in _MISSING_MARKERS


def parse_number(cell: Cell, decimal_mark: str) -> float:
    """Parse `cell` using `decimal_mark` ("." or ","). Return NaN if it is not a number."""
    if not isinstance(cell, str):
        return cell
    if len(cell) > _MAX_CELL_LENGTH:
        return math.nan
    other_mark = "," if decimal_mark == "." else "."
    if other_mark not in cell and _PLAIN_NUMBER_PATTERN.fullmatch(cell):
        return float(cell.translate(_FLOAT_SYNTAX))
    if not _DIGIT_PATTERN.search(cell):
        return math.nan
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell.replace("º", "°")).replace("−", "-").replace("’", "'")
    cell = _SYMBOL_PATTERN.sub(r"\1", cell)
    if _GROUPED_NUMBER_PATTERNS[decimal_mark].fullmatch(cell):
        return float(re.sub(f"[{other_mark} ']", "", cell).replace(",", "."))
    if other_mark in cell:
        return math.nan
    return (
        float(cell.translate(_FLOAT_SYNTAX)) if _PLAIN_NUMBER_PATTERN.fullmatch(cell) else _parse_angle(cell)
    )


def _parse_angle(text: str) -> float:
    if match := _LEADING_HEMISPHERE_PATTERN.fullmatch(text):
        text = match[2] + match[1]
    if not (angle := _ANGLE_PATTERN.fullmatch(text)):
        return math.nan
    sign, *parts, hemisphere = angle.groups("0")
    magnitude = sum(float(part.replace(",", ".")) / 60**index for index, part in enumerate(parts))
    return -magnitude if sign == "-" or hemisphere in ("S", "W") else magnitude


def estimate_number(cell: Cell) -> float:
    """Parse `cell` with whichever decimal mark fits it. For detection only: 1,234 may be either."""
    number = parse_number(cell, ".")
    return parse_number(cell, ",") if math.isnan(number) else number


def is_number(cell: Cell) -> bool:
    return not math.isnan(estimate_number(cell))


def is_counter(cells: Iterable[Cell]) -> bool:
    """Return whether `cells` are consecutive integers, in any order."""
    numbers = sorted(map(estimate_number, cells))
    return bool(numbers) and numbers[0] % 1 == 0 and all(n == numbers[0] + i for i, n in enumerate(numbers))


def split_number_pair(cell: Cell) -> list[str]:
    """Return the two numbers of a `cell` such as "48.85, 2.35" or "POINT (2 48)", or [] for any other."""
    if not isinstance(cell, str) or len(cell) > 2 * _MAX_CELL_LENGTH or not _DIGIT_PATTERN.search(cell):
        return []
    if brackets := _ELEVATED_POINT_PATTERN.fullmatch(cell) or _BRACKETS_PATTERN.fullmatch(cell):
        cell = brackets[1]
    elif is_number(cell):
        return []
    splits = (pattern.split(cell) for pattern in _PAIR_SEPARATOR_PATTERNS)
    return next((parts for parts in splits if len(parts) == 2 and all(map(is_number, parts))), [])


def detect_decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that parses more of `cells`, or None for a tie (such as 1,234 alone)."""
    vote_balance = 0
    for cell in cells:
        vote_balance += math.isnan(parse_number(cell, ",")) - math.isnan(parse_number(cell, "."))
        if abs(vote_balance) > 20:
            break
    return "." if vote_balance > 0 else "," if vote_balance < 0 else None
