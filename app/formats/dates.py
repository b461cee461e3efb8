"""Dates in table cells."""

import re
from contextlib import suppress

import numpy as np

from app.formats.cells import Cell

DATE_ORDERS = {"dmy": "Day first (31/12/2024)", "mdy": "Month first (12/31/2024)"}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_PATTERN = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_YEAR_PATTERN = r"(?P<year>\d{4}|\d\d)"
_TIME_PATTERN = (
    r"(?:,?[ T](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?"
    r"(?:(?P<period>[ap]m)|Z|(?P<offset>[+-]\d\d:?\d\d))?)?"
)
_DATE_PATTERNS = [
    re.compile(pattern + _TIME_PATTERN, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>\d{4})[-/](?P<month>\d\d)",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR_PATTERN}",
        rf"(?P<first>\d\d?)[-/](?P<other>\d\d?)[-/]{_YEAR_PATTERN}",
        rf"(?P<day>\d\d?)[-. ]+{_MONTH_PATTERN}[-, ]+{_YEAR_PATTERN}",
        rf"{_MONTH_PATTERN}[- ](?:(?P<day>\d\d?),? )?(?P<year>\d{{4}})",
    )
]


def parse_date(cell: Cell, order: str) -> np.datetime64 | None:
    """Parse `cell`, or return None if it is not a date. `order` is a key of `DATE_ORDERS`."""
    for pattern in _DATE_PATTERNS if isinstance(cell, str) and 5 < len(cell) < 40 else ():
        if match := pattern.fullmatch(str(cell)):
            with suppress(ValueError):
                return _build_date(
                    {key: text.lower() for key, text in match.groupdict().items() if text}, order
                )
    return None


def _build_date(fields: dict[str, str], order: str) -> np.datetime64:
    """Return the time in `fields`, in UTC if they have an offset. Raise `ValueError` if it does not exist."""
    if "first" in fields:
        fields["day"], fields["month"] = (fields["first"], fields["other"])[:: 1 if order == "dmy" else -1]
    year, day, hour, minute = (
        int(fields.get(key, key == "day")) for key in ("year", "day", "hour", "minute")
    )
    if len(fields["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # The POSIX rule.
    if "period" in fields:
        hour = hour % 12 + 12 * (fields["period"] == "pm")
    month = _MONTHS.index(fields["month"]) + 1 if fields["month"] in _MONTHS else int(fields["month"])
    offset = fields.get("offset", "+0000")
    seconds = float(fields.get("second", 0)) - 3600 * int(offset[:3]) - 60 * int(offset[0] + offset[-2:])
    start = np.datetime64(f"{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}")
    return start + np.timedelta64(round(1e6 * seconds), "us")


def is_date(cell: Cell) -> bool:
    return any(parse_date(cell, order) is not None for order in DATE_ORDERS)
