"""REST routes that compare selection schemes on one list of fitness values."""

from fastapi import APIRouter

from app.labs.selection_schemes import (
    DEFAULT_SCHEMES,
    EXAMPLES,
    MAX_VALUES,
    SelectionRequest,
    TakeoverRequest,
    compare_landscapes,
    compare_probabilities,
    compare_takeover,
)
from app.runs.replay import inspection
from app.web.dependencies import OwnedJob, UserTaskRunner
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.generations import SEEK_RESPONSES, FitnessList
from app.web.responses.labs import (
    LandscapeComparison,
    ProbabilityComparison,
    SelectionLab,
    TakeoverComparison,
)
from app.web.routes.generations import ReplayedGeneration, SideQuery, validate_side

router = APIRouter(prefix="/api", tags=["labs"], route_class=ThreadedRoute)


@router.get("/labs/selection", response_model=SelectionLab)
def get_selection_lab() -> JsonResponse:
    """Return every selection scheme with its default settings, and example fitness values."""
    return JsonResponse(
        {"selections": [scheme.model_dump() for scheme in DEFAULT_SCHEMES], "examples": EXAMPLES}
    )


@router.post("/labs/shares", response_model=ProbabilityComparison)
async def get_probability_comparison(request: SelectionRequest, run_task: UserTaskRunner) -> JsonResponse:
    """Return each individual's selection probability under each scheme."""
    return JsonResponse(await compare_probabilities(request, run_task))


@router.post("/labs/landscape", response_model=LandscapeComparison)
async def get_landscape_comparison(request: SelectionRequest, run_task: UserTaskRunner) -> JsonResponse:
    """Return a landscape that spans the range of `values`, and each scheme's expected matings at each point."""
    return JsonResponse(await compare_landscapes(request, run_task))


@router.post("/labs/takeover", response_model=TakeoverComparison)
async def get_takeover_comparison(request: TakeoverRequest, run_task: UserTaskRunner) -> JsonResponse:
    """Return the takeover curve of the best individual under each scheme, without crossover or mutation."""
    return JsonResponse(await compare_takeover(request, run_task))


@router.get(
    "/runs/{run_id}/generations/{generation}/fitness", response_model=FitnessList, responses=SEEK_RESPONSES
)
async def get_fitness(job: OwnedJob, replayed: ReplayedGeneration, side: SideQuery = "first") -> JsonResponse:
    """Return the fitness in `generation`, as `values` and `goal` for the selection lab's routes."""
    return JsonResponse(
        await job.call_worker(
            inspection.sample_fitness_values,
            replayed.require_exact().cached_state,
            MAX_VALUES,
            validate_side(side, replayed),
        )
    )
