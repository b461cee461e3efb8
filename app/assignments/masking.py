"""A secret bijection of the search space for each external trial.

An external program can compute anything before it posts, also through other routes of this server. Its genomes are
therefore mapped before they are evaluated, so that a solution from elsewhere, or from another trial, is a random one.
"""

import numpy as np

from app.core.arrays import Genomes
from app.core.genomes import Bits, Genome, Integers, Permutation, Reals


def can_mask(genome: Genome) -> bool:
    """Return whether `mask_genomes` applies: `genome` is of a basic type, and its rows have no padding."""
    is_basic = isinstance(genome, Bits | Integers | Reals | Permutation)
    return is_basic and type(genome).from_json is Genome.from_json


def describe_search_space(genome: Genome) -> dict[str, object]:
    """Return the `kind` and `length` of `genome`, and its genes' bounds where it has any."""
    bounds = (
        {"low": genome.bounds[0], "high": genome.bounds[1]} if isinstance(genome, Integers | Reals) else {}
    )
    return {"kind": genome.kind, "length": genome.length} | bounds


def mask_genomes(genome: Genome, genomes: Genomes, mask_seed: int, trial_index: int) -> Genomes:
    """Relabel the permutations `genomes`, or shift each of their genes cyclically within its range."""
    # The legacy generator's streams are frozen, so a trial keeps its mask through an upgrade of NumPy.
    rng = np.random.RandomState([mask_seed % 2**32, mask_seed // 2**32, trial_index])
    if isinstance(genome, Permutation):
        masked = rng.permutation(genome.length)[genomes]
    elif isinstance(genome, Reals):
        shifted = genomes + genome.widths * rng.random_sample(genome.length)
        masked = np.where(shifted > genome.bounds[1], shifted - genome.widths, shifted).clip(*genome.bounds)
    else:
        low, high = (genome.low, genome.high) if isinstance(genome, Integers) else (0, 1)
        shifts = rng.randint(high - low + 1, size=genome.length, dtype=np.int64)
        masked = low + (genomes + shifts - low) % (high - low + 1)
    return np.ascontiguousarray(masked, genome.dtype)
