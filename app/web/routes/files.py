"""REST routes that read a user's file into a problem, and write a run's best solution to one."""

import asyncio
import io
from typing import Annotated
from zipfile import BadZipFile, ZipFile

import orjson
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import PlainTextResponse

from app.core.errors import FieldValidationError, SizeLimitError
from app.engine.problem_files import check_export_format, encode_solution_file, import_problem
from app.formats.protocols import FileImporter
from app.problems import PROBLEMS
from app.runs.job import RunJob
from app.runs.models import ConflictError
from app.web.dependencies import AppSettings, OwnedJob, ProblemKind
from app.web.request_parsing import parse_upload
from app.web.responses import JsonResponse
from app.web.responses.imports import ImportedProblem

router = APIRouter(prefix="/api")

FILE_BODY = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


@router.post(
    "/problems/{kind}/import",
    tags=["problems"],
    openapi_extra={"requestBody": FILE_BODY},
    response_model=ImportedProblem,
)
async def import_file(
    problem: ProblemKind,
    settings: AppSettings,
    request: Request,
    filename: Annotated[str, Query(max_length=1000, description="The file's name.")] = "",
) -> JsonResponse:
    """Parse the file in the body as a problem of `kind`. Other query parameters override the response's `choices`."""
    if not issubclass(problem, FileImporter):
        raise HTTPException(404, f"Problem {problem.model_fields['kind'].default} does not import files.")
    options = {name: value for name, value in request.query_params.items() if name != "filename"}
    data, max_unpacked_bytes = await request.body(), settings.max_unpacked_bytes
    return await parse_upload(
        request, _parse_problem_file, problem, data, filename, options, max_unpacked_bytes
    )


@router.get("/runs/{run_id}/export/{format}", tags=["runs"], response_class=PlainTextResponse)
async def export_best(job: OwnedJob, format: str) -> Response:
    """Export the best solution so far as a file in `format`. The scene's `exports` lists the formats."""
    content = await asyncio.to_thread(_export_best_solution, job, format)
    headers = {"Content-Disposition": f'attachment; filename="{job.run.kind}-{job.run.id}.{format}"'}
    return Response(content, headers=headers, media_type="text/csv" if format == "csv" else "text/plain")


def _parse_problem_file(
    problem: type[FileImporter], data: bytes, filename: str, options: dict[str, str], max_unpacked_bytes: int
) -> JsonResponse:
    if _get_unpacked_size(data) > max_unpacked_bytes:
        limit = f"{max_unpacked_bytes:,} bytes (EVOSCOPE_MAX_UNPACKED_BYTES)"
        raise SizeLimitError("", f"The file's unpacked size exceeds this server's limit of {limit}")
    imported = import_problem(problem, data, filename, options)
    strongest_preset = PROBLEMS.kinds[imported.problem["kind"]].presets[0].name
    return JsonResponse(vars(imported) | {"preset": strongest_preset})


def _get_unpacked_size(data: bytes) -> int:
    try:
        return sum(member.file_size for member in ZipFile(io.BytesIO(data)).infolist())
    except BadZipFile, NotImplementedError, ValueError:  # Not a valid archive. The parser reports any error.
        return 0


def _export_best_solution(job: RunJob, format: str) -> bytes:
    run = job.run
    try:
        check_export_format(run.kind, format)
    except FieldValidationError as error:
        raise HTTPException(404, error.message) from None
    if run.best is None:
        raise ConflictError("The run has no best solution yet.")
    return encode_solution_file(job.config.problem, format, orjson.loads(run.champion))
