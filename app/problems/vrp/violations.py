"""The constraints that a set of routes violates, in words."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from app.core.problem import Json
from app.representations.delivery_instance import DeliveryInstance

_TOLERANCE = 1 + 1e-9  # For the conversion from scaled integers.


class Violation(NamedTuple):
    route_indices: list[int]  # The routes that cause it.
    message: str


def list_violations(instance: DeliveryInstance, solution: Json) -> Iterator[Violation]:
    """Yield each constraint of `instance` that `solution`, a result of `describe_routes`, violates."""
    routes = solution["routes"]
    visit_counts = Counter(customer for route in routes for customer in route)
    for customer in range(1, instance.customer_count + 1):
        if visit_counts[customer] != 1:
            yield Violation([], f"Customer {customer} is visited {visit_counts[customer]} times")
    if instance.vehicles and len(routes) > instance.vehicles:
        # As in the split, the routes with the fewest customers get no vehicle.
        indices = sorted(range(len(routes)), key=lambda index: len(routes[index]))[: -instance.vehicles]
        yield Violation(indices, f"{len(routes):,} routes for a fleet of {instance.vehicles:,}")
    for index, route in enumerate(routes):
        distance, schedule = solution["distances"][index], solution["schedules"][index]
        route_time = distance / instance.speed + instance.service_times[route].sum()
        checks = [
            ("the load", solution["loads"][index], instance.capacity),
            ("the distance", distance, instance.max_distance),
            ("the time for driving and service", route_time, instance.max_route_time),
        ]
        if instance.time_windows is not None:
            latest = instance.time_windows[:, 1]
            starts = zip(route, schedule["starts"], strict=True)
            checks += [(f"the start at customer {stop}", start, latest[stop]) for stop, start in starts]
            checks.append(("the return time", schedule["return"], latest[0]))
        for name, value, limit in checks:
            if limit is not None and value > limit * _TOLERANCE:
                yield Violation([index], f"Route {index + 1}: {name} is {value:.10g}, above {limit:.10g}")
