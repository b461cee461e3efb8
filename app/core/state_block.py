"""Consecutive states of a run, stored with a row for each generation."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Floats, Genomes, Indices
from app.core.population import Population
from app.core.state import AuxiliaryState, BestIndividual, State, Statistics, is_better, update_mean_progress
from app.jit.decorators import kernel


class StateBlock:
    """The states after `previous`, of a problem with one objective and no constraints.

    An attribute of `State` that changes is an array here. Each argument has a row for each generation: `statistics`
    holds a column for each result of `compute_statistics`, and each generation made `evaluation_count` evaluations.
    """

    def __init__(
        self,
        previous: State,
        genomes: Genomes,
        values: Floats,
        auxiliary_state: AuxiliaryState,
        statistics: Sequence[NDArray[Any]],
        evaluation_count: int,
        sign: float,
    ) -> None:
        self.genomes, self._values, self._auxiliary_state = genomes, values, auxiliary_state
        self._best_indices, *self.statistics = statistics
        generation_bests, self.mean, _, self.deviation, _ = self.statistics
        steps = np.arange(1, len(values) + 1)
        self.generation = previous.generation + steps
        self.evaluations, self.moves = previous.evaluations + evaluation_count * steps, previous.moves
        progress_values, progress_generations = _track_progress(
            (previous.best.value, previous.best_mean, previous.steady_mean),
            (previous.best.generation, previous.steady_since),
            self.generation,
            generation_bests,
            self.mean,
            self.deviation,
            values.shape[1],
            sign,
        )
        self.best_ever, self._best_mean, self._steady_mean = progress_values
        self.record_generation, self.steady_since = progress_generations

    def build_state(self, generation: int, earlier: State) -> State:
        """Return a copy of the state at `generation`. `earlier` is `previous`, or an earlier result."""
        row = generation - int(self.generation[0])
        best, best_generation = earlier.best, int(self.record_generation[row])
        if best_generation != best.generation:
            best_row = row - (generation - best_generation)
            genes = self.genomes[best_row, self._best_indices[best_row]].copy()
            best = BestIndividual(genes, float(self.best_ever[row]), best_generation)
        values = self._values[row].copy()
        return State(
            generation,
            Population(self.genomes[row].copy(), values, values),
            {name: rows[row].copy() for name, rows in self._auxiliary_state.items()},
            int(self.evaluations[row]),
            self.moves,
            Statistics(*[column.item(row) for column in self.statistics]),
            best,
            float(self._best_mean[row]),
            float(self._steady_mean[row]),
            int(self.steady_since[row]),
        )


@kernel
def _track_progress(
    initial_values: tuple[float, float, float],
    initial_generations: tuple[int, int],
    generations: Indices,
    generation_bests: Floats,
    means: Floats,
    deviations: Floats,
    size: int,
    sign: float,
) -> tuple[Floats, Indices]:
    """Return the items of `initial_values` and `initial_generations` after each of `generations`, as rows."""
    (best, best_mean, steady_mean), (best_generation, steady_since) = initial_values, initial_generations
    values, since = np.empty((3, len(generations))), np.empty((2, len(generations)), np.int64)
    for row in range(len(generations)):
        if is_better(generation_bests[row], best, sign):
            best, best_generation = generation_bests[row], generations[row]
        best_mean, steady_mean, steady_since = update_mean_progress(
            (best_mean, steady_mean, steady_since), generations[row], means[row], deviations[row], size, sign
        )
        values[0, row], values[1, row], values[2, row] = best, best_mean, steady_mean
        since[0, row], since[1, row] = best_generation, steady_since
    return values, since
