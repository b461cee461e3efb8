"""Middleware that limits the size of a request's body.

Starlette's `RequestBodyLimitMiddleware` replaces the response with the plain text "Content Too Large". Clients
need JSON that names the limit, and the limit depends on the user.
"""

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.accounts.users import User

MAX_ANONYMOUS_BODY_BYTES = 256 * 1024  # Also for guests.


class BodyLimitMiddleware:
    def __init__(self, app: ASGIApp, max_body_bytes: int) -> None:
        self._app, self._max_body_bytes = app, max_body_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received_bytes = 0

        async def receive_within_limit() -> Message:
            nonlocal received_bytes
            self._check_size(scope, int(Headers(scope=scope).get("content-length", 0)))
            message = await receive()
            received_bytes += len(message.get("body", b""))
            self._check_size(scope, received_bytes)
            return message

        return await self._app(scope, receive_within_limit, send)

    def _check_size(self, scope: Scope, byte_count: int) -> None:
        user: User | None = scope["state"]["user"]
        if byte_count > MAX_ANONYMOUS_BODY_BYTES and (user is None or user.role == "guest"):
            limit = f"{MAX_ANONYMOUS_BODY_BYTES:,} bytes"
            raise HTTPException(413, f"Without a key or token, a body's limit is {limit}.")
        # A route that writes the body to a file, and not to memory, sets its own limit before reading.
        if (route_limit := scope["state"].get("max_body_bytes")) is not None:
            if byte_count > route_limit:
                raise HTTPException(
                    413, f"The file is larger than this server's limit of {route_limit:,} bytes."
                )
        elif byte_count > self._max_body_bytes:
            limit = f"{self._max_body_bytes:,} bytes (EVOSCOPE_MAX_BODY_BYTES)"
            raise HTTPException(413, f"The body is larger than this server's limit of {limit}.")
