"""Reference directions: NSGA-III's niches and MOEA/D's weight vectors."""

from functools import lru_cache

import numpy as np

from app.core.arrays import Floats, Indices
from app.core.random import create_rng, draw_uniforms
from app.core.simplex import build_lattice, find_max_divisions

MAX_DIRECTIONS = 2000
_CANDIDATES_PER_GAP = 4


@lru_cache(maxsize=8)
def build_reference_directions(objective_count: int, count: int) -> Floats:
    """Return `count` spread rows of `objective_count` non-negative weights that sum to 1.

    They are the finest lattice that fits, and then one by one the point of a fixed sample that is farthest from all.
    """
    directions = list(build_lattice(objective_count, find_max_divisions(objective_count, count))[:count])
    if len(directions) < count:
        candidate_count = 200 + _CANDIDATES_PER_GAP * (count - len(directions))
        cuts = draw_uniforms(create_rng(0, 0), candidate_count * (objective_count - 1))
        candidates = np.diff(np.sort(cuts.reshape(candidate_count, -1)), prepend=0, append=1)
        gaps = np.full(candidate_count, np.inf)
        for index in range(count):
            if index == len(directions):
                directions.append(candidates[gaps.argmax()])
            gaps = np.minimum(gaps, _compute_squared_distances(candidates, directions[index]))
    return np.array(directions)


@lru_cache(maxsize=8)
def find_neighborhoods(objective_count: int, count: int, size: int) -> Indices:
    """Return the indices of the `size` nearest to each of the `count` reference directions, itself first."""
    directions = build_reference_directions(objective_count, count)
    return np.array(
        [
            _compute_squared_distances(directions, row).argsort(kind="stable")[:size].copy()
            for row in directions
        ]
    )


def _compute_squared_distances(points: Floats, point: Floats) -> Floats:
    return np.asarray(np.square(points - point).sum(axis=1))
