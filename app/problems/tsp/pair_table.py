"""Detection and reading of tables with one road per row: two cities and the distance between them."""

from collections import Counter
from itertools import pairwise

import numpy as np

from app.core.arrays import Floats, Indices
from app.formats.cells import estimate_number, is_counter, is_number
from app.formats.table_body import check_row_widths
from app.formats.tables import MAX_COLUMNS, Table
from app.formats.text import FileParseError, ImportResult
from app.problems.tsp.distances import build_matrix_result, is_no_road, remove_placeholders
from app.problems.tsp.headings import classify_heading, list_meanings
from app.problems.tsp.limits import MAX_MATRIX_CITIES, check_city_count, normalize_name

PAIR_ROLES = {"from": "From", "to": "To", "distance": "Distance"}
_DIRECTIONS = {"both": "Two-way, unless both are listed", "one": "One-way"}
_MAX_SEARCHED_COLUMNS = 6
_MIN_SPARSE_ROADS = 15


def find_declared_endpoints(table: Table) -> list[int]:
    """Return the columns of `table` with headings such as "from" and "to", or []."""
    meanings = [classify_heading(table.heading.get_text(c)) for c in range(min(table.width, MAX_COLUMNS))]
    return [meanings.index("from"), meanings.index("to")] if {"from", "to"} <= set(meanings) else []


def find_endpoints(table: Table) -> list[int]:
    """Return two adjacent columns of `table` whose cells link one set of cities, or []."""
    if table.width < 3:
        return []
    has_distance_heading = any(
        classify_heading(str(c)) == "distance" for c in table.heading.cells[:MAX_COLUMNS]
    )
    for columns in pairwise(range(min(table.width, _MAX_SEARCHED_COLUMNS))):
        origins, destinations = ([row.get_text(column) for row in table.body] for column in columns)
        roads = {(a, b) for a, b in zip(origins, destinations, strict=True) if a != b}
        origin_set, destination_set = set(origins), set(destinations)
        cities = origin_set | destination_set
        shared_count = len(origin_set & destination_set)
        if (
            not 3 <= len(cities) <= len(roads)
            or 2 * len(roads) <= len(origins)
            or 3 * shared_count < len(cities)
        ):
            continue
        if not all(map(is_number, cities)) or has_distance_heading:
            return list(columns)
        # Small integer coordinates also repeat, so numbers must list every pair, and no loop with a length.
        # A long list without loops or repeats may also be sparse, if it is sorted and uses consecutive ids.
        if (
            len(roads) == len(origins) >= _MIN_SPARSE_ROADS
            and len(roads) > len(cities)
            and is_counter(cities)
            and origins == sorted(origins, key=estimate_number)
        ):
            return list(columns)
        loops = (row for row, a, b in zip(table.body, origins, destinations, strict=True) if a == b)
        is_complete = 2 * len(roads) >= len(cities) * (len(cities) - 1)
        if is_complete and not any(estimate_number(row[columns[1] + 1]) > 0 for row in loops):
            return list(columns)
    return []


def read_pair_table(table: Table, endpoints: list[int]) -> ImportResult:
    """Read the roads in the body of `table`. `endpoints` are the detected columns of their two cities."""
    detected = dict(zip(("from", "to"), endpoints, strict=False))
    columns = table.choose_columns(PAIR_ROLES, detected | _detect_distance_column(table, endpoints))
    check_row_widths(table)
    labels = [row.get_text(columns[role]) for row in table.body for role in ("from", "to")]
    if "" in labels:
        index, is_destination = divmod(labels.index(""), 2)
        raise table.create_cell_error(
            table.body[index], columns["to" if is_destination else "from"], "a city"
        )
    names, cities = _number_cities(labels)
    origins, destinations = cities.reshape(-1, 2).T

    distances = _parse_distances(table, columns["distance"])
    matrix = np.full((len(names), len(names)), np.nan)
    first_indices = np.unique(origins * len(names) + destinations, return_index=True)[1]
    matrix[origins[first_indices], destinations[first_indices]] = distances[first_indices]
    is_conflict = (matrix[origins, destinations] != distances) & (origins != destinations)
    for index in np.flatnonzero(is_conflict)[:1]:
        road = f"from {labels[2 * index][:40]} to {labels[2 * index + 1][:40]}"
        raise table.create_row_error(
            table.body[index], f"The road {road} is listed twice, with different distances"
        )
    matrix = _add_reverse_roads(table, matrix)
    matrix[np.isinf(matrix)] = np.nan
    title = table.format_title(columns["distance"])
    notes = [f"A list of {len(table.body):,} pairs among {len(names):,} cities, with distances from {title}."]
    if table.choices.get("direction") and table.choices["direction"].value == "both":
        notes.append("A road that is listed once goes both ways.")
    return build_matrix_result(matrix, names, notes + remove_placeholders(table, matrix))


def _number_cities(labels: list[str]) -> tuple[list[str], Indices]:
    """Return each city's most common spelling in `labels`, and the city of each label.

    Cities are in numeric order if all are numbers, else in order of appearance.
    """
    counts = Counter(labels)
    key_by_label = {label: normalize_name(label) for label in counts}
    keys = list(dict.fromkeys(key_by_label.values()))
    check_city_count(len(keys), MAX_MATRIX_CITIES)
    if all(map(is_number, keys)):
        keys.sort(key=estimate_number)
    name_by_key = {key_by_label[label]: label for label, _ in reversed(counts.most_common())}
    city_by_key = {key: city for city, key in enumerate(keys)}
    return [name_by_key[key] for key in keys], np.array(
        [city_by_key[key_by_label[label]] for label in labels]
    )


def _detect_distance_column(table: Table, endpoints: list[int]) -> dict[str, int]:
    columns = [column for column in table.find_numeric_columns() if column not in endpoints]
    if len(columns) > 1:
        titled = [c for c in columns if "distance" in list_meanings(table.heading.get_text(c)[:100])]
        columns = titled or [column for column in columns if not is_counter(table.sample_column(column))]
    return {"distance": columns[0]} if len(columns) == 1 else {}


def _parse_distances(table: Table, column: int) -> Floats:
    """Return the distances in `column`, with infinity for a pair that is listed as having no road."""
    distances = table.parse_cells([row[column] for row in table.body])
    for index in np.flatnonzero(np.isnan(distances)).tolist():
        if not is_no_road(table.body[index][column]):
            raise table.create_cell_error(table.body[index], column, "a distance")
        distances[index] = np.inf
    return distances


def _add_reverse_roads(table: Table, matrix: Floats) -> Floats:
    """Return `matrix` with the unlisted direction of each road, unless the roads are one-way."""
    is_listed = ~np.isnan(matrix)
    if (is_listed == is_listed.T).all():
        return matrix
    is_asymmetric = (is_listed & is_listed.T & (matrix != matrix.T)).any()
    direction = table.choose_value("direction", "Roads", "" if is_asymmetric else "both", _DIRECTIONS)
    if not direction:
        raise FileParseError(
            "Some pairs have a different distance each way, and others are listed once; "
            "choose whether those are one-way"
        )
    return np.where(is_listed, matrix, matrix.T) if direction == "both" else matrix
