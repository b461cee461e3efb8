"""The base class of the built-in problems with several objectives."""

from abc import abstractmethod
from typing import Annotated, Any

from pydantic import Field

from app.core.arrays import Genes, Genomes
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.objectives import MAX_OBJECTIVES, ObjectiveSpace
from app.core.population import Population
from app.core.problem import EvaluationContext, Goal, Json, Measure, Preset, Problem
from app.core.state import State
from app.core.stop import StopCriteria

MAX_DISPLAYED_VARIABLES = 120
ALGORITHM_PRESETS: tuple[Preset, ...] = (
    Preset(
        "nsga2",
        "NSGA-II",
        "Non-dominated sorting, with crowding distance to spread the front.",
        {"kind": "nsga2"},
    ),
    Preset(
        "nsga3",
        "NSGA-III",
        "Non-dominated sorting, with reference directions to spread the front.",
        {"kind": "nsga3"},
    ),
    Preset(
        "moead",
        "MOEA/D",
        "Each individual solves its own Tchebycheff weighting of the objectives.",
        {"kind": "moead"},
    ),
)

ReferencePoint = Annotated[list[Annotated[float, Field(ge=-1e20, le=1e20)]], Field(max_length=MAX_OBJECTIVES)]


def define_reference_point(default_description: str) -> Any:
    """Return the setting `reference_point`, whose help ends with `default_description`."""
    description = (
        f"The corner from which hypervolume is measured, a number per objective. {default_description}"
    )
    return define_setting(None, "Reference point", description)


def check_reference_point(reference_point: list[float] | None, objective_count: int) -> None:
    if reference_point is not None and len(reference_point) != objective_count:
        raise FieldValidationError(
            "reference_point",
            f"reference_point must have a number for each of the {objective_count} objectives, "
            f"got {len(reference_point)}",
        )


class MultiObjectiveProblem(Problem):
    """A problem whose `objective` returns a matrix, with a row per genome and a column per objective."""

    presets = ALGORITHM_PRESETS
    gallery_preset = "nsga2"

    @property
    @abstractmethod
    def objective_space(self) -> ObjectiveSpace: ...

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Hypervolume")

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        function, data = self.objective
        return self.objective_space.build_population(genomes, function(genomes, data), context)

    def decode_solution(self, genes: Genes) -> Json:
        function, data = self.objective
        return {"objectives": function(genes[None], data)[0].tolist()}

    def build_frame_data(self, state: State) -> Json:
        return self.decode_solution(state.best.genes)

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(generations=250)
