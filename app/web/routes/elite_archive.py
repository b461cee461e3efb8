"""The archive of a MAP-Elites run, as JSON or CSV."""

from typing import Literal

from fastapi import APIRouter, Response

from app.algorithms.map_elites import MapElites
from app.core.errors import FieldValidationError
from app.runs.replay import inspection
from app.web.dependencies import AppJobs, OwnedJob
from app.web.responses.generations import SEEK_RESPONSES, EliteArchive
from app.web.routes.generations import OptionalGeneration, SeekTimeout, create_document_response

router = APIRouter(prefix="/api/runs", tags=["runs"])


@router.get("/{run_id}/archive", response_model=EliteArchive, responses=SEEK_RESPONSES)
async def get_archive(
    job: OwnedJob,
    jobs: AppJobs,
    generation: OptionalGeneration = None,
    format: Literal["json", "csv"] = "json",
    wait: SeekTimeout = None,
) -> Response:
    """Return every elite of a `map_elites` run at `generation`, in `format`."""
    if not isinstance(job.config.algorithm, MapElites):
        raise FieldValidationError("", "Only a run whose algorithm.kind is 'map_elites' has an archive")
    generation = job.run.generation if generation is None else generation
    replayed = (await jobs.replay_service.seek_generation(job, generation, wait)).require_exact()
    document = await job.call_worker(inspection.encode_archive, replayed.cached_state, format)
    return create_document_response(document, format, f"archive-{job.run.id}-{generation}")
