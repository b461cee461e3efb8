"""The population, and the ranking and statistics of its values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Floats, Genomes, Indices
from app.jit.decorators import kernel

Columns = dict[str, NDArray[Any]]  # Arrays whose first axis has one entry per individual, by name.


@dataclass(slots=True)
class Population:
    genomes: Genomes
    values: Floats  # The objective values, in the problem's units. NaN is undefined.
    fitness: Floats  # The input of selection. For most problems it is the same array as `values`.
    columns: Columns = field(default_factory=dict)  # Other per-individual data, such as step sizes.

    def __len__(self) -> int:
        return len(self.values)

    def select_rows(self, rows: Indices | slice) -> Population:
        """Return the individuals at `rows`, with all their columns."""
        values = self.values[rows]
        fitness = values if self.fitness is self.values else self.fitness[rows]
        columns = {name: _take_rows(column, rows) for name, column in self.columns.items()}
        return Population(_take_rows(self.genomes, rows), values, fitness, columns)

    def with_fitness(self, fitness: Floats) -> Population:
        """Return the same individuals with `fitness` replaced."""
        return Population(self.genomes, self.values, fitness, self.columns)

    def with_columns(self, columns: Columns) -> Population:
        """Return the same individuals with `columns` added or replaced."""
        return Population(self.genomes, self.values, self.fitness, self.columns | columns)


def _take_rows(array: NDArray[Any], rows: Indices | slice) -> NDArray[Any]:
    # On a matrix, `take` is several times as fast as indexing by an array.
    return array[rows] if isinstance(rows, slice) else array.take(rows, 0)


def concatenate_populations(populations: Sequence[Population]) -> Population:
    """Return the individuals of `populations` in order, with the columns that all of them have."""
    values = fitness = np.concatenate([population.values for population in populations])
    if [population for population in populations if population.fitness is not population.values]:
        fitness = np.concatenate([population.fitness for population in populations])
    genomes = np.concatenate([population.genomes for population in populations])
    return Population(genomes, values, fitness, concatenate_columns(populations))


def concatenate_columns(populations: Sequence[Population]) -> Columns:
    """Concatenate each column that all `populations` have, so one that offspring no longer get is dropped."""
    columns = {}
    for name in populations[0].columns:
        parts = [population.columns[name] for population in populations if name in population.columns]
        if len(parts) == len(populations):
            columns[name] = np.concatenate(parts)
    return columns


@kernel
def to_maximized_score(score: float, sign: float) -> float:
    """Return `sign * score`, so that higher is better (`sign` is -1 to minimise). NaN becomes -inf."""
    return -math.inf if math.isnan(score) else sign * score


def argsort_by_score(scores: Floats, sign: float) -> Indices:
    """Return the indices of `scores` from best to worst under `sign`. The sort is stable, with NaN last."""
    return (-sign * scores).argsort(kind="stable")


@kernel
def compute_statistics(values: Floats, sign: float) -> tuple[int, float, float, float, float, int]:
    """Return the best index, the best, mean, worst and standard deviation of `values`, and the NaN count."""
    best_index, defined_count = 0, 0
    best, worst, total = -math.inf, math.inf, 0.0
    for i in range(len(values)):
        score = sign * values[i]
        if not math.isnan(score):
            defined_count += 1
            total += score
            worst = min(worst, score)
            if score > best or defined_count == 1:
                best_index, best = i, score
    if defined_count == 0:
        return 0, math.nan, math.nan, math.nan, math.nan, len(values)
    # Scaling by a power of 2 is exact, and keeps sums and squares of extreme values in range.
    magnitude = max(abs(best), abs(worst))
    scale = 2.0**-600 if magnitude > 1e140 else 2.0**600 if magnitude < 1e-140 else 1.0
    if scale != 1:
        total = 0.0
        for value in values:
            total += 0.0 if math.isnan(value) else sign * value * scale
    # Rounding could put the mean of equal values outside their range.
    mean = min(max(total / defined_count / scale, worst), best)
    sum_of_squares = 0.0
    for value in values:
        if not math.isnan(value):
            sum_of_squares += (sign * value * scale - mean * scale) ** 2
    deviation = math.sqrt(sum_of_squares / defined_count) / scale
    return best_index, sign * best, sign * mean, sign * worst, deviation, len(values) - defined_count
