"""The part of a user's problem that a search needs."""

import math
import operator
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np
from pydantic import model_validator

from app.core.arrays import Floats, Genomes
from app.core.behavior import BehaviorSpace, Descriptor
from app.core.component import define_setting
from app.core.feasibility import compute_feasible_statistics
from app.core.genomes import Bits, Genome, Integers, Permutation, Reals
from app.core.metrics import Metric
from app.core.population import Population
from app.core.problem import EvaluationContext, Goal, Json, Measure, Objective, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.own.calls import ACTIVE_CACHE, FitnessCaller
from app.own.declarations import Declaration, Definition
from app.own.evaluation import METRIC_PREFIX
from app.own.file import ProblemFile
from app.own.loader import UserCode
from app.own.missing_code import MISSING_CODE
from app.own.presets import DESIGN_OPERATORS, is_design_problem

_DEFAULT_BIN_COUNTS = {1: 50, 2: 20, 3: 10, 4: 6, 5: 4, 6: 3, 7: 3, 8: 3}  # By the number of descriptors.


class DeclaredProblem(Problem):
    """The settings, the genome and the evaluation that `declaration` specifies."""

    file: ClassVar[ProblemFile]
    declaration: ClassVar[Declaration]

    version: str
    per_genome_calls: bool = define_setting(
        True,
        "Calls per genome",
        "Each genome is seeded and cached separately. Release 0.1.0 seeded each batch.",
        widget="none",
        exclude_if=operator.not_,
    )

    @model_validator(mode="before")
    @classmethod
    def _detect_stored_settings(cls, data: Any) -> Any:
        """Settings that hold a file's `version` but not `per_genome_calls` were stored by release 0.1.0."""
        is_stored = isinstance(data, dict) and "version" in data and cls.file.source
        return {"per_genome_calls": False} | data if is_stored else data

    @cached_property
    def fitness_caller(self) -> FitnessCaller:
        """It executes the file, so only workers may use it."""
        return FitnessCaller(*self._code_and_definition, self._settings, self.per_genome_calls)

    @property
    def is_evaluation_slow(self) -> bool:
        return (cache := ACTIVE_CACHE.get()) is not None and cache.is_slow

    def begin_step(self, seed: int, generation: int) -> None:
        self.fitness_caller.begin_step(seed, generation)

    @cached_property
    def genome(self) -> Genome:
        shape = self.declaration.genome
        if shape.kind == "integers":
            return Integers(shape.length, int(shape.low[0]), int(shape.high[0]))
        if shape.kind == "reals":
            bounds = [np.broadcast_to(bound, shape.length) for bound in (shape.low, shape.high)]
            return Reals(shape.length, np.array(bounds, np.float64, order="C"))
        return Bits(shape.length) if shape.kind == "bits" else Permutation(shape.length)

    @cached_property
    def objective(self) -> Objective:
        return lambda genomes, generation: self._evaluate_genomes(genomes, generation).values, 0

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        if self.dynamic and context:
            # The parents compete with `genomes`, so their values from an earlier generation will not do.
            context.reevaluate_parents(partial(self._evaluate_genomes, generation=context.generation))
        return self._evaluate_genomes(genomes, context.generation if context else 0)

    def get_metrics(self) -> tuple[Metric, ...]:
        return tuple(
            Metric(
                name,
                f"{name.replace('_', ' ').capitalize()} of the best",
                partial(self._compute_metric, name),
            )
            for name in self.declaration.metrics
        )

    @cached_property
    def behavior_space(self) -> BehaviorSpace | None:
        ranges = self.declaration.descriptors
        descriptors = tuple(
            Descriptor(name, name.replace("_", " ").capitalize(), low, high, _DEFAULT_BIN_COUNTS[len(ranges)])
            for name, (low, high) in ranges.items()
        )
        return BehaviorSpace(descriptors, self.measure.name, self.measure.unit) if ranges else None

    def measure_behavior(self, population: Population) -> tuple[Floats, Floats]:
        columns = [population.columns[METRIC_PREFIX + name] for name in self.declaration.descriptors]
        return np.column_stack(columns), population.values

    @property
    def direction(self) -> Goal:
        goal = self.declaration.goal
        return goal if isinstance(goal, str) else "max"  # Of the hypervolume.

    @property
    def measure(self) -> Measure:
        return Measure(self.declaration.measure, self.declaration.unit)

    def get_default_operators(self) -> Json:
        return DESIGN_OPERATORS if is_design_problem(self.declaration) else {}

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(target=self._target, generations=500)

    def get_reference_values(self) -> dict[str, float]:
        return {} if self._target is None else {"Target": self._target}

    def _evaluate_genomes(self, genomes: Genomes, generation: int) -> Population:
        """Call the user's code on `genomes`. Every evaluation goes through this method."""
        return self.fitness_caller.evaluate_population(genomes, generation)

    def _compute_metric(self, name: str, state: State) -> float:
        """Return the metric `name` of the best individual in `state.population`, or NaN if it is infeasible."""
        column = state.population.columns.get(METRIC_PREFIX + name)
        best_index, best_value = compute_feasible_statistics(state.population, self.sign)[:2]
        return math.nan if column is None or math.isnan(best_value) else float(column[best_index])

    @cached_property
    def _code_and_definition(self) -> tuple[UserCode, Definition]:
        """The loaded module and this problem's definition. It executes the file, so only workers may use it."""
        code = self.file.load_code()
        return code, code.definitions[self.file.declarations.index(self.declaration)]

    @cached_property
    def _settings(self) -> Json:
        excluded_names = {"kind", "version", "per_genome_calls", MISSING_CODE}
        return self.model_dump(
            exclude=excluded_names | ({"reference_point"} if self.objective_space else set())
        )

    @property
    def _target(self) -> float | None:
        """The declared target, or None if the settings differ from the declared defaults."""
        return (
            self.declaration.target if self._settings.items() <= self.declaration.settings.items() else None
        )
