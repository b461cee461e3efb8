"""Cheapest insertion of customers into routes, which builds, repairs and recreates solutions."""

from typing import Any

import numpy as np

from app.core.arrays import Genes, Indices
from app.core.random import RngState, draw_uniform
from app.jit.decorators import inlined, kernel
from app.operators.deliveries.linked_routes import (
    DISTANCE,
    ROUTE_COUNT,
    SLOT_COUNT,
    UNSERVED_COUNT,
    LinkedRoutes,
    Nodes,
    add_unserved_customer,
    build_linked_routes,
    compute_spare_distance,
    get_stop,
    link_customer,
    update_schedule,
    write_giant_tour,
)
from app.representations.delivery_instance import UNLIMITED, DeliveryArrays, DeliveryInstance, Neighbors

# If the routes with spare capacity hold more customers than this, only positions beside neighbours are tried.
_MAX_SCANNED_CUSTOMERS, _NEIGHBOR_COUNT = 50, 20


def complete_giant_tour(instance: DeliveryInstance, genes: Genes, bounds: Indices) -> None:
    """Insert the customers `genes[bounds[-1]:]` in order into the routes before them, and overwrite `genes`."""
    arrays, customers = instance.arrays, (genes[bounds[-1] :] + 1).astype(np.uint32)
    routes, unused_rng = build_linked_routes(genes, bounds, arrays), np.zeros(1, np.uint64)
    insert_customers(routes, arrays, instance.neighbors, customers, UNLIMITED, 0.0, unused_rng)
    write_giant_tour(routes, genes)


@kernel(_nrt=False)
def insert_customers(
    routes: LinkedRoutes,
    arrays: DeliveryArrays,
    neighbors: Neighbors,
    customers: Nodes,
    max_distance: int,
    skip_rate: float,
    rng: RngState,
) -> bool:
    """Insert each of `customers` at its cheapest feasible position. A position is skipped at `skip_rate`.

    Unless `max_distance` is `UNLIMITED`, return False as soon as the total exceeds it or a customer is unserved.
    """
    for customer in customers:
        route_count, customer_count, empty_route = _list_candidate_routes(routes, arrays, customer)
        has_vehicle = routes.totals[ROUTE_COUNT] < arrays.vehicles
        is_restricted, node = customer_count > _MAX_SCANNED_CUSTOMERS, 0
        while True:
            if is_restricted:
                node_count = _list_nearby_nodes(routes, arrays, neighbors, customer, route_count)
            else:
                node_count = _list_all_nodes(routes, route_count)
            routes.candidate_nodes[node_count] = len(routes.sizes) + empty_route
            node = _find_cheapest_node(routes, arrays, customer, node_count + has_vehicle, skip_rate, rng)
            if node or not is_restricted:
                break
            is_restricted = False
        if node or has_vehicle:
            link_customer(routes, arrays, np.int64(customer), node or len(routes.sizes) + empty_route)
        else:
            add_unserved_customer(routes, customer)
        if max_distance < UNLIMITED and (
            routes.totals[DISTANCE] > max_distance or routes.totals[UNSERVED_COUNT]
        ):
            return False
    return True


@inlined
def _list_candidate_routes(
    routes: LinkedRoutes, arrays: DeliveryArrays, customer: Any
) -> tuple[int, int, int]:
    """List the routes with capacity for `customer`. Return their count, their total size, and an empty route."""
    max_load, empty_route = arrays.capacity - arrays.demands[customer], routes.totals[SLOT_COUNT]
    route_count = customer_count = 0
    for route in range(routes.totals[SLOT_COUNT]):
        if routes.loads[route] > max_load:
            continue
        if routes.is_stale[route]:
            update_schedule(routes, arrays, route)
        if routes.sizes[route]:
            routes.candidate_routes[route_count] = route
            route_count, customer_count = route_count + 1, customer_count + routes.sizes[route]
        else:
            empty_route = route
    return route_count, customer_count, empty_route


@inlined
def _list_all_nodes(routes: LinkedRoutes, route_count: int) -> int:
    """List every node of the first `route_count` candidate routes, and return the node count."""
    node_count = 0
    for index in range(route_count):
        node = np.uint32(len(routes.sizes) + routes.candidate_routes[index])
        while node:
            routes.candidate_nodes[node_count] = node
            node_count, node = node_count + 1, routes.successors[node]
    return node_count


@inlined
def _list_nearby_nodes(
    routes: LinkedRoutes, arrays: DeliveryArrays, neighbors: Neighbors, customer: Any, route_count: int
) -> int:
    """List the nodes whose next edge touches the depot or a neighbour of `customer`, and return their count."""
    nodes, max_load = routes.candidate_nodes, arrays.capacity - arrays.demands[customer]
    for index in range(route_count):
        route = routes.candidate_routes[index]
        nodes[2 * index], nodes[2 * index + 1] = len(routes.sizes) + route, routes.last_nodes[route]
    node_count = 2 * route_count
    for rank in range(_NEIGHBOR_COUNT):
        neighbor = neighbors[customer, rank]
        nodes[node_count], nodes[node_count + 1] = routes.predecessors[neighbor], neighbor
        has_capacity = routes.loads[routes.route_indices[neighbor]] <= max_load
        node_count += 2 * (has_capacity & (routes.predecessors[neighbor] != 0))
    return node_count


@inlined
def _find_cheapest_node(
    routes: LinkedRoutes,
    arrays: DeliveryArrays,
    customer: Any,
    node_count: int,
    skip_rate: float,
    rng: RngState,
) -> int:
    """Return the candidate node after which `customer` is feasible and adds the least distance, or 0."""
    best_node, best_increase, service_time = 0, UNLIMITED, arrays.service_times[customer]
    earliest, latest = arrays.earliest[customer], arrays.latest[customer]
    for index in range(node_count):
        node = routes.candidate_nodes[index]
        successor = routes.successors[node]
        inward = arrays.reverse_distances[customer, get_stop(routes, node)]
        outward = arrays.distances[customer, successor]
        increase = inward + outward - routes.legs[node]
        is_better = increase < best_increase
        if arrays.has_windows:
            start = max(routes.departures[node] + inward, earliest)
            is_better &= (start <= latest) & (start + service_time + outward <= routes.deadlines[successor])
        if (
            is_better
            and increase <= compute_spare_distance(routes, arrays, routes.route_indices[node], service_time)
            and draw_uniform(rng) >= skip_rate
        ):
            best_node, best_increase = int(node), increase
    return best_node
