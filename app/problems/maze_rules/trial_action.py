"""The REST operation that tests an evolved program in unseen mazes."""

from typing import ClassVar, Self, TypedDict

from pydantic import ConfigDict, model_validator, with_config

from app.core.action import ProblemAction
from app.core.component import Gene, define_setting
from app.core.errors import FieldValidationError
from app.core.problem import Json
from app.problems.maze import frame_encoding
from app.problems.maze_rules.programs import MAX_NODES, create_program_genome
from app.problems.maze_rules.trial import MazeTestSet

_PROGRAM_GENOME = create_program_genome(MAX_NODES)


@with_config(ConfigDict(extra="forbid"))
class MazeAttempt(TypedDict):
    """A program's path through one maze. `route` has a digit for each move."""

    reached: bool
    actions: int
    route: str
    maze: Json


@with_config(ConfigDict(extra="forbid"))
class MazeTrialResult(TypedDict):
    """A program's results in mazes that it was not evolved in."""

    mazes: int
    solved: int
    marches: list[MazeAttempt]


class MazeTrial(MazeTestSet, ProblemAction):
    help_text = "Count the unseen mazes that a program solves, and return each maze with the program's path."
    response_model: ClassVar[type] = MazeTrialResult
    genome: list[Gene] = define_setting(..., "Genome", "Such as a run's `best.genome`.", max_length=MAX_NODES)

    def run(self) -> Json:
        result = self.evaluate_program(_PROGRAM_GENOME.from_json([self.genome])[0])
        for attempt, layout in zip(result["marches"], self.layouts, strict=True):
            attempt["maze"] = frame_encoding.encode_layout(layout)
        return result

    @model_validator(mode="after")
    def _check_genome(self) -> Self:
        if error := _PROGRAM_GENOME.get_validation_error(self.genome):
            raise FieldValidationError("genome", f"Not a program of this problem: {error}")
        return self
