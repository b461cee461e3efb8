"""The figures that a step can show. Each is a lab's request, and its facts are that lab's result as JSON."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Any, Literal, Self

import orjson
from pydantic import BaseModel, ConfigDict, model_validator

from app.core.component import ConfigModel
from app.core.problem import Json
from app.engine.serialization import encode_json
from app.labs.bandit import BanditRequest, play_bandit
from app.labs.manual_generation import ManualGenerationRequest, apply_manual_plan
from app.labs.positional_bias import PositionalBiasRequest, measure_positional_bias
from app.labs.schema_theorem import SchemaSimulationRequest, simulate_schema
from app.labs.selection_schemes import (
    SelectionRequest,
    TakeoverRequest,
    compare_landscapes,
    compare_probabilities,
    compare_takeover,
)
from app.labs.task_runner import TaskRunner
from app.lessons.facts import Facts


class EmptyRequest(ConfigModel):
    help_text = "The request of a figure that has no settings."


async def _apply_exercise(exercise: ManualGenerationRequest, run_task: TaskRunner) -> Json:
    trace: Json = await run_task(apply_manual_plan, exercise.parse_generation())
    return trace


_FIGURE_KINDS: dict[str, tuple[type[ConfigModel], Callable[[Any, TaskRunner], Awaitable[Json]] | None]] = {
    "walk": (EmptyRequest, None),
    "by_hand": (ManualGenerationRequest, _apply_exercise),
    "shares": (SelectionRequest, compare_probabilities),
    "landscape": (SelectionRequest, compare_landscapes),
    "takeover": (TakeoverRequest, compare_takeover),
    "schema": (SchemaSimulationRequest, simulate_schema),
    "positional_bias": (PositionalBiasRequest, measure_positional_bias),
    "bandit": (BanditRequest, play_bandit),
}


class Figure(BaseModel):
    """A figure of one `kind`. Its extra fields form the lab's request."""

    model_config = ConfigDict(extra="allow")

    kind: Literal[tuple(_FIGURE_KINDS)]  # type: ignore[valid-type]
    stages: list[str] = []  # For `walk` and `by_hand`: the stages that the presenter steps through.
    first_label: int = 0  # For `by_hand`: the label of a permutation's allele 0.

    @cached_property
    def request(self) -> ConfigModel:
        return _FIGURE_KINDS[self.kind][0].model_validate(self.model_extra)

    async def compute_facts(self, run_task: TaskRunner) -> Facts:
        compute = _FIGURE_KINDS[self.kind][1]
        return orjson.loads(encode_json(await compute(self.request, run_task))) if compute else {}

    @model_validator(mode="after")
    def _check_request(self) -> Self:
        if isinstance(self.request, ManualGenerationRequest):
            self.request.parse_generation()
        return self
