"""Everything that an embed's secret authorises: the step's page, and the requests of its scene.

The page's base URL is /embed/SECRET/, so the lesson page's scripts reach these routes with no cookie. A cookie
that is sent anyway is ignored, so a framed page never acts with its visitor's rights.
"""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response, WebSocket
from fastapi.responses import FileResponse
from starlette.requests import HTTPConnection

from app.accounts.quotas import check_time_quota
from app.assets import STATIC_DIRECTORY
from app.config import Change, RunConfig
from app.core.errors import prefix_field_path
from app.core.problem import Json
from app.labs.bandit import BanditRequest, play_bandit
from app.lessons.catalog import find_lesson
from app.lessons.embeds import Embed
from app.lessons.lesson import Step
from app.lessons.reader_settings import restrict_change, restrict_config
from app.web.dependencies import (
    AppJobs,
    AppSettings,
    AppUsage,
    CurrentUser,
    OwnedJob,
    RequestIdempotencyKey,
    RootPath,
    UserTaskRunner,
)
from app.web.middleware.default_headers import EMBEDDABLE_POLICY
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.routes import catalog, generations, lessons, runs, stream
from app.web.routes.embeds import AppEmbeds
from app.web.templating import templates
from app.web.websockets import reject_websocket

_NOT_FOUND_MESSAGE = "This link has been revoked, or its step is no longer in the lesson."


@dataclass(frozen=True)
class EmbeddedStep:
    embed: Embed
    number: int
    step: Step


async def _find_step(secret: str, embeds: AppEmbeds, settings: AppSettings) -> EmbeddedStep | None:
    if (embed := embeds.find_embed(secret)) is None:
        return None
    lesson = await asyncio.to_thread(find_lesson, settings, embed.lesson_name)
    number = embed.find_step_number(lesson)
    return EmbeddedStep(embed, number, lesson.steps[number - 1]) if lesson and number else None


OptionalStep = Annotated[EmbeddedStep | None, Depends(_find_step)]


async def _authenticate_reader(connection: HTTPConnection, embedded: OptionalStep) -> EmbeddedStep:
    if embedded is None:
        raise HTTPException(404, _NOT_FOUND_MESSAGE)
    connection.state.user = embedded.embed.reader
    return embedded


CurrentStep = Annotated[EmbeddedStep, Depends(_authenticate_reader)]

router = APIRouter(prefix="/embed/{secret}", include_in_schema=False)
# A router's dependencies are resolved before those of its routes, so `CurrentUser` is the reader there.
_reader_router = APIRouter(dependencies=[Depends(_authenticate_reader)], route_class=ThreadedRoute)


@router.get("")
async def render_embed_page(request: Request, embedded: OptionalStep, root: RootPath) -> Response:
    headers = {"Content-Security-Policy": EMBEDDABLE_POLICY, "X-Robots-Tag": "noindex"}
    context = {"root": root, "embedded": embedded}
    return templates.TemplateResponse(request, "embed.html", context, 200 if embedded else 404, headers)


@router.websocket("/api/runs/{run_id}/stream")
async def stream_run(websocket: WebSocket, run_id: str, jobs: AppJobs, embedded: OptionalStep) -> None:
    if embedded is None:
        await reject_websocket(websocket)
    else:
        await stream.stream_run(websocket, run_id, jobs, embedded.embed.reader)


@router.get("/static/icons.svg")
async def get_icons() -> FileResponse:
    return FileResponse(STATIC_DIRECTORY / "icons.svg", headers={"Cache-Control": "no-cache"})


@_reader_router.get("/lesson-images/{key}")
def get_image(key: str, embedded: CurrentStep, settings: AppSettings) -> FileResponse:
    if f'/{key}"' not in embedded.step.opening + embedded.step.reveal:
        raise HTTPException(404, "The step has no such image.")
    return lessons.get_image(key, settings)


async def _read_config(body: Json, embedded: CurrentStep, usage: AppUsage) -> RunConfig:
    """Return the config that `body` may have. Validation can be slow, so it is charged to the quota."""
    scene, reader = embedded.step.scene, embedded.embed.reader

    def validate_config() -> RunConfig:
        with prefix_field_path(""):
            if scene.configs:
                return restrict_config(scene, RunConfig.model_validate(body))
            if scene.figure and scene.figure.kind == "by_hand":
                return RunConfig.model_validate({"problem": (scene.figure.model_extra or {})["problem"]})
        raise HTTPException(403, "This step has no run.")

    check_time_quota(reader)
    return await usage.run_in_thread(reader, validate_config)


RestrictedConfig = Annotated[RunConfig, Depends(_read_config)]


@_reader_router.post("/api/preview")
async def preview_config(
    config: RestrictedConfig, settings: AppSettings, usage: AppUsage, reader: CurrentUser
) -> JsonResponse:
    return await usage.run_in_thread(reader, catalog.preview_config, config, settings, reader)


@_reader_router.post("/api/runs")
async def start_run(
    config: RestrictedConfig,
    request: Request,
    jobs: AppJobs,
    reader: CurrentUser,
    root: RootPath,
    key: RequestIdempotencyKey,
) -> JsonResponse:
    return await runs.start_run(config, request, jobs, reader, root, scratch=True, key=key)


@_reader_router.patch("/api/runs/{run_id}")
async def update_run(change: Change, job: OwnedJob, embedded: CurrentStep, root: RootPath) -> JsonResponse:
    with prefix_field_path(""):
        change = restrict_change(embedded.step.scene, change, job.config.phases[-1].stop.model_dump())
    if change.model_fields_set:
        await job.apply_change(change)
    return JsonResponse(job.run.to_json(root))


@_reader_router.post("/api/labs/bandit")
async def play_step_bandit(
    game: BanditRequest, embedded: CurrentStep, run_task: UserTaskRunner
) -> JsonResponse:
    if not embedded.step.scene.figure or embedded.step.scene.figure.kind != "bandit":
        raise HTTPException(403, "This step has no bandit.")
    return JsonResponse(await play_bandit(game, run_task))


@_reader_router.post("/api/labs/{lab}")
@_reader_router.post("/api/operators/apply")
async def compute_figure(embedded: CurrentStep, run_task: UserTaskRunner) -> JsonResponse:
    """Return the data of the step's own figure, whatever the body asks for."""
    if not embedded.step.scene.figure:
        raise HTTPException(403, "This step has no figure.")
    return JsonResponse(await embedded.step.scene.figure.compute_facts(run_task))


@_reader_router.get("/api/lessons/{name}/steps/{number}/outcome")
async def get_outcome(
    embedded: CurrentStep,
    jobs: AppJobs,
    settings: AppSettings,
    reader: CurrentUser,
    run_task: UserTaskRunner,
    run: Annotated[tuple[str, ...], Query()] = (),
) -> JsonResponse:
    """Return the outcome of the embedded step, whichever one the path names."""
    name = embedded.embed.lesson_name
    return await lessons.get_outcome(name, embedded.number, jobs, settings, reader, run_task, run)


# A run's routes check its owner. Its id is random and never listed, so only the reader who started it knows it.
for _method, _path, _endpoint in (
    ("GET", "schema", catalog.get_schema),
    ("GET", "problems", catalog.list_problems),
    ("DELETE", "runs/{run_id}", runs.delete_run),
    ("POST", "runs/{run_id}/pause", runs.pause_run),
    ("POST", "runs/{run_id}/resume", runs.resume_run),
    ("POST", "runs/{run_id}/step", runs.step_run),
    ("POST", "runs/{run_id}/stop", runs.stop_run),
    ("POST", "runs/{run_id}/choices", runs.submit_ratings),
    ("GET", "runs/{run_id}/generations/{generation}/explanation", generations.get_explanation),
    ("GET", "runs/{run_id}/generations/{generation}/individuals/{index}", generations.get_individual),
):
    _reader_router.add_api_route(f"/api/{_path}", _endpoint, methods=[_method])
router.include_router(_reader_router)
