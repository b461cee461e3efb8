"""Frame data for the grid of a cellular GA: a hue for each cell's genome, and a level for its value."""

import numpy as np

from app.algorithms.cellular import IS_GRID, count_columns
from app.core.arrays import Floats, Genomes
from app.core.feasibility import argsort_individuals, get_feasible_values
from app.core.genomes import Genome, Reals
from app.core.problem import Json, Problem
from app.core.random import create_rng
from app.core.state import State

_MAX_DISPLAYED_COLUMNS = 50
_REFERENCE_COUNT = 6


def serialize_cell_grid(problem: Problem, state: State) -> Json:
    """Return the entry `grid` of a frame's `add_ons`, if `state` has one. A large grid is sampled evenly."""
    if IS_GRID not in state.auxiliary_state:
        return {}
    size = len(state.population)
    width = count_columns(size)
    stride = -(-width // _MAX_DISPLAYED_COLUMNS)
    cells = np.add.outer(np.arange(0, size, stride * width), np.arange(0, width, stride)).ravel()
    shown = state.population.select_rows(cells[cells < size])
    return {
        "grid": {
            "columns": -(-width // stride),
            "stride": stride,
            "hues": _compute_hues(problem.genome, shown.genomes).round().astype(np.int64) % 360,
            "levels": _compute_levels(problem.sign * get_feasible_values(shown)).round(2),
            "best": argsort_individuals(shown, problem.sign)[0],
        }
    }


def _compute_hues(genome: Genome, genomes: Genomes) -> Floats:
    """Return an angle in degrees for each of `genomes`, from a fixed projection, so similar ones get similar hues."""
    if isinstance(genome, Reals):
        coordinates = (genomes - genome.bounds[0]) / np.maximum(genome.widths, 1e-300) - 0.5
        if genome.length == 1:
            return np.asarray(150 + 300 * coordinates[:, 0])
        angles = np.linspace(0, np.pi, genome.length, endpoint=False)
    else:
        references = genome.sample_genomes(_REFERENCE_COUNT, create_rng(0, 0))
        pairs = np.indices((_REFERENCE_COUNT, len(genomes))).reshape(2, -1).T + np.array(
            [0, _REFERENCE_COUNT]
        )
        distances = genome.compute_distances(
            np.concatenate((references, genomes)), np.ascontiguousarray(pairs)
        )
        coordinates = distances.reshape(_REFERENCE_COUNT, -1).T
        angles = np.linspace(0, 2 * np.pi, _REFERENCE_COUNT, endpoint=False)
    return np.asarray(np.angle(coordinates @ np.exp(1j * angles), deg=True))


def _compute_levels(scores: Floats) -> Floats:
    """Map `scores` linearly to 0 for the lowest and 1 for the highest. Equal ones get 1, and non-finite ones NaN."""
    halves = np.where(np.isfinite(scores), scores / 2, np.nan)  # A difference of whole scores could overflow.
    low, high = np.fmin.reduce(halves), np.fmax.reduce(halves)
    return np.asarray(1 - (high - halves) / ((high - low) or 1))
