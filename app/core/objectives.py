"""The objectives of a multi-objective problem, and the columns that its populations have."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol

import numpy as np

from app.core.arrays import Floats, Genomes, Indices
from app.core.feasibility import VIOLATION
from app.core.indicators import compute_hypervolume
from app.core.pareto import compute_ranks
from app.core.population import Columns, Population
from app.jit.decorators import kernel

MAX_OBJECTIVES = 15
MAX_MAGNITUDE = 1e150  # An objective beyond this is undefined, since its square would overflow.
# A float64 column with an entry per objective, in the problem's units. An undefined individual's are all NaN.
OBJECTIVES = "objectives"
# An optional int64 column: the result of `rank_population`, where an algorithm has already computed it.
PARETO_RANK = "pareto_rank"
# In the auxiliary state: the run's reference point. It is absent until some individual has been defined.
REFERENCE_POINT = "reference_point"


class AuxiliaryStateHolder(Protocol):
    auxiliary_state: Columns


@dataclass(frozen=True, eq=False)
class ObjectiveSpace:
    """The `names` and `goals` of the objectives. Points are in the problem's units, with an entry per objective."""

    names: tuple[str, ...]
    goals: tuple[Literal["max", "min"], ...]
    reference_point: Floats | None = None  # None: `estimate_reference_point` of generation 0.
    true_front: Floats | None = None  # A sample of the Pareto front, with a row per point.

    @cached_property
    def signs(self) -> Floats:
        return np.array([1.0 if goal == "max" else -1.0 for goal in self.goals])

    def to_costs(self, objectives: Floats) -> Floats:
        """Return `objectives` with the maximised ones negated. The conversion is its own inverse."""
        return objectives * -self.signs if "max" in self.goals else objectives

    def build_population(
        self,
        genomes: Genomes,
        objectives: Floats,
        context: AuxiliaryStateHolder | None,
        violations: Floats | None = None,
    ) -> Population:
        """Return `genomes` with their `objectives`, a contiguous matrix that this may modify, and `violations`.

        An individual's value is the hypervolume that it dominates alone. The first call of a run stores the
        reference point in `context`. Without a reference point, all values are NaN.
        """
        reference = self.reference_point
        if context is not None and REFERENCE_POINT in context.auxiliary_state:
            reference = context.auxiliary_state[REFERENCE_POINT]
        elif context is not None:
            if reference is None:
                reference = self.estimate_reference_point(objectives, violations is not None)
            if reference is not None:
                context.auxiliary_state = context.auxiliary_state | {REFERENCE_POINT: reference}
        values = _measure_boxes(
            objectives, self.signs, self.signs * math.nan if reference is None else reference
        )
        columns = {OBJECTIVES: objectives} | ({} if violations is None else {VIOLATION: violations})
        return Population(genomes, values, values, columns)

    def estimate_reference_point(self, objectives: Floats, is_constrained: bool = False) -> Floats | None:
        """Return a round point just beyond the front of the random sample `objectives`, or None if all are undefined.

        It is at least as bad as the sample's median, since the sample's front can be narrower than the true one.
        The sample's worst would let one outlier make all hypervolumes nearly equal. It is used only if the problem
        `is_constrained`, when the feasible front can lie anywhere in the sample.
        """
        costs = self.to_costs(objectives[(np.abs(objectives) <= MAX_MAGNITUDE).all(axis=1)])
        if not len(costs):
            return None
        import moocore  # The web process calls this method, so it runs no kernel.

        front = costs if is_constrained else costs[moocore.is_nondominated(costs)]
        nadir = np.maximum(front.max(axis=0), np.median(costs, axis=0))
        spans = nadir - costs.min(axis=0)
        margins = np.where(spans > 1 / MAX_MAGNITUDE, spans, np.maximum(np.abs(nadir), 1)) / 10
        pairs = zip(nadir.tolist(), margins.tolist(), strict=True)
        return self.to_costs(
            np.array([round(cost + gap, -math.floor(math.log10(gap))) for cost, gap in pairs])
        )

    def rank_population(self, population: Population) -> Indices:
        """Return the front of each individual of `population`, from 0, by constrained dominance."""
        columns = population.columns
        if (ranks := columns.get(PARETO_RANK)) is not None:
            return ranks
        return compute_ranks(self.to_costs(columns[OBJECTIVES]), columns.get(VIOLATION))

    def find_front(self, population: Population) -> Indices:
        """Return the rows of `population` that are feasible, defined and non-dominated."""
        rows: Indices = (self.rank_population(population) == 0).nonzero()[0]
        columns = population.columns
        # The members of one front are alike in both respects.
        if not len(rows) or math.isnan(columns[OBJECTIVES][rows[0], 0]):
            return rows[:0]
        return rows[:0] if VIOLATION in columns and columns[VIOLATION][rows[0]] > 0 else rows

    def compute_hypervolume(self, objectives: Floats, reference_point: Floats) -> float:
        """Return the volume that the defined `objectives` dominate, up to `reference_point`."""
        return compute_hypervolume(self.to_costs(objectives), self.to_costs(reference_point))


@kernel
def _measure_boxes(objectives: Floats, signs: Floats, reference: Floats) -> Floats:
    """Return the volume between each row of `objectives` and `reference`. Fill the undefined rows with NaN."""
    volumes = np.ones(len(objectives))
    for row in range(len(objectives)):
        is_defined = True
        for objective in range(len(signs)):
            side = signs[objective] * (objectives[row, objective] - reference[objective])
            volumes[row] = 0.0 if side <= 0 or volumes[row] == 0 else volumes[row] * side
            is_defined &= abs(objectives[row, objective]) <= MAX_MAGNITUDE
        for objective in range(0 if is_defined else len(signs)):
            objectives[row, objective] = volumes[row] = math.nan
    return volumes
