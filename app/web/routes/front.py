"""The Pareto front of a multi-objective run, as JSON or CSV."""

from typing import Literal

from fastapi import APIRouter, Response

from app.core.errors import FieldValidationError
from app.runs.models import ConflictError
from app.runs.replay import inspection
from app.web.dependencies import AppJobs, OwnedJob
from app.web.responses.generations import SEEK_RESPONSES, Front
from app.web.routes.generations import OptionalGeneration, SeekTimeout, create_document_response

router = APIRouter(prefix="/api/runs", tags=["runs"])


@router.get("/{run_id}/front", response_model=Front, responses=SEEK_RESPONSES)
async def get_front(
    job: OwnedJob,
    jobs: AppJobs,
    generation: OptionalGeneration = None,
    format: Literal["json", "csv"] = "json",
    wait: SeekTimeout = None,
) -> Response:
    """Return the feasible, non-dominated individuals of `generation` in `format`, and their hypervolume."""
    run = job.run
    if job.config.problem.objective_space is None and not job.config.problem.keeps_front:
        raise FieldValidationError(
            "", f"{run.kind} has one objective, so it has no front; read the run's best"
        )
    if not run.has_generation:
        raise ConflictError(f"The run is {run.status}, and has no generation yet.")
    generation = run.generation if generation is None else generation
    replayed = await jobs.replay_service.seek_generation(job, generation, wait)
    if replayed.state.generation != generation:  # A stored generation serves even if it cannot be recomputed.
        replayed.require_exact()
    document = await job.call_worker(inspection.encode_front, replayed.cached_state, format)
    return create_document_response(document, format, f"front-{run.id}-{generation}")
