"""REST routes that export and import complete runs."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import IO

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse

from app.runs.archive.reader import get_max_file_bytes
from app.runs.archive.recording import build_recording
from app.runs.archive.transfer import export_run, import_run
from app.runs.job import RunJob
from app.web.dependencies import AppJobs, CurrentUser, OwnedJob, RootPath
from app.web.responses import JsonResponse
from app.web.responses.runs import Run
from app.web.routes.files import FILE_BODY
from app.web.standalone import render_standalone_page

router = APIRouter(prefix="/api/runs", tags=["sharing"])


@router.get("/{run_id}/replay.html", response_class=HTMLResponse)
async def export_replay(job: OwnedJob, jobs: AppJobs) -> Response:
    """Export one HTML file that replays the run offline."""
    page = await asyncio.to_thread(
        render_standalone_page, job.run, await build_recording(job, jobs.replay_service)
    )
    return HTMLResponse(page, headers=_build_attachment_headers(job, "html"))


@router.get("/{run_id}/run.evoscope", response_class=StreamingResponse)
async def export_file(job: OwnedJob) -> Response:
    """Export the complete run as a file that another Evoscope server can import."""
    return await send_file(partial(export_run, job), _build_attachment_headers(job, "evoscope"))


@router.post("/import", status_code=201, openapi_extra={"requestBody": FILE_BODY}, response_model=Run)
async def import_file(request: Request, jobs: AppJobs, user: CurrentUser, root: RootPath) -> JsonResponse:
    """Import the run file in the request body as a run of the current user."""
    await jobs.services.check_admission(user, starts_job=False)  # Before the file is written to disk.
    async with receive_file(request, get_max_file_bytes(jobs.services.settings)) as file:
        run = (await import_run(jobs, file, user)).run
    return JsonResponse(run.to_json(root), 201, {"Location": f"{root}/api/runs/{run.id}"})


async def send_file(write_file: Callable[[IO[bytes]], Awaitable[None]], headers: dict[str, str]) -> Response:
    """Return a response with `headers` that streams what `write_file` writes to a temporary file."""
    file = TemporaryFile()  # noqa: SIM115 - the response closes it.
    await write_file(file)
    headers = headers | {"Content-Length": str(file.tell())}
    return StreamingResponse(_read_chunks(file), headers=headers, media_type="application/octet-stream")


@asynccontextmanager
async def receive_file(request: Request, max_bytes: int) -> AsyncIterator[IO[bytes]]:
    """Yield a temporary file with the body of `request`, which may have up to `max_bytes`."""
    request.state.max_body_bytes = max_bytes
    with TemporaryFile() as file:
        async for chunk in request.stream():
            await asyncio.to_thread(file.write, chunk)
        yield file


def _build_attachment_headers(job: RunJob, extension: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{job.run.kind}-{job.run.id}.{extension}"'}


def _read_chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(2**20):
            yield chunk
