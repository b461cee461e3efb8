"""Routes as doubly linked lists, in which a customer is inserted or removed in constant time.

Nodes 1 to n are the customers, and node n + 1 + r is the depot at the start of route r. Every route ends at node 0.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import BoolArray, Genes, Indices
from app.jit.decorators import inlined, kernel
from app.representations.delivery_instance import DeliveryArrays

type Nodes = NDArray[np.uint32]

# The indices of `LinkedRoutes.totals`. Routes from index `SLOT_COUNT` on have never been used.
DISTANCE, ROUTE_COUNT, SLOT_COUNT, UNSERVED_COUNT = range(4)


class LinkedRoutes(NamedTuple):
    # By node.
    successors: Nodes
    predecessors: Nodes  # 0 for a customer that is in no route.
    route_indices: Nodes
    legs: Indices  # The distance to the successor.
    departures: Indices  # The earliest time at which the vehicle can leave.
    deadlines: Indices  # The latest arrival that keeps the rest of the route on time.
    # By route.
    last_nodes: Nodes
    sizes: Indices
    loads: Indices
    distances: Indices
    service_times: Indices
    is_stale: BoolArray  # Whether `departures`, `deadlines` and `is_late` predate an edit.
    is_late: BoolArray
    # Other data.
    unserved: Nodes  # The customers for which the fleet has no room.
    totals: Indices
    candidate_routes: Nodes  # Scratch space for an insertion, as is the next array.
    candidate_nodes: Nodes


def build_linked_routes(genes: Genes, bounds: Indices, arrays: DeliveryArrays) -> LinkedRoutes:
    """Return the routes `genes[bounds[r]:bounds[r + 1]]`. The smallest beyond the fleet's size become unserved."""
    size = len(arrays.demands)
    successors, predecessors, route_indices, unserved, candidate_routes = np.zeros((5, 2 * size), np.uint32)
    legs, departures, deadlines = np.zeros((3, 2 * size), np.int64)
    sizes, loads, distances, service_times = np.zeros((4, size), np.int64)
    route_indices[size:] = np.arange(size)
    departures[size:], deadlines[0] = arrays.earliest[0], arrays.latest[0]
    routes = LinkedRoutes(
        successors,
        predecessors,
        route_indices,
        legs,
        departures,
        deadlines,
        np.arange(size, 2 * size, dtype=np.uint32),
        sizes,
        loads,
        distances,
        service_times,
        np.zeros(size, np.bool_),
        np.zeros(size, np.bool_),
        unserved,
        np.zeros(4, np.int64),
        candidate_routes,
        np.zeros(4 * size, np.uint32),
    )
    _link_routes(routes, arrays, genes, bounds, np.argsort(-np.diff(bounds), kind="stable"))
    return routes


@kernel(_nrt=False)
def _link_routes(
    routes: LinkedRoutes, arrays: DeliveryArrays, genes: Genes, bounds: Indices, largest_first: Indices
) -> None:
    for route in range(len(largest_first)):
        for position in range(bounds[largest_first[route]], bounds[largest_first[route] + 1]):
            if route < arrays.vehicles:
                link_customer(
                    routes, arrays, np.int64(genes[position] + 1), np.int64(routes.last_nodes[route])
                )
            else:
                add_unserved_customer(routes, genes[position] + 1)


@kernel(_nrt=False)
def write_giant_tour(routes: LinkedRoutes, genes: Genes) -> None:
    """Fill `genes` with the concatenated `routes`, followed by the unserved customers."""
    position = 0
    for route in range(routes.totals[SLOT_COUNT]):
        customer = routes.successors[len(routes.sizes) + route]
        while customer:
            genes[position] = customer - 1
            position, customer = position + 1, routes.successors[customer]
    for index in range(routes.totals[UNSERVED_COUNT]):
        genes[position + index] = routes.unserved[index] - 1


@inlined
def get_stop(routes: LinkedRoutes, node: Any) -> int:
    """Return the row of `node` in the instance's arrays."""
    return int(node) if node < len(routes.sizes) else 0


@inlined
def link_customer(routes: LinkedRoutes, arrays: DeliveryArrays, customer: Any, predecessor: Any) -> None:
    """Insert `customer` after the node `predecessor`."""
    route, successor = routes.route_indices[predecessor], routes.successors[predecessor]
    inward = arrays.reverse_distances[customer, get_stop(routes, predecessor)]
    outward = arrays.distances[customer, successor]
    _update_totals(routes, arrays, route, customer, 1, inward + outward - routes.legs[predecessor])
    routes.legs[predecessor], routes.legs[customer] = inward, outward
    routes.successors[predecessor], routes.successors[customer] = customer, successor
    routes.predecessors[customer], routes.route_indices[customer] = predecessor, route
    routes.totals[SLOT_COUNT] = max(routes.totals[SLOT_COUNT], route + 1)
    if successor:
        routes.predecessors[successor] = customer
    else:
        routes.last_nodes[route] = customer


@inlined
def unlink_customer(routes: LinkedRoutes, arrays: DeliveryArrays, customer: Any) -> None:
    route = routes.route_indices[customer]
    predecessor, successor = routes.predecessors[customer], routes.successors[customer]
    leg = arrays.distances[get_stop(routes, predecessor), successor]
    _update_totals(
        routes, arrays, route, customer, -1, leg - routes.legs[predecessor] - routes.legs[customer]
    )
    routes.legs[predecessor], routes.successors[predecessor], routes.predecessors[customer] = (
        leg,
        successor,
        0,
    )
    if successor:
        routes.predecessors[successor] = predecessor
    else:
        routes.last_nodes[route] = predecessor


@inlined
def _update_totals(
    routes: LinkedRoutes, arrays: DeliveryArrays, route: Any, customer: Any, sign: int, distance_change: Any
) -> None:
    """Account for `customer` entering `route` (`sign` 1) or leaving it (`sign` -1)."""
    size = routes.sizes[route]
    routes.totals[ROUTE_COUNT] += int(size == 0) - int(size + sign == 0)
    routes.totals[DISTANCE] += distance_change
    routes.sizes[route] = size + sign
    routes.loads[route] += sign * arrays.demands[customer]
    routes.service_times[route] += sign * arrays.service_times[customer]
    routes.distances[route] += distance_change
    routes.is_stale[route] = arrays.has_windows


@inlined
def add_unserved_customer(routes: LinkedRoutes, customer: Any) -> None:
    routes.unserved[routes.totals[UNSERVED_COUNT]] = customer
    routes.totals[UNSERVED_COUNT] += 1


@inlined
def update_schedule(routes: LinkedRoutes, arrays: DeliveryArrays, route: Any) -> None:
    """Recompute the departures of `route` forwards and its deadlines backwards."""
    head = np.uint32(len(routes.sizes) + route)
    node, time, is_late = head, arrays.earliest[0], False
    for _ in range(routes.sizes[route]):
        time, node = time + routes.legs[node], routes.successors[node]
        is_late |= time > arrays.latest[node]
        time = max(time, arrays.earliest[node]) + arrays.service_times[node]
        routes.departures[node] = time
    deadline = arrays.latest[0]
    routes.is_late[route], routes.is_stale[route] = is_late or time + routes.legs[node] > deadline, False
    while node != head:
        deadline = min(deadline - routes.legs[node] - arrays.service_times[node], arrays.latest[node])
        routes.deadlines[node], node = deadline, routes.predecessors[node]


@inlined
def compute_spare_distance(
    routes: LinkedRoutes, arrays: DeliveryArrays, route: Any, service_time: Any
) -> int:
    """Return the distance that `route` may still add, after adding `service_time`."""
    limit = min(arrays.max_distance, arrays.max_route_time - routes.service_times[route] - service_time)
    return int(limit - routes.distances[route])


@kernel(_nrt=False)
def count_infeasible_routes(routes: LinkedRoutes, arrays: DeliveryArrays) -> int:
    """Count the late or overlong `routes`. Without the triangle inequality, a removal can produce one."""
    count = 0
    for route in range(routes.totals[SLOT_COUNT]):
        if routes.is_stale[route]:
            update_schedule(routes, arrays, route)
        count += int(routes.is_late[route] or compute_spare_distance(routes, arrays, route, 0) < 0)
    return count
