"""TSPLIB instance parser and tour formatter."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from app.core.arrays import Floats
from app.formats.text import FileParseError, ImportResult
from app.problems.tsp.limits import MAX_COORDINATE, MAX_MATRIX_CITIES, check_city_count

_METRICS = {
    "EUC_2D": "each distance is rounded to the nearest whole number",
    "CEIL_2D": "each distance is rounded up",
    "ATT": "distances are pseudo-Euclidean, and rounded up",
    "GEO": "coordinates are degrees and minutes, and distances whole kilometres",
}
# A triangle read by columns is the opposite triangle read by rows.
_TRIANGLES = {
    "UPPER_ROW": (np.triu_indices, 1),
    "LOWER_COL": (np.triu_indices, 1),
    "UPPER_DIAG_ROW": (np.triu_indices, 0),
    "LOWER_DIAG_COL": (np.triu_indices, 0),
    "LOWER_ROW": (np.tril_indices, -1),
    "UPPER_COL": (np.tril_indices, -1),
    "LOWER_DIAG_ROW": (np.tril_indices, 0),
    "UPPER_DIAG_COL": (np.tril_indices, 0),
}
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION")
_KEYWORD_PATTERN = re.compile(r"([A-Z][A-Z_]*)\s*:?\s*(.*)", re.IGNORECASE)
_SIGNATURE_PATTERN = re.compile(
    r"^[ \t]*(EDGE_WEIGHT_TYPE|(NODE_COORD|EDGE_WEIGHT|TOUR)_SECTION)\b", re.I | re.M
)


@dataclass
class Entry:
    """A keyword's value, or a section's rows of numbers with their line numbers."""

    line: int
    value: str
    rows: list[tuple[int, list[float]]] = field(default_factory=list)


class Entries(dict[str, Entry]):
    def __missing__(self, keyword: str) -> Entry:
        raise FileParseError(f"This TSPLIB file has no {keyword}")

    def parse_integer(self, keyword: str) -> int:
        entry = self[keyword]
        if not re.fullmatch(r"[0-9]{1,18}", entry.value):
            raise FileParseError(f"{keyword} must be an integer, got '{entry.value[:40]}'", entry.line)
        return int(entry.value)

    def require_supported_value(self, keyword: str, supported: list[str]) -> str:
        entry = self[keyword]
        if entry.value not in supported:
            raise FileParseError(
                f"{keyword} {entry.value[:40]} is not supported; these are: {', '.join(supported)}",
                entry.line,
            )
        return entry.value


def is_tsplib(text: str) -> bool:
    return bool(_SIGNATURE_PATTERN.search(text))


def read_instance(text: str) -> ImportResult:
    entries = parse_entries(text, ["TSP", "ATSP"], _SECTIONS)
    size, dimension = entries.parse_integer("DIMENSION"), entries["DIMENSION"]
    weight_type = entries.require_supported_value("EDGE_WEIGHT_TYPE", [*_METRICS, "EXPLICIT"])
    if weight_type != "EXPLICIT":
        check_city_count(size, line=dimension.line)
        problem = _parse_nodes(entries, "NODE_COORD_SECTION", size) | {"metric": weight_type.lower()}
        return ImportResult(
            problem, size, [f"TSPLIB, {size:,} cities, {weight_type}: {_METRICS[weight_type]}."]
        )
    check_city_count(size, MAX_MATRIX_CITIES, dimension.line)
    matrix = parse_matrix(entries, size)
    shape = "symmetric" if (matrix == matrix.T).all() else "asymmetric"
    notes = [f"TSPLIB, {size:,} cities, with {shape} distances as {entries['EDGE_WEIGHT_FORMAT'].value}."]
    for section in ("DISPLAY_DATA_SECTION", "NODE_COORD_SECTION"):
        if section in entries:
            problem = _parse_nodes(entries, section, size) | {"matrix": matrix.tolist()}
            return ImportResult(problem, size, [*notes, "The coordinates are only for drawing."])
    return ImportResult(
        {"matrix": matrix.tolist()}, size, [*notes, "The map is laid out from the distances."]
    )


def format_tour(tour: list[int], names: list[str] | None, legs: Floats) -> str:
    """Format `tour` as a TSPLIB file. `legs` are its distances, with NaN for a missing road."""
    missing_count = np.isnan(legs).sum()
    comment = (
        f"Not a tour: missing roads = {missing_count}" if missing_count else f"Length = {legs.sum():.15g}"
    )
    numbers = [str(city + 1) for city in range(len(tour))]
    if names and set(names) == set(numbers):  # The instance listed its nodes out of order.
        numbers = names
    header = [
        "NAME : best.tour",
        f"COMMENT : {comment}",
        "TYPE : TOUR",
        f"DIMENSION : {len(tour)}",
        "TOUR_SECTION",
    ]
    return "\n".join([*header, *(numbers[city] for city in tour), "-1", "EOF", ""])


def to_decimal_degrees(point: tuple[float, float]) -> tuple[float, float]:
    """Convert `point` from the GEO format DDD.MM to decimal degrees."""
    latitude, longitude = (round(math.trunc(angle) + math.fmod(angle, 1) * 5 / 3, 6) for angle in point)
    return latitude, longitude


def parse_entries(text: str, types: list[str], sections: Collection[str]) -> Entries:
    """Return the keywords and sections of `text`. Raise an error for any beyond `types` and `sections`."""
    entries, section = Entries(), None
    for line, content in enumerate(map(str.strip, text.split("\n")), 1):
        if not content or content.startswith(("#", "```")):
            continue
        match = _KEYWORD_PATTERN.match(content)
        keyword, rest = (match[1].upper(), match[2]) if match else ("", "")
        if keyword == "EOF":
            break
        if keyword.endswith("_SECTION"):
            if keyword not in sections:
                raise FileParseError(
                    f"{keyword} is not supported, and ignoring it would change the problem", line
                )
            if keyword in entries:
                raise FileParseError(f"{keyword} appears twice", line)
            section = entries[keyword] = Entry(line, "", [(line, parse_numbers(rest, line))] if rest else [])
        elif keyword and (section is None or ":" in content):
            entries[keyword], section = Entry(line, "".join(rest.upper().split()[:1])), None
            if keyword == "TYPE" and entries[keyword].value == "TOUR":
                raise FileParseError("This is a tour, not a set of cities; open its .tsp file", line)
            if keyword == "TYPE":
                entries.require_supported_value(keyword, types)
        elif section is not None:
            section.rows.append((line, parse_numbers(content, line)))
    return entries


def parse_numbers(content: str, line: int) -> list[float]:
    numbers = []
    for token in content.split():
        try:
            number = float(token)
        except ValueError:
            number = math.nan
        if not abs(number) <= MAX_COORDINATE:
            raise FileParseError(
                f"'{token[:40]}' is not a number such as 12.5, within ±{MAX_COORDINATE:g}", line
            )
        numbers.append(number)
    return numbers


def _parse_nodes(entries: Entries, name: str, size: int) -> dict[str, Any]:
    section = entries[name]
    points: dict[float, list[float]] = {}
    for line, (node, *point) in section.rows:
        if len(point) != 2:
            raise FileParseError(
                f"A city needs its number, x and y, but there are {len(point) + 1} values", line
            )
        if node in points:
            raise FileParseError(f"City {node:.15g} appears twice", line)
        points[node] = point
    if len(points) != size:
        raise FileParseError(f"DIMENSION is {size:,}, but {name} has {len(points):,} cities", section.line)
    is_ordered = list(points) == list(range(1, size + 1))
    return {"points": list(points.values())} | (
        {} if is_ordered else {"names": [f"{n:.15g}" for n in points]}
    )


def parse_matrix(entries: Entries, size: int) -> Floats:
    layout, section = (
        entries.require_supported_value("EDGE_WEIGHT_FORMAT", ["FULL_MATRIX", *_TRIANGLES]),
        entries["EDGE_WEIGHT_SECTION"],
    )
    if layout == "FULL_MATRIX":
        rows, columns = np.divmod(np.arange(size * size), size)
    else:
        triangle, diagonal = _TRIANGLES[layout]
        rows, columns = triangle(size, diagonal)
    weights = [weight for _, numbers in section.rows for weight in numbers]
    if len(weights) != len(rows):
        raise FileParseError(
            f"{layout} for {size:,} cities needs {len(rows):,} distances, but there are {len(weights):,}",
            section.line,
        )
    matrix = np.zeros((size, size))
    matrix[columns, rows] = weights
    matrix[rows, columns] = weights
    return matrix
