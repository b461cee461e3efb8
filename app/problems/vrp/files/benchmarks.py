"""Readers for the benchmark formats: VRPLIB and Solomon's.

vrplib 2.2 is not used here: it ignores node numbers, and reads a decimal in Solomon's format as -1.
"""

import re

import numpy as np

from app.core.problem import Json
from app.formats.cells import is_number
from app.formats.text import Choice, FileParseError, ImportResult
from app.problems.tsp.tsplib import Entries, parse_entries, parse_matrix, parse_numbers
from app.problems.vrp.files.setting_options import parse_setting_options
from app.problems.vrp.limits import MAX_CUSTOMERS, MAX_MATRIX_STOPS, ROUNDING_LABELS

_TYPES = ["CVRP", "ACVRP", "DCVRP", "VRPTW", "CVRPTW", "VRP"]
# The setting that each section fills, and the values that follow a node's number.
_NODE_SECTIONS = {
    "DEMAND_SECTION": ("demands", ["demand"]),
    "DISPLAY_DATA_SECTION": ("points", ["x", "y"]),
    "NODE_COORD_SECTION": ("points", ["x", "y"]),
    "TIME_WINDOW_SECTION": ("time_windows", ["earliest time", "latest time"]),
    "SERVICE_TIME_SECTION": ("service_times", ["service time"]),
}
_LIMITS = {"CAPACITY": "capacity", "DISTANCE": "max_route_time", "VEHICLES_MAX_DISTANCE": "max_distance"}
_OTHER_KEYWORDS = ("NAME", "COMMENT", "BEST_KNOWN", "OPTIMAL_VALUE", "DIMENSION", "VEHICLES", "SERVICE_TIME")
_SOLOMON_PATTERN = re.compile(
    r"^[ \t]*NUMBER[ \t]+CAPACITY\s*^(?P<fleet>.*)\s*^[ \t]*CUSTOMER\s*^[ \t]*CUST.*", re.I | re.M
)
_SOLOMON_COLUMNS = "number, x, y, demand, ready time, due date and service time"


def read_vrplib(text: str, options: dict[str, str]) -> ImportResult:
    """Return the instance in the VRPLIB `text`. `options` may set `rounding`."""
    entries = parse_entries(text, _TYPES, [*_NODE_SECTIONS, "EDGE_WEIGHT_SECTION", "DEPOT_SECTION"])
    for keyword, entry in entries.items():
        if is_number(entry.value) and keyword not in (*_LIMITS, *_OTHER_KEYWORDS):
            raise FileParseError(
                f"{keyword[:40]} is not supported, and ignoring it could change the problem", entry.line
            )
    size = entries.parse_integer("DIMENSION")
    is_explicit = entries.require_supported_value("EDGE_WEIGHT_TYPE", ["EUC_2D", "EXPLICIT"]) == "EXPLICIT"
    check_stop_count(size, is_explicit, entries["DIMENSION"].line)
    nodes = sorted(_parse_section(entries, "DEMAND_SECTION", size))
    depot = _parse_depot(entries, nodes)
    order = [depot, *(index for index in range(size) if index != depot)]

    problem: Json = {}
    required_sections = [] if is_explicit else ["NODE_COORD_SECTION"]
    if "TYPE" in entries and entries["TYPE"].value.endswith("TW"):
        required_sections.append("TIME_WINDOW_SECTION")
    for name, (setting, _) in _NODE_SECTIONS.items():
        if name in entries or name in required_sections:
            values = _parse_section(entries, name, size)
            if absent_nodes := [node for node in nodes if node not in values]:
                raise FileParseError(f"{name} has no node {absent_nodes[0]:.15g}", entries[name].line)
            problem[setting] = [values[nodes[index]] for index in order]
    if is_explicit:
        matrix = parse_matrix(entries, size)[np.ix_(order, order)]
        np.fill_diagonal(matrix, 0)
        problem["matrix"] = matrix.tolist()
    if "SERVICE_TIME" in entries:
        problem.setdefault("service_times", [0] + [_parse_value(entries, "SERVICE_TIME")] * (size - 1))
    if "VEHICLES" in entries:
        problem["vehicles"] = entries.parse_integer("VEHICLES")
    problem |= {setting: _parse_value(entries, name) for name, setting in _LIMITS.items() if name in entries}
    notes = [f"VRPLIB, {size - 1:,} customers."]
    if depot:
        notes.append(f"Node {nodes[depot]:.15g} is the depot, and the others are numbered from 1 in order.")
    return _build_result(problem, notes, *_detect_rounding(entries), options)


def read_solomon(text: str, options: dict[str, str]) -> ImportResult | None:
    """Return the instance in `text`, or None if it is not in Solomon's format. `options` may set `rounding`."""
    if not (header := _SOLOMON_PATTERN.search(text[:5000])):
        return None
    fleet_line = text.count("\n", 0, header.start("fleet")) + 1
    fleet = parse_numbers(header["fleet"], fleet_line)
    if len(fleet) != 2 or fleet[0] % 1:
        raise FileParseError("Expected a whole number of vehicles, and their capacity", fleet_line)
    rows: dict[float, list[float]] = {}
    first_line = text.count("\n", 0, header.end()) + 1
    for line, content in enumerate(map(str.strip, text[header.end() :].split("\n")), first_line):
        if content and not content.startswith(("#", "```", "\x1a")):
            number, *values = parse_numbers(content, line)
            if len(values) != 6:
                raise FileParseError(f"Expected 7 values ({_SOLOMON_COLUMNS}), got {len(values) + 1}", line)
            if rows.setdefault(number, values) is not values:
                raise FileParseError(f"Customer {number:.15g} appears twice", line)
            if len(rows) > MAX_CUSTOMERS + 1:
                raise FileParseError(f"The file must have at most {MAX_CUSTOMERS:,} customers", line)
    check_stop_count(len(rows), is_matrix=False)
    stops = [rows[number] for number in sorted(rows)]
    problem = {
        "points": [stop[:2] for stop in stops],
        "demands": [stop[2] for stop in stops],
        "time_windows": [stop[3:5] for stop in stops],
        "service_times": [stop[5] for stop in stops],
        "vehicles": int(fleet[0]),
        "capacity": fleet[1],
    }
    notes = [f"Solomon's format, {len(stops) - 1:,} customers."]
    return _build_result(problem, notes, "one_decimal", "as is usual with time windows", options)


def check_stop_count(stop_count: int, is_matrix: bool, line: int | None = None) -> None:
    max_customers = MAX_MATRIX_STOPS - 1 if is_matrix else MAX_CUSTOMERS
    if not 2 <= stop_count - 1 <= max_customers:
        raise FileParseError(
            f"The file must have a depot and 2 to {max_customers:,} customers, got {stop_count:,} stops", line
        )


def describe_fleet(problem: Json) -> str:
    """Return a note on the capacity and the vehicle count in the settings `problem`."""
    capacity, vehicles = problem.get("capacity"), problem.get("vehicles")
    fleet = f"Vehicles: at most {vehicles:,}" if vehicles else "Vehicles: as many as needed"
    if capacity is None:
        return f"{fleet}. The file gives no capacity, so one could carry everything: set Capacity."
    return f"{fleet}, with a capacity of {capacity:,.15g}."


def _build_result(
    problem: Json, notes: list[str], detected: str, reason: str, options: dict[str, str]
) -> ImportResult:
    """Add the settings in `options` to `problem` and `notes`. The default rounding is `detected`, for `reason`."""
    problem = problem | {"rounding": detected} | parse_setting_options(options)
    rounding = problem["rounding"]
    notes.append(describe_fleet(problem))
    if "max_route_time" in problem:
        notes.append(f"A route's driving and service may take at most {problem['max_route_time']:,.15g}.")
    notes.append(
        f"Distances: {ROUNDING_LABELS[rounding].lower()}, {reason if rounding == detected else 'as chosen'}."
    )
    choice = Choice("rounding", "Rounding", rounding, ROUNDING_LABELS)
    return ImportResult(problem, len(problem["demands"]), notes, (choice,))


def _detect_rounding(entries: Entries) -> tuple[str, str]:
    """Return the rounding behind the published costs of files like `entries`, and the reason for it."""
    if entries["EDGE_WEIGHT_TYPE"].value == "EXPLICIT":
        return "none", "as the file lists them"
    if "TIME_WINDOW_SECTION" in entries:
        return "one_decimal", "as is usual with time windows"
    if "COMMENT" in entries and re.fullmatch(r"\d+\.\d*[1-9]\d*", entries["COMMENT"].value[:40]):
        return "none", "since the cost in the comment has decimals"
    if "DISTANCE" in entries:
        return "none", "as is usual with a route length limit"
    return "nearest", "as EUC_2D specifies"


def _parse_value(entries: Entries, keyword: str) -> float:
    entry = entries[keyword]
    if not entry.value:
        raise FileParseError(f"{keyword} has no value", entry.line)
    return parse_numbers(entry.value, entry.line)[0]


def _parse_section(entries: Entries, name: str, size: int) -> dict[float, float | list[float]]:
    """Return the value or values of each node in the section `name`, which must list `size` nodes."""
    section, fields = entries[name], _NODE_SECTIONS[name][1]
    values_by_node: dict[float, float | list[float]] = {}
    for line, (node, *values) in section.rows:
        if len(values) != len(fields):
            expected = ", ".join(["node number", *fields])
            raise FileParseError(
                f"Expected {len(fields) + 1} values ({expected}), got {len(values) + 1}", line
            )
        if node in values_by_node:
            raise FileParseError(f"Node {node:.15g} appears twice in {name}", line)
        values_by_node[node] = values if len(values) > 1 else values[0]
    if len(values_by_node) != size:
        raise FileParseError(
            f"DIMENSION is {size:,}, but {name} has {len(values_by_node):,} nodes", section.line
        )
    return values_by_node


def _parse_depot(entries: Entries, nodes: list[float]) -> int:
    """Return the index of the depot in `nodes`, by default 0."""
    if "DEPOT_SECTION" not in entries:
        return 0
    section = entries["DEPOT_SECTION"]
    depots = [node for _, numbers in section.rows for node in numbers if node != -1]
    if len(depots) != 1:
        raise FileParseError(
            f"Only one depot is supported, but DEPOT_SECTION lists {len(depots)}", section.line
        )
    if depots[0] not in nodes:
        raise FileParseError(f"The depot, {depots[0]:.15g}, is not a node", section.line)
    return nodes.index(depots[0])
