"""The HTML pages of assignments."""

from fastapi import APIRouter, Request, Response

from app.runs.models import UnknownRunError
from app.web.dependencies import AppAssignments, CurrentUser
from app.web.templating import render_page

router = APIRouter(prefix="/assignments", include_in_schema=False)


@router.get("")
async def render_assignments_page(request: Request) -> Response:
    return render_page(request, "assignments")


@router.get("/new")
async def render_new_assignment_page(request: Request) -> Response:
    return render_page(request, "new-assignment")


@router.get("/{assignment_id}")
@router.get("/{assignment_id}/leaderboard")
async def render_assignment_page(
    request: Request, assignment_id: str, assignments: AppAssignments, user: CurrentUser
) -> Response:
    try:
        assignment = (await assignments.get_assignment(assignment_id)).assignment
    except UnknownRunError:
        return render_page(request, "not-found", 404)
    name = "assignment-leaderboard" if request.url.path.endswith("/leaderboard") else "assignment"
    return render_page(request, name, assignment=assignment, is_owner=user.can_access(assignment.owner))
