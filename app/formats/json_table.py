"""Conversion of JSON, NDJSON and GeoJSON to a `Table`."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from app.formats.cells import Cell
from app.formats.tables import MAX_COLUMNS, Row, Table
from app.formats.text import FileParseError

_MAX_DEPTH, _MAX_LISTS = 4, 20
_MAX_CONTAINERS, _MAX_CELLS = 1_000_000, 5_000_000
_COMMENT_PATTERN = re.compile(r"(?m)^ *(//|```).*")
_GAP_PATTERN = re.compile(r"[\s\x1e]*")


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*[\[{\]])', _COMMENT_PATTERN.sub("", text[:10_000])))


def parse_json(text: str) -> Any:
    """Parse `text`. Several documents, as in NDJSON, are returned as a list."""
    if text.count("[") + text.count("{") > _MAX_CONTAINERS:
        raise FileParseError(f"JSON may hold at most {_MAX_CONTAINERS:,} lists and objects")
    text, decoder = _COMMENT_PATTERN.sub("", text), json.JSONDecoder()
    documents, position = [], 0
    try:
        while (gap := _GAP_PATTERN.match(text, position)) and gap.end() < len(text):
            document, position = decoder.raw_decode(text, gap.end())
            documents.append(document)
    except json.JSONDecodeError as error:
        raise FileParseError(
            f"This is not valid JSON: {error.msg}, column {error.colno}", error.lineno
        ) from None
    except RecursionError, ValueError:
        raise FileParseError(
            "This JSON is nested too deeply, or contains an integer with too many digits"
        ) from None
    return documents[0] if len(documents) == 1 else documents


def read_json_document(table: Table, document: Any) -> None:
    """Fill `table` with the list in `document` that the option `list` names, by default the longest."""
    table.note, table.row_label = "JSON.", "Item"
    lists = dict(islice(_find_lists(document, "", _MAX_DEPTH), _MAX_LISTS))
    if not lists:
        raise FileParseError("This JSON has no list of rows, such as [[x, y], …] or [{name, lat, lon}, …]")
    path = max(lists, key=lambda path: _rank_list(path, lists[path]))
    if len(lists) > 1:
        path = table.choose_value("list", "List", path, {path: path for path in lists})
        table.note = f"JSON, the list “{path}”."
    items = _expand_geometries(lists[path])
    names = _find_sibling_names(document, len(items))
    items = _convert_record_matrix(document, items) or items
    if all(isinstance(item, list) for item in items):
        table.rows = [
            Row(line, [*names[line - 1 : line], *("null" if v is None else _convert_value(v) for v in item)])
            for line, item in enumerate(items, 1)
        ]
        return
    records = [_flatten_fields(item, "", _MAX_DEPTH) for item in items]
    keys = list(dict.fromkeys(key for record in records for key in record))[:MAX_COLUMNS]
    if len(keys) * len(records) > _MAX_CELLS:
        raise FileParseError(f"JSON may hold at most {_MAX_CELLS:,} cells, counting the absent keys")
    titles = {"longitude": "easting", "latitude": "northing"} if _is_projected(document) else {}
    table.rows = [Row(0, [_convert_value(titles.get(key, key)) for key in keys])]
    for line, (item, record) in enumerate(zip(items, records, strict=True), 1):
        is_shape = _get_geometry(item).get("type", "Point") != "Point"
        table.rows.append(Row(line, [record.get(key, "") for key in keys], "not a point" if is_shape else ""))


def _rank_list(path: str, items: list[Any]) -> tuple[bool, int, bool, bool]:
    """Return a sort key that prefers data to a schema, then long lists, square ones, and a `path` of distances."""
    is_square = isinstance(items[0], list) and len(items[0]) == len(items)
    return not path.startswith("schema."), len(items), is_square, "dist" in path.lower()


def _is_projected(document: Any) -> bool:
    """Return whether the GeoJSON `document` declares a reference system, and has coordinates beyond degrees."""
    features = document.get("features") if isinstance(document, dict) and "crs" in document else None
    return isinstance(features, list) and all(
        any(isinstance(value, int | float) and abs(value) > 360 for value in position[:2])
        for position in (_get_geometry(feature).get("coordinates", []) for feature in features)
    )


def _convert_record_matrix(document: Any, items: list[Any]) -> list[Any]:
    """Return a record for each pair if `items` is a square matrix of objects, as routing services return, else []."""
    rows = [item.get("elements") if isinstance(item, dict) else item for item in items]
    if not all(
        isinstance(row, list) and len(row) == len(rows) and all(isinstance(entry, dict) for entry in row)
        for row in rows
    ):
        return []
    origins, destinations = (
        _find_sibling_names({key: document.get(key)} if isinstance(document, dict) else {}, len(rows))
        or [float(number) for number in range(1, len(rows) + 1)]
        for key in ("origin_addresses", "destination_addresses")
    )
    return [
        {"from": origin, "to": destination}
        | {
            key: field.get("value", field) if isinstance(field, dict) else field
            for key, field in entry.items()
        }
        for origin, row in zip(origins, rows, strict=True)
        for destination, entry in zip(destinations, row or (), strict=True)
    ]


def _find_lists(value: Any, path: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    """Yield the dotted path and the items of each table in `value`, searching at most `depth` levels."""
    if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
        yield path, value
    if not isinstance(value, dict) or not depth:
        return
    if _get_geometry(value):
        yield path, [value]
    elif items := _convert_adjacency_map(value):
        yield path, items
    else:
        nested_lists = [
            entry
            for key, child in value.items()
            for entry in _find_lists(child, f"{path}.{_convert_value(key)}".lstrip(".")[:200], depth - 1)
        ]
        if nested_lists:
            yield from nested_lists
        elif items := _convert_columns(value) or _convert_named_items(value):
            yield path, items


def _convert_adjacency_map(value: dict[str, Any]) -> list[Any]:
    """Return the rows of `value` if it maps names to maps from the same names, else []."""
    if len(value) < 3 or not all(isinstance(child, dict) for child in value.values()):
        return []
    destinations = {key for child in value.values() for key in child}
    if 2 * len(destinations & value.keys()) <= len(destinations):
        return []
    if all(child.keys() == value.keys() for child in value.values()) and not any(
        isinstance(entry, dict) for child in value.values() for entry in child.values()
    ):
        return [["", *value], *([name, *map(child.get, value)] for name, child in value.items())]
    return [
        {"from": origin, "to": destination, "value": entry}
        for origin, child in value.items()
        for destination, entry in child.items()
    ]


def _convert_columns(value: dict[str, Any]) -> list[Any]:
    """Return the records of `value` if it maps titles to columns, as lists or as maps from row numbers."""
    columns = {
        key: list(child.values()) if isinstance(child, dict) else child
        for key, child in value.items()
        if isinstance(child, list) or (isinstance(child, dict) and all(map(str.isdigit, child)))
    }
    lengths = {len(column) for column in columns.values()}
    if len(columns) < 2 or len(lengths) != 1 or min(lengths) < 3:
        return []
    if len(columns) >= min(lengths) and not {"x", "lat", "latitude", "from"} & {*map(str.lower, columns)}:
        return []  # The keys name rows.
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _convert_named_items(value: dict[str, Any]) -> list[Any]:
    items = [{"name": key, "": child} for key, child in value.items() if isinstance(child, list | dict)]
    return items if len(items) > 2 else []


def _get_geometry(item: Any) -> dict[str, Any]:
    """Return the GeoJSON geometry that `item` is or has, or {} if there is none."""
    geometry = item.get("geometry", item) if isinstance(item, dict) else None
    is_geometry = isinstance(geometry, dict) and isinstance(geometry.get("coordinates"), list)
    types = ("Point", "MultiPoint", "LineString", "MultiLineString", "Polygon", "MultiPolygon")
    return dict(geometry) if geometry and is_geometry and geometry.get("type") in types else {}


def _expand_geometries(items: list[Any]) -> list[Any]:
    """Return the vertices of `items` as points if they are all GeoJSON lines or multipoints, else `items`."""
    if not all(_get_geometry(item).get("type") in ("MultiPoint", "LineString") for item in items):
        return items
    return [
        # Only a single point inherits the properties, so that their size is not multiplied.
        (item if len(geometry["coordinates"]) == 1 else {})
        | {"geometry": {"type": "Point", "coordinates": position}}
        for item, geometry in zip(items, map(_get_geometry, items), strict=True)
        for position in geometry["coordinates"]
    ]


def _find_sibling_names(document: Any, count: int) -> list[Cell]:
    """Return the top-level list of `count` strings or named objects in `document`, or [] if there is none."""
    for child in document.values() if isinstance(document, dict) else ():
        if isinstance(child, list) and len(child) == count:
            names = [item.get("name") or None if isinstance(item, dict) else item for item in child]
            if all(isinstance(name, str) for name in names):
                return [_convert_value(name) for name in names]
    return []


def _flatten_fields(value: Any, key: str, depth: int) -> dict[str, Cell]:
    if not isinstance(value, dict | list) or not depth:
        return {key: _convert_value(value)}
    if isinstance(value, dict) and (geometry := _get_geometry(value)):
        others = {
            k: child for k, child in value.items() if k not in ("type", "geometry", "coordinates", "bbox")
        }
        position = geometry["coordinates"] if geometry["type"] == "Point" else []
        coordinates = zip(("longitude", "latitude"), map(_convert_value, position), strict=False)
        return _flatten_fields(others, key, depth) | dict(coordinates)
    children = (
        value.items()
        if isinstance(value, dict)
        else ((f"{key or 'value'} {n}", c) for n, c in enumerate(value, 1))
    )
    fields: dict[str, Cell] = {}
    for child_key, child in children:
        for name, cell in _flatten_fields(child, child_key, depth - 1).items():
            fields[f"{child_key} {name}".strip() if name in fields else name] = cell
    return fields


def _convert_value(value: Any) -> Cell:
    if type(value) in (int, float) and abs(value) < 2**53:
        return float(value)
    if isinstance(value, dict | list):
        return "…"
    return "" if value is None else str(value).encode(errors="replace").decode().strip()
