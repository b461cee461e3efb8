"""Split (Prins, 2004): the best way to cut a giant tour into routes, as a shortest path over its positions.

The split is exact for every constraint. Concatenating feasible routes therefore gives a genome that is at least
as good as they are.
"""

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.jit.decorators import inlined, kernel
from app.representations.delivery_instance import UNLIMITED, DeliveryArrays


@kernel
def evaluate_giant_tours(genomes: Genomes, arrays: DeliveryArrays) -> tuple[Floats, Floats]:
    """Return the total distance of each row of `genomes`, and the number of customers that it leaves unserved."""
    distances, violations = np.empty(len(genomes)), np.empty(len(genomes))
    for row in range(len(genomes)):
        _, distance, unserved_count = split_giant_tour(genomes[row], arrays)
        distances[row], violations[row] = distance / arrays.distance_scale, unserved_count
    return distances, violations


@kernel
def compute_total_distances(genomes: Genomes, arrays: DeliveryArrays) -> Floats:
    return evaluate_giant_tours(genomes, arrays)[0]


@kernel
def split_giant_tour(genes: Genes, arrays: DeliveryArrays) -> tuple[Indices, int, int]:
    """Return the route boundaries in `genes`, the scaled distance, and the number of unserved customers.

    Route r is `genes[bounds[r]:bounds[r + 1]]`. If no split fits the fleet, the one with the fewest routes is
    returned, and the customers of its smallest routes are unserved. So is a customer that fits into no route.
    """
    size = len(genes)
    ranks, bounds = np.empty(size + 1, np.int64), np.empty(size + 1, np.int64)
    # The distance from the previous gene. Reading the table once avoids a cache miss in each of n² steps.
    legs = np.empty(size, np.int64)
    for position in range(size):
        legs[position] = arrays.distances[genes[position - 1] + 1, genes[position] + 1]
    route_count = distance = 0
    for route_rank in range(2):  # The shortest split, then if necessary the one with the fewest routes.
        _rank_positions(genes, legs, arrays, route_rank, ranks, bounds)
        spare_routes = max(arrays.vehicles - ranks[size], 0) if route_rank else 0
        route_count, distance = _find_shortest_split(
            genes, legs, arrays, route_rank, spare_routes, ranks, bounds
        )
        if route_count <= arrays.vehicles:
            break
    unserved_count = ranks[size] // (size + 1)
    excess_count, route_size = route_count - arrays.vehicles, 0
    while excess_count > 0:
        route_size += 1
        for route in range(route_count):
            if excess_count > 0 and bounds[route + 1] - bounds[route] == route_size:
                unserved_count += route_size
                excess_count -= 1
    return bounds[: route_count + 1], distance, unserved_count


@inlined
def _rank_positions(
    genes: Genes,
    legs: Indices,
    arrays: DeliveryArrays,
    route_rank: int,
    ranks: Indices,
    route_distances: Indices,
) -> None:
    """Fill `ranks` with the lowest rank of a split of each prefix of `genes`. `route_distances` is scratch space.

    A route adds `route_rank`, and an infeasible route of one customer adds more than all feasible routes can.
    """
    size = len(genes)
    for position in range(size + 1):
        ranks[position] = UNLIMITED if position else 0
    for start in range(size):
        ranks[start + 1] = min(ranks[start + 1], ranks[start] + route_rank + size + 1)
        for end in range(start + 1, _measure_routes(genes, legs, start, arrays, route_distances) + 1):
            if route_distances[end] >= 0:
                ranks[end] = min(ranks[end], ranks[start] + route_rank)


@kernel
def _find_shortest_split(
    genes: Genes,
    legs: Indices,
    arrays: DeliveryArrays,
    route_rank: int,
    spare_routes: int,
    ranks: Indices,
    bounds: Indices,
) -> tuple[int, int]:
    """Fill `bounds` with the shortest split whose rank is within `spare_routes` of the lowest.

    Return its route count and distance. A label is a position and the number of spare routes used up to it.
    """
    size, width = len(genes), spare_routes + 1
    distances, predecessors = np.empty((size + 1) * width, np.int64), np.empty((size + 1) * width, np.int64)
    route_distances = np.empty(size + 1, np.int64)
    for label in range(len(distances)):
        distances[label] = UNLIMITED if label else 0
    for start in range(size):
        last_end = _measure_routes(genes, legs, start, arrays, route_distances)
        for end in range(start + 1, max(last_end, start + 1) + 1):
            distance, used = route_distances[end], ranks[start] + route_rank - ranks[end]
            if end > last_end or distance < 0:
                if end > start + 1:
                    continue
                customer = genes[start] + 1
                distance = arrays.distances[0, customer] + arrays.distances[customer, 0]
                used += size + 1
            for spare in range(width - used):
                source, target = start * width + spare, end * width + spare + used
                if distances[source] + distance < distances[target]:
                    distances[target], predecessors[target] = distances[source] + distance, source

    best_label = size * width
    for label in range(best_label, len(distances)):
        if distances[label] < distances[best_label]:
            best_label = label
    route_count, label = 0, best_label
    while label:
        route_count, label = route_count + 1, predecessors[label]
    bounds[0], label = 0, best_label
    for route in range(route_count, 0, -1):
        bounds[route], label = label // width, predecessors[label]
    return route_count, distances[best_label]


@kernel(_nrt=False)
def _measure_routes(
    genes: Genes, legs: Indices, start: int, arrays: DeliveryArrays, route_distances: Indices
) -> int:
    """Set `route_distances[end]` to the distance of the route `genes[start:end]`, or to -1 if it is infeasible.

    Return the last `end` that was set. Every longer route is infeasible.
    """
    load = distance = service_time = 0
    time = arrays.earliest[0]
    for position in range(start, len(genes)):
        customer = np.uint32(genes[position] + 1)
        leg = legs[position] if position > start else arrays.distances[0, customer]
        load, distance = load + arrays.demands[customer], distance + leg
        service_time += arrays.service_times[customer]
        time = max(time + leg, arrays.earliest[customer])
        max_distance = min(arrays.max_distance, arrays.max_route_time - service_time)
        if load > arrays.capacity or time > arrays.latest[customer] or distance > max_distance:
            return position
        time += arrays.service_times[customer]
        # Distances may violate the triangle inequality, so a longer route can return in time if this one cannot.
        return_leg = arrays.reverse_distances[0, customer]
        is_feasible = time + return_leg <= arrays.latest[0] and distance + return_leg <= max_distance
        route_distances[position + 1] = distance + return_leg if is_feasible else -1
    return len(genes)
