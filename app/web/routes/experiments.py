"""REST routes for experiments."""

import asyncio
from functools import partial
from typing import Annotated, Literal

import orjson
from fastapi import APIRouter, Depends, Query, Request, Response

from app.analysis.experiments.improvements import serialize_trial_details
from app.config import Pace, Seed
from app.core.component import ConfigModel, define_setting
from app.experiments import repository
from app.experiments.design import ComposedName, Design
from app.experiments.job import ExperimentJob
from app.experiments.transfer import export_archive, export_ioh, load_trials
from app.experiments.verification import check_trial
from app.runs.models import Status
from app.web.dependencies import (
    AppDatabase,
    AppExperiments,
    AppJobs,
    AppUsers,
    CurrentUser,
    RequestIdempotencyKey,
    RootPath,
)
from app.web.query_parameters import NameFilter, OwnerFilter, PageSize, WaitSeconds
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.experiments import (
    Experiment,
    ExperimentPage,
    ExperimentPreview,
    ExperimentSummary,
    TrialPage,
)
from app.web.responses.runs import Run
from app.web.routes.runs import start_run
from app.web.routes.transfer import send_file

router = APIRouter(prefix="/api/experiments", tags=["experiments"], route_class=ThreadedRoute)


async def get_owned_experiment(
    experiment_id: str, experiments: AppExperiments, user: CurrentUser
) -> ExperimentJob:
    return await experiments.get_job(experiment_id, user)


OwnedExperiment = Annotated[ExperimentJob, Depends(get_owned_experiment)]
Brief = Annotated[bool, Query(description="Omit each variant's `runs` and `config`.")]
Cursor = Annotated[int | None, Query(ge=0, lt=2**62, description="The previous page's `next`.")]
TrialLimit = Annotated[int, Query(ge=1, le=1000)]


class OpenTrialRequest(ConfigModel):
    help_text = "A trial to recompute as an ordinary run."
    variant: ComposedName = define_setting(..., "Variant", "Its variant's name.")
    seed: Seed = define_setting(..., "Seed", "Its seed.")
    pace: Pace | None = define_setting(None, "Pace", "Null is maximum speed.", unit="generations/s")
    paused: bool = define_setting(False, "Paused", "Wait at generation 0.")


@router.post("", status_code=201, response_model=Experiment)
async def start_experiment(
    design: Design,
    experiments: AppExperiments,
    user: CurrentUser,
    root: RootPath,
    key: RequestIdempotencyKey = None,
) -> Response:
    """Run named variants, a sweep or a search on the same seeds in the background."""
    job = await experiments.submit_experiment(design, user, key)
    response = await _build_results_response(job, root)
    response.status_code, response.headers["Location"] = 201, f"{root}/api/experiments/{job.summary.id}"
    return response


@router.post("/preview", response_model=ExperimentPreview)
async def preview_experiment(design: Design, experiments: AppExperiments, user: CurrentUser) -> JsonResponse:
    """Return the resolved config of each variant of the design. No experiment is started."""
    setup = await experiments.resolve_design(design, user)
    configs = {
        variant.name: {"problem": orjson.Fragment(setup.problems[variant.problem_hash])} | variant.config
        for variant in setup.variants
    }
    return JsonResponse(
        {"total": setup.count_trials(design.repeats), "order": list(configs), "variants": configs}
    )


@router.get("", response_model=ExperimentPage)
async def list_experiments(
    database: AppDatabase,
    users: AppUsers,
    root: RootPath,
    owner: OwnerFilter,
    status: Status | None = None,
    study: Annotated[str | None, Query(max_length=200)] = None,
    q: NameFilter = "",
    cursor: Cursor = None,
    limit: PageSize = 50,
) -> JsonResponse:
    """List up to `limit` experiment summaries from `cursor`, newest first."""
    summaries, next_cursor = await database.run_transaction(
        repository.list_experiments, owner, status, study, q, cursor, limit
    )
    users_by_id = users.by_id
    items = [
        summary.to_summary_json(root) | {"owner_name": users_by_id[summary.owner].name}
        for summary in summaries
    ]
    return JsonResponse({"items": items, "next": next_cursor})


@router.get("/{experiment_id}", response_model=Experiment)
async def get_experiment(
    job: OwnedExperiment, root: RootPath, wait: WaitSeconds = 0, brief: Brief = False
) -> Response:
    """Return the results so far: each variant's trials and statistics, and the tests between variants."""
    await job.wait_until_inactive(wait)
    return await _build_results_response(job, root, brief)


@router.get("/{experiment_id}/progress", response_model=ExperimentSummary)
async def get_progress(job: OwnedExperiment, root: RootPath, wait: WaitSeconds = 0) -> JsonResponse:
    """Return the status and the number of ended trials, without results."""
    await job.wait_until_inactive(wait)
    return JsonResponse(job.summary.to_summary_json(root) | job.outage_fields)


@router.get("/{experiment_id}/runs", response_model=TrialPage)
async def list_trials(
    job: OwnedExperiment,
    variant: str,
    cursor: Cursor = None,
    limit: TrialLimit = 100,
    details: Annotated[bool, Query(description="Add each trial's `best` and `curve`.")] = False,
) -> JsonResponse:
    """List up to `limit` ended trials of `variant` from `cursor`, in seed order."""
    trials = job.trials[variant_index := job.get_variant_index(variant)]
    seeds = sorted(seed for seed in trials if seed >= (cursor or 0))
    next_cursor = seeds[limit] if len(seeds) > limit else None
    if details:
        items = map(serialize_trial_details, await load_trials(job, variant_index, seeds[:limit]))
        return await asyncio.to_thread(lambda: JsonResponse({"items": list(items), "next": next_cursor}))
    return JsonResponse({"items": [trials[seed].to_row() for seed in seeds[:limit]], "next": next_cursor})


@router.post("/{experiment_id}/runs", status_code=201, response_model=Run)
async def open_trial(
    choice: OpenTrialRequest,
    request: Request,
    job: OwnedExperiment,
    jobs: AppJobs,
    user: CurrentUser,
    root: RootPath,
) -> JsonResponse:
    """Start a run that reproduces the trial of `variant` and `seed`. Respond with 409 if its result would differ."""
    config = await asyncio.to_thread(job.build_trial_config, choice.variant, choice.seed)
    await check_trial(job, jobs.services, user, job.get_variant_index(choice.variant), choice.seed)
    return await start_run(
        config.with_fields(pace=choice.pace, paused=choice.paused), request, jobs, user, root
    )


@router.get("/{experiment_id}/export", response_model=Experiment)
async def export_experiment(
    job: OwnedExperiment, root: RootPath, format: Literal["csv", "json", "ioh", "evoscope"] = "csv"
) -> Response:
    """Export the experiment in `format`: CSV, JSON, a zip for IOHanalyzer, or a file for another Evoscope."""
    if format in ("ioh", "evoscope"):
        response = await send_file(partial(export_ioh if format == "ioh" else export_archive, job), {})
    elif format == "json":
        response = await _build_results_response(job, root)
    else:  # Without the byte order mark, Excel garbles names with accents.
        report = await job.reporter.get_report(job.summary, job.trials)
        response = Response(
            (await asyncio.to_thread(report.to_csv)).encode("utf-8-sig"), media_type="text/csv"
        )
    extension = "ioh.zip" if format == "ioh" else format
    response.headers["Content-Disposition"] = f'attachment; filename="experiment-{job.id}.{extension}"'
    return response


@router.post("/{experiment_id}/pause", response_model=Experiment)
async def pause_experiment(job: OwnedExperiment, root: RootPath, brief: Brief = False) -> Response:
    """Pause the experiment, which releases its workers."""
    await job.set_status("paused", "paused")
    return await _build_results_response(job, root, brief)


@router.post("/{experiment_id}/resume", response_model=Experiment)
async def resume_experiment(
    job: OwnedExperiment, experiments: AppExperiments, root: RootPath, brief: Brief = False
) -> Response:
    """Resume a paused experiment."""
    await experiments.resume_experiment(job)
    return await _build_results_response(job, root, brief)


@router.post("/{experiment_id}/cancel", response_model=Experiment)
async def cancel_experiment(job: OwnedExperiment, root: RootPath, brief: Brief = False) -> Response:
    """Cancel the experiment. Its ended trials are kept."""
    await job.set_status("cancelled", "cancelled")
    return await _build_results_response(job, root, brief)


@router.delete("/{experiment_id}", status_code=204)
async def delete_experiment(job: OwnedExperiment) -> Response:
    """Delete the experiment and its trials. Runs that were opened from it are kept."""
    await job.delete()
    return Response(status_code=204)


async def _build_results_response(job: ExperimentJob, root: str, brief: bool = False) -> Response:
    report = await job.reporter.get_report(job.summary, job.trials)
    body = await asyncio.to_thread(report.to_json, root, brief, job.outage_fields)
    return Response(body, media_type="application/json")
