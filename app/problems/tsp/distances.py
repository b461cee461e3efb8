"""Distances that are read from a table, in which NaN stands for a missing road."""

import re

import numpy as np

from app.core.arrays import Floats
from app.formats.cells import Cell, format_cell, is_missing
from app.formats.tables import Table
from app.formats.text import FileParseError, ImportResult
from app.problems.tsp.limits import sanitize_name
from app.problems.tsp.missing_roads import explain_infeasibility

_NO_ROAD_MARKERS = {"x", "inf", "+inf", "infinity", "∞"}
_SENTINEL_PATTERN = re.compile(r"9{3,}|10{3,}|2147483647")
_MIN_SENTINEL_RATIO = 10  # To the longest other distance.


def is_no_road(cell: Cell) -> bool:
    return is_missing(cell) or (isinstance(cell, str) and cell.lower() in _NO_ROAD_MARKERS)


def remove_placeholders(table: Table, matrix: Floats) -> list[str]:
    """Set the number that stands for "no road" in `matrix` to NaN, and return a note on it.

    It is the only negative value, or a value such as 9999 far above all others. The option `missing` overrides it.
    """
    np.fill_diagonal(matrix, np.nan)
    values = np.unique(matrix[~np.isnan(matrix)]).tolist()
    if len(values) < 2:
        return []
    lowest, highest = format_cell(values[0]), format_cell(values[-1])
    candidates = [lowest] * (values[0] <= 0) + [highest] * bool(_SENTINEL_PATTERN.fullmatch(highest))
    if not candidates:
        return []
    detected = "none"
    if values[0] < 0 <= values[1]:
        detected = lowest
    elif highest in candidates and values[-1] > _MIN_SENTINEL_RATIO * abs(values[-2]) > 0:
        detected = highest
    elif values[0] == 0 and not _are_zeros_coincident(matrix, values[-1]):
        detected = ""
    labels = {"none": "Every number is a distance"} | {text: f"{text} means no road" for text in candidates}
    value = table.choose_value("missing", "Missing roads", detected, labels)
    if not value:
        raise FileParseError(
            "A distance of 0 between two cities may mean no road, or a free one; choose which"
        )
    if value == "none":
        return []
    matrix[matrix == float(value)] = np.nan
    return [f"{labels[value]}."]


def _are_zeros_coincident(matrix: Floats, max_distance: float) -> bool:
    """Return whether cities at distance 0 in `matrix` are about equally far from every other city."""
    origins, destinations = np.argwhere(matrix == 0)[:200].T
    return not (np.abs(matrix[origins] - matrix[destinations]) > 0.1 * max_distance).any()


def build_matrix_result(matrix: Floats, names: list[str], notes: list[str]) -> ImportResult:
    """Return the problem with `matrix` and `names` (possibly empty), adding to `notes`."""
    np.fill_diagonal(matrix, 0)
    rows, names = matrix.tolist(), [*map(sanitize_name, names)]
    is_absent = np.isnan(matrix)
    if is_absent.any():
        rows = np.where(is_absent, np.array(None), matrix).tolist()
        is_symmetric = (is_absent == is_absent.T).all()
        count = int(is_absent.sum()) // (2 if is_symmetric else 1)
        notes = [*notes, f"{count:,} {'road is' if count == 1 else 'roads are'} missing."]
        notes += filter(None, [explain_infeasibility(matrix, names)])
    problem = {"matrix": rows} | ({"names": names} if any(names) else {})
    return ImportResult(problem, len(matrix), [*notes, "The map is laid out from the distances."])
