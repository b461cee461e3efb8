"""The REST route that diagnoses a run."""

from typing import Annotated

from fastapi import APIRouter, Query

from app.runs.replay import inspection
from app.web.dependencies import AppJobs, OwnedJob
from app.web.responses import JsonResponse
from app.web.responses.generations import SEEK_RESPONSES, Diagnosis
from app.web.routes.generations import SeekTimeout

router = APIRouter(prefix="/api/runs", tags=["the past"])


@router.get("/{run_id}/diagnosis", response_model=Diagnosis, responses=SEEK_RESPONSES)
async def get_diagnosis(
    job: OwnedJob,
    jobs: AppJobs,
    generation: Annotated[int | None, Query(ge=0, description="The default is the latest.")] = None,
    wait: SeekTimeout = None,
) -> JsonResponse:
    """Return the findings at `generation`, each with its evidence and the body of a fork that applies a remedy."""
    if generation is None:
        async with job.lock:
            generation, state = job.run.generation, await job.load_state()
    else:
        state = (
            (await jobs.replay_service.seek_generation(job, generation, wait)).require_exact().cached_state
        )
    findings = await job.call_worker(inspection.diagnose_state, job.pack_config(), state) if state else []
    return JsonResponse({"generation": generation, "findings": findings})
