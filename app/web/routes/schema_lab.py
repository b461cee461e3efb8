"""REST routes for the schema theorem, positional bias and the two-armed bandit."""

from typing import Annotated

from fastapi import APIRouter, Query

from app.core.component import define_setting
from app.labs.bandit import BanditRequest, play_bandit
from app.labs.positional_bias import PositionalBiasRequest, measure_positional_bias
from app.labs.schema_theorem import SchemaPattern, SchemaSimulationRequest, simulate_schema
from app.runs.replay import schema_history
from app.web.dependencies import AppJobs, OwnedJob, UserTaskRunner
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.generations import SEEK_RESPONSES
from app.web.responses.labs import BanditGame, PositionalBias, RunSchemaHistory, SimulatedSchemaHistory
from app.web.routes.generations import SeekTimeout

router = APIRouter(prefix="/api", tags=["labs"], route_class=ThreadedRoute)


class SchemaHistoryQuery(SchemaPattern):
    help_text = "A schema, and the range of generations in which to measure it."
    first: int = define_setting(0, "First generation", "The start of the range.", ge=0)
    count: int = define_setting(1000, "Generations", "At most this many.", ge=1, le=10_000)
    wait: SeekTimeout = None


@router.get("/runs/{run_id}/schema", response_model=RunSchemaHistory, responses=SEEK_RESPONSES)
async def get_schema_history(
    job: OwnedJob, jobs: AppJobs, query: Annotated[SchemaHistoryQuery, Query()]
) -> JsonResponse:
    """Return the schema's instance count, fitness and theorem bound in `count` generations from `first`."""
    last = min(query.first + query.count - 1, job.run.generation)
    return JsonResponse(
        await schema_history.compute_schema_history(
            jobs.replay_service, job, query.pattern, query.first, last, query.wait
        )
    )


@router.post("/labs/schema", response_model=SimulatedSchemaHistory)
async def run_schema_simulation(request: SchemaSimulationRequest, run_task: UserTaskRunner) -> JsonResponse:
    """Simulate a schema's history in one run of the textbook GA, or its mean over several. Nothing is stored."""
    return JsonResponse(await simulate_schema(request, run_task))


@router.post("/labs/positional-bias", response_model=PositionalBias)
async def get_positional_bias(request: PositionalBiasRequest, run_task: UserTaskRunner) -> JsonResponse:
    """Return, per crossover and distance from 1, the probability that two genes come from the same parent."""
    return JsonResponse(await measure_positional_bias(request, run_task))


@router.post("/labs/bandit", response_model=BanditGame)
async def pull_bandit_arms(request: BanditRequest, run_task: UserTaskRunner) -> JsonResponse:
    """Return each pull's payout and, after the last, the arms' true probabilities and selection's result."""
    return JsonResponse(await play_bandit(request, run_task))
