"""Detection of the coordinate columns, name column and metric in a table with one city per row."""

import re
from collections.abc import Collection
from functools import cached_property

from app.formats.cells import estimate_number, is_counter, is_number, split_number_pair
from app.formats.tables import MAX_COLUMNS, Table
from app.problems.tsp.headings import classify_heading


class PointColumns:
    """The evidence in `table` for the role of each column, besides the `excluded` ones."""

    def __init__(self, table: Table, excluded: Collection[int] = ()) -> None:
        self._table = table
        self._columns = [column for column in range(min(table.width, MAX_COLUMNS)) if column not in excluded]
        self._numeric_columns = [column for column in table.find_numeric_columns() if column not in excluded]

    @cached_property
    def declared_geographic_columns(self) -> list[int]:
        """The latitude and longitude columns that headings or hemisphere letters identify, or []."""
        latitudes = self._find_by_heading("latitude") or self._find_by_letters("NS")
        longitudes = self._find_by_heading("longitude") or self._find_by_letters("EW")
        if len(latitudes + longitudes) == 1 and {*latitudes, *longitudes} < {*self._undeclared_columns}:
            others = [column for column in self._undeclared_columns if column not in latitudes + longitudes]
            # Alone, "Länge" or "long" may be a length.
            return latitudes + others if latitudes else []
        return latitudes + longitudes if len(latitudes) == len(longitudes) == 1 else []

    @property
    def has_geographic_headings(self) -> bool:
        return bool(self._find_by_heading("latitude") and self._find_by_heading("longitude"))

    @property
    def has_anonymous_coordinates(self) -> bool:
        """Whether two columns could be coordinates, and no headings such as "area" and "price" say otherwise."""
        stems = {re.sub(r"[\W\d_]", "", self._table.heading.get_text(c)) for c in self._undeclared_columns}
        return len(stems) == 1 or (len(stems) == 2 and max(map(len, stems)) < 3)

    @cached_property
    def declared_planar_columns(self) -> list[int]:
        """The columns headed x and y, or []."""
        x_columns, y_columns = self._find_by_heading("x"), self._find_by_heading("y")
        return x_columns + y_columns if len(x_columns) == len(y_columns) == 1 else []

    @cached_property
    def planar_columns(self) -> list[int]:
        """The x and y columns, or [] if they are ambiguous."""
        return (
            self.declared_planar_columns or self.declared_geographic_columns[::-1] or self._undeclared_columns
        )

    @cached_property
    def geographic_columns(self) -> list[int]:
        """The latitude and longitude columns, or [] if they are ambiguous."""
        if self.declared_geographic_columns or self.has_geographic_headings:
            return self.declared_geographic_columns
        columns = self.declared_planar_columns[::-1] or self._undeclared_columns
        return columns[::-1] if columns and max(map(abs, self._sample_numbers(columns[0]))) > 90 else columns

    @cached_property
    def name_column(self) -> int | None:
        """The text column with a heading such as "name", else the most varied one, which excludes a category."""
        ranks = {}
        for column in self._columns:
            cells = self._table.sample_column(column)
            meaning = classify_heading(self._table.heading.get_text(column))
            is_category = 2 * len(set(cells)) <= len(cells)
            is_numeric = column in self._numeric_columns
            if (
                cells
                and not split_number_pair(cells[0])
                and (not is_numeric or (meaning == "name" and not is_category))
            ):
                ranks[column] = (
                    is_category,
                    is_numeric,
                    meaning != "name",
                    meaning != "place",
                    -len(set(cells)),
                )
        return min(ranks, key=ranks.__getitem__, default=None)

    def is_within_geographic_bounds(self, columns: list[int]) -> bool:
        magnitudes = [max(map(abs, self._sample_numbers(column)), default=0) for column in columns]
        return len(magnitudes) == 2 and min(magnitudes) <= 90 and max(magnitudes) <= 180

    @cached_property
    def is_likely_geographic(self) -> bool:
        """Whether the rows have proper names and high-precision values within geographic bounds.

        Columns headed x and y also require a magnitude above 100, or four decimals far from the origin.
        """
        if self.name_column is None or not self.is_within_geographic_bounds(self.planar_columns):
            return False
        values = [value for column in self.planar_columns for value in self._sample_numbers(column)]
        names = [str(cell) for cell in self._table.sample_column(self.name_column)]
        proper_names = {name for name in names if re.fullmatch(r"\D{2,}", name) and not name.islower()}
        is_surveyed = 2 * sum(round(value, 3) != value for value in values) > len(values) and any(
            min(map(abs, self._sample_numbers(column))) > 10 for column in self.planar_columns
        )
        return (
            len(proper_names) > 0.7 * len(names)
            and 2 * sum(round(value, 1) != value for value in values) > len(values)
            and (not self.declared_planar_columns or max(map(abs, values)) > 100 or is_surveyed)
        )

    @cached_property
    def _undeclared_columns(self) -> list[int]:
        """The only two numeric columns besides ids, or else the only two of fractions, or else []."""
        table = self._table
        meanings = {c: classify_heading(table.heading.get_text(c)) for c in self._numeric_columns}
        columns = [c for c in meanings if meanings[c] not in ("number", "name", "from", "to", "distance")]
        if len(columns) > 2:
            columns = [column for column in columns if not is_counter(table.sample_column(column))]
        if len(columns) > 2:
            samples = {column: self._sample_numbers(column) for column in columns}
            columns = [c for c in columns if 2 * sum(n % 1 != 0 for n in samples[c]) > len(samples[c])]
        return columns if len(columns) == 2 else []

    def _find_by_heading(self, meaning: str) -> list[int]:
        """Return the numeric columns whose heading has `meaning`. An exact heading excludes the others."""
        titles = {column: self._table.heading.get_text(column) for column in self._numeric_columns}
        exact_columns = [column for column in titles if titles[column] == meaning]
        exact_columns = exact_columns or [column for column in titles if titles[column].lower() == meaning]
        return exact_columns or [column for column in titles if classify_heading(titles[column]) == meaning]

    def _find_by_letters(self, letters: str) -> list[int]:
        return [
            column
            for column in self._numeric_columns
            if all(re.search(f"^[{letters}]|[{letters}]$", str(c)) for c in self._table.sample_column(column))
        ]

    def _sample_numbers(self, column: int) -> list[float]:
        return [estimate_number(cell) for cell in self._table.sample_column(column) if is_number(cell)]
