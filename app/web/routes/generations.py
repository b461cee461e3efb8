"""REST routes that inspect any generation of an active or ended run."""

from typing import Annotated

import orjson
from fastapi import APIRouter, Depends, HTTPException, Path, Query, Response

from app.analysis.population_table import TableOptions, Window
from app.analysis.sides import SideName, get_side_population
from app.core.errors import SizeLimitError
from app.core.problem import Json
from app.runs.replay import inspection
from app.runs.replay.service import ReplayResult
from app.web.dependencies import AppJobs, OwnedJob
from app.web.responses import JsonResponse
from app.web.responses.explanations import GenerationTrace
from app.web.responses.generations import SEEK_RESPONSES, IndividualDetails, PopulationTable
from app.web.responses.scenes import Frame
from app.workers import tasks

router = APIRouter(prefix="/api/runs/{run_id}/generations/{generation}", tags=["the past"])

MAX_RESPONSE_GENES = 2_000_000  # About 40 MB of JSON for reals.

Generation = Annotated[int, Path(ge=0)]
OptionalGeneration = Annotated[int | None, Query(ge=0, description="The default is the latest.")]
SeekTimeout = Annotated[
    float | None,
    Query(
        ge=0,
        le=60,
        description="Seconds after which an unfinished replay responds with 202 and its progress.",
    ),
]
SideQuery = Annotated[SideName, Query(description="In co-evolution, `rivals` is the second population.")]


async def _replay_generation(
    job: OwnedJob, jobs: AppJobs, generation: Generation, wait: SeekTimeout = None
) -> ReplayResult:
    return await jobs.replay_service.seek_generation(job, generation, wait)


ReplayedGeneration = Annotated[ReplayResult, Depends(_replay_generation)]


class TableQuery(TableOptions):
    side: SideQuery = "first"
    wait: SeekTimeout = None


class WindowQuery(Window):
    side: SideQuery = "first"
    wait: SeekTimeout = None


@router.get("", response_model=PopulationTable, responses=SEEK_RESPONSES)
async def get_population(
    job: OwnedJob, jobs: AppJobs, generation: Generation, table: Annotated[TableQuery, Query()]
) -> JsonResponse:
    """Return the genomes and objective values of `generation`."""
    replayed = await jobs.replay_service.seek_generation(job, generation, table.wait)
    _check_window_size(table, replayed, table.side)
    document = await job.call_worker(
        inspection.encode_population_table,
        job.pack_config(),
        replayed.cached_state,
        TableOptions(**table.model_dump(exclude={"wait", "side"})),
        _build_replay_metadata(replayed),
        validate_side(table.side, replayed),
    )
    return JsonResponse(orjson.Fragment(document))


@router.get("/explanation", response_model=GenerationTrace, responses=SEEK_RESPONSES)
async def get_explanation(
    job: OwnedJob, jobs: AppJobs, generation: Generation, query: Annotated[WindowQuery, Query()]
) -> JsonResponse:
    """Return the trace of `generation`: each offspring's parents, its operator plan and whether it survived."""
    job.run.check_reached(generation)
    replayed = (
        await jobs.replay_service.seek_generation(job, max(generation - 1, 0), query.wait)
    ).require_exact()
    window = Window(**query.model_dump(exclude={"wait", "side"}))
    document, record = await job.call_replay_task(
        inspection.encode_trace,
        job.pack_config(),
        replayed.cached_state,
        generation,
        window,
        validate_side(query.side, replayed),
    )
    await jobs.replay_service.check_record(job, record)
    return JsonResponse(orjson.Fragment(document))


@router.get("/frame", response_model=Frame, responses=SEEK_RESPONSES)
async def get_frame(job: OwnedJob, replayed: ReplayedGeneration) -> JsonResponse:
    """Return the frame of `generation`, as the stream sends it."""
    frame = await job.call_worker(tasks.encode_frame, replayed.cached_state, replayed.seconds)
    return JsonResponse(orjson.loads(frame) | _build_replay_metadata(replayed))


@router.get("/individuals/{index}", response_model=IndividualDetails, responses=SEEK_RESPONSES)
async def get_individual(
    job: OwnedJob, replayed: ReplayedGeneration, index: Annotated[int, Path(ge=0)], side: SideQuery = "first"
) -> JsonResponse:
    """Return individual `index` of `generation`: its genome, its decoded solution and a frame of it alone."""
    check_individual(index, replayed, side)
    document = await job.call_worker(
        inspection.encode_individual, job.pack_config(), replayed.cached_state, index, replayed.seconds, side
    )
    return JsonResponse(orjson.Fragment(document))


def _check_window_size(window: Window, replayed: ReplayResult, side: SideName) -> None:
    row_count, column_count = (
        get_side_population(replayed.state, side).genomes[window.rows, window.columns].shape
    )
    if row_count * column_count > MAX_RESPONSE_GENES:
        raise SizeLimitError(
            "count",
            f"{row_count:,} rows of {column_count:,} genes exceed the limit of {MAX_RESPONSE_GENES:,} genes in one "
            f"response; use count={max(MAX_RESPONSE_GENES // column_count, 1)} with first, or genes with first_gene",
        )


def create_document_response(document: bytes, format: str, stem: str) -> Response:
    """Return the encoded `document`, as the download `stem`.csv if `format` is "csv", and otherwise as JSON."""
    if format == "json":
        return Response(document, media_type="application/json")
    disposition = {"Content-Disposition": f'attachment; filename="{stem}.csv"'}
    return Response(document, headers=disposition, media_type="text/csv")


def check_individual(index: int, replayed: ReplayResult, side: SideName) -> None:
    if index >= (size := len(get_side_population(replayed.require_exact().state, side))):
        raise HTTPException(404, f"The individual's index must be from 0 to {size - 1}, got {index}.")


def validate_side(side: SideName, replayed: ReplayResult) -> SideName:
    """Return `side`, or raise an error if `replayed` has no such population. Call it before using a worker."""
    get_side_population(replayed.state, side)
    return side


def _build_replay_metadata(replayed: ReplayResult) -> Json:
    return {"generation": replayed.state.generation, "exact": replayed.is_exact} | (
        {} if replayed.is_exact else {"mismatch": replayed.mismatch}
    )
