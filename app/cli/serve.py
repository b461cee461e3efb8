"""`evoscope serve`: opens the listening socket and the database, then runs Uvicorn."""

import signal
import socket
import sys
from contextlib import nullcontext, suppress
from types import FrameType

import typer
import uvicorn

from app.cli.browser import open_browser
from app.cli.event_loop import UVICORN_LOOP
from app.settings import Settings
from app.storage.database import Database, StorageError
from app.web.launch_token import LaunchToken
from app.web.middleware.shutdown import ShutdownMiddleware
from app.workers.bootstrap import suspend_gc

_MAX_OPEN_FILES = 10_240  # The maximum on macOS.


class StartupError(Exception):
    """The port or the data directory is unavailable."""


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        self.force_exit = False  # Shutdown takes at most 2 s, so a second Ctrl-C need not force it.


def run_server(settings: Settings) -> None:
    try:
        listener = _create_listener(settings)
        database = Database(settings.data)
    except OSError as error:
        raise StartupError(
            f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}. Choose another with --port."
        ) from None
    except StorageError as error:
        raise StartupError(str(error)) from None

    with suspend_gc():
        from app.main import create_app  # Imported late, so that the errors above are instant.

    launch_token = None if settings.no_browser else LaunchToken()
    config = uvicorn.Config(
        ShutdownMiddleware(create_app(settings, database, launch_token=launch_token)),
        loop=UVICORN_LOOP,
        log_config=None,
        log_level="warning",
        timeout_graceful_shutdown=2,
        timeout_keep_alive=75,  # The default equals httpx's 5 s, so a request could meet a closing connection.
        ws_per_message_deflate=False,  # Compressing for each viewer would occupy the event loop.
        ws_max_size=2**16,
    )
    typer.echo(
        f"Evoscope is at {settings.url} and keeps its runs in {settings.data}. Ctrl-C stops it.", err=True
    )
    # Uvicorn re-raises the signal after shutdown. As a KeyboardInterrupt, it lets Python's exit handlers run.
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, signal.default_int_handler)
    # The socket is listening already, so the browser's request waits for the server.
    with suppress(KeyboardInterrupt), open_browser(settings, launch_token) if launch_token else nullcontext():
        _Server(config).run([listener])
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, signal.SIG_IGN)


def _create_listener(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    listener = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # Without this option, the kernel buffers megabytes of stale frames for a slow client.
    if hasattr(socket, "TCP_NOTSENT_LOWAT"):
        with suppress(OSError):
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, 2**14)
    if sys.platform != "win32":
        import resource

        # Each guest holds two sockets, and the default soft limit is 256 or 1,024 descriptors.
        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(soft_limit, min(hard_limit, _MAX_OPEN_FILES)), hard_limit)
        )
    return listener
