"""Routes that share experiments: read-only links, and imports."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from app.experiments.archive_reader import MAX_FILE_BYTES
from app.experiments.job import ExperimentJob
from app.runs.models import UnknownRunError
from app.web.dependencies import AppExperiments, AppJobs, CurrentUser, RootPath
from app.web.middleware.default_headers import EMBEDDABLE_POLICY
from app.web.query_parameters import WaitSeconds
from app.web.responses import JsonResponse
from app.web.responses.experiments import Experiment, ExperimentSummary, TrialPage
from app.web.responses.runs import Link
from app.web.routes.experiments import Cursor, OwnedExperiment, TrialLimit, list_trials
from app.web.routes.files import FILE_BODY
from app.web.routes.transfer import receive_file
from app.web.templating import templates

router = APIRouter()  # `links.router` includes it.


async def _get_linked_experiment(secret: str, experiments: AppExperiments) -> ExperimentJob:
    return await experiments.get_job(await experiments.links.get_job_id(secret))


LinkedExperiment = Annotated[ExperimentJob, Depends(_get_linked_experiment)]


@router.post(
    "/api/experiments/import",
    status_code=201,
    openapi_extra={"requestBody": FILE_BODY},
    response_model=ExperimentSummary,
)
async def import_experiment(
    request: Request, experiments: AppExperiments, jobs: AppJobs, user: CurrentUser, root: RootPath
) -> JsonResponse:
    """Import the experiment file in the request body as an experiment of the current user."""
    await jobs.services.check_admission(user, starts_job=False)  # Before the file is written to disk.
    async with receive_file(request, MAX_FILE_BYTES) as file:
        summary = await experiments.import_experiment(file, user)
    return JsonResponse(
        summary.to_summary_json(root), 201, {"Location": f"{root}/api/experiments/{summary.id}"}
    )


@router.put("/api/experiments/{experiment_id}/link", response_model=Link)
async def create_experiment_link(
    job: OwnedExperiment, experiments: AppExperiments, root: RootPath
) -> JsonResponse:
    """Create a read-only link for the experiment, or return the existing one."""
    return _build_link_response(await experiments.links.create_link(job.id), root)


@router.get("/api/experiments/{experiment_id}/link", response_model=Link)
async def get_experiment_link(
    job: OwnedExperiment, experiments: AppExperiments, root: RootPath
) -> JsonResponse:
    """Return the experiment's read-only link. `url` is null if it has none."""
    return _build_link_response(await experiments.links.get_secret(job.id), root)


@router.delete("/api/experiments/{experiment_id}/link", status_code=204)
async def revoke_experiment_link(job: OwnedExperiment, experiments: AppExperiments) -> Response:
    """Revoke the link permanently."""
    await experiments.links.revoke_links(job_id=job.id)
    return Response(status_code=204)


@router.get("/watch/experiments/{secret}", include_in_schema=False)
async def render_linked_experiment_page(
    request: Request, secret: str, experiments: AppExperiments, root: RootPath
) -> Response:
    """Render the results for a link's holder. Other sites may embed the page, since it can change nothing."""
    try:
        await experiments.links.get_job_id(secret)
    except UnknownRunError:
        secret = ""
    headers = {"Content-Security-Policy": EMBEDDABLE_POLICY, "X-Robots-Tag": "noindex"}
    context = {"root": root, "secret": secret}
    return templates.TemplateResponse(
        request, "linked-experiment.html", context, 200 if secret else 404, headers
    )


@router.get("/api/watch/experiments/{secret}", response_model=Experiment)
async def get_linked_experiment(
    job: LinkedExperiment, secret: str, experiments: AppExperiments, root: RootPath, wait: WaitSeconds = 0
) -> Response:
    """Return the brief results of the experiment linked by `secret`. No key is required."""
    await job.wait_until_inactive(wait)
    await experiments.links.get_job_id(secret)  # The link may have been revoked during the wait.
    report = await job.reporter.get_report(job.summary, job.trials)
    body = await asyncio.to_thread(
        report.to_json, root, True, {"owner": "", "url": _get_link_path(secret, root)}
    )
    return Response(body, media_type="application/json")


@router.get("/api/watch/experiments/{secret}/runs", response_model=TrialPage)
async def list_linked_trials(
    job: LinkedExperiment, variant: str, cursor: Cursor = None, limit: TrialLimit = 100
) -> Response:
    """List up to `limit` ended trials of `variant` from `cursor`, without their genomes. No key is required."""
    return await list_trials(job, variant, cursor, limit)


def _get_link_path(secret: str, root: str) -> str:
    return f"{root}/watch/experiments/{secret}"


def _build_link_response(secret: str | None, root: str) -> JsonResponse:
    return JsonResponse({"url": secret and _get_link_path(secret, root)})
