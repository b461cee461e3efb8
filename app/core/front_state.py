"""The state and metrics of a multi-objective run, whose value is the hypervolume of its latest front."""

import math
from dataclasses import replace

import numpy as np

from app.core.arrays import Floats, Indices
from app.core.feasibility import argsort_individuals
from app.core.indicators import compute_igd
from app.core.metrics import Metric
from app.core.objectives import OBJECTIVES, REFERENCE_POINT, ObjectiveSpace
from app.core.state import BestIndividual, State, Statistics, StepResult
from app.jit.decorators import kernel

FRONT = "front"  # In the auxiliary state: the objectives of the rows that `find_front` returns.


def build_front_state(previous: State | None, result: StepResult, space: ObjectiveSpace) -> State:
    """Return the state after `previous`, updated with `result`, for a problem with the objectives `space`.

    `best` has the front's hypervolume and the genes of the member that dominates the most alone. `best_mean` holds
    the record hypervolume, and `steady_since` the generation that set it.
    """
    population, auxiliary_state = result.population, result.auxiliary_state or {}
    generation, rows = previous.generation + 1 if previous else 0, space.find_front(population)
    best_row, undefined_count = _summarize_values(population.values, rows)
    front = population.columns[OBJECTIVES].take(rows, 0)
    if len(rows):
        hypervolume = space.compute_hypervolume(front, auxiliary_state[REFERENCE_POINT])
        genes = population.genomes[best_row].copy()
        best = BestIndividual(genes, hypervolume, generation)
    else:
        hypervolume = math.nan
        best = BestIndividual.from_row(population, argsort_individuals(population, 1.0)[0], generation)
        if not math.isnan(best.value):  # An infeasible individual adds no hypervolume.
            best = replace(best, value=0.0)
    record, record_generation = hypervolume, generation
    # A front beyond the reference point has hypervolume 0 however it moves, so it cannot be said to stall.
    if previous and previous.best_mean > 0 and not hypervolume > previous.best_mean:
        record, record_generation = previous.best_mean, previous.steady_since
    return State(
        generation,
        population,
        auxiliary_state | {FRONT: front},
        (previous.evaluations if previous else 0) + result.evaluations,
        0,
        Statistics(hypervolume, math.nan, math.nan, math.nan, undefined_count),
        best,
        record,
        math.nan,
        record_generation,
    )


@kernel
def _summarize_values(values: Floats, rows: Indices) -> tuple[int, int]:
    """Return the first of `rows` with the largest of their `values`, and the NaN count of all `values`."""
    best_row, undefined_count = rows[0] if len(rows) else 0, 0
    for row in rows:
        best_row = row if values[row] > values[best_row] else best_row
    for value in values:
        undefined_count += math.isnan(value)
    return best_row, undefined_count


def list_front_metrics(space: ObjectiveSpace) -> tuple[Metric, ...]:
    """Return the metrics that every run on a problem with the objectives `space` records."""
    size = Metric("front_size", "Front size", lambda state: len(state.auxiliary_state[FRONT]), "individuals")
    if space.true_front is None:
        return (size,)
    true_front_columns = np.ascontiguousarray(space.true_front.T)

    def compute_front_igd(state: State) -> float:
        return compute_igd(state.auxiliary_state[FRONT], true_front_columns)

    return Metric("igd", "IGD", compute_front_igd), size
