"""Middleware that reports a storage error at startup by its message."""

import sys

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.storage.data_directory import StorageError


class StartupErrorMiddleware:
    """Under `uvicorn app.main:app`, Starlette would report a locked or full data directory with a traceback."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_without_traceback(message: Message) -> None:
            if message["type"] == "lifespan.startup.failed" and isinstance(sys.exception(), StorageError):
                message["message"] = str(sys.exception())
            await send(message)

        await self._app(scope, receive, send_without_traceback if scope["type"] == "lifespan" else send)
