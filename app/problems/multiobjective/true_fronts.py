"""Samples of the Pareto fronts of the ZDT and DTLZ functions. The web process builds them, so no kernel runs."""

import math
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

from app.core.arrays import Floats
from app.core.simplex import build_lattice, find_max_divisions

_CURVE_POINTS, _SURFACE_POINTS, _GRID_POINTS = 200, 300, 20_001


@lru_cache(maxsize=64)
def sample_true_front(name: str, objective_count: int) -> Floats:
    """Return points of the front of the function `name`, a row each. With 2 objectives, the first is increasing."""
    if name.startswith("zdt"):
        first = _sample_zdt_positions(name)
        second = 1 - first * first if name in ("zdt2", "zdt6") else 1 - np.sqrt(first)
        return np.column_stack((first, list(map(_compute_zdt3, first)) if name == "zdt3" else second))
    count = _CURVE_POINTS if objective_count == 2 else _SURFACE_POINTS
    if name == "dtlz7":
        return _sample_dtlz7(objective_count, count)
    lattice = build_lattice(objective_count, find_max_divisions(objective_count, count))
    return lattice / (2 if name == "dtlz1" else np.sqrt((lattice * lattice).sum(axis=1, keepdims=True)))


def _sample_zdt_positions(name: str) -> Floats:
    if name == "zdt3":
        return _select_by_fraction(_find_record_positions(_compute_zdt3), np.linspace(0, 1, _CURVE_POINTS))
    # ZDT6's first objective is least where its derivative vanishes: tan(6πx) = 9π.
    x = math.atan(9 * math.pi) / (6 * math.pi)
    low = 1 - math.exp(-4 * x) * math.sin(6 * math.pi * x) ** 6 if name == "zdt6" else 0.0
    return np.linspace(low, 1, _CURVE_POINTS, dtype=np.float64)


def _sample_dtlz7(objective_count: int, count: int) -> Floats:
    """Return `count` points. The last objective is separable, so the front is a product of one variable's optima."""
    if objective_count == 2:
        fractions = np.linspace(0, 1, count, dtype=np.float64)[:, None]
    else:  # Multiples of the primes' square roots fill a cube evenly, modulo 1.
        primes = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43)[: objective_count - 1]
        multiples = np.outer(np.arange(count - len(primes)), np.sqrt(primes))
        fractions = np.vstack((multiples % 1, np.eye(len(primes))))
    positions = _select_by_fraction(_find_record_positions(_compute_dtlz7_term), fractions)
    last = [2 * objective_count + math.fsum(map(_compute_dtlz7_term, row)) for row in positions]
    return np.column_stack((positions, last))


def _compute_zdt3(x: float) -> float:
    return 1 - math.sqrt(x) - x * math.sin(10 * math.pi * x)


def _compute_dtlz7_term(x: float) -> float:
    return -x * (1 + math.sin(3 * math.pi * x))


@cache
def _find_record_positions(function: Callable[[float], float]) -> Floats:
    """Return the points of a grid over [0, 1] at which `function` is lower than at all smaller ones."""
    grid = np.linspace(0, 1, _GRID_POINTS, dtype=np.float64)
    values = np.array(list(map(function, grid.tolist())))
    return np.asarray(grid[values == np.minimum.accumulate(values)])


def _select_by_fraction(positions: Floats, fractions: Floats) -> Floats:
    return positions[np.round(fractions * (len(positions) - 1)).astype(np.int64)]
