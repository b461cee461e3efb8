"""The neighbourhood move for each genome type.

A move is a position and an amount: the gene's new value or, in a permutation, a second position.
`apply_move` returns the amount that undoes it. `genes` is a population of one.
"""

import numpy as np

from app.core.arrays import Floats, Genomes
from app.core.genomes import Bits, Genome, Integers, Permutation, Reals
from app.core.random import RngState, draw_integer, draw_normal, draw_uniform
from app.jit.decorators import inlined

SUPPORTED_GENOME_TYPES = (Bits, Integers, Reals, Permutation)
REPLACE, PERTURB, SWAP, REVERSE = range(4)


def get_neighborhood(genome: Genome) -> tuple[int, Floats]:
    """Return the move type for `genome` and its bounds: one column per real gene, or one for all genes."""
    if isinstance(genome, Reals):
        return PERTURB, np.ascontiguousarray(genome.bounds, np.float64)
    if isinstance(genome, Permutation):
        return REVERSE if genome.default_mutation == "inversion" else SWAP, np.empty((2, 0))
    low, high = (genome.low, genome.high) if isinstance(genome, Integers) else (0, 1)
    return REPLACE, np.array([[low], [high]], np.float64)


@inlined
def apply_move(move: int, genes: Genomes, position: int, amount: float) -> float:
    if move <= PERTURB:
        old = np.float64(genes[0, position])
        genes[0, position] = amount
        return old
    first, last = min(position, int(amount)), max(position, int(amount))
    for offset in range((last - first + 1) // 2 if move == REVERSE else 1):
        i, j = first + offset, last - offset
        genes[0, i], genes[0, j] = genes[0, j], genes[0, i]
    return amount


@inlined
def count_moves(move: int, genes: Genomes, bounds: Floats, position: int) -> int:
    """Return the move count at `position`: one per other allele, step direction or later position."""
    if move == REPLACE:
        return int(bounds[1, 0] - bounds[0, 0])
    return 2 if move == PERTURB else int(genes.shape[1] - 1 - position)


@inlined
def get_move_amount(
    move: int, genes: Genomes, bounds: Floats, position: int, option: int, step: float
) -> float:
    if move == REPLACE:
        other = bounds[0, 0] + option
        return float(min(other + (other >= genes[0, position]), bounds[1, 0]))
    if move == PERTURB:
        return _perturb_gene(genes, bounds, position, step if option else -step)
    return float((position + 1 + option) % genes.shape[1])


@inlined
def sample_move_amount(
    move: int, genes: Genomes, bounds: Floats, position: int, step: float, rng: RngState
) -> float:
    if move == PERTURB:
        return _perturb_gene(genes, bounds, position, step * draw_normal(rng))
    move_count = count_moves(move, genes, bounds, 0)  # In a permutation, any other gene may be the partner.
    return get_move_amount(move, genes, bounds, position, draw_integer(rng, move_count), step)


@inlined
def randomize_genes(move: int, genes: Genomes, bounds: Floats, rng: RngState) -> None:
    """Overwrite `genes` with a uniformly random genome within `bounds`."""
    for position in range(genes.shape[1]):
        if move == REPLACE:
            genes[0, position] = bounds[0, 0] + draw_integer(rng, count_moves(move, genes, bounds, 0) + 1)
        elif move == PERTURB:
            genes[0, position] = bounds[0, position]
            genes[0, position] = _perturb_gene(genes, bounds, position, draw_uniform(rng))
        else:
            other = draw_integer(rng, position + 1)
            genes[0, position], genes[0, other] = genes[0, other], genes[0, position]


@inlined
def _perturb_gene(genes: Genomes, bounds: Floats, position: int, range_fraction: float) -> float:
    low, high = bounds[0, position], bounds[1, position]
    return float(min(max(genes[0, position] + range_fraction * (high - low), low), high))
