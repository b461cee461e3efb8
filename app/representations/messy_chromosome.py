"""Messy chromosomes, whose genes encode their own position and so are independent of their order.

A gene is stored as 2 * position + value, and a chromosome as a row of genes padded with `EMPTY`. A
population's genomes are the decoded bit strings, so problems and views do not depend on this encoding.
"""

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Genes, Genomes, Indices
from app.core.errors import FieldValidationError
from app.core.genomes import Genome
from app.jit.decorators import kernel

type Chromosomes = NDArray[np.int16]

EMPTY = -1
MAX_POSITIONS = 1000


def check_length(genome: Genome) -> None:
    if genome.length > MAX_POSITIONS:
        raise FieldValidationError(
            "kind",
            f"This kind requires a genome of at most {MAX_POSITIONS:,} bits, got {genome.length:,}",
        )


def encode_genes(positions: Genomes, values: Genomes) -> Chromosomes:
    return np.asarray(2 * positions + values, np.int16)


def encode_in_order(strings: Genomes, orders: Genomes) -> Chromosomes:
    """Encode `strings` as chromosomes that list each position once, in the order given by `orders`."""
    return encode_genes(orders, np.take_along_axis(strings, orders, axis=1))


def count_genes(chromosomes: Chromosomes) -> Indices:
    return np.asarray((chromosomes != EMPTY).sum(axis=1))


def decode_gene_pairs(chromosome: Chromosomes) -> list[list[int]]:
    """Return [position, value] for each gene of `chromosome`."""
    return [[gene >> 1, gene & 1] for gene in chromosome.tolist() if gene != EMPTY]


@kernel
def decode_chromosomes(chromosomes: Chromosomes, template: Genes) -> Genomes:
    """Decode `chromosomes` to bit strings. A position's first gene wins, and `template` fills the rest."""
    strings = np.empty((len(chromosomes), len(template)), np.uint8)
    for row in range(len(chromosomes)):
        for position in range(len(template)):
            strings[row, position] = template[position]
        for index in range(chromosomes.shape[1] - 1, -1, -1):  # Backwards, so the first is written last.
            gene = chromosomes[row, index]
            if gene != EMPTY:
                strings[row, gene >> 1] = gene & 1
    return strings
