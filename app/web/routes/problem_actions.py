"""A REST route for each of the problems' `actions`."""

from fastapi import APIRouter

from app.core.action import ProblemAction
from app.problems import PROBLEMS
from app.web.dependencies import UserTaskRunner
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse

router = APIRouter(prefix="/api", tags=["problems"], route_class=ThreadedRoute)


def _add_route(kind: str, name: str, action_type: type[ProblemAction]) -> None:
    async def run_action(action: ProblemAction, run_task: UserTaskRunner) -> JsonResponse:
        return JsonResponse(await run_task(action_type.run, action))

    run_action.__annotations__["action"] = action_type  # FastAPI validates the body by this annotation.
    router.post(
        f"/problems/{kind}/{name}",
        name=f"run_{kind}_{name}",
        description=action_type.help_text,
        response_model=action_type.response_model,
    )(run_action)


for kind, problem in PROBLEMS.built_in.items():
    for name, action_type in problem.actions.items():
        _add_route(kind, name, action_type)
