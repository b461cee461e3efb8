"""The base class of search algorithms, and the compatibility checks for their operators."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Floats, Genomes, Plan
from app.core.component import Component, ComponentRegistry
from app.core.derivation import Derivation
from app.core.errors import FieldValidationError, prefix_field_path
from app.core.evaluation_budget import evaluate_within_budget
from app.core.feasibility import apply_feasibility_rules, export_violations
from app.core.genomes import Genome
from app.core.metrics import Metric
from app.core.population import Columns, Population
from app.core.problem import Capability, EvaluationContext, Json, Problem, SearchProblem
from app.core.random import RngState
from app.core.snapshot_source import SnapshotSource
from app.core.state import AuxiliaryState, State, StepResult
from app.core.stop import StopCriteria
from app.operators.plan import PlanField

# Called with each stage's name, plan and result. Later stages reuse the arrays, so it must copy what it keeps.
StageObserver = Callable[[str, Plan, NDArray[Any]], None]
RIVAL_STAGE = "rivals."  # The prefix of stage names for the second population of a co-evolution.


def null_observer(stage: str, plan: Plan, result: NDArray[Any]) -> None:
    return


def observe_evaluation(observer: StageObserver, parents: Population, offspring: Population) -> None:
    """Report the evaluated `offspring` to `observer`, with the fitness that `parents` now have."""
    if observer is not null_observer:
        plan = {"fitness": offspring.fitness, "adult_fitness": parents.fitness}
        observer("evaluation", plan | export_violations(offspring), offspring.values)


def check_elites(elites: int, population: int) -> None:
    if elites >= population:
        raise FieldValidationError(
            "elites", f"elites must be less than population ({population}), got {elites}"
        )


class Algorithm(Component):
    # Both are empty by default, so an algorithm is offered only for problems that it declares support for.
    genome_types: ClassVar[tuple[type[Genome], ...]] = ()
    capabilities: ClassVar[frozenset[Capability]] = frozenset()
    is_external: ClassVar[bool] = False  # Whether another program posts the genomes of each generation.
    # The plan arrays that no operator declares, by stage. Without an operator, the default is a row per offspring.
    plan_fields: ClassVar[Mapping[str, tuple[PlanField, ...]]] = {}

    @classmethod
    def is_compatible(cls, problem: Problem) -> bool:
        """Return whether this algorithm can run on `problem`. An override adds conditions to this result."""
        has_capabilities = problem.get_required_capabilities() <= cls.capabilities
        return has_capabilities and isinstance(problem.genome, cls.genome_types)

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        """Return the default settings that depend on `problem`."""
        return {}

    @classmethod
    def get_dependent_defaults(cls, raw_settings: Json) -> Json:
        """Return the defaults that depend on other settings in `raw_settings`."""
        return {}

    @classmethod
    def get_warmup_configs(cls) -> list[Json]:
        """Return settings that compile the kernels which no choice of operator reaches."""
        return []

    @classmethod
    def get_operator_choices(cls, problem: SearchProblem) -> dict[str, list[str]]:
        """Return the operator kinds compatible with `problem`, by field name. A field with none has no effect."""
        return {
            name: [
                kind for kind, operator in registry.kinds.items() if operator.is_compatible(problem.genome)
            ]
            for name, field in cls.model_fields.items()
            for registry in field.metadata
            if isinstance(registry, ComponentRegistry)
        }

    def resolve_defaults(self, problem: SearchProblem) -> Self:
        """Return a copy with defaults resolved for `problem`. Raise `FieldValidationError` if incompatible."""
        operators = {}
        for name, kinds in self.get_operator_choices(problem).items():
            operator = getattr(self, name)
            if not kinds and operator != type(self).model_fields[name].default:
                raise FieldValidationError(name, f"{name} has no effect on this problem; leave it out")
            # `kinds` lacks a plugin that is not in the current file, which is every plugin in a worker.
            is_offered = (
                operator.is_compatible(problem.genome) if operator.is_plugin else operator.kind in kinds
            )
            if kinds and not is_offered:
                raise FieldValidationError(
                    f"{name}.kind",
                    f"'{operator.kind}' is incompatible with this problem's genome ({problem.genome.kind}); "
                    f"compatible kinds: {', '.join(kinds)}",
                )
            with prefix_field_path(name):
                operators[name] = operator.resolve_defaults(problem.genome)
        return self.model_copy(update=operators)

    def check_initial_settings(self, problem: Problem) -> None:
        """Raise `FieldValidationError` for settings that are invalid for `problem` at generation 0 only."""

    def get_max_genome_count(self) -> int:
        """Return the peak number of genomes in a generation."""
        return max(self.get_genome_counts().values())

    def estimate_state_bytes(self, problem: Problem) -> int:
        """Return the approximate peak size of a state. An override adds large columns and auxiliary arrays."""
        genome = problem.genome
        return self.get_max_genome_count() * genome.length * np.dtype(genome.dtype).itemsize

    def get_metrics(self, problem: Problem) -> tuple[Metric, ...]:
        """Return the metrics to record for every generation, besides those of `problem`."""
        return ()

    def explain_offspring(
        self, parents: Population, offspring: Population, plans: Mapping[str, Plan], row: int
    ) -> Derivation:
        """Return the worked steps that made `row` of `offspring`, if the recorded `plans` have `SAMPLING_STAGE`."""
        raise NotImplementedError

    def compute_selection_fitness(self, problem: SearchProblem, population: Population) -> Floats:
        """Return the fitness by which parents are selected from `population`."""
        return population.fitness

    def format_fitness(self, fitness: float) -> str:
        """Return what `fitness` encodes in a multi-objective run, or "" if it says nothing about the objectives."""
        return ""

    def export_auxiliary_state(self, state: State) -> AuxiliaryState:
        """Return the auxiliary arrays without which `state` cannot be drawn, for a run file."""
        return {}

    def import_auxiliary_state(self, problem: Problem, source: SnapshotSource) -> AuxiliaryState:
        """Read from `source` what `export_auxiliary_state` returned."""
        return {}

    @abstractmethod
    def get_genome_counts(self) -> dict[str, int]:
        """Return the peak genome count for each setting name. `check_size` reports the first over the limit."""

    @abstractmethod
    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        """Create generation 0 for `problem`, or its first batch if that is slow (see `State.pending_count`)."""

    def continue_initialization(self, problem: Problem, state: State) -> StepResult:
        """Add the next batch to the incomplete generation 0 in `state`."""
        raise NotImplementedError

    @abstractmethod
    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        """Compute the generation after `state`. A sequential search ends its block as soon as `stop` holds."""

    def evaluate_offspring(
        self,
        problem: SearchProblem,
        genomes: Genomes,
        context: EvaluationContext,
        columns: Columns | None = None,
    ) -> tuple[Population, Population]:
        """Evaluate `genomes`, attach their inherited `columns`, and return the result of `assign_fitness`."""
        offspring = evaluate_within_budget(problem, genomes, context)
        if columns:
            offspring = offspring.with_columns(columns)
        parents = offspring.select_rows(slice(0)) if context.parents is None else context.parents
        return self.assign_fitness(problem, parents, offspring, context)

    def assign_fitness(
        self, problem: SearchProblem, parents: Population, offspring: Population, context: EvaluationContext
    ) -> tuple[Population, Population]:
        """Return `parents` and `offspring` with the fitness that survival and the next selection compare.

        An override ranks, shares or penalises the result of this method, in the direction of
        `problem.fitness_sign`. `parents` is empty in generation 0.
        """
        parents, offspring = problem.assign_fitness(parents, offspring, context)
        if problem.constrained:
            return self.handle_constraints(problem, parents, offspring, context)
        return parents, offspring

    def handle_constraints(
        self, problem: SearchProblem, parents: Population, offspring: Population, context: EvaluationContext
    ) -> tuple[Population, Population]:
        """Return `parents` and `offspring` with a new fitness for each infeasible individual."""
        return apply_feasibility_rules(parents, offspring, problem.fitness_sign)
