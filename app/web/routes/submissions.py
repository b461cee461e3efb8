"""REST routes for submissions to an assignment. None changes or deletes one."""

import asyncio
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query

from app.accounts.users import User, UserRegistry
from app.assignments.external_trial import ID_SEPARATOR, ExternalTrial, is_closed
from app.assignments.live_assignment import LiveAssignment
from app.assignments.live_submission import LiveSubmission
from app.assignments.manager import AssignmentManager
from app.assignments.models import SubmissionSummary
from app.assignments.requests import SubmissionRequest
from app.assignments.resolution import list_permitted_choices
from app.config import Pace, Seed
from app.core.component import ConfigModel, define_setting
from app.core.problem import Json
from app.web.dependencies import (
    AppAssignments,
    AppJobs,
    AppUsers,
    CurrentUser,
    RequestIdempotencyKey,
    RootPath,
    VisibleAssignment,
)
from app.web.query_parameters import PageSize, WaitSeconds
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.assignments import AlgorithmPreview, Submission, SubmissionPage
from app.web.responses.runs import Run

router = APIRouter(
    prefix="/api/assignments/{assignment_id}/submissions", tags=["assignments"], route_class=ThreadedRoute
)


async def _get_visible_submission(
    submission_id: str, live: VisibleAssignment, assignments: AppAssignments, user: CurrentUser
) -> LiveSubmission:
    return await assignments.get_submission(live, submission_id, user)


VisibleSubmission = Annotated[LiveSubmission, Depends(_get_visible_submission)]
Cursor = Annotated[int | None, Query(ge=1, lt=2**62, description="The previous page's `next`.")]


class OpenSubmissionRequest(ConfigModel):
    help_text = "A trial of a submission to recompute as an ordinary run."
    seed: Seed = define_setting(..., "Seed", "One of the assignment's seeds.")
    pace: Pace | None = define_setting(None, "Pace", "Null is maximum speed.", unit="generations/s")


@router.post("", status_code=201, response_model=Submission)
async def create_submission(
    request: SubmissionRequest,
    live: VisibleAssignment,
    assignments: AppAssignments,
    user: CurrentUser,
    users: AppUsers,
    root: RootPath,
    key: RequestIdempotencyKey = None,
) -> JsonResponse:
    """Run `algorithm` once on each seed, on the assignment's problem and budget. It is stored before the response."""
    job = await assignments.add_submission(live, request.algorithm, user, key)
    location = f"{root}/api/assignments/{live.assignment.id}/submissions/{job.id}"
    return JsonResponse(_serialize_submission(job, users, root), 201, {"Location": location})


@router.post("/preview", response_model=AlgorithmPreview)
async def preview_submission(
    request: SubmissionRequest, live: VisibleAssignment, assignments: AppAssignments, user: CurrentUser
) -> JsonResponse:
    """Check and resolve `algorithm`. Nothing is submitted."""
    return await build_preview(assignments, live, request.algorithm, user)


@router.get("", response_model=SubmissionPage)
async def list_submissions(
    live: VisibleAssignment,
    user: CurrentUser,
    users: AppUsers,
    root: RootPath,
    student: Annotated[str | None, Query(description="For the assignment's owner: one student's id.")] = None,
    cursor: Cursor = None,
    limit: PageSize = 50,
) -> JsonResponse:
    """List your submissions, or everyone's if you own the assignment, newest first."""
    student = student if user.can_access(live.assignment.owner) else user.id
    summaries = (live.list_submissions(student) if student else list(live.submissions.values()))[:cursor]
    return JsonResponse(
        {
            "items": [
                serialize_summary(live, summary, users, root) for summary in summaries[: -limit - 1 : -1]
            ],
            "next": len(summaries) - limit if len(summaries) > limit else None,
            "remaining": live.count_remaining_submissions(user.id),
        }
    )


@router.get("/{submission_id}", response_model=Submission)
async def get_submission(
    job: VisibleSubmission, users: AppUsers, root: RootPath, wait: WaitSeconds = 0
) -> JsonResponse:
    """Return the submission's `status`, its `score` (the median best value) and its `trials`."""
    await job.wait_until_inactive(wait)
    return JsonResponse(_serialize_submission(job, users, root))


@router.post("/{submission_id}/runs", status_code=201, response_model=Run)
async def open_trial(
    request: OpenSubmissionRequest, job: VisibleSubmission, jobs: AppJobs, user: CurrentUser, root: RootPath
) -> JsonResponse:
    """Start a run of your own that reproduces the trial of `seed`. Nothing done to that run changes a mark."""
    is_external, trial_index = job.submission.is_external, job.get_trial_index(request.seed)
    if is_external and not user.can_access(job.live_assignment.assignment.owner):
        raise HTTPException(
            403, "Only the assignment's owner opens an external trial, since the run shows its mask."
        )
    config = await asyncio.to_thread(job.build_trial_config, trial_index)
    run_job = await jobs.submit_run(config.with_fields(pace=None if is_external else request.pace), user)
    if is_external:
        jobs.services.spawn_task(ExternalTrial(job, trial_index, jobs.services).replay_batches(run_job))
    return JsonResponse(run_job.run.to_json(root), 201, {"Location": f"{root}/api/runs/{run_job.run.id}"})


async def build_preview(
    assignments: AssignmentManager, live: LiveAssignment, raw_algorithm: Json, user: User
) -> JsonResponse:
    """Return `raw_algorithm` as `live` resolves it for `user`, with what a form needs to show it."""
    config = await assignments.resolve_algorithm(live, raw_algorithm, user)
    return JsonResponse(
        {
            "algorithm": config.algorithm.model_dump(),
            "choices": await asyncio.to_thread(list_permitted_choices, live.assignment, config),
            "genome": config.problem.genome.build_scene_data(),
            "goal": config.problem.direction,
            "measure": asdict(config.problem.measure),
        }
    )


def serialize_summary(
    live: LiveAssignment, summary: SubmissionSummary, users: UserRegistry, root: str
) -> Json:
    assignment = live.assignment
    is_ended = summary.is_external and is_closed(assignment, summary)
    return {
        "id": summary.id,
        "url": f"{root}/assignments/{assignment.id}?submission={summary.id}",
        "student": summary.student,
        "name": users.by_id[summary.student].name,
        "nickname": summary.nickname,
        "created": summary.created,
        "late": assignment.is_late(summary.created),
        "external": summary.is_external,
        "status": "finished" if is_ended else summary.status,
        "score": summary.score,
    }


def _serialize_submission(job: LiveSubmission, users: UserRegistry, root: str) -> Json:
    submission = job.submission
    return serialize_summary(job.live_assignment, submission, users, root) | {
        "algorithm": submission.config["algorithm"],
        "trials": [
            asdict(trial) | {"run": f"{job.id}{ID_SEPARATOR}{index}" if submission.is_external else None}
            for index, trial in enumerate(submission.trials)
        ],
        "error": submission.error,
        "engine": submission.engine,
    }
