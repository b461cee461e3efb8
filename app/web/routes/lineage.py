"""REST routes that trace lineage across generations."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from app.core.errors import FieldValidationError
from app.web.dependencies import AppJobs, OwnedJob
from app.web.responses import JsonResponse
from app.web.responses.generations import SEEK_RESPONSES, Ancestry, FounderLines
from app.web.routes.generations import (
    Generation,
    ReplayedGeneration,
    SeekTimeout,
    SideQuery,
    check_individual,
)

router = APIRouter(prefix="/api/runs/{run_id}/generations/{generation}", tags=["the past"])

DEFAULT_SPAN, MAX_SPAN, MAX_GENES = 200, 10_000, 2_000

Since = Annotated[
    int | None,
    Query(
        ge=0, description=f"The founders' generation. The default is {DEFAULT_SPAN} generations back, or 0."
    ),
]


@router.get("/individuals/{index}/ancestry", response_model=Ancestry, responses=SEEK_RESPONSES)
async def get_ancestry(
    job: OwnedJob,
    jobs: AppJobs,
    replayed: ReplayedGeneration,
    generation: Generation,
    index: Annotated[int, Path(ge=0)],
    since: Since = None,
    first_gene: Annotated[int, Query(ge=0, lt=2**31, description="How many genes to skip.")] = 0,
    genes: Annotated[int, Query(ge=1, le=MAX_GENES, description="At most this many genes.")] = MAX_GENES,
    wait: SeekTimeout = None,
    side: SideQuery = "first",
) -> JsonResponse:
    """Return the ancestry of individual `index` back to `since`, and the founder or change behind each gene."""
    check_individual(index, replayed, side)
    since = _resolve_founder_generation(generation, since)
    ancestry = await jobs.lineage_service.trace_ancestry(job, generation, index, since, wait, side)
    window = slice(first_gene, first_gene + genes)
    return JsonResponse({"generation": generation, "index": index, "since": since} | ancestry.to_json(window))


@router.get("/lines", response_model=FounderLines, responses=SEEK_RESPONSES)
async def get_founder_lines(
    job: OwnedJob,
    jobs: AppJobs,
    generation: Generation,
    since: Since = None,
    wait: SeekTimeout = None,
    side: SideQuery = "first",
) -> JsonResponse:
    """Return each founder's descendant counts from `since` until `generation` or takeover."""
    job.run.check_reached(generation)
    since = _resolve_founder_generation(generation, since)
    return JsonResponse(
        {"since": since}
        | (await jobs.lineage_service.trace_takeover(job, generation, since, wait, side)).to_json()
    )


def _resolve_founder_generation(generation: int, since: int | None) -> int:
    if since is None:
        return max(generation - DEFAULT_SPAN, 0)
    if not 0 <= generation - since <= MAX_SPAN:
        earliest = max(generation - MAX_SPAN, 0)
        raise FieldValidationError(
            "since", f"The founders' generation must be from {earliest:,} to {generation:,}, got {since:,}"
        )
    return since
