"""The giant tour genome: all customers in one sequence, which `split.py` cuts into routes."""

from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.genomes import Genome, Permutation
from app.jit.decorators import kernel
from app.representations.delivery_instance import DeliveryInstance
from app.representations.split import split_giant_tour
from app.representations.tour import list_adjacent_cities


@dataclass(frozen=True)
class GiantTour(Permutation):
    """Gene g is customer g + 1. It is not a `Tour`, whose operators would shorten the tour instead of the routes."""

    instance: DeliveryInstance

    kind: ClassVar[str] = "giant_tour"
    default_mutation: ClassVar[str] = "inversion"

    def split_genes(self, genes: Genes) -> list[Genes]:
        """Return the slice of `genes` for each of its routes."""
        bounds = split_giant_tour(np.array(genes, np.int32), self.instance.arrays)[0]
        return [genes[start:end] for start, end in pairwise(bounds.tolist())]

    def split_routes(self, genes: Genes) -> list[list[int]]:
        """Return the customers of each route of `genes`."""
        return [(route + 1).tolist() for route in self.split_genes(genes)]

    def find_previous_stops(self, genes: Genes) -> Indices:
        """Return, by gene, the stop that precedes its customer in the routes of `genes`."""
        stops = np.zeros(self.length, np.int64)
        for route in self.split_genes(genes):
            stops[route[1:]] = route[:-1] + 1
        return stops

    def compute_distances(self, genomes: Genomes, pairs: Indices) -> Floats:
        return _compute_broken_pairs_distances(genomes, pairs)

    def encode_alleles(self, genomes: Genomes) -> Genomes:
        return list_adjacent_cities(genomes, True)


def get_instance(genome: Genome) -> DeliveryInstance:
    """Return the instance of `genome`, which must be a `GiantTour`."""
    assert isinstance(genome, GiantTour)
    return genome.instance


@kernel
def _compute_broken_pairs_distances(genomes: Genomes, pairs: Indices) -> Floats:
    """Return the fraction of adjacent customers in one genome of a pair that are not adjacent in the other."""
    size = genomes.shape[1]
    positions = np.empty(size, np.int64)
    distances = np.empty(len(pairs))
    for pair in range(len(pairs)):
        first, second = genomes[pairs[pair, 0]], genomes[pairs[pair, 1]]
        for position in range(size):
            positions[first[position]] = position
        broken_count = 0
        for position in range(1, size):
            broken_count += abs(positions[second[position]] - positions[second[position - 1]]) != 1
        distances[pair] = broken_count / max(size - 1, 1)
    return distances
