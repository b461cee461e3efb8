"""The sampling and the update of CMA-ES, with the constants of Hansen's tutorial (2016).

The covariance is factored by Cholesky's method, which serves as well as its eigenvectors (Krause, Arbonès and Igel
2016). A kernel does that exactly alike on every processor, which LAPACK does not.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from app.core.arrays import Floats, Genomes, Indices
from app.core.random import RngState, draw_uniform
from app.jit.decorators import inlined, kernel
from app.jit.reductions import sum_products

# The entries of `Distribution.scalars`. An age is the number of updates since the last restart.
STEP_SIZE, AGE, FLAT_COUNT, POPULATION = range(4)

_MAX_DEVIATION = 0.5  # Of a gene's range. Mirroring makes a wider distribution uniform, so σ would drift.
_MIN_DEVIATION = 1e-140
_MIN_PIVOT = 1e-14  # As a fraction of the diagonal entry. A smaller one is mostly rounding error.
_FLAT_TOLERANCE = 1e-13
_MAX_REFLECTIONS = 64  # Only a step that overflowed needs more.


class Distribution(NamedTuple):
    """The normal distribution `mean + σ × widths × (factor @ z)`, where `widths` are the genes' ranges."""

    mean: Floats
    covariance: Floats
    factor: Floats  # Lower triangular. It is `covariance`'s Cholesky factor as of the last factorisation.
    paths: Floats  # The evolution paths of σ (row 0) and of `covariance` (row 1).
    scalars: Floats


def create_distribution(mean: Floats, step_size: float, population: int) -> Distribution:
    identity = np.eye(len(mean))
    return Distribution(
        mean, identity, identity, np.zeros((2, len(mean))), np.array([step_size, 0, 0, population], float)
    )


@lru_cache(maxsize=64)
def compute_constants(length: int, population: int) -> tuple[Floats, tuple[float, ...]]:
    """Return the weight of each rank, and (μ_eff, c_σ, d_σ, c_c, c_1, c_μ), for `length` genes.

    The better half has positive weights that sum to 1. The worse half's are negative, as in active CMA-ES.
    """
    raw_weights = [math.log((population + 1) / 2 / rank) for rank in range(1, population + 1)]
    halves = raw_weights[: population // 2], raw_weights[population // 2 :]
    mu_eff, negative_mu_eff = (math.fsum(half) ** 2 / math.fsum(w * w for w in half) for half in halves)
    c_sigma = (mu_eff + 2) / (length + mu_eff + 5)
    damping = 1 + 2 * max(0.0, math.sqrt((mu_eff - 1) / (length + 1)) - 1) + c_sigma
    c_path = (4 + mu_eff / length) / (length + 4 + 2 * mu_eff / length)
    c_one = 2 / ((length + 1.3) ** 2 + mu_eff)
    c_mu = min(1 - c_one, 2 * (0.25 + mu_eff + 1 / mu_eff - 2) / ((length + 2) ** 2 + mu_eff))
    negative_sum = min(
        1 + c_one / c_mu, 1 + 2 * negative_mu_eff / (mu_eff + 2), (1 - c_one - c_mu) / (length * c_mu)
    )
    scales = 1 / math.fsum(halves[0]), -negative_sum / math.fsum(halves[1])
    weights = np.array(
        [weight * scale for half, scale in zip(halves, scales, strict=True) for weight in half]
    )
    return weights, (mu_eff, c_sigma, damping, c_path, c_one, c_mu)


@kernel
def sample_distribution(
    mean: Floats, factor: Floats, step_size: float, bounds: Genomes, count: int, rng: RngState
) -> tuple[Floats, Floats, Genomes]:
    """Return `count` standard normal vectors z, the steps `factor @ z`, and the genomes, mirrored into `bounds`."""
    length = len(mean)
    normals = _draw_normal_pairs(rng, (count * length + 1) // 2)[: count * length].reshape(count, length)
    steps, genomes = np.empty((count, length)), np.empty((count, length))
    for row in range(count):
        for i in range(length):
            steps[row, i] = sum_products(factor[i], normals[row], i + 1)
            gene = mean[i] + step_size * (bounds[1, i] - bounds[0, i]) * steps[row, i]
            genomes[row, i] = _mirror_gene(gene, bounds[0, i], bounds[1, i])[0]
    return normals, steps, genomes


@kernel
def update_distribution(
    distribution: tuple[Floats, Floats, Floats, Floats, Floats],
    normals: Floats,
    steps: Floats,
    fitness: Floats,
    ranking: Indices,
    weights: Floats,
    constants: tuple[float, ...],
    bounds: Genomes,
) -> tuple[bool, tuple[Floats, Floats, Floats, Floats, Floats]]:
    """Return whether the update is numerically sound, and the fields of the `Distribution` after `distribution`.

    `normals` and `steps` were sampled from `distribution`, and `ranking` lists them from the best `fitness`.
    """
    old_mean, old_covariance, old_factor, old_paths, old_scalars = distribution
    mu_eff, c_sigma, damping, c_path, c_one, c_mu = constants
    (count, length), step_size, age = steps.shape, old_scalars[STEP_SIZE], old_scalars[AGE] + 1

    # Recombine the better half. A mean that leaves the bounds is mirrored, and its paths and covariance with it.
    mean, signs, paths, shifts = (
        np.empty(length),
        np.empty(length),
        np.empty((2, length)),
        np.zeros((2, length)),
    )
    for rank in range(count // 2):
        for i in range(length):
            shifts[0, i] += weights[rank] * normals[ranking[rank], i]
            shifts[1, i] += weights[rank] * steps[ranking[rank], i]
    for i in range(length):
        moved = old_mean[i] + step_size * (bounds[1, i] - bounds[0, i]) * shifts[1, i]
        mean[i], signs[i] = _mirror_gene(moved, bounds[0, i], bounds[1, i])
        paths[0, i] = signs[i] * (
            (1 - c_sigma) * old_paths[0, i] + math.sqrt(c_sigma * (2 - c_sigma) * mu_eff) * shifts[0, i]
        )

    # σ grows if the path is longer than a random walk's. While it is far longer, the covariance's path pauses.
    expected_norm = math.sqrt(length) * (1 - 1 / (4 * length) + 1 / (21 * length * length))
    path_ratio = math.sqrt(sum_products(paths[0], paths[0], length)) / expected_norm
    is_paused = path_ratio > (1.4 + 2 / (length + 1)) * math.sqrt(1 - (1 - c_sigma) ** (2 * age))
    step_size *= math.exp(min(1.0, c_sigma / damping * (path_ratio - 1)))
    path_gain = 0.0 if is_paused else math.sqrt(c_path * (2 - c_path) * mu_eff)

    # The covariance gains a weighted outer product for each step and one for the path, here a column each.
    vectors, weighted = np.empty((length, count + 1)), np.empty((length, count + 1))
    retention = 1 - c_one + (c_one * c_path * (2 - c_path) if is_paused else 0.0)
    for rank in range(count):
        row, weight = ranking[rank], c_mu * weights[rank]
        retention -= weight
        if weight < 0:  # This bounds the loss of variance, so that the matrix stays positive definite.
            weight *= length / sum_products(normals[row], normals[row], length)
        for i in range(length):
            vectors[i, rank] = signs[i] * steps[row, i]
            weighted[i, rank] = weight * vectors[i, rank]
    covariance, max_variance = np.empty((length, length)), 0.0
    for i in range(length):
        paths[1, i] = vectors[i, count] = signs[i] * (
            (1 - c_path) * old_paths[1, i] + path_gain * shifts[1, i]
        )
        weighted[i, count] = c_one * paths[1, i]
        for j in range(i + 1):
            covariance[i, j] = covariance[j, i] = retention * signs[i] * signs[j] * old_covariance[
                i, j
            ] + sum_products(weighted[i], vectors[j], count + 1)
        max_variance = max(max_variance, covariance[i, i])

    # With many genes the matrix changes slowly, so the cubic cost of factoring it is not paid every time.
    factor, is_sound = np.zeros((length, length)), step_size * math.sqrt(max_variance) > _MIN_DEVIATION
    if int(age) % max(1, int(0.5 / (length * (c_one + c_mu)))) == 0:
        is_sound &= _factor_matrix(covariance, factor)
    else:
        for i in range(length):
            for j in range(i + 1):
                factor[i, j] = signs[i] * signs[j] * old_factor[i, j]

    scalars = old_scalars.copy()
    scalars[STEP_SIZE], scalars[AGE] = min(step_size, _MAX_DEVIATION / math.sqrt(max_variance)), age
    best, median = fitness[ranking[0]], fitness[ranking[count // 2]]
    is_flat = not abs(best - median) > _FLAT_TOLERANCE * abs(best) and math.isnan(best) == math.isnan(median)
    scalars[FLAT_COUNT] = scalars[FLAT_COUNT] + 1 if is_flat else 0
    return is_sound, (mean, covariance, factor, paths, scalars)


@kernel
def _draw_normal_pairs(rng: RngState, pair_count: int) -> Floats:
    """Return 2 × `pair_count` standard normal variates: both results of Marsaglia's polar method."""
    normals, index = np.empty(2 * pair_count), 0
    while index < len(normals):  # A point outside the unit disc is overwritten, which needs no branch.
        x, y = 2 * draw_uniform(rng) - 1, 2 * draw_uniform(rng) - 1
        normals[index], normals[index + 1], squared_radius = x, y, x * x + y * y
        index += 2 * ((squared_radius > 0) & (squared_radius < 1))
    for pair in range(pair_count):
        x, y = normals[2 * pair], normals[2 * pair + 1]
        squared_radius = x * x + y * y
        scale = math.sqrt(-2 * math.log(squared_radius) / squared_radius)
        normals[2 * pair], normals[2 * pair + 1] = x * scale, y * scale
    return normals


@inlined
def _factor_matrix(matrix: Floats, factor: Floats) -> bool:
    """Write the Cholesky factor of `matrix` to `factor`. Return False if `matrix` is nearly singular."""
    for j in range(len(matrix)):
        pivot = matrix[j, j] - sum_products(factor[j], factor[j], j)
        if not pivot > max(_MIN_PIVOT * matrix[j, j], 0.0):
            return False
        factor[j, j] = math.sqrt(pivot)
        for i in range(j + 1, len(matrix)):
            factor[i, j] = (matrix[i, j] - sum_products(factor[i], factor[j], j)) / factor[j, j]
    return True


@inlined
def _mirror_gene(gene: float, low: float, high: float) -> tuple[float, float]:
    """Return `gene` reflected at `low` and `high` until it is between them, and -1 if its direction is reversed."""
    sign = 1.0
    for _ in range(_MAX_REFLECTIONS):
        if low <= gene <= high:
            return gene, sign
        gene, sign = low + (low - gene) if gene < low else high - (gene - high), -sign
    return low, sign
