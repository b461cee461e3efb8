"""A tour under local search: the city order, each city's position, and the queue of cities to examine."""

from typing import NamedTuple

import numpy as np

from app.core.arrays import BoolArray, Genes, Indices
from app.jit.decorators import inlined


class Route(NamedTuple):
    tour: Genes
    positions: Genes
    is_queued: BoolArray  # Inverted don't-look bits: set again when one of the city's edges changes.
    queue: Genes  # A ring buffer of the cities to examine.
    queue_bounds: Indices  # The total dequeue count and enqueue count.

    @staticmethod
    def from_size(size: int) -> Route:
        return Route.from_state(np.arange(size), np.zeros(size, np.uint32), np.zeros(2, np.int64))

    @staticmethod
    def from_state(tour: Genes, queue: Genes, queue_bounds: Indices) -> Route:
        positions, is_queued = np.empty(len(tour), np.int32), np.zeros(len(tour), np.bool_)
        positions[tour] = np.arange(len(tour))
        is_queued[queue[np.arange(*queue_bounds) % len(tour)]] = True
        return Route(tour.astype(np.uint32), positions, is_queued, queue, queue_bounds)


@inlined
def load_tour(route: Route, tour: Genes) -> None:
    for position in range(len(tour)):
        route.tour[position], route.positions[tour[position]] = tour[position], position


@inlined
def get_adjacent_city(route: Route, city: int, step: int) -> int:
    """Return the successor of `city` if `step` is 1, or its predecessor if `step` is -1."""
    position = route.positions[city] + step
    return int(route.tour[0 if position == len(route.tour) else position])


@inlined
def count_steps_between(route: Route, start: int, end: int, step: int) -> int:
    steps: int = (route.positions[end] - route.positions[start]) * step
    return steps + len(route.tour) if steps < 0 else steps


@inlined
def enqueue_city(route: Route, city: int) -> None:
    if not route.is_queued[city]:
        route.is_queued[city] = True
        route.queue[route.queue_bounds[1] % len(route.queue)] = city
        route.queue_bounds[1] += 1


@inlined
def dequeue_city(route: Route) -> int:
    city: int = route.queue[route.queue_bounds[0] % len(route.queue)]
    route.queue_bounds[0] += 1
    route.is_queued[city] = False
    return city


@inlined
def reverse_segment(route: Route, first: int, count: int) -> None:
    """Reverse `count` cities of `route`, starting at position `first`."""
    tour, size = route.tour, len(route.tour)
    last = first + count - 1
    for offset in range(count // 2):
        i, j = first + offset, last - offset
        left, right = np.uint32(i - size if i >= size else i), np.uint32(j - size if j >= size else j)
        a, b = tour[left], tour[right]
        tour[left], tour[right] = b, a
        route.positions[b], route.positions[a] = left, right


@inlined
def exchange_edges(route: Route, a: int, after_a: int, b: int, after_b: int) -> None:
    """Replace the edges `a`-`after_a` and `b`-`after_b` with `a`-`b` and `after_a`-`after_b`. May reverse the tour."""
    first, last = (after_a, b) if get_adjacent_city(route, a, 1) == after_a else (a, after_b)
    start, count = route.positions[first], count_steps_between(route, first, last, 1) + 1
    if 2 * count > len(route.tour):  # Reversing the complement gives the same cycle in fewer swaps.
        start, count = route.positions[get_adjacent_city(route, last, 1)], len(route.tour) - count
    reverse_segment(route, start, count)
    for city in (a, after_a, b, after_b):
        enqueue_city(route, city)
