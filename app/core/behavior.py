"""Behaviour descriptors, and the grid into which a quality-diversity algorithm divides them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from app.core.arrays import Floats, Indices
from app.core.population import Population
from app.jit.decorators import kernel

DESCRIPTORS = "descriptors"  # A float64 column, with an entry for each `Descriptor` in every row.
NO_CELL = -1


@dataclass(frozen=True)
class Descriptor:
    """One axis of a behaviour space. `bins` is its default resolution from `low` to `high`."""

    name: str
    title: str
    low: float
    high: float
    bins: int
    unit: str = ""
    is_descending: bool = False  # Whether a map draws `low` at the top.


@dataclass(frozen=True)
class BehaviorSpace:
    """The `descriptors` of a problem, and the quality by which individuals with one behaviour compete."""

    descriptors: tuple[Descriptor, ...]
    quality_name: str
    quality_unit: str = ""
    worst_quality: float | None = None  # The quality that adds 0 to the QD-score, if the problem has one.
    default_operators: dict[str, Any] = field(default_factory=dict)  # By the algorithm's field name.


def locate_cells(
    space: BehaviorSpace, bin_counts: Sequence[int] | Indices, population: Population
) -> Indices:
    """Return each individual's row-major index in a grid of `bin_counts`, or `NO_CELL` if its fitness is NaN.

    A descriptor outside its range falls into the nearest bin.
    """
    bounds = np.array([(axis.low, axis.high) for axis in space.descriptors], np.float64)
    return _locate_cells(population.columns[DESCRIPTORS], population.fitness, bounds, np.asarray(bin_counts))


@kernel
def _locate_cells(descriptors: Floats, fitness: Floats, bounds: Floats, bin_counts: Indices) -> Indices:
    cells = np.full(len(fitness), NO_CELL)
    for row in range(len(cells)):
        cell, is_defined = 0, not math.isnan(fitness[row])
        for axis in range(len(bin_counts)):
            low, high, count = bounds[axis, 0], bounds[axis, 1], bin_counts[axis]
            position = (descriptors[row, axis] - low) * count / (high - low)
            if math.isnan(position):
                is_defined = False
            else:
                cell = cell * count + int(min(max(position, 0.0), count - 1.0))
        if is_defined:
            cells[row] = cell
    return cells


@kernel
def contest_cells(cells: Indices, fitness: Floats, sign: float, cell_count: int) -> tuple[Indices, Indices]:
    """Offer each row in turn to its entry of `cells`. It displaces the elite there only with a better `fitness`.

    Return the final elite of each of `cell_count` cells, and the elite that each row met. -1 is none.
    """
    elites, incumbents = np.full(cell_count, -1), np.full(len(cells), -1)
    for row in range(len(cells)):
        if cells[row] != NO_CELL:
            incumbent = incumbents[row] = elites[cells[row]]
            if incumbent < 0 or sign * fitness[row] > sign * fitness[incumbent]:
                elites[cells[row]] = row
    return elites, incumbents
