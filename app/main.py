"""The ASGI application: wiring only."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from app import logging_config
from app.accounts.users import UserRegistry
from app.assets import STATIC_DIRECTORY, restore_standard_media_types
from app.assignments.manager import AssignmentManager
from app.experiments.manager import ExperimentManager
from app.lessons.embeds import EmbedRegistry
from app.retention import run_retention_loop
from app.rooms.manager import RoomManager
from app.runs.manager import RunManager
from app.runs.posters import CustomPosters
from app.runs.problem_file_watcher import ProblemFileWatcher
from app.runs.services import Services, configure_interpreter
from app.settings import Settings
from app.storage.database import Database
from app.web.authenticator import Authenticator
from app.web.launch_token import LaunchToken
from app.web.middleware.authentication import AuthenticationMiddleware
from app.web.middleware.authorization import AuthorizationMiddleware
from app.web.middleware.body_limit import BodyLimitMiddleware
from app.web.middleware.default_headers import DefaultHeadersMiddleware
from app.web.middleware.origin_check import OriginCheckMiddleware
from app.web.middleware.root_path import RootPathMiddleware
from app.web.middleware.startup_error import StartupErrorMiddleware
from app.web.middleware.websocket_limit import WebSocketLimitMiddleware
from app.web.openapi import document_websockets
from app.web.responses import JsonResponse
from app.web.responses.errors import ERROR_RESPONSES, register_error_handlers
from app.web.responses.health import Health
from app.web.routes import (
    assignment_pages,
    assignments,
    catalog,
    diagnosis,
    elite_archive,
    embedded_step,
    embeds,
    evaluations,
    experiments,
    files,
    front,
    generations,
    guests,
    history,
    lessons,
    lineage,
    links,
    operators,
    pages,
    problem_actions,
    room_results,
    rooms,
    runs,
    schema_lab,
    selection_lab,
    sign_in,
    stream,
    studies,
    submissions,
    tokens,
    transfer,
)
from app.workers.pool import Pool
from app.workers.warmup import WarmUp

restore_standard_media_types()


def create_app(
    settings: Settings,
    database: Database | None = None,
    *,
    announce: bool = True,
    launch_token: LaunchToken | None = None,
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        if announce:
            logging_config.configure_logging(settings.log_level)
        configure_interpreter()
        open_database = database or Database(settings.data)
        services = Services(
            settings,
            open_database,
            Pool(0 if settings.scheduler else settings.workers, settings.max_background_tasks),
            UserRegistry(open_database),
        )
        await services.users.load_users()
        app.state.services = services
        app.state.authenticator = Authenticator(settings, services.users, launch_token)
        app.state.parsing_lock = asyncio.Lock()  # Held to parse a large body, or a file.
        app.state.jobs = RunManager(services)
        app.state.experiments = ExperimentManager(services)
        app.state.assignments = AssignmentManager(services, app.state.experiments.limiter)
        app.state.rooms = RoomManager(app.state.jobs)
        app.state.warm_up = WarmUp(services.pool, services.spawn_task)
        app.state.custom_posters = CustomPosters(app.state.jobs)
        app.state.embeds = EmbedRegistry(app.state.jobs)
        app.state.own = ProblemFileWatcher(services, lambda: _reset_openapi_schema(app))
        if announce:
            _print_sign_in_link(settings, app.state.authenticator.key)
        try:
            logging_config.event_logger.info(
                "Evoscope %s started on the data directory %s.", app.version, settings.data
            )
            services.pool.start_workers()
            services.spawn_task(services.usage.run_sync_loop())
            app.state.cluster = _connect_cluster(services)
            await app.state.own.start()
            await app.state.rooms.load_rooms()
            await app.state.embeds.load_embeds()
            await app.state.jobs.resume_active_jobs()
            await app.state.experiments.resume_active_jobs()
            await app.state.assignments.resume_marking()
            if settings.retention_days:
                services.spawn_task(
                    run_retention_loop(
                        open_database, app.state.jobs, app.state.experiments, settings.retention_days
                    )
                )
            if settings.warm_up:
                services.spawn_task(app.state.warm_up.run())
            yield
        finally:
            await services.close()
            logging_config.flush_suppressed_records()
            logging_config.event_logger.info(
                "Stopped. Runs and experiments that were active resume at the next start."
            )

    app = FastAPIOffline(
        title="Evoscope",
        summary="Genetic algorithms as background jobs.",
        version=version("evoscope"),
        lifespan=lifespan,
        redoc_url=None,
        responses=ERROR_RESPONSES,
        swagger_ui_parameters={"validatorUrl": None},
    )
    for module in (
        runs,
        evaluations,
        experiments,
        studies,
        assignments,
        submissions,
        assignment_pages,
        generations,
        elite_archive,
        lineage,
        diagnosis,
        history,
        stream,
        catalog,
        operators,
        selection_lab,
        schema_lab,
        files,
        front,
        problem_actions,
        lessons,
        embeds,
        embedded_step,
        sign_in,
        tokens,
        rooms,
        room_results,
        guests,
        links,
        transfer,
        pages,
    ):
        app.include_router(module.router)
    app.get("/healthz", tags=["access"], response_model=Health)(get_health)
    app.mount("/static", StaticFiles(directory=STATIC_DIRECTORY), name="static")
    register_error_handlers(app)
    document_websockets(app)
    app.add_exception_handler(404, pages.handle_not_found)
    _add_middleware(app, settings)
    return app


def _add_middleware(app: FastAPI, settings: Settings) -> None:
    """Add the middleware to `app`. Requests pass through it in reverse order of addition."""
    app.add_middleware(WebSocketLimitMiddleware, settings.max_sockets, settings.max_sockets_each)
    app.add_middleware(BodyLimitMiddleware, settings.max_body_bytes)
    app.add_middleware(AuthorizationMiddleware)
    app.add_middleware(AuthenticationMiddleware)
    app.add_middleware(OriginCheckMiddleware, settings.public_url)
    app.add_middleware(DefaultHeadersMiddleware)
    app.add_middleware(RootPathMiddleware, settings.root_path)
    app.add_middleware(StartupErrorMiddleware)


async def get_health(request: Request) -> JsonResponse:
    """Return the server's status, without authentication. `warm` is true once every kernel is compiled."""
    state = request.app.state
    return JsonResponse(
        {"status": "ok", "warm": state.warm_up.is_warm}
        | ({"problems": state.own.state} if state.own.state else {})
        | ({"cluster": state.cluster.get_status()} if state.cluster else {})
    )


def _connect_cluster(services: Services) -> object:
    if not services.settings.scheduler:
        return None
    from app.workers.dask_pool import Cluster  # Dask is an extra.

    cluster = Cluster(services.settings.scheduler, services.pool)
    services.spawn_task(cluster.run_connection_loop())
    return cluster


def _reset_openapi_schema(app: FastAPI) -> None:
    app.openapi_schema = None


def _print_sign_in_link(settings: Settings, key: str) -> None:
    if settings.key:
        print(f"Sign in at {settings.url}/sign-in with the key in EVOSCOPE_KEY", file=sys.stderr, flush=True)
    else:
        print(
            f"Sign-in link, for another browser or machine: {settings.url}/sign-in#key={key}",
            file=sys.stderr,
            flush=True,
        )


app = create_app(Settings())
