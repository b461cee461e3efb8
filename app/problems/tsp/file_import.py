"""City file import: the choice among TSPLIB, a saved problem and the three layouts of a table."""

from app.formats.json_table import is_json, parse_json
from app.formats.table_body import find_body
from app.formats.table_import import TABLE_OPTIONS, import_table
from app.formats.tables import Table
from app.formats.text import FileParseError, ImportResult
from app.problems.tsp import tsplib
from app.problems.tsp.columns import PointColumns
from app.problems.tsp.derived_columns import derive_coordinate_columns
from app.problems.tsp.headings import classify_heading
from app.problems.tsp.matrix_layout import choose_label_count, find_matrix
from app.problems.tsp.matrix_table import read_matrix_table
from app.problems.tsp.pair_table import PAIR_ROLES, find_declared_endpoints, find_endpoints, read_pair_table
from app.problems.tsp.point_table import POINT_OPTIONS, read_point_table

_LAYOUTS = {"points": "A city in each row", "matrix": "A matrix of distances", "pairs": "A road in each row"}
_LAYOUT_OPTIONS = {"points": POINT_OPTIONS, "matrix": ("labels",), "pairs": tuple(PAIR_ROLES)}
IMPORT_OPTIONS = (
    "layout",
    *POINT_OPTIONS,
    "name",
    "labels",
    *PAIR_ROLES,
    "direction",
    "missing",
    *TABLE_OPTIONS,
)


def read_cities(data: bytes, options: dict[str, str]) -> ImportResult:
    return import_table(data, options, _read_table, _read_own_format)


def _read_own_format(text: str) -> ImportResult | None:
    return tsplib.read_instance(text) if tsplib.is_tsplib(text) else read_saved_problem(text, "tsp", "cities")


def read_saved_problem(text: str, kind: str, noun: str) -> ImportResult | None:
    """Return the problem of `kind` if `text` is its JSON or a run's, else None. `noun` names its points."""
    if f'"{kind}"' not in text or not is_json(text):
        return None
    document = parse_json(text)
    for wrapper in ("config", "problem"):
        document = document.get(wrapper, document) if isinstance(document, dict) else document
    if not isinstance(document, dict) or document.get("kind") != kind:
        return None
    cities = document.get("matrix") or document.get("points")
    if not isinstance(cities, list):
        raise FileParseError("This problem lists no points and no matrix")
    return ImportResult(document, len(cities), [f"A saved problem of {len(cities):,} {noun}."])


def _read_table(table: Table) -> ImportResult:
    implied = next((name for name in _LAYOUTS if any(map(table.options.get, _LAYOUT_OPTIONS[name]))), "")
    layout = _choose_layout(table, implied)
    matrix = find_matrix(table, is_required=layout == "matrix") if layout in ("", "matrix") else None
    if matrix and (layout or matrix.is_unmistakable):
        _choose_layout(table, "matrix")
        return read_matrix_table(table, matrix)
    if layout == "matrix":
        choose_label_count(table, "")
        raise FileParseError(
            "A matrix needs a column of distances for each of its rows, or must be a triangle"
        )

    find_body(table, classify_heading)
    if layout != "pairs":
        derive_coordinate_columns(table)
    points = PointColumns(table)
    has_points = bool(points.declared_planar_columns or points.declared_geographic_columns)
    endpoints = find_declared_endpoints(table)
    if has_points and not layout:  # Beside coordinates, "start" and "end" may be times.
        endpoints = endpoints if endpoints and find_endpoints(table) else []
    elif layout != "points":
        endpoints = endpoints or find_endpoints(table)
    if not layout:
        has_points = has_points or (points.has_anonymous_coordinates and not find_declared_endpoints(table))
        is_fitting = {"points": has_points, "matrix": bool(matrix), "pairs": bool(endpoints)}
        layout = _select_only_layout(table, [name for name in _LAYOUTS if is_fitting[name]], points)
    if matrix and layout == "matrix":
        return read_matrix_table(table, matrix)
    return read_pair_table(table, endpoints) if layout == "pairs" else read_point_table(table, points)


def _choose_layout(table: Table, detected: str) -> str:
    return table.choose_value("layout", "Layout", detected, _LAYOUTS)


def _select_only_layout(table: Table, layouts: list[str], points: PointColumns) -> str:
    """Return the one of `layouts`, which fit `table`. Raise an error that offers the choice if there are more or none."""
    if len(layouts) == 1:
        return _choose_layout(table, layouts[0])
    if layouts:
        readings = " or ".join(_LAYOUTS[name].lower() for name in layouts)
        raise FileParseError(f"This table could have {readings}; choose its layout")
    try:
        read_point_table(table, points)  # Offers the columns.
    except FileParseError:
        if table.options.get("name"):
            raise
    raise FileParseError(
        f"The layout of this table ({len(table.body):,} rows, {table.width:,} columns) is unclear; choose it, "
        "or the columns of the coordinates. Points need headings such as x and y, or just two untitled columns of numbers. "
        "A matrix needs as many rows as columns, and a list of roads two columns of cities"
    )
