"""The FastAPI dependencies that routes share."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import Depends, Header, HTTPException, Request
from starlette.requests import HTTPConnection

from app.accounts.usage import UsageTracker
from app.accounts.users import User, UserRegistry
from app.assignments.live_assignment import LiveAssignment
from app.assignments.manager import AssignmentManager
from app.core.problem import Problem
from app.experiments.manager import ExperimentManager
from app.problems import PROBLEMS
from app.rooms.manager import RoomManager
from app.runs.idempotency import IdempotencyKey
from app.runs.job import RunJob
from app.runs.live_run import CURRENT_USER
from app.runs.manager import RunManager
from app.runs.services import Services
from app.settings import Settings
from app.storage.database import Database


async def _get_services(connection: HTTPConnection) -> Services:
    services: Services = connection.app.state.services
    return services


async def _get_settings(connection: HTTPConnection) -> Settings:
    return (await _get_services(connection)).settings


async def _get_database(connection: HTTPConnection) -> Database:
    return (await _get_services(connection)).database


async def _get_usage(connection: HTTPConnection) -> UsageTracker:
    return (await _get_services(connection)).usage


async def _get_users(connection: HTTPConnection) -> UserRegistry:
    return (await _get_services(connection)).users


async def _get_jobs(connection: HTTPConnection) -> RunManager:
    jobs: RunManager = connection.app.state.jobs
    return jobs


async def _get_experiments(connection: HTTPConnection) -> ExperimentManager:
    experiments: ExperimentManager = connection.app.state.experiments
    return experiments


async def _get_assignments(connection: HTTPConnection) -> AssignmentManager:
    assignments: AssignmentManager = connection.app.state.assignments
    return assignments


async def _get_rooms(connection: HTTPConnection) -> RoomManager:
    rooms: RoomManager = connection.app.state.rooms
    return rooms


async def _get_root_path(connection: HTTPConnection) -> str:
    return str(connection.scope.get("root_path", ""))


async def _get_current_user(connection: HTTPConnection) -> User:
    user: User = connection.state.user
    return user


CurrentUser = Annotated[User, Depends(_get_current_user)]  # Set by `AuthenticationMiddleware`.
AppSettings = Annotated[Settings, Depends(_get_settings)]
AppDatabase = Annotated[Database, Depends(_get_database)]
AppUsage = Annotated[UsageTracker, Depends(_get_usage)]
AppUsers = Annotated[UserRegistry, Depends(_get_users)]
AppJobs = Annotated[RunManager, Depends(_get_jobs)]
AppExperiments = Annotated[ExperimentManager, Depends(_get_experiments)]
AppAssignments = Annotated[AssignmentManager, Depends(_get_assignments)]
AppRooms = Annotated[RoomManager, Depends(_get_rooms)]
RootPath = Annotated[str, Depends(_get_root_path)]  # The sub-path that the app is served under, or "".


async def get_owned_job(run_id: str, jobs: AppJobs, user: CurrentUser) -> RunJob:
    CURRENT_USER.set(user)
    return await jobs.get_job(run_id, user)


OwnedJob = Annotated[RunJob, Depends(get_owned_job)]


async def _get_assignment(assignment_id: str, assignments: AppAssignments) -> LiveAssignment:
    return await assignments.get_assignment(assignment_id)


VisibleAssignment = Annotated[LiveAssignment, Depends(_get_assignment)]  # To every token holder.


async def _get_owned_assignment(live: VisibleAssignment, user: CurrentUser) -> LiveAssignment:
    if not user.can_access(live.assignment.owner):
        raise HTTPException(403, "Only the assignment's owner can do this.")
    return live


OwnedAssignment = Annotated[LiveAssignment, Depends(_get_owned_assignment)]


async def _read_idempotency_key(
    request: Request,
    user: CurrentUser,
    idempotency_key: Annotated[
        str | None,
        Header(
            min_length=1,
            max_length=255,
            description="Repeating a request with this key returns the same job.",
        ),
    ] = None,
) -> IdempotencyKey | None:
    if idempotency_key is None:
        return None
    digest = hashlib.sha256(f"{request.url.query}\n".encode())
    await asyncio.to_thread(digest.update, await request.body())
    return IdempotencyKey(user.id, idempotency_key, digest.hexdigest())


RequestIdempotencyKey = Annotated[IdempotencyKey | None, Depends(_read_idempotency_key)]


async def _get_problem_type(kind: str) -> type[Problem]:
    if kind not in PROBLEMS.kinds:
        raise HTTPException(
            404, f"Unknown problem {kind[:100]!r}; expected one of: {', '.join(PROBLEMS.kinds)}"
        )
    return PROBLEMS.kinds[kind]


ProblemKind = Annotated[type[Problem], Depends(_get_problem_type)]


async def _create_task_runner(
    services: Annotated[Services, Depends(_get_services)], user: CurrentUser
) -> Callable[..., Awaitable[Any]]:
    async def run_task(task: Callable[..., Any], *args: Any, timeout: float | None = None) -> Any:
        return await services.call_worker(user, task, *args, timeout=timeout)

    return run_task


# Runs a task in a worker, scheduled for and charged to the current user.
UserTaskRunner = Annotated[Callable[..., Awaitable[Any]], Depends(_create_task_runner)]
