"""Blocks of the lower triangle of a distance matrix: each row from `start` to before `stop`, with every lower row."""

import math
from functools import lru_cache

import numpy as np

from app.core.arrays import Floats, Genomes, Indices
from app.jit.decorators import kernel


@lru_cache(maxsize=16)
def get_triangle_pairs(start: int, stop: int) -> Indices:
    return _list_pairs(start, stop)


@kernel
def _list_pairs(start: int, stop: int) -> Indices:
    pairs, index = np.empty(((stop - start) * (start + stop - 1) // 2, 2), np.int64), 0
    for first in range(start, stop):
        for second in range(first):
            pairs[index, 0], pairs[index, 1] = first, second
            index += 1
    return pairs


@kernel
def compute_euclidean_triangle(genes_by_position: Genomes, start: int, stop: int, widths: Floats) -> Floats:
    """Return `Reals.compute_distances` of `get_triangle_pairs(start, stop)`, for the transposed genomes.

    The inner loops run over individuals, so they vectorise without changing the order of any sum.
    """
    distances, offset = np.zeros((stop - start) * (start + stop - 1) // 2), 0
    for first in range(start, stop):
        totals = distances[offset : offset + first]
        for position in range(len(widths)):
            genes, scale = genes_by_position[position], 1 / max(widths[position], 1e-300)
            own_gene = genes[first]
            for second in range(first):
                totals[second] += ((own_gene - genes[second]) * scale) ** 2
        for second in range(first):
            totals[second] = math.sqrt(totals[second] / len(widths))
        offset += first
    return distances
