"""Proofs that an instance has no solution. Deciding that is NP-hard, so an instance that passes may have none."""

import numpy as np

from app.core.arrays import Indices
from app.formats.clock_times import format_clock_time
from app.representations.delivery_instance import UNLIMITED, DeliveryInstance


def explain_infeasibility(
    instance: DeliveryInstance, names: list[str] | None, *, has_clock_times: bool = False
) -> str | None:
    """Return why `instance` has no solution, or None. `names` holds each stop's name, if it has one."""
    customers, depot = np.arange(1, len(instance.demands)), np.zeros(1, np.int64)
    outward, homeward = instance.measure_edges(depot, customers), instance.measure_edges(customers, depot)
    if _explain_unservable_customer(instance, names, outward, homeward, has_clock_times):
        # A detour can be shorter than the direct edge, in a matrix or after rounding.
        outward, homeward = (_find_shortest_paths(instance, is_outward) for is_outward in (True, False))
        if reason := _explain_unservable_customer(instance, names, outward, homeward, has_clock_times):
            return reason
    return _explain_small_fleet(instance) if instance.vehicles else None


def _explain_unservable_customer(
    instance: DeliveryInstance,
    names: list[str] | None,
    outward: Indices,
    homeward: Indices,
    has_clock_times: bool,
) -> str | None:
    """Return why a customer fits into no route, given its distances `outward` from the depot and `homeward`."""
    limits, time_scale = instance.limits, instance.time_scale
    arrivals, round_trips, service_times = (
        limits.earliest[0] + outward,
        outward + homeward,
        limits.service_times[1:],
    )
    returns = np.maximum(arrivals, limits.earliest[1:]) + service_times + homeward
    for values, limit, scale, message in (
        (
            limits.demands[1:],
            limits.capacity,
            instance.load_scale,
            "has a demand of {}, above the capacity of {}",
        ),
        (
            arrivals,
            limits.latest[1:],
            time_scale,
            "cannot be reached before {}, but its time window closes at {}",
        ),
        (returns, limits.latest[0], time_scale, "keeps a vehicle out until {}, but the depot closes at {}"),
        (
            round_trips,
            limits.max_distance,
            instance.distance_scale,
            "needs a round trip of {}, above max_distance ({})",
        ),
        (
            round_trips + service_times,
            limits.max_route_time,
            time_scale,
            "needs {} for driving and service, above max_route_time ({})",
        ),
    ):
        if len(indices := np.flatnonzero(values > limit)):
            index = indices[0]
            name = f" ({names[index + 1]})" if names and names[index + 1] else ""
            numbers = (values[index], np.broadcast_to(limit, len(values))[index])
            is_clock_time = has_clock_times and (values is arrivals or values is returns)
            format_number = format_clock_time if is_clock_time else "{:,.10g}".format
            cause = message.format(*(format_number(number / scale) for number in numbers))
            total = (
                f" The same check fails for {len(indices):,} customers in all." if len(indices) > 1 else ""
            )
            return f"Customer {index + 1}{name} {cause}.{total}"
    return None


def _explain_small_fleet(instance: DeliveryInstance) -> str | None:
    limits = instance.limits
    total_demand, total_service_time = int(limits.demands.sum()), int(limits.service_times.sum())
    large_count = np.count_nonzero(2 * limits.demands > limits.capacity)
    route_time = max(min(limits.max_route_time, int(limits.latest[0] - limits.earliest[0])), 1)
    for required_count, cause in (
        (
            -(-total_demand // max(limits.capacity, 1)),
            f"The total demand is {total_demand / instance.load_scale:,.10g} and the capacity is "
            f"{limits.capacity / instance.load_scale:,.10g}",
        ),
        (large_count, f"{large_count:,} customers each fill more than half a vehicle"),
        (
            -(-total_service_time // route_time),
            f"Service takes {total_service_time / instance.time_scale:,.10g} in total and a route lasts at most "
            f"{route_time / instance.time_scale:,.10g}",
        ),
    ):
        if required_count > limits.vehicles:
            return f"{cause}, so at least {required_count:,} vehicles are needed, but vehicles is {limits.vehicles:,}."
    return None


def _find_shortest_paths(instance: DeliveryInstance, is_outward: bool) -> Indices:
    """Return each customer's shortest distance from the depot or to it, by Dijkstra's algorithm on no table."""
    stops = np.arange(len(instance.demands))
    distances, is_settled = np.where(stops, UNLIMITED, 0), np.zeros(len(stops), np.bool_)
    for _ in stops:
        nearest = stops[np.where(is_settled, UNLIMITED, distances).argmin(keepdims=True)]
        is_settled[nearest] = True
        edges = (
            instance.measure_edges(nearest, stops) if is_outward else instance.measure_edges(stops, nearest)
        )
        distances = np.minimum(distances, distances[nearest] + edges)
    return distances[1:]
