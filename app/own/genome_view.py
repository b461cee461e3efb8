"""The genome as users' operators and algorithms see it."""

from functools import lru_cache

import numpy as np

from app.core.arrays import Genomes
from app.core.genomes import Bits, Genome, Integers, Permutation, Reals
from app.own.decorators import GenomeKind
from app.representations.move_sequence import Moves

_GENOME_TYPES: dict[GenomeKind, type[Genome]] = {
    "bits": Bits,
    "integers": Integers,
    "reals": Reals,
    "permutation": Permutation,
}


def get_genome_kind(genome: Genome) -> GenomeKind | None:
    """Return the kind that users' code sees, or None if `genome` has a variable length."""
    kinds = (kind for kind, genome_type in _GENOME_TYPES.items() if isinstance(genome, genome_type))
    return None if isinstance(genome, Moves) else next(kinds, None)


def get_gene_dtype(genome: Genome) -> type:
    """Return the dtype of the genes that users' code gets, which is wide enough for sums and differences."""
    return np.float64 if isinstance(genome, Reals) else np.int64


def get_gene_bounds(genome: Genome) -> Genomes:
    """Return the inclusive lower and upper bounds as two rows, with one column for all genes or one for each."""
    if isinstance(genome, Integers | Reals):
        return genome.bounds
    return _create_bounds(genome.length - 1 if isinstance(genome, Permutation) else 1)


@lru_cache(maxsize=16)
def _create_bounds(high: int) -> Genomes:
    return np.array([[0.0], [high]])


class GenomeView:
    """A problem's genome: its `kind`, its `length`, and read-only arrays of each gene's `low` and `high` bound."""

    def __init__(self, genome: Genome) -> None:
        self._genome, self.kind, self.length = genome, get_genome_kind(genome), genome.length
        bounds: Genomes = get_gene_bounds(genome).astype(get_gene_dtype(genome))
        self.low, self.high = np.broadcast_to(bounds, (2, genome.length))

    def sample(self, count: int, rng: np.random.Generator) -> Genomes:
        """Return `count` random genomes, one in each row, drawn with `rng`."""
        rng_state = np.array([rng.bit_generator.random_raw()], np.uint64)
        return self._genome.sample_genomes(int(count), rng_state).astype(self.low.dtype)

    def __repr__(self) -> str:
        return f"<genome: {self.kind}, length {self.length}>"
