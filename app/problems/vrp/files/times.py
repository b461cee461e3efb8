"""Time windows and service times in a table of stops."""

import math
import re

import numpy as np

from app.core.arrays import Floats
from app.core.problem import Json
from app.formats.cells import Cell, is_missing
from app.formats.clock_times import is_any_time, parse_clock_time, split_date_prefix
from app.formats.setting_rows import parse_cells_like_columns
from app.formats.tables import Table
from app.formats.text import FileParseError
from app.problems.vrp.files.headings import find_unit_minutes

_NOTATIONS = {
    "plain": "Units of travel time",
    "minutes": "Minutes (570 is 9:30)",
    "hours": "Hours (9.5 is 9:30)",
    "h.mm": "Hours and minutes (9.30)",
    "hhmm": "Hours and minutes (0930)",
    "seconds": "Seconds",
    "days": "Fractions of a day",
}
_MINUTES_PER_UNIT = {"plain": 1, "minutes": 1, "hours": 60, "seconds": 1 / 60, "days": 1440}
_MINUTES_SUFFIX_PATTERN = re.compile(r"(?<=\d) ?(m|min(ute)?[sn]?\.?)$", re.IGNORECASE)
_MAX_CLOCK_SERVICE_MINUTES = 300  # From 5:00 on, minutes and seconds are likelier than hours and minutes.


def read_times(table: Table, columns: dict[str, int], is_geographic: bool) -> Json:
    """Return `time_windows`, `service_times` and `clock_times` from `columns`, in the order of the table's body.

    If `is_geographic`, travel takes real time, so times are always on the clock.
    """
    settings: Json = {"clock_times": is_geographic}
    if "earliest" in columns or "latest" in columns:
        windows, is_clock = _parse_windows(table, columns, is_geographic)
        settings["clock_times"] |= is_clock
        if not np.isnan(windows).all():
            settings["time_windows"] = [
                [0 if math.isnan(start) else start, None if math.isnan(end) else end]
                for start, end in windows.tolist()
            ]
    if "service" in columns:
        settings["service_times"] = _parse_service_times(table, columns).tolist()
    return settings


def parse_quantities(table: Table, cells: list[Cell], columns: dict[str, int]) -> Floats:
    """Parse `cells` like the other numbers of `table`, besides the windows in `columns`: 9.30 is no decimal."""
    window_columns = (columns.get("earliest"), columns.get("latest"))
    return parse_cells_like_columns(table, cells, [c for c in table.column_roles if c not in window_columns])


def _parse_windows(table: Table, columns: dict[str, int], is_geographic: bool) -> tuple[Floats, bool]:
    """Return each row's earliest and latest time, with NaN for none, and whether they are on the clock."""
    window_columns = [columns.get("earliest"), columns.get("latest")]
    dates, cells = zip(
        *(split_date_prefix("" if c is None else row[c]) for row in table.body for c in window_columns),
        strict=True,
    )
    first_date = next(filter(None, dates), "")
    for index, date in enumerate(dates):
        if date not in ("", first_date):
            raise table.create_row_error(
                table.body[index // 2], f"All windows must be on one day, got {first_date} and {date}"
            )
    times = np.array([parse_clock_time(cell) for cell in cells])
    is_clock = not np.isnan(times).all()
    numbers = table.parse_cells(list(cells))
    for index in np.flatnonzero(np.isnan(times) & ~(numbers >= 0)).tolist():
        if not is_any_time(cells[index]):
            column = window_columns[index % 2] or 0
            raise table.create_cell_error(table.body[index // 2], column, "a time such as 9:30")
    is_number = ~np.isnan(numbers)
    if is_number.any():
        headings = [table.heading.get_text(column) for column in window_columns if column is not None]
        number_cells = [cells[index] for index in np.flatnonzero(is_number)]
        detected = _detect_notation(number_cells, numbers[is_number], headings, is_clock, is_geographic)
        if not (notation := table.choose_value("times", "Numbers in windows", detected, _NOTATIONS)):
            index = int(np.nanargmax(np.where(numbers % 1 > 0, 1e16, numbers)))
            raise table.create_row_error(
                table.body[index // 2],
                f"It is unclear which time '{cells[index]}' means; choose its notation",
            )
        times[is_number] = _convert_to_minutes(numbers[is_number], notation)
        is_clock |= notation != "plain"
    windows = times.reshape(-1, 2)
    for index in np.flatnonzero(windows[:, 1] < windows[:, 0])[:1]:
        raise table.create_row_error(
            table.body[index],
            f"The window closes at {cells[2 * index + 1]}, before it opens at {cells[2 * index]}"
            + ". Write 2 pm as 14:00, and 2 am on the next day as 26:00" * is_clock,
        )
    return windows, is_clock


def _detect_notation(
    cells: list[Cell], numbers: Floats, headings: list[str], has_clock_times: bool, is_geographic: bool
) -> str:
    """Return the key of `_NOTATIONS` for `numbers`, which are parsed from `cells`, or "" if it is ambiguous."""
    for name in ("minutes", "hours", "seconds"):
        if _MINUTES_PER_UNIT[name] in map(find_unit_minutes, headings):
            return name
    texts = list(map(str, cells))
    if any(re.fullmatch(r"0\d[0-5]\d", text) for text in texts):
        return "hhmm"
    is_within_day, has_fractions = numbers.max() <= 24, (numbers % 1).any()
    if is_within_day and has_fractions and all(re.fullmatch(r"\d\d?[.,][0-5]\d", text) for text in texts):
        return "h.mm" if any(text.endswith(("15", "30", "45")) for text in texts) else ""
    if not (has_clock_times or is_geographic):
        return "plain"
    if numbers.max() <= 1 and has_fractions:
        return "days"
    if is_within_day:  # A spreadsheet stores 9.30 as 9.3.
        return "" if has_fractions and (numbers % 0.25).any() else "hours"
    could_be_hhmm = numbers.max() >= 700 and (numbers % 100 < 60).all()
    return "" if has_clock_times or could_be_hhmm or numbers.max() > 2880 else "minutes"


def _convert_to_minutes(numbers: Floats, notation: str) -> Floats:
    if notation in _MINUTES_PER_UNIT:
        return numbers if notation == "plain" else np.round(numbers * _MINUTES_PER_UNIT[notation], 4)
    hours, minutes = np.divmod(np.round(numbers * (100 if notation == "h.mm" else 1), 4), 100)
    if (minutes >= 60).any():
        raise FileParseError(f"{numbers[minutes >= 60][0]:g} is not a time in the notation {notation}")
    return np.asarray(60 * hours + minutes)


def _parse_service_times(table: Table, columns: dict[str, int]) -> Floats:
    """Return the service times in `columns`. Those with a unit are converted to minutes, and a missing one is 0."""
    column = columns["service"]
    cells = [row[column] for row in table.body]
    bare_cells = [_MINUTES_SUFFIX_PATTERN.sub("", cell) if isinstance(cell, str) else cell for cell in cells]
    unit_minutes = find_unit_minutes(table.heading.get_text(column)) or 1
    times = parse_quantities(table, bare_cells, columns)
    for index, (row, cell) in enumerate(zip(table.body, cells, strict=True)):
        if is_missing(cell):
            times[index] = 0
        elif not math.isnan(minutes := parse_clock_time(cell)):
            if minutes >= _MAX_CLOCK_SERVICE_MINUTES and str(cell).count(":") == 1:
                raise table.create_row_error(
                    row, f"The service time '{cell}' may be hours or minutes; write it as a number of minutes"
                )
            times[index] = minutes
        elif not times[index] >= 0:
            raise table.create_cell_error(row, column, "a service time such as 15 or 0:15")
        elif cell == bare_cells[index]:
            times[index] *= unit_minutes
    return times
