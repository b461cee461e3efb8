"""Middleware that answers the requests which are still waiting when the server stops."""

import asyncio

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_DETAIL = "The server is stopping. Its runs resume when it starts again."


class ShutdownMiddleware:
    """Turns a request's cancellation into 503, which Uvicorn would otherwise log as a crash.

    Use it only directly under Uvicorn, which cancels a request only after `timeout_graceful_shutdown`.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        response_started = False

        async def send_and_record(message: Message) -> None:
            nonlocal response_started
            response_started = True
            await send(message)

        try:
            await self._app(scope, receive, send_and_record)
        except asyncio.CancelledError:
            if scope["type"] == "http" and not response_started:
                await JSONResponse({"detail": _DETAIL}, 503)(scope, receive, send)
