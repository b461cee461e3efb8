"""A stage observer that records one generation, by subpopulation."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.algorithms.add_ons.immigrants import IMMIGRATION_STAGE
from app.algorithms.base import RIVAL_STAGE
from app.core.arrays import BoolArray, Floats, Genomes, Indices, Plan
from app.core.derivation import SAMPLING_STAGE

NO_PARENT = -1
# The stages that modify a child after crossover.
IN_PLACE_STAGES = ("mutation", IMMIGRATION_STAGE, "local_search", "repair", "constraint_handling")
_VARIATION_STAGES = ("crossover", "birth", *IN_PLACE_STAGES)


@dataclass
class SubpopulationTrace:
    """The recorded stages of the whole population or of one island. Its plans use local row indices."""

    population_rows: Indices | None = None  # None: the whole population.
    plans: dict[str, Plan] = field(default_factory=dict)
    results: dict[str, NDArray[Any]] = field(default_factory=dict)
    # For position-tagged genes: the chromosomes under the keys `adults`, `crossed` and `children`, and any
    # `template` that decodes them. All other stages record decoded bit strings.
    genotypes: Plan = field(default_factory=dict)

    @cached_property
    def genomes(self) -> Genomes:
        if (random_genomes := self._find_plan_array("newcomers")) is not None:
            return random_genomes
        last_stage = [
            stage for stage in ("trials", SAMPLING_STAGE, *_VARIATION_STAGES) if stage in self.results
        ][-1]
        # A baseline algorithm stops evaluating at its target, so drop the unevaluated children.
        return self.results[last_stage][: len(self.values)]

    @cached_property
    def values(self) -> Floats:
        values = self._find_plan_array("values")
        return self.results["evaluation"] if values is None else values

    @cached_property
    def violations(self) -> Floats:
        violations = self._find_plan_array("violations")
        return np.zeros(len(self.values)) if violations is None else violations

    @cached_property
    def immigrant_flags(self) -> BoolArray:
        """For each child, whether a random immigrant replaced it after mutation."""
        plan = self.plans.get(IMMIGRATION_STAGE)
        return plan["replaced"] if plan else np.zeros(len(self.genomes), np.bool_)

    @cached_property
    def objectives(self) -> Floats:
        """The children's objectives. Only a multi-objective problem has them."""
        objectives = self._find_plan_array("objectives")
        assert objectives is not None
        return objectives

    @cached_property
    def survivors(self) -> Indices:
        """The survivors' indices in the concatenation of this subpopulation's parents and children."""
        survivors = self._find_plan_array("survivors")
        assert survivors is not None
        return survivors

    @cached_property
    def crossover_rows(self) -> Indices:
        """Each child's row in the crossover result, which is also its own parent's selection index."""
        count = len(self.genomes)
        return self.plans["birth"]["born"][:count] if "birth" in self.plans else np.arange(count)

    @cached_property
    def selected_parents(self) -> Indices:
        """The parents in the order of their selection."""
        return self.to_population_rows(self.results["selection"])

    def to_population_rows(self, local_indices: Indices) -> Indices:
        """Convert `local_indices` to rows of the whole population."""
        return local_indices if self.population_rows is None else self.population_rows[local_indices]

    def _find_plan_array(self, name: str) -> NDArray[Any] | None:
        return next((plan[name] for plan in self.plans.values() if name in plan), None)


class TraceRecorder:
    def __init__(self, records_rivals: bool = False) -> None:
        self._records_rivals = records_rivals
        self.subpopulations: list[SubpopulationTrace] = []
        self.migration: Plan | None = None

    def __call__(self, stage: str, plan: Plan, result: NDArray[Any]) -> None:
        if stage.startswith(RIVAL_STAGE) != self._records_rivals:
            return
        stage = stage.removeprefix(RIVAL_STAGE)
        if stage == "migration":
            self.migration = plan
        elif stage == "genotypes":
            self.subpopulations[-1].genotypes = plan
        elif stage == "island":
            self.subpopulations.append(SubpopulationTrace(plan["adults"]))
        else:
            self.subpopulations = self.subpopulations or [SubpopulationTrace()]
            self.subpopulations[-1].plans[stage] = plan
            self.subpopulations[-1].results[stage] = result.copy() if stage in _VARIATION_STAGES else result
