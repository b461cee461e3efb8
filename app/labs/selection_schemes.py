"""One list of fitness values under several selection schemes."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from pydantic import field_validator

from app.config import Seed
from app.core.arrays import Floats
from app.core.component import ConfigModel, define_setting
from app.core.problem import Goal, Json
from app.labs import selection_pressure
from app.labs.task_runner import TaskRunner
from app.operators.selection import SELECTIONS
from app.operators.selection.base import Selection
from app.operators.selection.pairing import Pairing
from app.operators.selection.ranked import UniformSelection

MAX_VALUES, MAX_SCHEMES = 5000, 24

EXAMPLES = {
    "Early": [1] * 8 + [3, 6],
    "Late": [8] * 8 + [9, 10],
    "1 to 10": list(range(1, 11)),
    "Negative": [-5, -4, -2, -1, 0, 1, 3, 5],
}
DEFAULT_SCHEMES = sorted(
    (scheme.model_validate({}) for scheme in SELECTIONS.kinds.values()),
    key=lambda scheme: isinstance(
        scheme, Pairing | UniformSelection
    ),  # Schemes without selection pressure are last.
)


class SelectionRequest(ConfigModel):
    help_text = "Fitness values, and the schemes to try on them."
    values: list[float | None] = define_setting(
        ..., "Values", "One for each individual; null is undefined.", min_length=1, max_length=MAX_VALUES
    )
    goal: Goal = define_setting("max", "Goal", "Whether more or less is better.")
    selections: list[Annotated[Selection, SELECTIONS]] = define_setting(
        DEFAULT_SCHEMES, "Schemes", "The default is every kind.", min_length=1, max_length=MAX_SCHEMES
    )

    @field_validator("values")
    @classmethod
    def _require_defined_value(cls, values: list[float | None]) -> list[float | None]:
        if all(value is None for value in values):
            raise ValueError("At least one value must be a number")
        return values

    @property
    def fitness(self) -> Floats:
        return np.array(self.values, np.float64)

    @property
    def sign(self) -> float:
        return 1.0 if self.goal == "max" else -1.0

    async def run_for_each_scheme(
        self, run_task: TaskRunner, task: Callable[..., Json], *args: Any
    ) -> list[Json]:
        """Return the result of `task(scheme, *args)` for each scheme, with its title and settings."""
        return [
            {"title": scheme.title, "selection": scheme.model_dump()} | await run_task(task, scheme, *args)
            for scheme in self.selections
        ]


class TakeoverRequest(SelectionRequest):
    help_text = "Fitness values to select from again and again."
    generations: int = define_setting(30, "Generations", "How many rounds of selection.", ge=1, le=200)
    seed: Seed = define_setting(0, "Seed", "The same seed gives the same curves.")


def compute_probabilities(selection: Selection, fitness: Floats, sign: float, generation: int) -> Json:
    """Return each individual's probability under `selection`, and the shift that it applies to `fitness`."""
    return {
        "shares": selection.compute_probabilities(fitness, sign, generation),
        "shift": selection.compute_fitness_offset(fitness),
    }


async def compare_probabilities(request: SelectionRequest, run_task: TaskRunner) -> Json:
    """Return the selection probabilities of `request.values` under each scheme."""
    arguments = request.fitness, request.sign, 0
    return {"schemes": await request.run_for_each_scheme(run_task, compute_probabilities, *arguments)}


async def compare_landscapes(request: SelectionRequest, run_task: TaskRunner) -> Json:
    """Return a landscape that spans `request.values`, and its expected matings under each scheme."""
    landscape = selection_pressure.build_landscape(request.fitness, request.sign)
    schemes = await request.run_for_each_scheme(
        run_task, selection_pressure.compute_expected_matings, landscape, request.sign
    )
    return {"heights": landscape, "schemes": schemes}


async def compare_takeover(request: TakeoverRequest, run_task: TaskRunner) -> Json:
    """Return the takeover curve of `request.values` under each scheme."""
    arguments = request.fitness, request.sign, request.generations, request.seed
    schemes = await request.run_for_each_scheme(run_task, selection_pressure.simulate_takeover, *arguments)
    return {"threshold": selection_pressure.TAKEOVER_THRESHOLD, "schemes": schemes}
