"""The ruin step: removal of strings of consecutive customers from routes that pass near one customer."""

from typing import Any

import numpy as np

from app.core.random import RngState, draw_integer, draw_uniform
from app.jit.decorators import inlined, kernel
from app.operators.deliveries.linked_routes import ROUTE_COUNT, LinkedRoutes, Nodes, unlink_customer
from app.representations.delivery_instance import DeliveryArrays, Neighbors

_MAX_STRING_LENGTH = 10
_GAP_RATE, _GAP_GROWTH_RATE = 0.5, 0.9  # A string may have a gap of customers that stay, of geometric length.
_MAX_NEIGHBOR_RANK = 300  # Routes farther away than this cannot exchange customers with profit.


@kernel(_nrt=False)
def remove_strings(
    routes: LinkedRoutes,
    arrays: DeliveryArrays,
    neighbors: Neighbors,
    mean_count: int,
    removed: Nodes,
    predecessors: Nodes,
    rng: RngState,
) -> int:
    """Remove about `mean_count` customers, at most one string per route, and return their count.

    They are logged in `removed`, and the node that preceded each at its removal in `predecessors`.
    """
    customer_count, route_count = neighbors.shape[1], max(routes.totals[ROUTE_COUNT], 1)
    max_length = min(_MAX_STRING_LENGTH, customer_count / route_count)
    max_string_count = max(4 * mean_count / (1 + max_length) - 1, 1)
    string_count = min(1 + int(draw_uniform(rng) * max_string_count), route_count)
    center, removed_count, ruined_count = 1 + draw_integer(rng, customer_count), 0, 0
    ruined_routes = routes.candidate_routes
    for rank in range(min(customer_count, _MAX_NEIGHBOR_RANK)):
        customer = np.uint32(neighbors[center, rank])
        route, is_skipped = routes.route_indices[customer], routes.predecessors[customer] == 0
        for index in range(ruined_count):
            is_skipped |= ruined_routes[index] == route
        if is_skipped:
            continue
        size, gap = routes.sizes[route], 0
        length = 1 + int(draw_uniform(rng) * min(size, max_length))
        if 1 < length < size and draw_uniform(rng) < _GAP_RATE:
            gap = 1
            while length + gap < size and draw_uniform(rng) < _GAP_GROWTH_RATE:
                gap += 1
        gap_start = 1 + draw_integer(rng, length - 1)
        customer = _draw_string_start(routes, customer, length + gap, rng)
        for offset in range(length + gap):
            if not gap_start <= offset < gap_start + gap:
                removed[removed_count], predecessors[removed_count] = customer, routes.predecessors[customer]
                removed_count += 1
                unlink_customer(routes, arrays, customer)
            customer = routes.successors[customer]
        ruined_routes[ruined_count] = route
        ruined_count += 1
        if ruined_count == string_count:
            break
    return removed_count


@inlined
def _draw_string_start(routes: LinkedRoutes, customer: Any, length: int, rng: RngState) -> Any:
    """Return the first customer of a uniformly random string of `length` that contains `customer`."""
    first, last, before_count, after_count = customer, customer, 0, 0
    while before_count < length - 1 and routes.predecessors[first] < len(routes.sizes):
        first, before_count = routes.predecessors[first], before_count + 1
    while after_count < length - 1 and routes.successors[last]:
        last, after_count = routes.successors[last], after_count + 1
    for _ in range(draw_integer(rng, before_count + after_count + 2 - length)):
        first = routes.successors[first]
    return first
