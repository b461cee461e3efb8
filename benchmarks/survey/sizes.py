"""Problems of a given size."""

import math
from collections.abc import Callable

from app.core.problem import Json


def _scale_maze(size: int) -> Json:
    return {"rows": math.isqrt(size), "columns": math.isqrt(size)}


# Settings that scale a problem to about a given gene, sample or cell count. Other problems keep their size.
SCALED_SETTINGS: dict[str, Callable[[int], Json]] = {
    "onemax": lambda size: {"length": size},
    "benchmark": lambda size: {"dimensions": size},
    "diophantine": lambda size: {"coefficients": list(range(1, size + 1)), "total": 7 * size**2},
    "sorting": lambda size: {"numbers": list(range(size))},
    "queens": lambda size: {"n": size},
    "tsp": lambda size: {"layout": "random", "cities": size},
    "vrp": lambda size: {"customers": size},
    "word": lambda size: {"target": ("WEASEL" * size)[: size // 2]},
    "knapsack": lambda size: {"count": size},
    "multiobjective_knapsack": lambda size: {"items": size},
    "multiobjective_tour": lambda size: {"cities": size},
    "short_taps": lambda size: {"horizon": size},
    "regression": lambda size: {"samples": size},
    "maze": _scale_maze,
    "maze_rules": _scale_maze,
    "moving_peaks": lambda size: {"dimensions": min(size // 10, 100)},
    "sorting_network": lambda size: {"inputs": 6 if size < 100 else 13},
    "royal_road": lambda size: {"blocks": 4 if size < 100 else 16},
    "fish_tank": lambda size: {"fish": min(size // 4, 40)},
}


def build_problem_settings(kind: str, size: int) -> Json:
    """Return the settings of the problem `kind`, scaled to `size` if it is in `SCALED_SETTINGS`."""
    return {"kind": kind} | (SCALED_SETTINGS[kind](size) if kind in SCALED_SETTINGS else {})
