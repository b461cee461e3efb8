"""MOEA/D's scalarising functions, mating and replacement (Zhang and Li, 2007; Li and Zhang, 2009)."""

import math
from enum import IntEnum

import numpy as np

from app.core.arrays import BoolArray, Floats, Indices
from app.core.random import RngState, draw_integer
from app.jit.decorators import inlined, kernel

_MIN_WEIGHT = 1e-6  # A weight of 0 would make a dominated point as good as one that dominates it.


class Scalarization(IntEnum):
    TCHEBYCHEFF = 0
    PBI = 1
    WEIGHTED_SUM = 2


@inlined
def _scalarize(
    points: Floats, row: int, weights: Floats, subproblem: int, method: int, penalty: float
) -> float:
    """Return the cost of `row` of `points` under the `weights` of `subproblem`. The ideal point is the origin."""
    if math.isnan(points[row, 0]):
        return math.inf
    score, weight_square, offset_square = 0.0, 0.0, 0.0
    for objective in range(points.shape[1]):
        weight = max(weights[subproblem, objective], _MIN_WEIGHT)
        if method == Scalarization.TCHEBYCHEFF:  # Dividing puts the optimum on the line along the weights.
            score = max(score, abs(points[row, objective]) / weight)
        else:
            score += weight * points[row, objective]
            weight_square += weight * weight
    if method != Scalarization.PBI:
        return score
    for objective in range(points.shape[1]):
        weight = max(weights[subproblem, objective], _MIN_WEIGHT)
        offset_square += (points[row, objective] - score / weight_square * weight) ** 2
    return score / math.sqrt(weight_square) + penalty * math.sqrt(offset_square)


@kernel
def score_subproblems(points: Floats, weights: Floats, method: int, penalty: float) -> Floats:
    """Return the cost of row i of `points` under row i of `weights`, by the `Scalarization` `method`."""
    scores = np.empty(len(weights))
    for row in range(len(weights)):
        scores[row] = _scalarize(points, row, weights, row, method, penalty)
    return scores


@kernel
def sample_mates(neighborhoods: Indices, is_local: BoolArray, rng: RngState) -> Indices:
    """Return two distinct parents per subproblem: from its row of `neighborhoods` if `is_local`, else from all."""
    parents = np.empty(2 * len(neighborhoods), np.int64)
    for subproblem in range(len(neighborhoods)):
        pool_size = neighborhoods.shape[1] if is_local[subproblem] else len(neighborhoods)
        first, second = draw_integer(rng, pool_size), draw_integer(rng, pool_size - 1)
        second += second >= first
        if is_local[subproblem]:
            first, second = neighborhoods[subproblem, first], neighborhoods[subproblem, second]
        parents[2 * subproblem], parents[2 * subproblem + 1] = first, second
    return parents


@kernel
def replace_neighbors(
    points: Floats,
    violations: Floats,
    scores: Floats,
    weights: Floats,
    neighborhoods: Indices,
    method: int,
    penalty: float,
    max_replacements: int,
    rng: RngState,
) -> Indices:
    """Return the row of `points`, the parents and then their offspring, that each subproblem keeps.

    Offspring i visits row i of `neighborhoods` in random order, and replaces up to `max_replacements` solutions with
    a larger entry in `violations`, or an equal one and a higher cost. `scores`, the parents' costs, is updated.
    """
    count, size = neighborhoods.shape
    survivors, order = np.arange(count), np.arange(size)
    for source in range(count):
        child, replacement_count = count + source, 0
        for visit in range(0 if math.isnan(points[child, 0]) else size):
            other = visit + draw_integer(rng, size - visit)
            order[visit], order[other] = order[other], order[visit]
            subproblem = neighborhoods[source, order[visit]]
            score, holder = (
                _scalarize(points, child, weights, subproblem, method, penalty),
                survivors[subproblem],
            )
            if (
                math.isnan(points[holder, 0])
                or violations[child] < violations[holder]
                or (violations[child] == violations[holder] and score < scores[subproblem])
            ):
                survivors[subproblem], scores[subproblem] = child, score
                replacement_count += 1
                if replacement_count == max_replacements:
                    break
    return survivors
