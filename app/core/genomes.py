"""Genome types, with their random sampling, distance metrics and JSON conversion."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.distance_triangle import compute_euclidean_triangle, get_triangle_pairs
from app.core.errors import FieldValidationError
from app.core.random import RngState, draw_bits, draw_integer, draw_uniform
from app.jit.decorators import kernel
from app.jit.reductions import sum_values

_BIN_COUNT = 32  # The equal intervals of a real gene's range that count as its alleles.


@dataclass(frozen=True)
class Genome(ABC):
    length: int

    kind: ClassVar[str]
    dtype: ClassVar[type]
    default_crossover: ClassVar[str]
    default_mutation: ClassVar[str]

    @abstractmethod
    def sample_genomes(self, count: int, rng: RngState) -> Genomes: ...

    @abstractmethod
    def get_validation_error(self, genes: Sequence[float]) -> str | None:
        """Return the reason that `genes` is invalid for this genome, or None if it is valid."""

    def get_input_error(self, genes: Sequence[Any]) -> str | None:
        """Return `get_validation_error` for user-supplied `genes`, which may contain strings."""
        name = next((gene for gene in genes if isinstance(gene, str)), None)
        return (
            self.get_validation_error(genes) if name is None else f"genes must be numbers, got '{name[:20]}'"
        )

    def compute_distances(self, genomes: Genomes, pairs: Indices) -> Floats:
        """Return the distance between the rows of `genomes` in each of `pairs`, from 0 (identical) to 1."""
        return _compute_hamming_distances(genomes, pairs)

    def compute_triangle_distances(self, genomes: Genomes, start: int, stop: int) -> Floats:
        """Return the distance from each row of `genomes`, from `start` to before `stop`, to every lower row."""
        return self.compute_distances(genomes, get_triangle_pairs(start, stop))

    def compute_mean_distance(self, genomes: Genomes, pairs: Indices) -> float:
        """Return the diversity of the rows of `genomes` in `pairs`, from 0 (identical) to 1."""
        return _compute_mean(self.compute_distances(genomes, pairs))

    def encode_alleles(self, genomes: Genomes) -> Genomes:
        """Return integers with a row for each of `genomes`, whose columns' entropies measure diversity."""
        return genomes

    def canonicalize_genomes(self, genomes: Genomes) -> Genomes:
        """Return `genomes` in a canonical form, in which equivalent rows are equal."""
        return genomes

    def split_genes(self, genes: Genes) -> list[Genes]:
        """Return the consecutive parts, such as routes, into which decoding cuts `genes`."""
        return [genes]

    def build_scene_data(self) -> dict[str, Any]:
        """Return the scene's `genome` field, which tells the browser how to display genes."""
        return {"kind": self.kind, "length": self.length}

    def to_json(self, genes: Genes) -> list[Any]:
        return list(genes.tolist())

    def from_json(self, rows: Sequence[Sequence[float]]) -> Genomes:
        """Convert `rows`, which must be valid, to a genome array."""
        return np.array(rows, self.dtype).reshape(len(rows), self.length)

    def parse_rows(self, rows: Sequence[Sequence[Any]], field: str) -> Genomes:
        """Validate `rows` and convert them to an array that is safe for kernels. Errors name `field`."""
        for index, genes in enumerate(rows):
            if error := self.get_input_error(genes):
                raise FieldValidationError(f"{field}.{index}", f"Not a genome of this problem: {error}")
        return self.from_json(rows)

    def _get_length_error(self, genes: Sequence[float]) -> str | None:
        return None if len(genes) == self.length else f"expected {self.length} genes, got {len(genes)}"


@dataclass(frozen=True)
class Integers(Genome):
    """Integers from `low` to `high` inclusive. Letters and moves are encoded as integers."""

    low: int
    high: int

    kind: ClassVar[str] = "integers"
    dtype: ClassVar[type] = np.int32
    default_crossover: ClassVar[str] = "two_point"
    default_mutation: ClassVar[str] = "reset"

    @cached_property
    def bounds(self) -> Genomes:
        """The lower and upper bound of each gene, in the layout of `Reals.bounds`."""
        return np.repeat([[float(self.low)], [float(self.high)]], self.length, axis=1)

    def sample_genomes(self, count: int, rng: RngState) -> Genomes:
        return _sample_integers(count, self.length, self.low, self.high, rng)

    def get_validation_error(self, genes: Sequence[float]) -> str | None:
        for position, gene in enumerate(genes):
            if not (self.low <= gene <= self.high and gene == int(gene)):
                return f"gene {position} is {gene:g}, and must be an integer from {self.low} to {self.high}"
        return self._get_length_error(genes)


@dataclass(frozen=True)
class Bits(Genome):
    kind: ClassVar[str] = "bits"
    dtype: ClassVar[type] = np.uint8
    default_crossover: ClassVar[str] = "two_point"
    default_mutation: ClassVar[str] = "bit_flip"

    def sample_genomes(self, count: int, rng: RngState) -> Genomes:
        return _sample_bit_rows(count, self.length, rng)

    def get_validation_error(self, genes: Sequence[float]) -> str | None:
        return Integers(self.length, 0, 1).get_validation_error(genes)

    def compute_mean_distance(self, genomes: Genomes, pairs: Indices) -> float:
        return _compute_mean_hamming_distance(
            genomes, pairs
        )  # One call, since these generations are the shortest.


@dataclass(frozen=True)
class Reals(Genome):
    """Real numbers. Row 0 of `bounds` holds each gene's lower bound, and row 1 its upper bound."""

    bounds: Genomes

    kind: ClassVar[str] = "reals"
    dtype: ClassVar[type] = np.float64
    default_crossover: ClassVar[str] = "uniform"
    default_mutation: ClassVar[str] = "gaussian"

    @cached_property
    def widths(self) -> Floats:
        return np.asarray(self.bounds[1] - self.bounds[0])

    def sample_genomes(self, count: int, rng: RngState) -> Genomes:
        return _sample_reals(count, self.bounds, rng)

    def get_validation_error(self, genes: Sequence[float]) -> str | None:
        for position, (gene, low, high) in enumerate(zip(genes, *self.bounds, strict=False)):
            if not low <= gene <= high:
                return f"gene {position} is {gene:g}, and must lie between {low:g} and {high:g}"
        return self._get_length_error(genes)

    def compute_distances(self, genomes: Genomes, pairs: Indices) -> Floats:
        """Return Euclidean distances in the unit cube, as fractions of its diagonal, so that a niche is round."""
        return _compute_euclidean_distances(genomes, pairs, self.widths)

    def compute_triangle_distances(self, genomes: Genomes, start: int, stop: int) -> Floats:
        return compute_euclidean_triangle(genomes[:stop].T.copy(), start, stop, self.widths)

    def compute_mean_distance(self, genomes: Genomes, pairs: Indices) -> float:
        return _compute_manhattan_distance(genomes, pairs, self.bounds)

    def encode_alleles(self, genomes: Genomes) -> Genomes:
        return _assign_bins(genomes, self.bounds)


@dataclass(frozen=True)
class Permutation(Genome):
    """A permutation of the integers 0 to `length` - 1."""

    kind: ClassVar[str] = "permutation"
    dtype: ClassVar[type] = np.int32
    default_crossover: ClassVar[str] = "order"
    default_mutation: ClassVar[str] = "swap"

    def sample_genomes(self, count: int, rng: RngState) -> Genomes:
        return _sample_permutations(count, self.length, rng)

    def get_validation_error(self, genes: Sequence[float]) -> str | None:
        if error := Integers(self.length, 0, self.length - 1).get_validation_error(genes):
            return error
        counts = np.bincount(np.array(genes, np.int64), minlength=self.length)
        if counts.min() == 0:
            return f"{counts.argmax()} appears more than once and {counts.argmin()} is missing"
        return None


@kernel
def _sample_integers(count: int, length: int, low: int, high: int, rng: RngState) -> Genomes:
    genomes = np.empty((count, length), np.int32)
    for row in range(count):
        for position in range(length):
            genomes[row, position] = low + draw_integer(rng, high - low + 1)
    return genomes


@kernel
def _sample_bit_rows(count: int, length: int, rng: RngState) -> Genomes:
    genomes = np.empty((count, length), np.uint8)
    for row in range(count):
        bits = np.uint64(0)
        for position in range(length):
            bits = draw_bits(rng) if position % 64 == 0 else bits >> np.uint64(1)
            genomes[row, position] = bits & np.uint64(1)
    return genomes


@kernel
def _sample_reals(count: int, bounds: Genomes, rng: RngState) -> Genomes:
    genomes = np.empty((count, bounds.shape[1]))
    for row in range(count):
        for position in range(bounds.shape[1]):
            low, high = bounds[0, position], bounds[1, position]
            genomes[row, position] = min(low + (high - low) * draw_uniform(rng), high)
    return genomes


@kernel
def _sample_permutations(count: int, length: int, rng: RngState) -> Genomes:
    genomes = np.zeros((count, length), np.int32)
    for row in range(count):
        for position in range(1, length):  # The inside-out Fisher-Yates shuffle.
            other = draw_integer(rng, position + 1)
            genomes[row, position] = genomes[row, other]
            genomes[row, other] = position
    return genomes


@kernel
def _compute_hamming_distances(genomes: Genomes, pairs: Indices) -> Floats:
    distances = np.empty(len(pairs))
    for pair in range(len(pairs)):
        first, second = np.uint64(pairs[pair, 0]), np.uint64(pairs[pair, 1])
        count = np.int32(0)
        for position in range(genomes.shape[1]):
            count = np.int32(count + (genomes[first, position] != genomes[second, position]))
        distances[pair] = count / genomes.shape[1]
    return distances


@kernel
def _compute_mean(numbers: Floats) -> float:
    return float(sum_values(numbers) / len(numbers))


@kernel
def _compute_mean_hamming_distance(genomes: Genomes, pairs: Indices) -> float:
    return _compute_mean(_compute_hamming_distances(genomes, pairs))


@kernel
def _compute_euclidean_distances(genomes: Genomes, pairs: Indices, widths: Floats) -> Floats:
    distances, scales = np.empty(len(pairs)), np.empty(len(widths))
    for position in range(len(widths)):
        scales[position] = 1 / max(widths[position], 1e-300)
    for pair in range(len(pairs)):
        first, second, total = np.uint64(pairs[pair, 0]), np.uint64(pairs[pair, 1]), 0.0
        for position in range(len(scales)):
            total += ((genomes[first, position] - genomes[second, position]) * scales[position]) ** 2
        distances[pair] = math.sqrt(total / len(scales))
    return distances


@kernel
def _assign_bins(genomes: Genomes, bounds: Genomes) -> Genomes:
    bins = np.empty(genomes.shape, np.uint8)
    for row in range(len(genomes)):
        for position in range(genomes.shape[1]):
            low, high = bounds[0, position], bounds[1, position]
            fraction = (genomes[row, position] - low) / max(high - low, 1e-300)
            bins[row, position] = np.int32(min(fraction * _BIN_COUNT, _BIN_COUNT - 1.0))
    return bins


@kernel
def _compute_manhattan_distance(genomes: Genomes, pairs: Indices, bounds: Genomes) -> float:
    differences = np.zeros(genomes.shape[1])  # One sum for each gene, so that the inner loop vectorises.
    for pair in range(len(pairs)):
        first, second = np.uint64(pairs[pair, 0]), np.uint64(pairs[pair, 1])
        for position in range(genomes.shape[1]):
            differences[position] += abs(genomes[first, position] - genomes[second, position])
    total = 0.0
    for position in range(genomes.shape[1]):
        total += differences[position] / max(bounds[1, position] - bounds[0, position], 1e-300)
    return float(total / (len(pairs) * genomes.shape[1]))
