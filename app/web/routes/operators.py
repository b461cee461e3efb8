"""REST routes that apply operators outside a run."""

import asyncio
from typing import Annotated

import numpy as np
from fastapi import APIRouter

from app.core.component import ConfigModel, define_setting, iter_plugins
from app.core.problem import Goal
from app.labs.manual_generation import ManualGenerationRequest, apply_manual_plan
from app.labs.manual_operators import list_manual_operators
from app.labs.selection_schemes import compute_probabilities
from app.operators.selection import SELECTIONS
from app.operators.selection.base import Selection
from app.operators.selection.proportional import Roulette
from app.web.dependencies import AppJobs, UserTaskRunner
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.explanations import Trace
from app.web.responses.labs import ManualOperators, SelectionProbabilities

router = APIRouter(prefix="/api", tags=["operators"], route_class=ThreadedRoute)


class WheelRequest(ConfigModel):
    help_text = "Objective values to compute selection probabilities for."
    values: list[float | None] = define_setting(
        ...,
        "Values",
        "One for each individual; null is undefined.",
        min_length=1,
        max_length=100_000,
        fail_fast=True,
    )
    goal: Goal = define_setting("max", "Goal", "Whether to maximise or minimise.")
    selection: Annotated[Selection, SELECTIONS] = define_setting(
        Roulette(), "Selection", "How parents are selected."
    )
    generation: int = define_setting(
        0, "Generation", "The parents' generation, for schedules.", ge=0, lt=2**53
    )


@router.post("/wheel", response_model=SelectionProbabilities)
async def get_selection_probabilities(request: WheelRequest, run_task: UserTaskRunner) -> JsonResponse:
    """Return the selection probability for each of `values`, and the `shift` that made negative ones positive."""
    values, sign = np.array(request.values, np.float64), 1.0 if request.goal == "max" else -1.0
    return JsonResponse(
        await run_task(compute_probabilities, request.selection, values, sign, request.generation)
    )


@router.get("/operators", response_model=ManualOperators)
async def list_operators() -> JsonResponse:
    """List the operators of the by-hand page by genome kind and stage, with their plan fields."""
    return JsonResponse({"genomes": list_manual_operators()})


@router.post("/operators/apply", response_model=Trace)
async def apply_operators(
    exercise: ManualGenerationRequest, jobs: AppJobs, run_task: UserTaskRunner
) -> JsonResponse:
    """Apply a manual plan to the request's genomes. An invalid offspring is returned with its `fault`."""
    validated_exercise = await asyncio.to_thread(exercise.parse_generation)
    timeout_seconds = jobs.services.get_task_timeout(any(iter_plugins(exercise)))
    return JsonResponse(await run_task(apply_manual_plan, validated_exercise, timeout=timeout_seconds))
