"""Iterated local search: descend to a local optimum, apply a double-bridge perturbation, and repeat."""

from app.core.arrays import Genes, Indices
from app.core.random import RngState, draw_integer
from app.jit.decorators import inlined, kernel
from app.operators.tours.descent import improve_at_city, move_segment, orient_tour
from app.operators.tours.route import Route, dequeue_city, get_adjacent_city, load_tour
from app.representations.cities import NeighborLists, compute_distance

_MAX_SEGMENT_LENGTH = 30


@kernel(_nrt=False)
def run_iterated_local_search(
    route: Route,
    incumbent: Genes,
    excess: Indices,
    neighbor_lists: NeighborLists,
    or_opt: bool,
    batch_size: int,
    max_moves: int,
    target_gain: float,
    rng: RngState,
) -> int:
    """Try about `batch_size` moves, and return their count. Stop at `max_moves` or a gain of `target_gain` ticks.

    `incumbent` is the best local optimum so far, and `excess[0]` is the length of `route` minus its length.
    """
    move_count = 0
    while move_count < min(batch_size, max_moves) and target_gain > 0:
        if route.queue_bounds[0] < route.queue_bounds[1]:
            gain, moves = improve_at_city(
                route, neighbor_lists, dequeue_city(route), or_opt, max_moves - move_count
            )
        else:
            gain, moves = (
                _accept_or_restore_tour(route, incumbent, excess[0])
                + _apply_double_bridge(route, neighbor_lists, rng),
                1,
            )
        excess[0] -= gain
        if excess[0] < 0 and route.queue_bounds[0] == route.queue_bounds[1]:
            excess[0] = _accept_or_restore_tour(route, incumbent, excess[0])
        target_gain -= gain
        move_count += moves
    return move_count


@inlined
def _accept_or_restore_tour(route: Route, incumbent: Genes, excess: int) -> int:
    """Restore `route` from `incumbent` if `excess` is positive, else update `incumbent`. Return the gain in ticks."""
    if excess > 0:
        load_tour(route, incumbent)
        return excess
    for position in range(len(incumbent)):
        incumbent[position] = route.tour[position]
    return 0


@inlined
def _apply_double_bridge(route: Route, neighbor_lists: NeighborLists, rng: RngState) -> int:
    """Swap two short adjacent segments of `route`. Return the gain in ticks, which is rarely positive."""
    tour, distances = route.tour, neighbor_lists.distances
    max_length = min(_MAX_SEGMENT_LENGTH, (len(tour) - 1) // 2)
    end = draw_integer(rng, len(tour))
    middle = end - draw_integer(rng, max_length)
    a, b, c = tour[middle - 2 - draw_integer(rng, max_length)], tour[middle], tour[end]
    a2, b0, c2 = (
        get_adjacent_city(route, a, 1),
        get_adjacent_city(route, b, -1),
        get_adjacent_city(route, c, 1),
    )
    gain = (
        compute_distance(distances, a, a2)
        + compute_distance(distances, b0, b)
        + compute_distance(distances, c, c2)
    )
    gain -= (
        compute_distance(distances, a, b)
        + compute_distance(distances, c, a2)
        + compute_distance(distances, b0, c2)
    )
    move_segment(route, a, b, c, 1, False)
    if not neighbor_lists.symmetric:
        orient_tour(route, a, b)
    return gain
