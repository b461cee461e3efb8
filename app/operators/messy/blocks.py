"""Building block generation and the tournaments of the primordial phase."""

import math
from itertools import combinations, product

import numpy as np

from app.core.arrays import Indices
from app.core.genomes import Permutation
from app.core.random import RngState, draw_integer
from app.jit.decorators import kernel
from app.representations.messy_chromosome import Chromosomes, count_genes, encode_genes


def count_blocks(length: int, order: int) -> int:
    return int(math.comb(length, order) << order)


def generate_building_blocks(length: int, order: int, max_count: int, rng: RngState) -> Chromosomes:
    """Return every chromosome with `order` positions, or `max_count` random ones if there are more."""
    if count_blocks(length, order) > max_count:
        return _sample_blocks(length, order, max_count, rng)
    positions = np.array(list(combinations(range(length), order)))
    values = np.array(list(product((0, 1), repeat=order)))
    return encode_genes(positions[:, None], values).reshape(-1, order)


def sample_tournament_pairs(chromosomes: Chromosomes, tournament_count: int, rng: RngState) -> Indices:
    """Return `tournament_count` pairs of indices into `chromosomes`, sampled without replacement in rounds.

    Sampling error therefore cannot lose a unique good block. The shorter chromosome is first, so it wins ties.
    """
    size = len(chromosomes)
    shuffles = Permutation(size).sample_genomes(-(-2 * tournament_count // size), rng)
    entrants = shuffles.ravel()[: 2 * tournament_count].reshape(-1, 2).astype(np.int64)
    first, second = count_genes(chromosomes)[entrants.T]
    return np.where((first > second)[:, None], entrants[:, ::-1], entrants)


@kernel
def _sample_blocks(length: int, order: int, count: int, rng: RngState) -> Chromosomes:
    blocks, positions = np.empty((count, order), np.int16), np.arange(length)
    for row in range(count):
        for index in range(order):  # A partial Fisher-Yates shuffle.
            other = index + draw_integer(rng, length - index)
            positions[index], positions[other] = positions[other], positions[index]
            blocks[row, index] = 2 * positions[index] + draw_integer(rng, 2)
    return blocks
