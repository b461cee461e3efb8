"""NSGA-III's normalisation, association and niching (Deb and Jain, 2014)."""

import math

import numpy as np

from app.core.arrays import Floats, Indices
from app.core.random import RngState, draw_integer, draw_uniform
from app.jit.decorators import kernel

# A point this near an axis counts as on it, so that a converged extreme beats a distant but more exact one.
_AXIS_TOLERANCE = 1e-3
_OFF_AXIS_WEIGHT = 1e6


@kernel
def find_extreme_points(costs: Floats, ideal: Floats, scales: Floats) -> Indices:
    """For each objective, return the row of `costs` nearest its axis, measured from `ideal` in units of `scales`."""
    objective_count = len(ideal)
    rows = np.zeros(objective_count, np.int64)
    for axis in range(objective_count):
        best = math.inf
        for row in range(len(costs)):
            score = 0.0
            for objective in range(objective_count):
                offset = (costs[row, objective] - ideal[objective]) / scales[objective]
                if objective == axis:
                    score = max(score, offset)
                elif offset > _AXIS_TOLERANCE:
                    score = max(score, offset * _OFF_AXIS_WEIGHT)
            if score < best:
                best, rows[axis] = score, row
    return rows


@kernel
def compute_intercepts(points: Floats) -> Floats:
    """Return where the hyperplane through the rows of the square matrix `points` meets each axis.

    If the rows span no hyperplane, some entry is infinite or NaN. Gauss-Jordan elimination overwrites `points`.
    """
    size = len(points)
    sides = np.ones(size)
    for column in range(size):
        pivot = column
        for row in range(column + 1, size):
            if abs(points[row, column]) > abs(points[pivot, column]):
                pivot = row
        sides[column], sides[pivot] = sides[pivot], sides[column]
        for index in range(size):
            points[column, index], points[pivot, index] = points[pivot, index], points[column, index]
        for row in range(size):
            factor = 0.0 if row == column else points[row, column] / points[column, column]
            sides[row] -= factor * sides[column]
            for index in range(size):
                points[row, index] -= factor * points[column, index]
    for row in range(size):
        sides[row] = points[row, row] / sides[row]
    return sides


@kernel
def associate_points(points: Floats, directions: Floats) -> tuple[Indices, Floats]:
    """Return the row of `directions` whose line is nearest each of the non-negative `points`, and the distance."""
    direction_count, objective_count = directions.shape
    units = np.empty((objective_count, direction_count))
    for direction in range(direction_count):
        square = 0.0
        for objective in range(objective_count):
            square += directions[direction, objective] ** 2
        for objective in range(objective_count):
            units[objective, direction] = directions[direction, objective] / math.sqrt(square)
    niches, distances = np.empty(len(points), np.int64), np.empty(len(points))
    projections = np.zeros(direction_count)
    for row in range(len(points)):
        for objective in range(objective_count):
            coordinate = points[row, objective]
            for direction in range(direction_count):
                projections[direction] += coordinate * units[objective, direction]
        niche, longest, square = 0, -1.0, 0.0
        for direction in range(direction_count):  # The nearest line has the longest projection.
            if projections[direction] > longest:
                niche, longest = direction, projections[direction]
            projections[direction] = 0.0
        for objective in range(objective_count):
            square += (points[row, objective] - longest * units[objective, niche]) ** 2
        niches[row], distances[row] = niche, math.sqrt(square)
    return niches, distances


@kernel
def sample_niching_order(niches: Indices, distances: Floats, member_counts: Indices, rng: RngState) -> Floats:
    """Return a key for each individual of the last front. Niching admits them in increasing order of key.

    It repeatedly fills a random one of the emptiest niches: an empty one with its nearest individual by `distances`,
    and any other with a random one. So a key is the niche's size on admission plus a random fraction.
    `member_counts`, each niche's size in the earlier fronts, is overwritten.
    """
    count = len(niches)
    keys, nearest, order = np.empty(count), np.full(len(member_counts), -1), np.zeros(count, np.int64)
    for row in range(count):
        niche = niches[row]
        if member_counts[niche] == 0 and (nearest[niche] < 0 or distances[row] < distances[nearest[niche]]):
            nearest[niche] = row
        other = draw_integer(rng, row + 1)
        order[row] = order[other]
        order[other] = row
    for member in order:
        niche, size = niches[member], 0
        if member != nearest[niche]:
            size = max(member_counts[niche], 1)
            member_counts[niche] = size + 1
        keys[member] = size + draw_uniform(rng)
    return keys
