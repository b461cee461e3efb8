"""The REST route through which an external algorithm posts its genomes."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends

from app.analysis.front import export_objectives
from app.assignments.external_trial import ID_SEPARATOR, ExternalTrial
from app.core.component import ConfigModel, GenomeRows, define_setting
from app.core.feasibility import export_violations
from app.core.stop import MAX_GENERATIONS
from app.runs.job import RunJob
from app.web.dependencies import AppAssignments, AppJobs, CurrentUser, get_owned_job
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.runs import BatchValues

router = APIRouter(prefix="/api/runs", tags=["runs"], route_class=ThreadedRoute)


class BatchRequest(ConfigModel):
    help_text = "The next generation of a run whose algorithm is `external`."
    genomes: GenomeRows = define_setting(
        ..., "Genomes", "A list of genes for each.", min_length=1, max_length=100_000
    )
    generation: int | None = define_setting(
        None,
        "Generation",
        "The batch's generation number. With it, a repeated request gets 409 instead of being counted twice.",
        ge=0,
        le=MAX_GENERATIONS,
    )


async def _get_batch_target(
    run_id: str, jobs: AppJobs, assignments: AppAssignments, user: CurrentUser
) -> RunJob | ExternalTrial:
    if ID_SEPARATOR in run_id:
        return await assignments.get_external_trial(run_id, user)
    return await get_owned_job(run_id, jobs, user)


@router.post("/{run_id}/evaluations", response_model=BatchValues)
async def submit_genomes(
    batch: BatchRequest, job: Annotated[RunJob | ExternalTrial, Depends(_get_batch_target)]
) -> JsonResponse:
    """Evaluate `genomes` as the next generation of a run, or of a submission's trial, and store them."""
    if isinstance(job, ExternalTrial):
        return JsonResponse(await job.evaluate_batch(batch.genomes, batch.generation))
    genomes = await asyncio.to_thread(lambda: job.config.problem.genome.parse_rows(batch.genomes, "genomes"))
    run, population = await job.submit_genomes(genomes, batch.generation)
    return JsonResponse(
        {"values": population.values, "generation": run.generation, "evaluations": run.evaluations}
        | {"status": run.status, "stop_reason": run.stop_reason}
        | export_violations(population)
        | export_objectives(population)
    )
