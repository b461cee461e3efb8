"""The state of a run after a generation, which is sufficient to resume it."""

import math
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from app.core.arrays import Floats, Genes
from app.core.feasibility import compute_feasible_statistics, get_violation
from app.core.objectives import OBJECTIVES
from app.core.population import Population
from app.jit.elementwise import elementwise

AuxiliaryState = dict[str, NDArray[Any]]  # Named arrays that a state holds besides its population.

PENDING_SEEDS = "unbuilt"  # In the auxiliary state: a seed for each individual that generation 0 still lacks.

# Sampling noise is inherited, so a converged mean drifts by about this many standard errors.
_NOISE_STANDARD_ERRORS = 6


@dataclass(slots=True)
class Statistics:
    """Statistics of one generation's feasible, defined values. `undefined` is the NaN count."""

    best: float
    mean: float
    worst: float
    deviation: float
    undefined: int


@dataclass(slots=True)
class BestIndividual:
    genes: Genes
    value: float
    generation: int
    violation: float = 0.0

    @classmethod
    def from_row(cls, population: Population, index: int, generation: int) -> BestIndividual:
        """Return a copy of the individual at `index` of `population`, found in `generation`."""
        genes, value = population.genomes[index].copy(), float(population.values[index])
        return cls(genes, value, generation, get_violation(population, index))

    @property
    def feasible_value(self) -> float:
        """`value`, or NaN if infeasible: what a target, a history or another run is compared with."""
        return math.nan if self.violation else self.value


@dataclass(slots=True)
class StepResult:
    """The output of one step of an algorithm."""

    population: Population
    evaluations: int
    moves: int = 0
    auxiliary_state: AuxiliaryState | None = None
    discarded: Population | None = None  # Evaluated but not kept. It may contain the best so far.
    best: BestIndividual | None = None  # Overrides the best by value, as with the top-rated individual.


@dataclass(slots=True)
class State:
    """A run after `generation`. A step never mutates its input state, so any state can be resumed or forked."""

    generation: int
    population: Population
    auxiliary_state: AuxiliaryState
    evaluations: int
    moves: int
    statistics: Statistics
    best: BestIndividual  # The best ever seen or, where values are relative, the best of this generation.
    best_mean: float
    steady_mean: float  # The mean at generation `steady_since`: its last record or change beyond noise.
    steady_since: int
    observation_log: Floats | None = None
    metrics: dict[str, float] = field(default_factory=dict)  # The value of each declared `Metric`, by name.

    @property
    def mean(self) -> float:
        return self.statistics.mean

    @property
    def deviation(self) -> float:
        return self.statistics.deviation

    @property
    def best_ever(self) -> float:
        return self.best.feasible_value

    @property
    def record_generation(self) -> int:
        """The generation that last improved on the best value, or on the hypervolume (see `build_front_state`)."""
        return self.steady_since if OBJECTIVES in self.population.columns else self.best.generation

    @property
    def pending_count(self) -> int:
        return len(self.auxiliary_state[PENDING_SEEDS]) if PENDING_SEEDS in self.auxiliary_state else 0

    def count_bytes(self) -> int:
        """Return the size of the genomes, values, columns and auxiliary state."""
        population = self.population
        arrays = (
            population.genomes,
            population.values,
            *population.columns.values(),
            *self.auxiliary_state.values(),
        )
        return sum(array.nbytes for array in arrays)


def build_next_state(
    previous: State | None, result: StepResult, sign: float, relative: bool = False
) -> State:
    """Return the state after `previous`, updated with `result`. If `relative`, `best` is per generation."""
    population = result.population
    best_index, value, mean, worst, deviation, undefined = compute_feasible_statistics(population, sign)
    statistics = Statistics(value, mean, worst, deviation, undefined)
    if previous is None or previous.pending_count:
        generation, evaluations, moves = (0, previous.evaluations, previous.moves) if previous else (0, 0, 0)
        best = BestIndividual.from_row(population, best_index, 0)
        best_mean, steady_mean, steady_since = mean, mean, 0
    else:
        generation, evaluations, moves = previous.generation + 1, previous.evaluations, previous.moves
        best, best_mean = previous.best, previous.best_mean
        steady_mean, steady_since = previous.steady_mean, previous.steady_since
    if relative or _beats_best(population, best_index, value, best, sign):
        best = BestIndividual.from_row(population, best_index, generation)
    if result.discarded is not None and not relative:
        best_index, value = compute_feasible_statistics(result.discarded, sign)[:2]
        if _beats_best(result.discarded, best_index, value, best, sign):
            best = BestIndividual.from_row(result.discarded, best_index, generation)
    if best.violation:  # There has been no mean yet, so a smaller violation is what counts as progress.
        steady_since = best.generation
    best_mean, steady_mean, steady_since = update_mean_progress(
        (best_mean, steady_mean, steady_since), generation, mean, deviation, len(population.values), sign
    )
    return State(
        generation,
        population,
        result.auxiliary_state or {},
        evaluations + result.evaluations,
        moves + result.moves,
        statistics,
        result.best or best,
        best_mean,
        steady_mean,
        steady_since,
    )


@elementwise(forceinline=True)
def update_mean_progress(
    progress: tuple[float, float, int], generation: int, mean: float, deviation: float, size: int, sign: float
) -> tuple[float, float, int]:
    """Return `progress`, a state's `best_mean`, `steady_mean` and `steady_since`, after `generation`."""
    best_mean, steady_mean, _ = progress
    if is_better(mean, best_mean, sign):
        return mean, mean, generation
    if abs(mean - steady_mean) > _NOISE_STANDARD_ERRORS * deviation / math.sqrt(size):
        return best_mean, mean, generation
    return progress


def _beats_best(
    population: Population, index: int, feasible_value: float, best: BestIndividual, sign: float
) -> bool:
    """Return whether the individual at `index`, with `feasible_value`, precedes `best` in `argsort_individuals`."""
    if not math.isnan(feasible_value):
        return best.violation > 0 or not sign * feasible_value <= sign * best.value  # Also if that is NaN.
    value, violation = population.values[index], get_violation(population, index)
    if math.isnan(value) != math.isnan(best.value):
        return math.isnan(best.value)
    return violation < best.violation or (violation == best.violation and is_better(value, best.value, sign))


@elementwise(forceinline=True)
def is_better(value: float, best_value: float, sign: float) -> bool:
    return sign * value > sign * best_value or (math.isnan(best_value) and not math.isnan(value))
