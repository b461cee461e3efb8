"""Reader for distance matrices, square or triangular."""

import numpy as np

from app.core.arrays import Floats
from app.formats.cells import Cell
from app.formats.tables import Table
from app.formats.text import ImportResult
from app.problems.tsp.distances import build_matrix_result, is_no_road, remove_placeholders
from app.problems.tsp.limits import MAX_MATRIX_CITIES, check_city_count
from app.problems.tsp.matrix_layout import MatrixLayout, choose_label_count


def read_matrix_table(table: Table, layout: MatrixLayout) -> ImportResult:
    """Read the distances that `layout` locates in `table`."""
    size, label_count = layout.city_count, layout.label_count
    table.heading, table.body = layout.heading, [segment.row for segment in layout.segments]
    table.width = max(segment.first_column + len(segment.destinations) for segment in layout.segments)
    table.column_roles = {c: "Label" if c < label_count else "Distance" for c in range(table.width)}
    if layout.name_column is not None:
        table.column_roles[layout.name_column] = "Names"
    choose_label_count(table, str(label_count))
    check_city_count(size, MAX_MATRIX_CITIES)
    matrix = _parse_distances(table, layout)
    if _has_margins(matrix) and table.body[-1].line not in table.kept_lines:
        table.body.pop().skip_reason = "sum of the rows above"
        table.column_roles.pop(table.width - 1)
        matrix, size = matrix[:-1, :-1], size - 1
    is_upper = np.triu(np.ones((size, size), bool), 1)
    shape = "A triangle"
    if not np.nan_to_num(matrix[is_upper]).any():
        matrix = np.where(is_upper, matrix.T, matrix)
    elif not np.nan_to_num(matrix[is_upper.T]).any():
        matrix = np.where(is_upper, matrix, matrix.T)
    else:
        _check_empty_cells(table, layout, matrix)
        shape = "A symmetric matrix" if np.array_equal(matrix, matrix.T, True) else "An asymmetric matrix"
    notes = [f"{shape} of distances between {size:,} cities, from each row to each column."]
    return build_matrix_result(matrix, layout.names[:size], notes + remove_placeholders(table, matrix))


def _parse_distances(table: Table, layout: MatrixLayout) -> Floats:
    """Return the distances as a square matrix, with NaN where the table has none."""
    cells: list[Cell] = []
    for segment in layout.segments:
        row, end = segment.row, segment.first_column + len(segment.destinations)
        if row.width > max(end, layout.heading.width):
            raise table.create_row_error(
                row, f"There are {row.width} values, where the matrix has {end} columns"
            )
        cells += row.cells[segment.first_column : end] + [""] * (
            end - max(len(row.cells), segment.first_column)
        )
    numbers = table.parse_cells(cells)
    non_numbers = {cells[index] for index in np.flatnonzero(np.isnan(numbers)).tolist()}
    invalid_cells = {cell for cell in non_numbers if not is_no_road(cell)}
    matrix = np.full((layout.city_count, layout.city_count), np.nan)
    start = 0
    for segment in layout.segments:
        end = start + len(segment.destinations)
        for offset, cell in enumerate(cells[start:end] if invalid_cells else ()):
            if cell in invalid_cells and segment.destinations[offset] != segment.origin:
                raise table.create_cell_error(segment.row, segment.first_column + offset, "a distance")
        destinations = segment.destinations
        columns = (
            slice(destinations.start, destinations.stop) if isinstance(destinations, range) else destinations
        )
        matrix[segment.origin, columns] = numbers[start:end]
        start = end
    np.fill_diagonal(matrix, 0)
    return matrix


def _has_margins(matrix: Floats) -> bool:
    """Return whether the last row and column of `matrix` are the sums of the others, whatever their label."""
    return len(matrix) > 4 and all(
        side[-1].any() and np.allclose(side[-1, :-1], np.nansum(side[:-1, :-1], axis=0), atol=0)
        for side in (matrix, matrix.T)
    )


def _check_empty_cells(table: Table, layout: MatrixLayout, matrix: Floats) -> None:
    """Raise an error if an empty cell is the only asymmetry of `matrix`, since it may be an omission."""
    if (np.abs(matrix - matrix.T) > 0).any():
        return
    for origin, destination in np.argwhere(np.isnan(matrix) & ~np.isnan(matrix.T))[:1000].tolist():
        segment = layout.segments[origin]
        column = segment.first_column + segment.destinations.index(destination)
        if segment.row[column] == "":
            raise table.create_row_error(
                segment.row,
                f"Column {column + 1} is empty, but the opposite direction has a distance. "
                "Fill it in, or write - for a one-way road",
            )
