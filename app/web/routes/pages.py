"""The HTML pages. Each page's script loads its content from the REST API."""

from itertools import pairwise
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.exception_handlers import http_exception_handler

from app.accounts.users import Quota
from app.lessons import catalog
from app.runs.models import UnknownRunError
from app.web.dependencies import AppExperiments, AppJobs, AppSettings, AppUsers, CurrentUser, get_owned_job
from app.web.templating import render_page

router = APIRouter(include_in_schema=False)


@router.get("/")
async def render_gallery_page(request: Request) -> Response:
    return render_page(request, "gallery")


@router.get("/runs")
async def render_runs_page(request: Request, users: AppUsers, user: CurrentUser) -> Response:
    owners = list(users.by_id.values()) if user.role == "host" else []
    return render_page(
        request,
        "runs",
        owners=[owner for owner in owners if owner.role in ("host", "member")] if len(owners) > 1 else [],
    )


@router.get("/tokens")
async def render_tokens_page(request: Request, user: CurrentUser) -> Response:
    return (
        render_page(request, "tokens", quota=Quota())
        if user.role == "host"
        else render_page(request, "not-found", 404)
    )


@router.get("/runs/{run_id}")
async def render_run_page(request: Request, run_id: str, jobs: AppJobs, user: CurrentUser) -> Response:
    try:
        await get_owned_job(run_id, jobs, user)
    except UnknownRunError:
        return render_page(request, "not-found", 404)
    return await render_new_run_page(request)


@router.get("/runs/{run_id}/microscope")
async def render_microscope_page(request: Request, run_id: str, jobs: AppJobs, user: CurrentUser) -> Response:
    try:
        await get_owned_job(run_id, jobs, user)
    except UnknownRunError:
        return render_page(request, "not-found", 404)
    return render_page(request, "microscope", run_id=run_id)


@router.get("/by-hand")
async def render_by_hand_page(request: Request) -> Response:
    return render_page(request, "by-hand")


@router.get("/labs")
async def render_labs_page(request: Request) -> Response:
    return render_page(request, "labs")


@router.get("/new")
async def render_new_run_page(request: Request) -> Response:
    """Render the run page without a run. The config is in the URL fragment, which the server never receives."""
    return render_page(request, "run")


@router.get("/compare")
async def render_compare_page(request: Request) -> Response:
    return render_page(request, "compare")


@router.get("/experiments")
async def render_experiments_page(request: Request) -> Response:
    return render_page(request, "experiments")


@router.get("/experiments/new")
async def render_new_experiment_page(request: Request) -> Response:
    return render_page(request, "new-experiment")


@router.get("/experiments/{experiment_id}")
async def render_experiment_page(
    request: Request, experiment_id: str, experiments: AppExperiments, user: CurrentUser
) -> Response:
    try:
        await experiments.get_job(experiment_id, user)
    except UnknownRunError:
        return render_page(request, "not-found", 404)
    return render_page(request, "experiment", id=experiment_id)


@router.get("/join")
@router.get("/join/{code}")
async def render_join_page(request: Request) -> Response:
    return render_page(request, "join")


@router.get("/lessons")
def render_lessons_page(request: Request, settings: AppSettings) -> Response:
    directories = catalog.get_lesson_directories(settings)
    course: list[Any] = []
    custom_lessons: list[Any] = []
    for name, file in catalog.find_lessons(directories).items():
        (course if file.parent == catalog.COURSE_DIRECTORY else custom_lessons).append(
            {"name": name, **vars(catalog.load_lesson(file))}
        )
    return render_page(
        request, "lessons", course=course, own=custom_lessons, custom_directory=directories[-1]
    )


@router.get("/lessons/{name}")
def render_lesson_page(request: Request, name: str, settings: AppSettings) -> Response:
    files = catalog.find_lessons(catalog.get_lesson_directories(settings))
    if name not in files:
        return render_page(request, "not-found", 404)
    next_lesson = dict(pairwise(files)).get(name)
    return render_page(
        request, "lesson", slug=name, following=next_lesson, **vars(catalog.load_lesson(files[name]))
    )


@router.get("/sign-in")
async def render_sign_in_page(request: Request) -> Response:
    return render_page(request, "sign-in")


async def handle_not_found(request: Request, error: Any) -> Response:
    """Respond with the 404 page if `request` is a browser's navigation, and otherwise with `error` as JSON."""
    if "text/html" in request.headers.get("accept", "") and "/api/" not in request.url.path:
        return render_page(request, "not-found", 404)
    return await http_exception_handler(request, error)
