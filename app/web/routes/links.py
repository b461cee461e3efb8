"""Read-only links: the routes that manage them, and those that a link's secret authorises."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response, WebSocket

from app.runs.job import RunJob
from app.runs.models import UnknownRunError
from app.web.dependencies import AppJobs, OwnedJob, RootPath
from app.web.middleware.default_headers import EMBEDDABLE_POLICY
from app.web.public_address import BrowserUrl, get_public_address
from app.web.responses import JsonResponse
from app.web.responses.generations import SEEK_RESPONSES
from app.web.responses.runs import Link, RunProgress
from app.web.responses.scenes import Frame
from app.web.routes import experiment_sharing
from app.web.routes.generations import Generation, get_frame
from app.web.routes.stream import stream_job
from app.web.templating import templates

router = APIRouter(tags=["sharing"])
router.include_router(experiment_sharing.router)

_SEEK_TIMEOUT_SECONDS = 0.25  # The replay time per anonymous request. Repeating the request continues it.


async def _get_linked_job(secret: str, jobs: AppJobs) -> RunJob:
    return await jobs.get_job(await jobs.links.get_job_id(secret))


LinkedJob = Annotated[RunJob, Depends(_get_linked_job)]


@router.put("/api/runs/{run_id}/link", response_model=Link)
async def create_link(job: OwnedJob, jobs: AppJobs, root: RootPath) -> JsonResponse:
    """Create a read-only link for the run, or return the existing one."""
    return _build_link_response(await jobs.links.create_link(job.run.id), root)


@router.get("/api/runs/{run_id}/link", response_model=Link)
async def get_link(job: OwnedJob, jobs: AppJobs, root: RootPath) -> JsonResponse:
    """Return the run's read-only link. `url` is null if it has none."""
    return _build_link_response(await jobs.links.get_secret(job.run.id), root)


@router.delete("/api/runs/{run_id}/link", status_code=204)
async def revoke_link(job: OwnedJob, jobs: AppJobs) -> Response:
    """Revoke the link permanently, and close its websockets."""
    await jobs.links.revoke_links(job_id=job.run.id)
    return Response(status_code=204)


@router.get("/api/address", response_model=Link)
def get_address(request: Request, seen: BrowserUrl = None) -> JsonResponse:
    """Return this server's public `url`, or null if none is known."""
    return JsonResponse({"url": get_public_address(request, seen).url})


@router.get("/watch/{secret}", include_in_schema=False)
async def render_watch_page(request: Request, secret: str, jobs: AppJobs, root: RootPath) -> Response:
    """Render the only page that other sites may embed. It has no control that clickjacking could abuse."""
    try:
        await jobs.links.get_job_id(secret)
    except UnknownRunError:
        secret = ""
    headers = {"Content-Security-Policy": EMBEDDABLE_POLICY, "X-Robots-Tag": "noindex"}
    context = {"root": root, "secret": secret}
    return templates.TemplateResponse(request, "watch.html", context, 200 if secret else 404, headers)


@router.get("/api/watch/{secret}", response_model=RunProgress)
async def get_linked_run(job: LinkedJob) -> JsonResponse:
    """Return the `status` and `generation` of the run linked by `secret`. No key is required."""
    return JsonResponse({"status": job.run.status, "generation": job.run.generation})


@router.get(
    "/api/watch/{secret}/generations/{generation}/frame", response_model=Frame, responses=SEEK_RESPONSES
)
async def get_linked_frame(job: LinkedJob, jobs: AppJobs, generation: Generation) -> JsonResponse:
    """Return the linked run's frame of `generation`, or 202 with the replay's progress. No key is required."""
    return await get_frame(
        job, await jobs.replay_service.seek_generation(job, generation, _SEEK_TIMEOUT_SECONDS)
    )


@router.websocket("/api/watch/{secret}/stream")
async def stream_linked_run(websocket: WebSocket, secret: str, jobs: AppJobs) -> None:
    await stream_job(
        websocket, partial(_get_linked_job, secret, jobs), jobs.links.get_revocation_event(secret)
    )


def _build_link_response(secret: str | None, root: str) -> JsonResponse:
    return JsonResponse({"url": secret and f"{root}/watch/{secret}"})
