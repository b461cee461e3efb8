"""The routes that evaluate a lesson step's expressions on its runs or its figure, and serve its images."""

import asyncio
from typing import Annotated

import numpy as np
import orjson
from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import FileResponse

from app.lessons.catalog import find_image, find_lesson
from app.lessons.facts import Facts, compute_run_facts
from app.lessons.lesson import Lesson, Step
from app.runs.job import RunJob
from app.runs.manager import RunManager
from app.runs.models import ConflictError
from app.settings import Settings
from app.web.dependencies import AppJobs, AppSettings, CurrentUser, UserTaskRunner, get_owned_job
from app.web.responses import JsonResponse
from app.web.responses.labs import StepOutcome
from app.workers import tasks

router = APIRouter(tags=["lessons"])

# An SVG file that is opened as a page runs no script.
_IMAGE_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox; frame-ancestors 'none'"
)


@router.get("/lesson-images/{key}", include_in_schema=False)
def get_image(key: str, settings: AppSettings) -> FileResponse:
    if (found_image := find_image(settings, key)) is None:
        raise HTTPException(404, "No lesson has this image. If its file has changed, reload the page.")
    file, media_type = found_image
    headers = {"Content-Security-Policy": _IMAGE_POLICY, "Cache-Control": "private, max-age=60"}
    return FileResponse(file, media_type=media_type, headers=headers)


async def load_lesson_with_step(settings: Settings, name: str, number: int) -> Lesson:
    """Return the lesson `name`. Raise a 404 unless it has a step `number`, counted from 1."""
    lesson = await asyncio.to_thread(find_lesson, settings, name)
    if not lesson or not 1 <= number <= len(lesson.steps):
        raise HTTPException(
            404, f"Lesson {name[:100]!r} has no step {number}. If its file has changed, reload the page."
        )
    return lesson


@router.get("/api/lessons/{name}/steps/{number}/outcome", response_model=StepOutcome)
async def get_outcome(
    name: str,
    number: int,
    jobs: AppJobs,
    settings: AppSettings,
    user: CurrentUser,
    run_task: UserTaskRunner,
    run: Annotated[tuple[str, ...], Query(description="The id of each of the step's runs.")] = (),
) -> JsonResponse:
    """Return the `numbers` of step `number`, and whether its claim `holds`. Each `run` must have finished."""
    step = (await load_lesson_with_step(settings, name, number)).steps[number - 1]
    if len(run) != len(step.scene.raw_configs):
        raise ConflictError(f"The step has {len(step.scene.raw_configs)} runs, not {len(run)}.")
    if step.scene.figure and not run:
        return JsonResponse(step.compute_outcome([await step.scene.figure.compute_facts(run_task)]))
    return JsonResponse(
        step.compute_outcome(
            [await _load_run_facts(await get_owned_job(run_id, jobs, user), step, jobs) for run_id in run]
        )
    )


async def _load_run_facts(job: RunJob, step: Step, jobs: RunManager) -> Facts:
    run = job.run
    if run.status != "finished" or not run.has_generation:
        raise ConflictError(f"The run is {run.status}. Only a finished run has an outcome.")
    records = np.concatenate([chunk async for chunk in job.read_history(run)])
    facts = compute_run_facts(
        records, job.config.problem.sign, run.stop_reason, run.best | orjson.loads(run.champion)
    )
    if step.uses_picture:
        replayed = await jobs.replay_service.seek_generation(job, run.generation)
        frame = await job.call_worker(tasks.encode_frame, replayed.cached_state, replayed.seconds)
        facts["picture"] = orjson.loads(frame)["picture"]
    return facts
