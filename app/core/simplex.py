"""Evenly spread points on the unit simplex (Das and Dennis, 1998)."""

import math
from itertools import combinations

import numpy as np

from app.core.arrays import Floats


def count_lattice_points(dimensions: int, divisions: int) -> int:
    return math.comb(divisions + dimensions - 1, dimensions - 1)


def find_max_divisions(dimensions: int, max_count: int) -> int:
    """Return the divisions of the finest lattice in `dimensions` with at most `max_count` points, or else 1."""
    divisions = 1
    while count_lattice_points(dimensions, divisions + 1) <= max_count:
        divisions += 1
    return divisions


def build_lattice(dimensions: int, divisions: int) -> Floats:
    """Return every row of `dimensions` non-negative multiples of 1 / `divisions` that sums to 1."""
    slot_count = divisions + dimensions - 1
    bars = np.array(list(combinations(range(slot_count), dimensions - 1)))
    return np.asarray((np.diff(bars, prepend=-1, append=slot_count) - 1) / divisions)
