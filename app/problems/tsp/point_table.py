"""Reader for tables with one city per row."""

import re

import numpy as np

from app.core.arrays import Floats
from app.formats.table_body import check_row_widths
from app.formats.tables import Table
from app.formats.text import Choice, ImportResult
from app.problems.tsp.columns import PointColumns
from app.problems.tsp.limits import check_city_count, sanitize_name

POINT_OPTIONS = ("metric", "x", "y", "latitude", "longitude")
_AXES = {
    "euclidean": {"x": "x", "y": "y"},
    "great_circle": {"latitude": "Latitude", "longitude": "Longitude"},
}
_METRICS = {"euclidean": "x and y in a plane", "great_circle": "Latitude and longitude"}
# A heading such as "Latitude (°S)", but not "Latitude N/S".
_NEGATIVE_HEMISPHERE_PATTERN = re.compile(r"[^/]*[ _(\[°]([SW]|south|west)[)\]]?", re.IGNORECASE)


def read_point_table(table: Table, evidence: PointColumns) -> ImportResult:
    """Read the cities in the body of `table`. `evidence` has the detected columns."""
    return parse_points(table, evidence, choose_point_columns(table, evidence, {}, {}), "cities")


def choose_point_columns(
    table: Table, evidence: PointColumns, further_roles: dict[str, str], further_columns: dict[str, int]
) -> dict[str, int]:
    """Return the column of each coordinate, of the names and of the optional `further_roles` (name -> title).

    `evidence` and `further_columns` have the detected columns.
    """
    metric = table.choose_value("metric", "Coordinates", _detect_metric(table, evidence), _METRICS)
    detected_columns = evidence.geographic_columns if metric == "great_circle" else evidence.planar_columns
    detected = dict(zip(_AXES[metric], detected_columns, strict=False))
    if evidence.name_column is not None:
        detected["name"] = evidence.name_column
    optional_roles = {"name": "Names"} | further_roles
    return table.choose_columns(_AXES[metric] | optional_roles, detected | further_columns, optional_roles)


def parse_points(table: Table, evidence: PointColumns, columns: dict[str, int], noun: str) -> ImportResult:
    """Return the points, metric and names in the chosen `columns` of `table`. The notes call the points `noun`."""
    metric = table.choices["metric"].value
    is_geographic = metric == "great_circle"
    coordinate_columns = [columns[axis] for axis in _AXES[metric]]
    check_row_widths(table)
    table.skip_incomplete_rows(coordinate_columns, by_default=False)
    check_city_count(len(table.body))
    points = table.parse_columns(coordinate_columns)
    _check_first_row(table, points)
    for axis, column in enumerate(coordinate_columns) if is_geographic else ():
        title = table.heading.get_text(column)
        if _NEGATIVE_HEMISPHERE_PATTERN.fullmatch(title) and np.median(points[:, axis]) > 0:
            points[:, axis] *= -1
    for index in np.flatnonzero((np.abs(points) > (90, 360)).any(axis=1))[:1] if is_geographic else ():
        position = "Latitude {:g}, longitude {:g}".format(*points[index])
        raise table.create_row_error(
            table.body[index], f"{position} is not on the globe. Are the columns swapped?"
        )
    problem = {"points": points.tolist(), "metric": metric}
    if "name" in columns:
        problem["names"] = [sanitize_name(row.get_text(columns["name"])) for row in table.body]

    sources = (
        f"{'names' if role == 'name' else role} from {table.format_title(c)}" for role, c in columns.items()
    )
    notes = [f"{len(points):,} {noun}, with {', '.join(sources)}."]
    if is_geographic:
        if not evidence.declared_geographic_columns and not any(map(table.options.get, POINT_OPTIONS)):
            notes.append("The file does not say so, but the numbers look like latitudes and longitudes.")
        notes.append("Distances are great-circle kilometres.")
    else:
        notes.append("Distances are straight lines, unrounded.")
        if "name" in columns and evidence.is_within_geographic_bounds(coordinate_columns):
            notes.append("The numbers could also be degrees.")
    return ImportResult(problem, len(points), notes)


def _check_first_row(table: Table, points: Floats) -> None:
    """Raise an error if the first row is 0,1 among larger `points`, since pandas gives two columns those titles."""
    row = table.body[0]
    is_decided = table.heading.cells or table.options.get("heading") or row.line in table.kept_lines
    if not is_decided and row.cells == ["0", "1"] and np.median(np.abs(points)) > 10:
        table.choices["heading"] = Choice("heading", "Heading", "", {})
        raise table.create_row_error(row, "0 and 1 may be a city or the column titles; choose the heading")


def _detect_metric(table: Table, evidence: PointColumns) -> str:
    for metric, axes in reversed(_AXES.items()):
        if any(map(table.options.get, axes)):
            return metric
    is_declared = evidence.declared_geographic_columns or evidence.has_geographic_headings
    return "great_circle" if is_declared or evidence.is_likely_geographic else "euclidean"
