"""Tours on a matrix with missing roads: the penalty for using one, and proofs that every tour must."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Floats

_MAX_SEARCH_STEPS = 200_000


def compute_penalty(matrix: Floats) -> float:
    """Return a power of ten above twice the length of any tour on `matrix`, in which NaN is a missing road."""
    max_length = float(np.abs(np.nan_to_num(matrix)).max(axis=1).sum())
    return 10.0 ** math.ceil(math.log10(2 * max_length + 2))


def explain_infeasibility(matrix: Floats, names: list[str] | None) -> str | None:
    """Return why no tour exists on `matrix`, or None if one may. `names` label the cities.

    The question is NP-complete, so None is certain only if the bounded search finishes.
    """
    obstruction = _find_obstruction(~np.isnan(matrix), names or [f"city {n + 1}" for n in range(len(matrix))])
    return obstruction and f"No tour exists: {obstruction}."


def _find_obstruction(has_road: NDArray[np.bool_], names: list[str]) -> str | None:
    city_count = len(has_road)
    has_road = has_road & ~np.eye(city_count, dtype=bool)
    if 2 * min(has_road.sum(axis=0).min(), has_road.sum(axis=1).min()) >= city_count:
        return None  # Ghouila-Houri's theorem.
    successors, predecessors = _pack_rows(has_road), _pack_rows(has_road.T)
    neighbors = [a | b for a, b in zip(successors, predecessors, strict=True)]
    all_cities = (1 << city_count) - 1
    for city in _iterate_bits(all_cities & ~_find_reachable(successors, 0, all_cities)):
        return f"no route leads from {names[0]} to {names[city]}"
    for city in _iterate_bits(all_cities & ~_find_reachable(predecessors, 0, all_cities)):
        return f"no route leads from {names[city]} to {names[0]}"
    for city in range(city_count):
        if neighbors[city].bit_count() < 2:
            return f"{names[city]} has a road to only one other city"
    for city in range(city_count):
        others = all_cities & ~(1 << city)
        if _find_reachable(neighbors, int(city == 0), others) != others:
            return f"every round trip passes through {names[city]} twice"
    if not _has_cycle_cover(has_road) or _is_search_exhausted(successors):
        return "the roads allow no round trip that visits every city once"
    return None


def _pack_rows(matrix: NDArray[np.bool_]) -> list[int]:
    """Return each row of `matrix` as a bit set."""
    return [int.from_bytes(row.tobytes(), "little") for row in np.packbits(matrix, axis=1, bitorder="little")]


def _iterate_bits(bits: int) -> Iterator[int]:
    while bits:
        index = bits.bit_length() - 1
        bits ^= 1 << index
        yield index


def _find_reachable(successors: list[int], start: int, allowed: int) -> int:
    """Return the bit set of the cities in `allowed` that `successors` lead to from `start`."""
    reached = pending = 1 << start
    while pending and reached != allowed:
        city = pending.bit_length() - 1
        discovered = successors[city] & allowed & ~reached
        reached |= discovered
        pending ^= 1 << city | discovered
    return reached


def _has_cycle_cover(has_road: NDArray[np.bool_]) -> bool:
    """Return whether every city can have a successor of its own."""
    from scipy.sparse import csgraph, csr_array  # Slow to import, and most runs need none.

    return bool((csgraph.maximum_bipartite_matching(csr_array(has_road)) >= 0).all())


def _is_search_exhausted(successors: list[int]) -> bool:
    """Return whether a depth-first search tries every path within its step limit, and finds no tour."""
    stack = [(0, (1 << len(successors)) - 2)]  # The current city, and the unvisited ones.
    seen: set[tuple[int, int]] = set()
    while stack and len(seen) < _MAX_SEARCH_STEPS:
        city, unvisited = stack.pop()
        if not unvisited and successors[city] & 1:
            return False
        for successor in _iterate_bits(successors[city] & unvisited):
            if (state := (successor, unvisited ^ 1 << successor)) not in seen:
                seen.add(state)
                stack.append(state)
    return not stack
