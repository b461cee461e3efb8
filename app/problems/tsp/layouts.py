"""City generation. `random()` is stable across Python releases, so a seed always gives the same map."""

import math
import random
from collections.abc import Callable

type Points = list[tuple[float, float]]
type DrawUniform = Callable[[], float]

_WIDTH, _HEIGHT = 1200, 600
_RADIUS, _SPACING = 300, 100


def generate_cities(layout: str, count: int, seed: int) -> Points:
    draw_uniform = random.Random(seed).random
    points = {
        "random": _generate_uniform_points,
        "circle": _generate_circle_points,
        "grid": _generate_grid_points,
        "clusters": _generate_clustered_points,
    }[layout](count, draw_uniform)
    return sorted(
        points, key=lambda _: draw_uniform()
    )  # Shuffled, or the identity permutation could be optimal.


def compute_known_optimum(layout: str, count: int) -> float | None:
    """Return the optimal tour length for `count` cities in `layout` if it has a closed form, else None."""
    if layout == "circle":
        return count * 2 * _RADIUS * math.sin(math.pi / count)
    if layout == "grid" and count % _choose_row_count(count) == 0:
        # The grid graph is bipartite, so an odd `count` needs one diagonal edge.
        return _SPACING * (count + count % 2 * (math.sqrt(2) - 1))
    return None


def _generate_uniform_points(count: int, draw_uniform: DrawUniform) -> Points:
    return [(round(_WIDTH * draw_uniform(), 3), round(_HEIGHT * draw_uniform(), 3)) for _ in range(count)]


def _generate_circle_points(count: int, _draw_uniform: DrawUniform) -> Points:
    angles = (math.tau * city / count for city in range(count))
    return [(_RADIUS * math.cos(angle), _RADIUS * math.sin(angle)) for angle in angles]


def _generate_grid_points(count: int, _draw_uniform: DrawUniform) -> Points:
    row_count = _choose_row_count(count)
    return [(_SPACING * (city // row_count), _SPACING * (city % row_count)) for city in range(count)]


def _choose_row_count(count: int) -> int:
    """Return a row count that divides `count` into a wide rectangle, or else leaves the last column short."""
    ideal = max(2, round(math.sqrt(count / 2)))
    divisors = [
        row_count
        for row_count in range(max(2, ideal * 2 // 3), math.isqrt(count) + 1)
        if count % row_count == 0
    ]
    return min(divisors, key=lambda row_count: abs(row_count - ideal), default=ideal)


def _generate_clustered_points(count: int, draw_uniform: DrawUniform) -> Points:
    centers = _generate_uniform_points(1, draw_uniform)
    while len(centers) < max(2, round(math.sqrt(count) * 0.8)):
        # Best-candidate sampling, so that clusters rarely overlap.
        centers.append(
            max(
                _generate_uniform_points(8, draw_uniform),
                key=lambda candidate: min(math.dist(candidate, other) for other in centers),
            )
        )
    spread = 220 / math.sqrt(len(centers))
    return [
        (
            round(x + spread * (draw_uniform() - draw_uniform()), 3),
            round(y + spread * (draw_uniform() - draw_uniform()), 3),
        )
        for x, y in (centers[city % len(centers)] for city in range(count))
    ]
