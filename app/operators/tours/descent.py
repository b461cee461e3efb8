"""2-opt and Or-opt with neighbour lists.

Every move starts by giving a city `a` a nearer successor `b`. Only a few cities are nearer than its
current one, so examining a city takes constant time.

    before    a | a2 ... b0 | b ... c | c2        2-opt     a | b ... a2 | b2    (b2 followed b)
    Or-opt    a | b ... c | a2 ... b0 | c2        or, with the moved segment reversed, ... c | b0 ... a2 | c2
"""

from app.core.arrays import BoolArray, Genomes
from app.jit.decorators import inlined, kernel
from app.operators.tours.route import (
    Route,
    count_steps_between,
    dequeue_city,
    enqueue_city,
    exchange_edges,
    get_adjacent_city,
    load_tour,
    reverse_segment,
)
from app.representations.cities import NeighborLists, compute_distance

UNLIMITED = 2**62


@kernel(_nrt=False)
def improve_tours(
    tours: Genomes, is_selected: BoolArray, route: Route, neighbor_lists: NeighborLists, or_opt: bool
) -> int:
    """Run local search in place on the `tours` where `is_selected`, and return the number of moves tried."""
    move_count = 0
    for row in range(len(tours)):
        if is_selected[row]:
            load_tour(route, tours[row])
            for city in route.tour:
                enqueue_city(route, city)
            while route.queue_bounds[0] < route.queue_bounds[1]:
                _, tried_count = improve_at_city(
                    route, neighbor_lists, dequeue_city(route), or_opt, UNLIMITED
                )
                move_count += tried_count
            for position in range(len(route.tour)):
                tours[row, position] = route.tour[position]
    return move_count


@inlined
def improve_at_city(
    route: Route, neighbor_lists: NeighborLists, a: int, or_opt: bool, max_moves: int
) -> tuple[int, int]:
    """Apply the first improving move at `a`, trying at most `max_moves`.

    Return the gain in ticks and the count tried.
    """
    move_count = 0
    for step in range(1, -2 if neighbor_lists.symmetric else 0, -2):
        a2 = get_adjacent_city(route, a, step)
        current_length = compute_distance(neighbor_lists.distances, a, a2)
        for slot in range(neighbor_lists.neighbors.shape[1]):
            b, partial_gain = (
                neighbor_lists.neighbors[a, slot],
                current_length - neighbor_lists.lengths[a, slot],
            )
            if partial_gain <= 0 or move_count == max_moves:
                break
            gain = 0
            # With asymmetric distances a reversal is slow to evaluate and rarely improves the tour.
            if neighbor_lists.symmetric or not or_opt:
                gain = _try_two_opt(route, neighbor_lists, a, b, step, partial_gain)
                move_count += 1
            if gain <= 0 and or_opt:
                gain, or_opt_moves = _try_or_opt(
                    route, neighbor_lists, a, b, step, partial_gain, max_moves - move_count
                )
                move_count += or_opt_moves
            if gain > 0:
                if not neighbor_lists.symmetric:
                    orient_tour(route, a, b)
                return gain, move_count
    return 0, move_count


@inlined
def orient_tour(route: Route, a: int, b: int) -> None:
    """Reverse `route` if necessary, so that `b` follows its neighbour `a`."""
    if get_adjacent_city(route, a, 1) != b:
        reverse_segment(route, 0, len(route.tour))


@inlined
def _try_two_opt(
    route: Route, neighbor_lists: NeighborLists, a: int, b: int, step: int, partial_gain: int
) -> int:
    a2, b2 = get_adjacent_city(route, a, step), get_adjacent_city(route, b, step)
    gain = (
        partial_gain
        + compute_distance(neighbor_lists.distances, b, b2)
        - compute_distance(neighbor_lists.distances, a2, b2)
    )
    city = a2
    while not neighbor_lists.symmetric and city != b:  # The segment's edges change direction.
        successor = get_adjacent_city(route, city, 1)
        gain += compute_distance(neighbor_lists.distances, city, successor) - compute_distance(
            neighbor_lists.distances, successor, city
        )
        city = successor
    if gain > 0:
        exchange_edges(route, a, a2, b, b2)
    return gain


@inlined
def _try_or_opt(
    route: Route, neighbor_lists: NeighborLists, a: int, b: int, step: int, partial_gain: int, max_moves: int
) -> tuple[int, int]:
    """Try to move the segment a2...b0 next to a neighbour of b0. Return the gain and the number of moves tried."""
    a2, b0 = get_adjacent_city(route, a, step), get_adjacent_city(route, b, -step)
    partial_gain += compute_distance(neighbor_lists.distances, b0, b)
    max_steps, move_count = count_steps_between(route, b, a, step), 0
    for slot in range(neighbor_lists.neighbors.shape[1]):
        neighbor, extended_gain = (
            neighbor_lists.neighbors[b0, slot],
            partial_gain - neighbor_lists.lengths[b0, slot],
        )
        if extended_gain <= 0:
            break
        if count_steps_between(route, b, neighbor, step) > max_steps:
            continue
        for is_reversed in range(2 if neighbor_lists.symmetric else 1):
            if neighbor == (a if is_reversed else b) or move_count == max_moves:
                continue
            other = get_adjacent_city(route, neighbor, step if is_reversed else -step)
            gain = (
                extended_gain
                + compute_distance(neighbor_lists.distances, other, neighbor)
                - compute_distance(neighbor_lists.distances, other, a2)
            )
            move_count += 1
            if gain > 0:
                move_segment(route, a, b, neighbor if is_reversed else other, step, is_reversed == 1)
                return gain, move_count
    return 0, move_count


@inlined
def move_segment(route: Route, a: int, b: int, c: int, step: int, is_reversed: bool) -> None:
    """Move the cities between `a` and `b` to just after `c`, by two or three reversals."""
    a2, b0, c2 = (
        get_adjacent_city(route, a, step),
        get_adjacent_city(route, b, -step),
        get_adjacent_city(route, c, step),
    )
    exchange_edges(route, a, a2, c, c2)
    exchange_edges(route, a, c, b, b0)
    if not is_reversed:
        exchange_edges(route, c, b0, a2, c2)
