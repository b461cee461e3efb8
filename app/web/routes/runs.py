"""REST routes for starting, reading and controlling runs."""

from typing import Annotated, Self

from fastapi import APIRouter, Query, Request, Response
from pydantic import model_validator

from app.config import Change, Name, RunConfig
from app.core.component import ConfigModel, define_setting
from app.core.errors import FieldValidationError
from app.core.stop import MAX_GENERATIONS
from app.core.subjective import MAX_CANDIDATES, Ratings
from app.engine.serialization import encode_json
from app.runs import repository
from app.runs.models import ACTIVE_STATUSES, Status
from app.web.dependencies import (
    AppDatabase,
    AppJobs,
    AppSettings,
    AppUsers,
    CurrentUser,
    OwnedJob,
    RequestIdempotencyKey,
    RootPath,
)
from app.web.query_parameters import NameFilter, OwnerFilter, PageSize, WaitSeconds
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.runs import ForkPreview, Run, RunPage

router = APIRouter(prefix="/api/runs", tags=["runs"], route_class=ThreadedRoute)

_FIRST_GENERATION_TIMEOUT_SECONDS = 30


class UpdateRunRequest(Change):
    help_text = "Changes to a run. Settings apply from the next generation, and are recorded as an edit."
    name: Name | None = define_setting(None, "Name", "A label for the list of runs.")


class RatingsRequest(ConfigModel):
    help_text = "A user's evaluation of a generation, as either `picks` or `ratings`."
    picks: list[int] | None = define_setting(
        None, "Picks", "The chosen individuals, from 0.", min_length=1, max_length=MAX_CANDIDATES
    )
    ratings: Ratings | None = define_setting(
        None, "Ratings", "One for each individual: 0 or more, and more is better."
    )

    def resolve_ratings(self, config: RunConfig, generation: int) -> list[float] | None:
        return config.convert_picks_to_ratings(self.picks, generation) if self.picks else self.ratings

    @model_validator(mode="after")
    def _check_picks_or_ratings(self) -> Self:
        if self.picks and self.ratings:
            raise FieldValidationError("ratings", "Give either picks or ratings, not both")
        return self


class ChoiceRequest(RatingsRequest):
    help_text = "The picks or ratings for the latest generation of a waiting run."
    generation: int = define_setting(
        ..., "Generation", "The generation that was rated.", ge=0, le=MAX_GENERATIONS
    )


class ForkRequest(RatingsRequest, UpdateRunRequest):
    help_text = "The generation at which to fork a run, and the settings that change from then on."
    generation: int = define_setting(
        ..., "Generation", "The last generation that the two share.", ge=0, le=MAX_GENERATIONS
    )
    paused: bool = define_setting(False, "Paused", "Wait at that generation.")


@router.post("", status_code=201, response_model=Run)
async def start_run(
    config: RunConfig,
    request: Request,
    jobs: AppJobs,
    user: CurrentUser,
    root: RootPath,
    scratch: Annotated[
        bool, Query(description="Omit the run from lists, and delete it once unused.")
    ] = False,
    key: RequestIdempotencyKey = None,
) -> JsonResponse:
    """Start a run in the background. Only `problem` is required."""
    job = await jobs.submit_run(config, user, scratch, key)
    request.app.state.warm_up.prefetch_kernels(config)
    if config.paused:
        await job.wait_while(lambda: job.run.best is None, _FIRST_GENERATION_TIMEOUT_SECONDS)
    return JsonResponse(job.run.to_json(root), 201, {"Location": f"{root}/api/runs/{job.run.id}"})


@router.get("", response_model=RunPage)
async def list_runs(
    settings: AppSettings,
    database: AppDatabase,
    users: AppUsers,
    root: RootPath,
    owner: OwnerFilter,
    status: Status | None = None,
    problem: Annotated[str | None, Query(description="A problem's kind.")] = None,
    q: NameFilter = "",
    cursor: Annotated[int | None, Query(ge=1, lt=2**62, description="The previous page's `next`.")] = None,
    limit: PageSize = 50,
    brief: Annotated[bool, Query(description="Omit the config, genome and solution.")] = False,
) -> JsonResponse:
    """List up to `limit` runs from `cursor`, newest first."""
    transact = database.run_transaction
    summaries, next_cursor = await transact(repository.list_runs, owner, status, problem, q, cursor, limit)
    if brief:
        items = [summary.to_summary_json(root) for summary in summaries]
    else:
        items, remaining_bytes = [], settings.max_body_bytes
        for count, summary in enumerate(summaries):
            if remaining_bytes <= 0:  # A page of large instances ends early, or it could take gigabytes.
                _, next_cursor = await transact(
                    repository.list_runs, owner, status, problem, q, cursor, count
                )
                break
            if run := await transact(repository.load_run, summary.id):
                items.append(run.to_json(root))
                remaining_bytes -= len(run.problem) + len(run.champion) + len(encode_json(run.config))
    users_by_id = users.by_id
    for item in items:
        item["owner_name"] = users_by_id[item["owner"]].name if item["owner"] in users_by_id else ""
    return JsonResponse({"items": items, "next": next_cursor})


@router.get("/{run_id}", response_model=Run)
async def get_run(job: OwnedJob, root: RootPath, wait: WaitSeconds = 0) -> JsonResponse:
    """Return the run, with its resolved config and its best individual."""
    if wait:
        await job.wait_while(lambda: job.run.status in ACTIVE_STATUSES, wait)
    return JsonResponse(
        job.run.to_json(root) | ({"waiting": job.outage_message} if job.outage_message else {})
    )


@router.patch("/{run_id}", response_model=Run)
async def update_run(patch: UpdateRunRequest, job: OwnedJob, root: RootPath) -> JsonResponse:
    """Rename a run, or change its pace, stop rules or parts of its algorithm."""
    change = patch.to_change()
    if change.model_fields_set:
        await job.apply_change(change)
    if "name" in patch.model_fields_set:
        await job.set_name(patch.name)
    return JsonResponse(job.run.to_json(root))


@router.delete("/{run_id}", status_code=204)
async def delete_run(job: OwnedJob) -> Response:
    """Delete the run and its history."""
    await job.delete()
    return Response(status_code=204)


@router.post("/{run_id}/pause", response_model=Run)
async def pause_run(job: OwnedJob, root: RootPath) -> JsonResponse:
    """Pause the run at its latest generation."""
    await job.pause()
    return JsonResponse(job.run.to_json(root))


@router.post("/{run_id}/resume", response_model=Run)
async def resume_run(job: OwnedJob, jobs: AppJobs, root: RootPath) -> JsonResponse:
    """Resume a paused run."""
    await jobs.resume_run(job)
    return JsonResponse(job.run.to_json(root))


@router.post("/{run_id}/step", response_model=Run)
async def step_run(job: OwnedJob, root: RootPath) -> JsonResponse:
    """Advance a paused run by one generation."""
    await job.step_generation()
    return JsonResponse(job.run.to_json(root))


@router.post("/{run_id}/choices", response_model=Run)
async def submit_ratings(choice: ChoiceRequest, job: OwnedJob, root: RootPath) -> JsonResponse:
    """Submit `picks` or `ratings` for a waiting run's `generation`. Respond once the next one is computed."""
    ratings = choice.resolve_ratings(job.config, choice.generation)
    if ratings is None:
        raise FieldValidationError("picks", "Either picks or ratings is required")
    await job.submit_ratings(choice.generation, ratings)
    return JsonResponse(job.run.to_json(root))


@router.post("/{run_id}/stop", response_model=Run)
async def stop_run(job: OwnedJob, root: RootPath) -> JsonResponse:
    """Finish the run at its latest generation, with the stop reason `person`."""
    await job.stop()
    return JsonResponse(job.run.to_json(root))


@router.post("/{run_id}/continue", response_model=Run)
async def continue_run(
    job: OwnedJob, jobs: AppJobs, root: RootPath, change: Change | None = None
) -> JsonResponse:
    """Continue an ended run. By default, double its generations (adding at least 100) and keep an unreached target."""
    await jobs.continue_run(job, change or Change())
    return JsonResponse(job.run.to_json(root))


@router.post("/{run_id}/forks", status_code=201, response_model=Run)
async def fork_run(
    fork: ForkRequest, job: OwnedJob, jobs: AppJobs, user: CurrentUser, root: RootPath
) -> JsonResponse:
    """Start a new run that shares this run's history up to `generation`."""
    ratings = fork.resolve_ratings(job.config, fork.generation)
    child = await jobs.fork_run(
        job, fork.generation, fork.to_change(), user, ratings, name=fork.name, paused=fork.paused
    )
    return JsonResponse(child.run.to_json(root), 201, {"Location": f"{root}/api/runs/{child.run.id}"})


@router.post("/{run_id}/forks/preview", response_model=ForkPreview)
async def preview_fork(fork: ForkRequest, job: OwnedJob) -> JsonResponse:
    """Return the settings for the fork's first generation. No run is started."""
    phase = (await job.build_edited_config(fork.to_change(), fork.generation + 1)).get_phase(
        fork.generation + 1
    )
    return JsonResponse(
        {"algorithm": phase.algorithm.model_dump(), "stop": phase.stop.model_dump(), "seed": phase.seed}
    )


@router.post("/{run_id}/cancel", response_model=Run)
async def cancel_run(job: OwnedJob, root: RootPath) -> JsonResponse:
    """Cancel the run. Its history and best individual are kept."""
    await job.cancel()
    return JsonResponse(job.run.to_json(root))
