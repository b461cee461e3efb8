"""The adapter from a `Declaration` to a `Problem` subclass."""

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from app.analysis.front import find_best_row
from app.core.arrays import Genomes
from app.core.objectives import OBJECTIVES, ObjectiveSpace
from app.core.population import Population
from app.core.problem import EvaluationContext, Json, Measure, Preset, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.own.displayed_problem import DisplayedProblem
from app.own.file import ProblemFile
from app.own.models import MAX_CACHED_CLASSES, create_declared_class
from app.own.presets import list_presets
from app.problems import PROBLEMS
from app.problems.multiobjective.base import ReferencePoint, check_reference_point, define_reference_point

GROUP, VIEW = "Your own", "own"


def is_custom_kind(kind: str) -> bool:
    return kind not in PROBLEMS.built_in


def get_view_name(kind: str) -> str:
    return VIEW if is_custom_kind(kind) else kind


class CustomProblem(DisplayedProblem):
    """The base of the classes that `create_problem_class` generates."""

    group = GROUP
    is_featured = True
    presets: ClassVar[tuple[Preset, ...]] = ()  # `create_problem_class` sets them.
    gallery_preset = "general"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild_problem, (self.file, self.declaration.kind, self.model_dump())


class CustomMultiObjectiveProblem(CustomProblem):
    """The base of the classes of declarations that have several objectives."""

    reference_point: ReferencePoint | None = define_reference_point(
        "Left empty, it is the declared one, or else it lies just beyond the front of generation 0."
    )

    @model_validator(mode="after")
    def _validate_reference_point(self) -> Self:
        check_reference_point(self.reference_point, len(self.declaration.objective_names))
        return self

    @cached_property
    def objective_space(self) -> ObjectiveSpace:
        declaration = self.declaration
        assert isinstance(declaration.goal, list)
        point = self.reference_point or declaration.reference_point
        return ObjectiveSpace(
            tuple(declaration.objective_names),
            tuple(declaration.goal),
            None if point is None else np.array(point),
        )

    @property
    def measure(self) -> Measure:
        return Measure("Hypervolume")

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        columns = super().evaluate_population(genomes, context).columns
        return self.objective_space.build_population(genomes, columns[OBJECTIVES], context).with_columns(
            columns
        )

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(target=self._target, generations=250)

    def build_frame_data(self, state: State) -> Json:
        """The front's view shows the population, so this holds only the best individual."""
        individual = state.population.select_rows(np.array([find_best_row(state)]))
        return super().build_frame_data(replace(state, population=individual))


@lru_cache(MAX_CACHED_CLASSES)
def create_problem_class(file: ProblemFile, name: str, kind: str | None = None) -> type[CustomProblem]:
    """Return the class of the problem `name` in `file`. Its `kind` is `name` by default."""
    declaration = next(declaration for declaration in file.declarations if declaration.kind == name)
    base = CustomMultiObjectiveProblem if declaration.objective_names else CustomProblem
    problem_class = create_declared_class(base, file, declaration, kind or name)
    problem_class.presets = list_presets(declaration)
    if declaration.objective_names or declaration.descriptors:
        problem_class.gallery_preset = problem_class.presets[0].name
    problem_class.constrained = declaration.constrained
    problem_class.relative = problem_class.dynamic = declaration.dynamic
    return problem_class


def _rebuild_problem(file: ProblemFile, name: str, settings: Json) -> Problem:
    return create_problem_class(file, name, settings["kind"]).model_validate(settings)
