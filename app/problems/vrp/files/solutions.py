"""Solutions in the `.sol` format of VRPLIB, and as an itinerary for drivers."""

from vrplib.parse import parse_solution  # type: ignore[import-untyped]

from app.core.problem import Json
from app.formats.clock_times import format_clock_time
from app.formats.text import FileParseError, format_csv
from app.problems.vrp.violations import list_violations
from app.representations.delivery_instance import DeliveryInstance


def parse_routes(text: str, customer_count: int) -> list[list[int]]:
    """Return the non-empty routes in the `.sol` file `text`, whose customers count from 1 to `customer_count`."""
    try:
        routes = parse_solution(text.expandtabs(1))["routes"]
    except ValueError, IndexError, AttributeError:
        routes = []
    if not isinstance(routes, list) or not any(routes):
        raise FileParseError("Expected a line for each route, such as 'Route #1: 3 1 2'")
    for customer in (customer for route in routes for customer in route):
        if not 1 <= customer <= customer_count:
            raise FileParseError(
                f"Customers count from 1 to {customer_count:,}, and the depot is not listed; got {customer}"
            )
    return [route for route in routes if route]


def format_sol(instance: DeliveryInstance, solution: Json) -> str:
    """Format `solution` as a `.sol` file, with a comment if it violates a constraint of `instance`."""
    lines = [f"Route #{n}: {' '.join(map(str, route))}" for n, route in enumerate(solution["routes"], 1)]
    lines.append(f"Cost {solution['distance']:.12g}")
    lines += [f"# Infeasible: {violation.message}" for violation in list_violations(instance, solution)][:1]
    return "\n".join([*lines, ""])


def format_itinerary(
    instance: DeliveryInstance, solution: Json, names: list[str] | None, has_clock_times: bool
) -> str:
    """Format `solution` as CSV, with a row for each stop of each vehicle, from the depot and back to it."""

    def format_time(time: float | None) -> str | float:
        if time is None or time == float("inf"):
            return ""
        return format_clock_time(time) if has_clock_times else _round_number(time)

    windows, rows = instance.time_windows, list[Json]()
    warnings = {
        index: f"Infeasible: {message}"
        for route_indices, message in list_violations(instance, solution)
        for index in route_indices
    }
    axes = ("latitude", "longitude") if instance.metric == "great_circle" else ("x", "y")
    for vehicle, (route, load, schedule) in enumerate(
        zip(solution["routes"], solution["loads"], solution["schedules"], strict=True), 1
    ):
        ends = (schedule["starts"] + instance.service_times[route]).tolist()
        visits = zip(
            [0, *route, 0],
            [None, *schedule["arrivals"], schedule["return"]],
            [None, *schedule["starts"], None],
            [schedule["departure"], *ends, None],
            [0, *schedule["legs"]],
            strict=True,
        )
        total_distance = 0.0
        for position, (stop, arrival, start, departure, leg) in enumerate(visits):
            load, total_distance = load - instance.demands[stop], total_distance + leg
            row: Json = {"vehicle": vehicle, "stop": position, "customer": stop}
            row["name"] = (names[stop] if names else "") or (f"Customer {stop}" if stop else "Depot")
            if instance.points is not None and instance.matrix is None:
                row |= zip(axes, instance.points[stop].tolist(), strict=True)
            row |= {"arrival": format_time(arrival), "service_start": format_time(start)}
            row["departure"] = format_time(departure)
            if windows is not None:
                earliest, latest = windows[stop].tolist()
                row |= {"earliest": format_time(earliest or None), "latest": format_time(latest)}
            row |= {"demand": _round_number(instance.demands[stop]), "load_after": _round_number(load)}
            row |= {"leg_distance": _round_number(leg), "total_distance": _round_number(total_distance)}
            if warnings:
                row["warning"] = warnings.get(vehicle - 1, "")
            rows.append(row)
    return format_csv([rows[0].keys(), *(row.values() for row in rows)])


def _round_number(value: float) -> float:
    """Round `value` to 6 decimals, which hides the error of a sum. A whole number becomes an `int`."""
    rounded = round(float(value), 6)
    return int(rounded) if rounded.is_integer() else rounded
