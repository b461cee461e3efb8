"""Ruin and recreate under simulated annealing: SISR, by Christiaens and Vanden Berghe (2020)."""

import math

import numpy as np

from app.core.arrays import Floats, Genes, Indices
from app.core.random import RngState, draw_integer, draw_uniform
from app.jit.decorators import inlined, kernel
from app.operators.deliveries.insertion import insert_customers
from app.operators.deliveries.linked_routes import (
    DISTANCE,
    UNSERVED_COUNT,
    LinkedRoutes,
    Nodes,
    add_unserved_customer,
    build_linked_routes,
    count_infeasible_routes,
    link_customer,
    unlink_customer,
    write_giant_tour,
)
from app.operators.deliveries.string_removal import remove_strings
from app.representations.delivery_instance import UNLIMITED, DeliveryArrays, DeliveryInstance, Neighbors
from app.representations.split import split_giant_tour

_SKIP_RATE = 0.01
_MAX_RETRIED_CUSTOMERS = 10  # Unserved customers per iteration, which bounds its time.


def anneal_giant_tour(
    instance: DeliveryInstance, genes: Genes, temperatures: Floats, mean_count: int, rng: RngState
) -> int:
    """Run an iteration on `genes`, in place, for each of `temperatures`. Return how many were accepted.

    An iteration removes about `mean_count` customers. A temperature is a multiple of the mean distance between
    consecutive customers of `genes`.
    """
    arrays = instance.arrays
    routes = build_linked_routes(genes, split_giant_tour(genes, arrays)[0], arrays)
    inner_legs = routes.legs[1 : len(genes) + 1][routes.successors[1 : len(genes) + 1] > 0]
    mean_leg = int(inner_legs.sum()) / max(len(inner_legs), 1)
    accepted_count = _anneal_routes(
        routes,
        arrays,
        instance.neighbors,
        temperatures * mean_leg,
        mean_count,
        _build_sort_keys(arrays),
        np.zeros((3, len(genes)), np.uint32),
        np.ones(len(genes) + 1, np.int64),
        rng,
    )
    write_giant_tour(routes, genes)
    return accepted_count


def _build_sort_keys(arrays: DeliveryArrays) -> Indices:
    """Return a row of keys by customer for each insertion order, repeated in proportion to its probability."""
    depot_distances = arrays.distances[0]
    keys = [0 * depot_distances] * 4 + [-arrays.demands] * 4 + [-depot_distances] * 2 + [depot_distances]
    if arrays.has_windows:
        keys += [arrays.latest - arrays.earliest, arrays.earliest, -arrays.latest] * 2
    return np.array(keys)


@kernel(_nrt=False)
def _anneal_routes(
    routes: LinkedRoutes,
    arrays: DeliveryArrays,
    neighbors: Neighbors,
    temperatures: Floats,
    mean_count: int,
    sort_keys: Indices,
    log: Nodes,
    weights: Indices,
    rng: RngState,
) -> int:
    """`log` is scratch space. An unserved customer's entry in `weights` grows until it displaces an easier one."""
    removed, predecessors, insertion_order, totals = log[0], log[1], log[2], routes.totals
    infeasible_count, accepted_count = count_infeasible_routes(routes, arrays), 0
    for temperature in temperatures:
        # The threshold is drawn first, so that recreation can stop as soon as it is exceeded.
        threshold = totals[DISTANCE] - int(temperature * math.log(1 - draw_uniform(rng)))
        max_distance = UNLIMITED if infeasible_count or totals[UNSERVED_COUNT] else threshold

        removed_count = remove_strings(routes, arrays, neighbors, mean_count, removed, predecessors, rng)
        retried_count = min(totals[UNSERVED_COUNT], _MAX_RETRIED_CUSTOMERS)
        count, old_weight = removed_count + retried_count, 0
        for index in range(removed_count, count):
            removed[index] = _pop_unserved_customer(routes, rng)
            weights[removed[index]] += 1
            old_weight += weights[removed[index]]
        idle_count = totals[UNSERVED_COUNT]

        _sort_customers(removed[:count], sort_keys[draw_integer(rng, len(sort_keys))], insertion_order, rng)
        if insert_customers(
            routes, arrays, neighbors, insertion_order[:count], max_distance, _SKIP_RATE, rng
        ):
            new_infeasible_count, new_weight = count_infeasible_routes(routes, arrays), 0
            for index in range(idle_count, totals[UNSERVED_COUNT]):
                new_weight += weights[routes.unserved[index]]
            if totals[UNSERVED_COUNT] - idle_count < retried_count:
                new_weight = 0  # Fewer unserved customers are better, whatever their weights.
            if (new_infeasible_count, new_weight, totals[DISTANCE]) <= (
                infeasible_count,
                old_weight,
                threshold,
            ):
                infeasible_count, accepted_count = new_infeasible_count, accepted_count + 1
                continue

        totals[UNSERVED_COUNT] = idle_count
        for index in range(count):
            if routes.predecessors[removed[index]]:
                unlink_customer(routes, arrays, removed[index])
            if index >= removed_count:
                add_unserved_customer(routes, removed[index])
        for index in range(removed_count - 1, -1, -1):
            link_customer(routes, arrays, np.int64(removed[index]), np.int64(predecessors[index]))
    return accepted_count


@inlined
def _pop_unserved_customer(routes: LinkedRoutes, rng: RngState) -> int:
    """Remove a random customer from the unserved ones, and return it."""
    last_index = routes.totals[UNSERVED_COUNT] - 1
    index = draw_integer(rng, last_index + 1)
    customer, routes.unserved[index] = routes.unserved[index], routes.unserved[last_index]
    routes.totals[UNSERVED_COUNT] = last_index
    return int(customer)


@inlined
def _sort_customers(customers: Nodes, keys: Indices, result: Nodes, rng: RngState) -> None:
    """Write `customers` to `result` by ascending `keys`, with ties in random order."""
    for index in range(len(customers)):
        other = draw_integer(rng, index + 1)
        result[index] = result[other]
        result[other] = customers[index]
    for index in range(1, len(customers)):
        customer, position = result[index], index
        while position and keys[result[position - 1]] > keys[customer]:
            result[position] = result[position - 1]
            position -= 1
        result[position] = customer
