"""The tour genome: a permutation in which only the edges between neighbours matter."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from app.core.arrays import Floats, Genomes, Indices
from app.core.genomes import Genome, Permutation
from app.jit.decorators import kernel
from app.representations.cities import Cities


@dataclass(frozen=True)
class Tour(Permutation):
    cities: Cities

    kind: ClassVar[str] = "tour"
    default_mutation: ClassVar[str] = "inversion"

    def compute_distances(self, genomes: Genomes, pairs: Indices) -> Floats:
        return _compute_edge_distances(genomes, pairs, self.cities.symmetric)

    def encode_alleles(self, genomes: Genomes) -> Genomes:
        """Return each city's successor or, if direction does not matter, its lower and its higher neighbour."""
        return list_adjacent_cities(genomes, self.cities.symmetric)

    def canonicalize_genomes(self, genomes: Genomes) -> Genomes:
        return _canonicalize_tours(genomes, self.cities.symmetric)


def get_cities(genome: Genome) -> Cities:
    """Return the cities of `genome`, which must be a `Tour`."""
    assert isinstance(genome, Tour)
    return genome.cities


@kernel
def _compute_edge_distances(tours: Genomes, pairs: Indices, symmetric: bool) -> Floats:
    size = tours.shape[1]
    city_positions = np.empty(size, np.int32)
    mapped_positions = np.empty(size + 1, np.int32)
    distances = np.empty(len(pairs))
    wraparound_step = size - 1 if symmetric else 1 - size  # From the last position to the first.
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        if pair == 0 or first != pairs[pair - 1, 0]:
            for position in range(size):
                city_positions[np.uint32(tours[first, position])] = position
        for position in range(size):
            mapped_positions[position] = city_positions[np.uint32(tours[second, position])]
        mapped_positions[size], shared_count = mapped_positions[0], 0
        for position in range(size):
            step = np.int32(mapped_positions[position + 1] - mapped_positions[position])
            gap = np.int32(abs(step)) if symmetric else step
            shared_count += int((gap == 1) | (gap == wraparound_step))
        distances[pair] = 1 - shared_count / size
    return distances


@kernel
def list_adjacent_cities(tours: Genomes, symmetric: bool) -> Genomes:
    """Return two columns for each city of `tours`: its neighbours in order if `symmetric`, else its successor and 0."""
    size = tours.shape[1]
    adjacent = np.zeros((len(tours), 2 * size), np.int32)
    for row in range(len(tours)):
        for position in range(size):
            city, before, after = (
                tours[row, position],
                tours[row, position - 1],
                tours[row, (position + 1) % size],
            )
            adjacent[row, 2 * city] = min(before, after) if symmetric else after
            adjacent[row, 2 * city + 1] = max(before, after) if symmetric else 0
    return adjacent


@kernel
def _canonicalize_tours(tours: Genomes, symmetric: bool) -> Genomes:
    """Rotate `tours` to start at city 0 and, if `symmetric`, orient them towards its lower neighbour."""
    size = tours.shape[1]
    canonical_tours = np.empty_like(tours)
    for row in range(len(tours)):
        index = 0
        while tours[row, index] != 0:
            index += 1
        step = 1 if not symmetric or tours[row, (index + 1) % size] < tours[row, index - 1] else size - 1
        for position in range(size):
            canonical_tours[row, position] = tours[row, index]
            index += step - size if index + step >= size else step
    return canonical_tours
