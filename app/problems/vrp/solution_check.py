"""The REST operation that evaluates a `.sol` file."""

from functools import cached_property
from typing import ClassVar, Self, TypedDict

from pydantic import ConfigDict, model_validator, with_config

from app.core.action import ProblemAction
from app.core.component import define_setting
from app.core.errors import prefix_field_path
from app.core.problem import Json
from app.problems.vrp.files.solutions import parse_routes
from app.problems.vrp.settings import VrpSettings
from app.problems.vrp.violations import list_violations

_MAX_SOLUTION_LENGTH = 100_000  # Twice that of the most customers, each on a route of its own.


@with_config(ConfigDict(extra="forbid"))
class SolutionCheckResult(TypedDict):
    """`solution` is in the format of a run's `best.solution`. `violations` is empty if it is feasible."""

    feasible: bool
    violations: list[str]
    solution: Json


class SolutionCheck(ProblemAction):
    help_text = "Measure the routes in a .sol file, and list the constraints that they violate."
    response_model: ClassVar[type] = SolutionCheckResult
    problem: VrpSettings = define_setting(..., "Problem", "Such as the `problem` that an import returns.")
    solution: str = define_setting(..., "Solution", "The text of the file.", max_length=_MAX_SOLUTION_LENGTH)

    def run(self) -> Json:
        solution = self.problem.describe_routes(self._routes)
        violations = [violation.message for violation in list_violations(self.problem.instance, solution)]
        return {"feasible": not violations, "violations": violations, "solution": solution}

    @cached_property
    def _routes(self) -> list[list[int]]:
        return parse_routes(self.solution, self.problem.instance.customer_count)

    @model_validator(mode="after")
    def _check_routes(self) -> Self:
        with prefix_field_path("solution"):
            _ = self._routes
        return self
