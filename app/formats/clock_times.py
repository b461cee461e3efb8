"""Times of day, such as 9:30 or 2 pm, as minutes after midnight."""

import math
import re

from app.formats.cells import Cell, is_missing

_CLOCK_PATTERN = re.compile(
    r"(?P<hour>\d\d?)(?:(?P<mark>[:h.]) ?(?P<minute>[0-5]\d)?(?::(?P<second>[0-5]\d(?:\.\d+)?))?)?"
    r"\s?(?P<suffix>[ap]\.?\s?m\.?|h|uhr)?",
    re.IGNORECASE,
)
_DATE_PREFIX_PATTERN = re.compile(r"(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}),?[ T]+(?=\d)")
_RANGE_PATTERN = re.compile(r"[\[(]?(\d[^-–—,;]*?)\s*(?:[-–—,;]|\bto\b|\bbis\b)\s*(\d[^-–—,;]*?)[\])]?")
_ANY_TIME_PATTERN = re.compile(r"any( ?time)?|all day|inf(inity)?|∞", re.IGNORECASE)
_MAX_CELL_LENGTH = 48


def is_any_time(cell: Cell) -> bool:
    """Return whether `cell` is missing, or says that there is no limit."""
    return is_missing(cell) or bool(_ANY_TIME_PATTERN.fullmatch(str(cell)))


def split_date_prefix(cell: Cell) -> tuple[str, Cell]:
    """Return the date that `cell` starts with, or an empty string, and the rest of `cell`."""
    match = _DATE_PREFIX_PATTERN.match(cell) if isinstance(cell, str) else None
    return (match[1], match.string[match.end() :]) if match else ("", cell)


def parse_clock_time(cell: Cell) -> float:
    """Return the minutes after midnight in `cell`, or NaN. A plain number, such as 9 or 9.30, is not a time."""
    match = _CLOCK_PATTERN.fullmatch(cell) if isinstance(cell, str) else None
    if not match or not (
        match["suffix"] or match["mark"] in ("h", "H") or (match["mark"] == ":" and match["minute"])
    ):
        return math.nan
    hour, period = int(match["hour"]), (match["suffix"] or "").lower()[:1]
    if period in ("a", "p"):
        if hour > 12:
            return math.nan
        hour = hour % 12 + 12 * (period == "p")
    return 60 * hour + int(match["minute"] or 0) + float(match["second"] or 0) / 60


def split_time_range(cell: Cell) -> list[str]:
    """Return the two ends of a `cell` such as "9:00-11:30" or "1 to 3 pm", or [] for any other."""
    match = (
        _RANGE_PATTERN.fullmatch(cell) if isinstance(cell, str) and len(cell) <= _MAX_CELL_LENGTH else None
    )
    if not match:
        return []
    start, end = match.groups()
    if re.search(r"m\.?$", end, re.IGNORECASE):  # The start takes the latest period that precedes the end.
        readings = [f"{start} pm", f"{start} am"]
        start = next((text for text in readings if parse_clock_time(text) <= parse_clock_time(end)), start)
    return [start, end]


def format_clock_time(minutes: float) -> str:
    """Format `minutes` after midnight as HH:MM, to the nearest minute. The hours continue past 24."""
    return "{:02}:{:02}".format(*divmod(math.floor(minutes + 0.5), 60))
