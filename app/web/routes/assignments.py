"""REST routes for setting assignments and reading their results."""

import asyncio
from typing import Annotated, Literal

import orjson
from fastapi import APIRouter, Query, Request, Response

from app.accounts.users import User, UserRegistry
from app.assignments import repository
from app.assignments.examples import EXAMPLES
from app.assignments.live_assignment import LiveAssignment
from app.assignments.masking import describe_search_space
from app.assignments.models import Assignment as StoredAssignment
from app.assignments.models import format_timestamp
from app.assignments.requests import AssignmentChange, AssignmentRequest
from app.assignments.standings import Standing
from app.core.problem import Json
from app.formats.text import format_csv
from app.web.dependencies import (
    AppAssignments,
    AppDatabase,
    AppUsers,
    CurrentUser,
    OwnedAssignment,
    RootPath,
    VisibleAssignment,
)
from app.web.query_parameters import PageSize
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.assignments import (
    AlgorithmPreview,
    Assignment,
    AssignmentExamples,
    AssignmentLeaderboard,
    AssignmentPage,
    Gradebook,
)
from app.web.routes.submissions import Cursor, build_preview, serialize_summary

router = APIRouter(prefix="/api", tags=["assignments"], route_class=ThreadedRoute)

_MARK_COLUMNS = ("name", "score", "rank", "late_score", "submissions", "pending", "nickname", "student")
_SUBMISSION_COLUMNS = {"submitted": "created", "external": "external", "url": "url"}


@router.post("/assignments", status_code=201, response_model=Assignment)
async def create_assignment(
    request: AssignmentRequest,
    assignments: AppAssignments,
    user: CurrentUser,
    users: AppUsers,
    root: RootPath,
) -> JsonResponse:
    """Set an assignment. Every token holder who has its `url` can submit to it."""
    live = await assignments.add_assignment(request, user)
    response = await get_assignment(live, user, users, root)
    response.status_code, response.headers["Location"] = 201, f"{root}/api/assignments/{live.assignment.id}"
    return response


@router.post("/assignments/preview", response_model=AlgorithmPreview)
async def preview_assignment(
    request: AssignmentRequest, assignments: AppAssignments, user: CurrentUser
) -> JsonResponse:
    """Check an assignment, and return its starting algorithm. Nothing is stored."""
    return await build_preview(assignments, await assignments.resolve_request(request, user), {}, user)


@router.get("/assignment-examples", response_model=AssignmentExamples)
async def list_examples() -> JsonResponse:
    """Return ready assignments, each as a body for `POST /api/assignments`."""
    return JsonResponse({"examples": EXAMPLES})


@router.get("/assignments", response_model=AssignmentPage)
async def list_assignments(
    database: AppDatabase,
    user: CurrentUser,
    users: AppUsers,
    root: RootPath,
    cursor: Cursor = None,
    limit: PageSize = 50,
) -> JsonResponse:
    """List your assignments, the host's, and those to which you have submitted, newest first."""
    items, next_cursor = await database.run_transaction(repository.list_assignments, user, cursor, limit)
    return JsonResponse(
        {"items": [_serialize_assignment(item, user, users, root) for item in items], "next": next_cursor}
    )


@router.get("/assignments/{assignment_id}", response_model=Assignment)
async def get_assignment(
    live: VisibleAssignment, user: CurrentUser, users: AppUsers, root: RootPath
) -> JsonResponse:
    """Return the assignment, with its problem."""
    genome = await asyncio.to_thread(lambda: describe_search_space(live.problem.genome))
    return JsonResponse(
        _serialize_assignment(live.assignment, user, users, root)
        | {"problem": orjson.Fragment(live.problem_json), "genome": genome}
    )


@router.patch("/assignments/{assignment_id}", response_model=Assignment)
async def update_assignment(
    change: AssignmentChange,
    live: OwnedAssignment,
    assignments: AppAssignments,
    user: CurrentUser,
    users: AppUsers,
    root: RootPath,
) -> JsonResponse:
    """Change the title, description, deadline or limit of submissions. Lateness follows the new deadline."""
    await assignments.update_assignment(live, change)
    return await get_assignment(live, user, users, root)


@router.delete("/assignments/{assignment_id}", status_code=204)
async def delete_assignment(live: OwnedAssignment, assignments: AppAssignments) -> Response:
    """Delete the assignment with all its submissions and marks."""
    await assignments.delete_assignment(live)
    return Response(status_code=204)


@router.get("/assignments/{assignment_id}/results", response_model=Gradebook)
async def get_results(
    request: Request,
    live: OwnedAssignment,
    users: AppUsers,
    root: RootPath,
    format: Literal["json", "csv"] = "json",
) -> Response:
    """Return each student's mark, as JSON or as CSV for a gradebook."""
    if format == "json":
        return JsonResponse({"items": [_serialize_mark(live, item, users, root) for item in live.standings]})
    site = request.app.state.services.settings.public_url or str(request.base_url)
    marks = [_serialize_mark(live, item, users, str(site).rstrip("/")) for item in live.standings]
    rows = [
        [mark[name] for name in _MARK_COLUMNS]
        + [(mark["submission"] or {}).get(name) for name in _SUBMISSION_COLUMNS.values()]
        for mark in sorted(marks, key=lambda mark: mark["name"].casefold())
    ]
    # Without the byte order mark, Excel garbles names with accents.
    content = format_csv([[*_MARK_COLUMNS, *_SUBMISSION_COLUMNS], *rows]).encode("utf-8-sig")
    headers = {"Content-Disposition": f'attachment; filename="assignment-{live.assignment.id}.csv"'}
    return Response(content, media_type="text/csv", headers=headers)


@router.get("/assignments/{assignment_id}/leaderboard", response_model=AssignmentLeaderboard)
async def get_leaderboard(
    live: VisibleAssignment, user: CurrentUser, limit: Annotated[int, Query(ge=1, le=2000)] = 20
) -> JsonResponse:
    """Return the `limit` best scores under nicknames, and your own."""
    standings = live.standings
    ranked = [standing for standing in standings if standing.rank]
    return JsonResponse(
        {
            "items": [_serialize_leader(standing) for standing in ranked[:limit]],
            "you": next(
                (_serialize_leader(standing) for standing in ranked if standing.student == user.id), None
            ),
            "students": len(standings),
            "submissions": sum(standing.submission_count for standing in standings),
            "pending": sum(standing.pending_count for standing in standings),
        }
    )


def _serialize_assignment(assignment: StoredAssignment, user: User, users: UserRegistry, root: str) -> Json:
    return {name: value for name, value in vars(assignment).items() if name != "owner"} | {
        "url": f"{root}/assignments/{assignment.id}",
        "owner_name": users.by_id[assignment.owner].name,
        "is_owner": user.can_access(assignment.owner),
        "is_past_deadline": assignment.is_late(format_timestamp()),
    }


def _serialize_mark(live: LiveAssignment, standing: Standing, users: UserRegistry, root: str) -> Json:
    return {
        "student": standing.student,
        "name": users.by_id[standing.student].name,
        "nickname": standing.nickname,
        "rank": standing.rank,
        "score": standing.score,
        "late_score": standing.best_late and standing.best_late.score,
        "submissions": standing.submission_count,
        "pending": standing.pending_count,
        "submission": standing.best and serialize_summary(live, standing.best, users, root),
    }


def _serialize_leader(standing: Standing) -> Json:
    is_external = bool(standing.best and standing.best.is_external)
    return {
        "rank": standing.rank,
        "nickname": standing.nickname,
        "score": standing.score,
        "external": is_external,
    }
