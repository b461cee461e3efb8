"""The base classes of problems: `SearchProblem` for one generation, and `Problem` for a complete run."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.behavior import BehaviorSpace
from app.core.component import Component, ConfigModel
from app.core.errors import FieldValidationError
from app.core.evaluation_loop import EvaluationLoop
from app.core.feasibility import argsort_individuals
from app.core.genomes import Genome
from app.core.metrics import Metric
from app.core.objectives import ObjectiveSpace
from app.core.population import Population
from app.core.presentation import Presentation
from app.core.random import RngState
from app.core.state import AuxiliaryState
from app.core.stop import StopCriteria

Json = dict[str, Any]
Goal = Literal["max", "min"]
Objective = tuple[Callable[[Genomes, Any], Floats], Any]
# The gallery's sections.
GROUPS = ("Routes", "Strings", "Numbers", "Puzzles and schedules", "Programs and players", "Theory")


@dataclass(frozen=True)
class Preset:
    """A named configuration. A request's settings override it."""

    name: str
    title: str
    description: str
    algorithm: Json
    problem: Json = field(default_factory=dict)
    stop: Json | None = None
    pace: float | None = 10  # Generations per second in the browser. A REST job runs at maximum speed.
    by_genome: dict[str, Json] = field(default_factory=dict)  # Replaces `algorithm`, by genome kind.
    # The initial genomes, used only while the problem's settings equal `problem`.
    start: list[list[int]] | None = None

    def get_algorithm_settings(self, problem: Problem) -> Json:
        algorithm = {"kind": "genetic"} | self.by_genome.get(problem.genome.kind, self.algorithm)
        if self.start and problem.model_dump() == problem.model_validate(self.problem).model_dump():
            algorithm["first_population"] = {"kind": "given", "genomes": self.start}
        return algorithm


@dataclass(frozen=True)
class BuildingBlocks:
    genes: Genes  # The optimum.
    positions: Indices  # A row of positions for each block.


class Capability(Enum):
    """A feature that a problem can require. An algorithm must list it in `capabilities` to be offered."""

    RELATIVE_VALUES = auto()  # It never compares values from different generations.
    DYNAMIC_VALUES = auto()  # It keeps only individuals that pass through `EvaluationContext.parents`.
    RATINGS = auto()  # It takes a user's ratings as fitness.
    CONSTRAINTS = auto()  # It compares individuals by the column `VIOLATION` too, as `assign_fitness` does.
    MULTIPLE_OBJECTIVES = auto()  # It compares individuals by the column `OBJECTIVES`, not by value.


@dataclass(frozen=True)
class Measure:
    name: str
    unit: str = ""


@dataclass(slots=True)
class EvaluationContext:
    """The inputs of one step's evaluation and fitness assignment, besides the genomes.

    A problem may assign `parents` (after re-evaluating them) and `auxiliary_state`, and the step continues
    with the new objects. It must not modify the old ones, which belong to the previous state.
    """

    generation: int  # The generation being created.
    rng: RngState
    auxiliary_state: AuxiliaryState
    parents: Population | None = None  # The previous population, if it competes with the new genomes.
    extra_evaluations: int = 0  # Those besides one for each new genome, which the step must count too.

    def reevaluate_parents(self, evaluate: Callable[[Genomes], Population]) -> None:
        """Replace the values of `parents`, if there are any, with those from `evaluate`, and count the calls."""
        if (parents := self.parents) is not None:
            current = evaluate(parents.genomes)
            self.parents = current.with_columns(parents.columns | current.columns)
            self.extra_evaluations += len(parents)


class SearchProblem(ConfigModel):
    """What a generation and its trace use. `Problem` adds what a run needs."""

    # Values are comparable only within a generation, as they depend on opponents or on ratings.
    # `State.best` is then the best of the latest generation.
    relative: ClassVar[bool] = False
    dynamic: ClassVar[bool] = False  # Values are `relative` only in that they depend on the generation.
    subjective: ClassVar[bool] = False  # Fitness is a user's ratings, for which every generation waits.
    constrained: ClassVar[bool] = False  # `evaluate_population` adds the column `feasibility.VIOLATION`.

    @cached_property
    @abstractmethod
    def genome(self) -> Genome: ...

    @property
    @abstractmethod
    def direction(self) -> Goal: ...

    @property
    @abstractmethod
    def measure(self) -> Measure: ...

    @abstractmethod
    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        """Return `genomes` with their values and the problem's columns. `context` is None outside a run."""

    def assign_fitness(
        self, parents: Population, offspring: Population, context: EvaluationContext
    ) -> tuple[Population, Population]:
        """Return `parents` (empty in generation 0) and evaluated `offspring` with the fitness to select by."""
        return parents, offspring

    @property
    def objective_space(self) -> ObjectiveSpace | None:
        """The objectives, if there are several. `evaluate_population` then returns its `build_population`."""
        return None

    @cached_property
    def sign(self) -> float:
        return 1.0 if self.direction == "max" else -1.0

    @cached_property
    def fitness_sign(self) -> float:
        return self.sign

    def get_required_capabilities(self) -> set[Capability]:
        is_required = {
            Capability.RELATIVE_VALUES: self.relative and not self.dynamic,
            Capability.DYNAMIC_VALUES: self.dynamic,
            Capability.RATINGS: self.subjective,
            Capability.CONSTRAINTS: self.constrained,
            Capability.MULTIPLE_OBJECTIVES: self.objective_space is not None,
        }
        return {capability for capability in is_required if is_required[capability]}

    def get_default_operators(self) -> Json:
        """Return the genetic algorithm's operators, by field name, that suit this problem better than the genome's."""
        return {}

    def build_heuristic_genomes(self, count: int, rng: RngState) -> Genomes:
        """Return `count` diverse genomes from a construction heuristic. Overriding this is optional."""
        raise NotImplementedError

    @classmethod
    def has_heuristic(cls) -> bool:
        return cls.build_heuristic_genomes is not SearchProblem.build_heuristic_genomes

    def format_value(self, value: float) -> str:
        number = f"{value:,.0f}" if value == round(value) or abs(value) >= 1e5 else f"{value:,.6g}"
        return f"{number} {self.measure.unit}".strip()

    def format_score(self, value: float, violation: float = 0.0) -> str:
        """Return the text of an individual's `value`, which may be NaN, with a label if it has a `violation`."""
        text = self.format_value(value) if math.isfinite(value) else "undefined"
        return f"{text} (infeasible)" if violation else text

    def describe_phenotype(self, genes: Genes) -> str:
        """Return a short description of the phenotype of `genes`, or "" if it needs none."""
        return ""

    def sample_indices(self, population: Population, count: int) -> Indices:
        """Return at most `count` indices into `population`, evenly spaced in rank from best to worst."""
        ranks = np.linspace(0, len(population) - 1, min(count, len(population))).round().astype(np.int64)
        return argsort_individuals(population, self.sign)[ranks]


class Problem(Component, SearchProblem, Presentation):
    """A runnable problem. Validation runs no kernel: a worker builds lookup tables on first use."""

    presets: ClassVar[tuple[Preset, ...]]  # The first performs best, and is the default.
    # What `objective` measures if values are `relative`. Empty if there is no baseline.
    baseline_description: ClassVar[str] = ""
    # Whether the warm-up runs every algorithm on it, not only its presets. That is wasted on a Python simulation.
    has_full_warmup: ClassVar[bool] = True
    formula_field: ClassVar[str | None] = None  # The setting that `max_formula_length` limits.

    @cached_property
    @abstractmethod
    def objective(self) -> Objective:
        """A kernel `(genomes, data) -> values` and its `data`, separate so that other kernels can call it."""

    @abstractmethod
    def get_default_stop(self) -> StopCriteria:
        """Return finite stop criteria for a config that specifies none."""

    @cached_property
    def evaluation_loop(self) -> EvaluationLoop:
        """The loop over `objective` for algorithms that evaluate one genome at a time."""
        return EvaluationLoop(*self.objective)

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        """Apply `objective` to `genomes`. Override this to add columns or to use `context`."""
        function, data = self.objective
        values = function(genomes, data)
        return Population(genomes, values, values)

    def begin_step(self, seed: int, generation: int) -> None:
        """Prepare for the step that computes `generation` of a run with `seed`. A step can be repeated."""

    @property
    def is_evaluation_slow(self) -> bool:
        """Whether analyses must do without evaluations that the run itself did not make."""
        return False

    def get_metrics(self) -> tuple[Metric, ...]:
        """Return the metrics to record for every generation, whatever the algorithm."""
        return ()

    def get_trial_metric(self) -> Metric | None:
        """Return the error, one of `get_metrics`, that experiments minimise instead of comparing best values."""
        return None

    @cached_property
    def behavior_space(self) -> BehaviorSpace | None:
        """The behaviour descriptors, without which no quality-diversity algorithm is offered."""
        return None

    def measure_behavior(self, population: Population) -> tuple[Floats, Floats]:
        """Return a row of descriptors and a quality, in the direction `sign`, for each of the evaluated `population`."""
        raise NotImplementedError

    def check_stop(self, stop: StopCriteria) -> None:
        """Raise `FieldValidationError` if `stop` has a rule that is meaningless for this problem's values."""
        for rule in ("mean", "mean_stall", "deviation") if self.objective_space else ():
            if getattr(stop, rule) is not None:
                raise FieldValidationError(
                    rule,
                    f"{rule} cannot be used, since an individual of this problem has several objectives; "
                    "target and stall apply to the hypervolume",
                )
        for rule in ("target", "stall", "mean", "mean_stall") if self.relative else ():
            if getattr(stop, rule) is not None:
                raise FieldValidationError(
                    rule,
                    f"{rule} cannot be used, since this problem's values are relative to one generation; "
                    "stop by generations, evaluations or seconds",
                )

    def get_infeasibility_reason(self) -> str | None:
        """Return why the problem has no solution, or None. An infeasible problem can be edited but not run."""
        return None

    def get_building_blocks(self) -> BuildingBlocks | None:
        """Return the optimum's building blocks, or None if unknown. Only the idealised GA uses them."""
        return None
