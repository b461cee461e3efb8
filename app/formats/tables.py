"""A table of typed cells, which records each decision made while it is read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from app.core.arrays import Floats
from app.formats.cells import Cell, detect_decimal_mark, format_cell, is_missing, is_number, parse_number
from app.formats.dates import DATE_ORDERS, parse_date
from app.formats.text import Choice, FileParseError

MAX_COLUMNS = 200  # The columns that can have a role. A matrix may be wider.
NO_COLUMN = "none"
_DECIMAL_MARKS = {".": "Decimal point (1,234.5)", ",": "Decimal comma (1.234,5)"}
_INCOMPLETE_ROW_ACTIONS = {"refuse": "Refuse the file", "skip": "Skip them"}
_MAX_MAGNITUDE = 1e15
_MAX_SAMPLED_ROWS = 500


@dataclass(slots=True, eq=False)
class Row:
    line: int  # 1-based, in the source.
    cells: list[Cell]
    skip_reason: str = ""

    def __getitem__(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""

    def get_text(self, column: int) -> str:
        return format_cell(self[column])

    @property
    def width(self) -> int:
        """The cell count, excluding trailing empty cells."""
        width = len(self.cells)
        while width and self.cells[width - 1] == "":
            width -= 1
        return width

    def find_numeric_columns(self) -> tuple[int, ...]:
        return tuple(column for column, cell in enumerate(self.cells[:MAX_COLUMNS]) if is_number(cell))


@dataclass
class Table:
    """The rows of a file. A reader sets `heading`, `body` and `width`, usually through `find_body`."""

    options: dict[str, str]  # The user's overrides, by choice name.
    rows: list[Row] = field(default_factory=list)  # Excludes blank rows.
    note: str = ""  # Description of the file format.
    row_label: str = "Line"  # The term for a row in messages.
    separator: str = ""  # Empty unless the file is delimited text.
    kept_lines: Collection[int] = ()  # Rows that the user declared to be data.
    heading: Row = field(default_factory=lambda: Row(0, []))
    body: list[Row] = field(default_factory=list)
    width: int = 0
    choices: dict[str, Choice] = field(default_factory=dict)
    column_choices: list[str] = field(default_factory=list)
    column_list_choices: list[str] = field(default_factory=list)
    column_roles: dict[int, str] = field(default_factory=dict)
    invalid_row: Row | None = None

    @property
    def is_space_separated(self) -> bool:
        """Whether the separator is a space, in which case an empty cell shifts the following cells left."""
        return self.separator == " "

    def list_active_rows(self) -> list[Row]:
        return [row for row in self.rows if not row.skip_reason]

    def sample_column(self, column: int) -> list[Cell]:
        """Return the cells of `column` in the first rows of `body`, without missing values."""
        return [row[column] for row in self.body[:_MAX_SAMPLED_ROWS] if not is_missing(row[column])]

    def find_numeric_columns(self) -> list[int]:
        """Return the columns in which most sampled cells are numbers."""
        samples = map(self.sample_column, range(min(self.width, MAX_COLUMNS)))
        return [column for column, cells in enumerate(samples) if 2 * sum(map(is_number, cells)) > len(cells)]

    def format_title(self, column: int) -> str:
        title = self.heading.get_text(column)
        return f"“{title[:40]}”" if title else f"column {column + 1}"

    def append_column(self, title: str, cells: Sequence[Cell]) -> None:
        """Add a derived column headed `title`, with one of `cells` for each row of `body`."""
        for row, cell in zip([self.heading, *self.body], [title, *cells], strict=True):
            row.cells[self.width :] = [*[""] * (self.width - len(row.cells)), cell]
        self.width += 1

    def choose_value(self, name: str, title: str, detected: str, labels: dict[str, str]) -> str:
        """Offer the choice `name` among `labels`. Return the user's value, else `detected` (empty if unknown)."""
        choice = self.choices[name] = Choice(name, title, detected, labels)
        if self.options.get(name):
            self.choices[name] = replace(choice, value=choice.resolve_value(self.options))
        return self.choices[name].value

    def choose_columns(
        self, titles: dict[str, str], detected: dict[str, int], optional: Collection[str] = ()
    ) -> dict[str, int]:
        """Return the column of each role in `titles` (option name -> title): the user's, else `detected`.

        A role in `optional` may be absent from the result. Any other without a column raises an error.
        """
        labels = self._list_column_labels()
        defaults = {role: str(column + 1) for role, column in detected.items()}
        role_by_value = {self.options[role]: role for role in titles if self.options.get(role)}
        columns = {}
        self.column_choices = list(titles)
        for role, title in titles.items():
            value = defaults.get(role, "")
            if value in role_by_value:  # The user gave this column another role, so the two roles swap.
                value = defaults.get(role_by_value[value], "")
                value = "" if value in role_by_value else value
            if role in optional:
                value = self.choose_value(role, title, value or NO_COLUMN, {NO_COLUMN: "None"} | labels)
            else:
                value = self.choose_value(role, title, value, labels)
            if value.isdigit():
                columns[role] = int(value) - 1
        self.column_roles = {column: titles[role] for role, column in reversed(columns.items())}
        required = [role for role in titles if role not in optional]
        if unknown := [role for role in required if role not in columns]:
            roles = " and ".join(unknown)
            raise FileParseError(f"It is unclear which of {self.width} columns to use for {roles}; choose")
        if len({columns[role] for role in required}) < len(required):
            raise FileParseError(f"Choose different columns for {' and '.join(required)}")
        return columns

    def choose_column_list(self, role: str, title: str, detected: Sequence[int]) -> list[int]:
        """Return the columns of a `role` that several can have: the user's, such as "1,3", else `detected`.

        Call this after `choose_columns`. The role is listed first, under `title`.
        """
        labels = self._list_column_labels()
        raw_value = self.options.get(role) or ",".join(str(column + 1) for column in detected)
        numbers = list(dict.fromkeys(number.strip() for number in raw_value.split(",")))
        self.choices = {role: Choice(role, title, ",".join(numbers), labels)} | self.choices
        self.column_choices, self.column_list_choices = [role, *self.column_choices], [role]
        if not all(number in labels for number in numbers):
            raise FileParseError(
                f"The option '{role}' must list columns from 1 to {len(labels)}, as in 1,2; got {raw_value[:40]!r}"
            )
        columns = sorted(int(number) - 1 for number in numbers)
        self.column_roles = dict.fromkeys(columns, title) | self.column_roles
        return columns

    def _list_column_labels(self) -> dict[str, str]:
        return {str(column + 1): self.format_title(column) for column in range(min(self.width, MAX_COLUMNS))}

    def skip_incomplete_rows(self, columns: Sequence[int], *, by_default: bool) -> None:
        """Remove the rows of `body` that miss a value in `columns`, as `by_default` or the user says."""
        incomplete_rows = {
            row
            for column in columns
            for row in self.body
            if is_missing(row[column]) and row.line not in self.kept_lines
        }
        default = "skip" if by_default else "refuse"
        if incomplete_rows and (
            self.choose_value("incomplete", "Incomplete rows", default, _INCOMPLETE_ROW_ACTIONS) == "skip"
        ):
            for row in incomplete_rows:
                row.skip_reason = "missing value"
            self.body = [row for row in self.body if not row.skip_reason]

    def create_row_error(self, row: Row, cause: str) -> FileParseError:
        self.invalid_row = row
        return FileParseError(f"{self.row_label} {row.line}: {cause}")

    def create_cell_error(self, row: Row, column: int, expected: str) -> FileParseError:
        text = row.get_text(column)
        cause = f"holds '{text[:40]}', which is not {expected}" if text else "is empty"
        return self.create_row_error(row, f"Column {column + 1} {cause}")

    def parse_columns(self, columns: Sequence[int], max_magnitude: float = _MAX_MAGNITUDE) -> Floats:
        """Return the numbers in `columns`, with one row for each row of `body`. None may exceed `max_magnitude`."""
        numbers = self.parse_cells([row[column] for row in self.body for column in columns], max_magnitude)
        numbers = numbers.reshape(len(self.body), len(columns))
        for row_index, index in np.argwhere(np.isnan(numbers))[:1]:
            raise self.create_cell_error(self.body[row_index], columns[index], "a number like the others")
        return numbers

    def parse_cells(self, cells: list[Cell], max_magnitude: float = _MAX_MAGNITUDE) -> Floats:
        """Parse `cells` with one decimal mark. The result is NaN for a non-number, or one beyond `max_magnitude`."""
        distinct_cells = dict.fromkeys(cells, 0.0)
        decimal_mark = self._choose_decimal_mark([cell for cell in distinct_cells if isinstance(cell, str)])
        for cell in distinct_cells:
            distinct_cells[cell] = parse_number(cell, decimal_mark)
        numbers = np.fromiter(map(distinct_cells.__getitem__, cells), np.float64, len(cells))
        numbers[np.abs(numbers) > max_magnitude] = np.nan
        return numbers

    def parse_dates(self, column: int) -> list[np.datetime64]:
        """Return the dates in `column`, one for each row of `body`."""
        readings = {order: [parse_date(row[column], order) for row in self.body] for order in DATE_ORDERS}
        order = min(readings, key=lambda order: sum(date is None for date in readings[order]))
        if readings["dmy"] != readings["mdy"]:
            is_ambiguous = all(date is not None for dates in readings.values() for date in dates)
            order = self.choose_value("dates", "Dates", "" if is_ambiguous else order, DATE_ORDERS)
        for row, *dates in zip(self.body, *readings.values(), strict=True):
            if not order and dates[0] != dates[1]:
                raise self.create_row_error(
                    row, f"'{row[column]}' may have the day or the month first; choose"
                )
        for row, date in zip(self.body, readings[order], strict=True):
            if date is None:
                raise self.create_cell_error(row, column, "a date like the others")
        return [date for date in readings[order] if date is not None]

    def _choose_decimal_mark(self, texts: list[str]) -> str:
        """Return the decimal mark of `texts`. If both marks fit and give different numbers, offer the choice."""
        marked_texts = [text for text in texts if "." in text or "," in text]
        decimal_mark = detect_decimal_mark(marked_texts)
        ambiguous_texts = [] if decimal_mark else list(filter(is_number, marked_texts))
        if not ambiguous_texts and not self.options.get("decimal"):
            return decimal_mark or "."
        detected = "" if self._may_be_grouped(ambiguous_texts, texts) else "."
        if decimal_mark := self.choose_value("decimal", "1,234 or 1.234", detected, _DECIMAL_MARKS):
            return decimal_mark
        text = ambiguous_texts[0]
        row = next(row for row in self.rows if text in row.cells)
        raise self.create_row_error(
            row, f"'{text}' may hold a decimal mark or a thousands separator; choose which"
        )

    def _may_be_grouped(self, ambiguous_texts: list[str], texts: list[str]) -> bool:
        """Return whether `ambiguous_texts`, such as 1,234 or 1.234, plausibly have thousands separators.

        A point does only beside a three-digit integer: in `texts`, or in any column if all are round hundreds.
        """
        if any("," in text for text in ambiguous_texts):
            return True
        if all(text.endswith("00") for text in ambiguous_texts):
            texts = texts + [str(cell) for row in self.body[:20] for cell in row.cells]
        return self.separator not in ("", ",") and any(len(text) == 3 and text.isdigit() for text in texts)
