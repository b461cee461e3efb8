"""Detection of the columns that describe a stop, besides its coordinates and its name."""

import math
from collections.abc import Collection

from app.formats.cells import Cell, estimate_number, is_counter
from app.formats.clock_times import is_any_time, parse_clock_time, split_date_prefix, split_time_range
from app.formats.table_body import check_row_widths
from app.formats.tables import MAX_COLUMNS, Table
from app.formats.text import FileParseError
from app.problems.tsp.headings import classify_heading
from app.problems.vrp.files.headings import SETTING_LABELS, STOP_ROLES, classify_stop_heading

_WINDOW_ROLES = ("earliest", "latest")
_PICKUP_ACTIONS = {"ignore": "Ignore them, and plan only deliveries"}


class StopColumns:
    """The evidence in `table` for the role of each column besides the `excluded` ones.

    A column of ranges is split into two new ones.
    """

    def __init__(self, table: Table, excluded: Collection[int] = ()) -> None:
        self._table = table
        self._roles = {
            column: classify_stop_heading(table.heading.get_text(column))
            for column in range(min(table.width, MAX_COLUMNS))
            if column not in excluded
        }
        for column in self.find_columns("window") or filter(self._has_time_ranges, list(self._roles)):
            self._split_ranges(column)
            break
        untitled_times = [c for c, role in self._roles.items() if role is None and self._has_clock_times(c)]
        if len(untitled_times) == 2 and not any(map(self.find_columns, _WINDOW_ROLES)):
            self._roles |= zip(untitled_times, _WINDOW_ROLES, strict=True)
        else:
            self._roles |= dict.fromkeys(untitled_times, "time")

    def find_columns(self, role: str) -> list[int]:
        return [column for column in self._roles if self._roles[column] == role]

    @property
    def reserved_columns(self) -> list[int]:
        """The columns that can hold neither coordinates nor names."""
        chosen = [self._table.options.get(role) for role in STOP_ROLES]
        return [c for c, role in self._roles.items() if role not in (None, "label") or str(c + 1) in chosen]

    def detect_columns(self, used_columns: Collection[int]) -> dict[str, int]:
        """Return the column of each of `STOP_ROLES` that has just one candidate outside `used_columns`."""
        candidates = self._list_candidates(used_columns)
        return {role: columns[0] for role, columns in candidates.items() if len(columns) == 1}

    def check_choices(self, columns: dict[str, int], used_columns: Collection[int]) -> None:
        """Raise an error if one of `STOP_ROLES` has candidates outside `used_columns`, but is not in `columns`."""
        table, used_columns = self._table, {*used_columns, *columns.values()}
        candidates = self._list_candidates(used_columns)
        if not any(role in columns or table.options.get(role) for role in _WINDOW_ROLES):
            candidates["latest"] += [
                column for column in self.find_columns("time") if column not in used_columns
            ]
        for role, unused_columns in candidates.items():
            if unused_columns and role not in columns and not table.options.get(role):
                table.choose_value(role, STOP_ROLES[role], "", table.choices[role].options)
                titles = " or ".join(map(table.format_title, unused_columns[:4]))
                raise FileParseError(f"It is unclear whether to use {titles} for {role}; choose")
        for column in self._list_pickup_columns():
            if column not in used_columns and not table.choose_value(
                "pickups", "Pickups", "", _PICKUP_ACTIONS
            ):
                raise FileParseError(
                    f"The column {table.format_title(column)} lists pickups, which are not supported beside "
                    "deliveries: a route could exceed the capacity. Choose to ignore them"
                )

    def describe_unused_columns(self, used_columns: Collection[int]) -> list[str]:
        """Return a note on the columns of numbers or times outside `used_columns`, if there are any."""
        unused_columns = [
            column
            for column in sorted({*self._list_quantity_columns(), *self.find_columns("time")})
            if column not in used_columns and self._roles.get(column) not in (*SETTING_LABELS, "depot")
        ]
        titles = ", ".join(map(self._table.format_title, unused_columns[:8]))
        return [f"Not used: {titles}."] if unused_columns else []

    def _list_candidates(self, used_columns: Collection[int]) -> dict[str, list[int]]:
        table = self._table
        candidates = {role: self.find_columns(role) for role in STOP_ROLES}
        exact_columns = [c for c in candidates["demand"] if "demand" in table.heading.get_text(c).lower()]
        other_columns = [c for c in self._list_quantity_columns() if self._roles.get(c, "derived") is None]
        # Without deliveries, pickups fill a vehicle just as deliveries would.
        candidates["demand"] = (
            exact_columns or candidates["demand"] or other_columns or self._list_pickup_columns()
        )
        return {role: [c for c in columns if c not in used_columns] for role, columns in candidates.items()}

    def _list_pickup_columns(self) -> list[int]:
        """Return the columns of pickups that have a positive quantity."""
        return [
            column
            for column in self._list_quantity_columns()
            if self._roles.get(column) == "pickup"
            and any(
                estimate_number(cell) > 0
                for row in self._table.body
                for cell in row.cells[column : column + 1]
            )
        ]

    def _list_quantity_columns(self) -> list[int]:
        """Return the numeric columns, without ids and coordinates."""
        table = self._table
        return [
            column
            for column in table.find_numeric_columns()
            if self._roles.get(column) != "label"
            and classify_heading(table.heading.get_text(column))
            not in ("number", "x", "y", "latitude", "longitude")
            and (table.heading.get_text(column) or column or not is_counter(table.sample_column(column)))
        ]

    def _has_clock_times(self, column: int) -> bool:
        cells = self._table.sample_column(column)
        return 2 * sum(map(_is_clock_time, cells)) > len(cells)

    def _has_time_ranges(self, column: int) -> bool:
        cells = self._table.sample_column(column)
        return 2 * sum(any(map(_is_clock_time, split_time_range(cell))) for cell in cells) > len(cells)

    def _split_ranges(self, column: int) -> None:
        table = self._table
        check_row_widths(table)
        ranges = []
        for row in table.body:
            ends = [""] * 2 if is_any_time(row[column]) else split_time_range(row[column])
            if not ends:
                raise table.create_cell_error(row, column, "one time window, such as 9:00-11:30")
            ranges.append(ends)
        self._roles[column] = "window"
        for index, role in enumerate(_WINDOW_ROLES):
            self._roles[table.width] = role
            table.append_column(STOP_ROLES[role], [ends[index] for ends in ranges])


def _is_clock_time(cell: Cell) -> bool:
    return not math.isnan(parse_clock_time(split_date_prefix(cell)[1]))
