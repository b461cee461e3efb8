"""The entropy of a population's alleles, as a measure of its diversity."""

import math

import numpy as np

from app.core.arrays import Genomes
from app.core.genomes import Genome
from app.core.metrics import Metric
from app.jit.decorators import kernel

_MAX_TABLE_SIZE = 2**16


def compute_entropy(genome: Genome, genomes: Genomes) -> float:
    """Return the Shannon entropy of the alleles at each position of `genomes`, in bits, summed over positions."""
    alleles = genome.encode_alleles(genomes)
    low, high = int(alleles.min()), int(alleles.max())
    if high - low >= _MAX_TABLE_SIZE:
        distinct, indices = np.unique(alleles, return_inverse=True)
        alleles, low, high = indices.astype(np.int32), 0, len(distinct) - 1
    return _sum_entropies(alleles, low, high)


def create_entropy_metric(genome: Genome) -> Metric:
    return Metric(
        "entropy", "Entropy", lambda state: compute_entropy(genome, state.population.genomes), "bits"
    )


@kernel
def _sum_entropies(alleles: Genomes, low: int, high: int) -> float:
    size, total = len(alleles), 0.0
    counts, seen = np.zeros(high - low + 1, np.int64), np.empty(size + 1, np.uint64)
    for position in range(alleles.shape[1]):
        seen_count = 0
        for row in range(size):
            allele = seen[seen_count] = np.uint64(alleles[row, position] - low)
            seen_count += counts[allele] == 0
            counts[allele] += 1
        for index in range(seen_count):
            total += counts[seen[index]] * math.log2(size / counts[seen[index]])
            counts[seen[index]] = 0
    return total / size
