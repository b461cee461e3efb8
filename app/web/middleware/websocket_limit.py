"""Middleware that limits the number of open websockets."""

from collections import Counter

from starlette.status import WS_1013_TRY_AGAIN_LATER
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from app.accounts.users import User
from app.web.websockets import reject_websocket

_SERVER_REASON = "This server's limit of {:,} open sockets (EVOSCOPE_MAX_SOCKETS) is reached."
_USER_REASON = "Your limit of {:,} open sockets (EVOSCOPE_MAX_SOCKETS_EACH) is reached. Close some tabs."


class WebSocketLimitMiddleware:
    def __init__(self, app: ASGIApp, max_sockets: int, max_sockets_per_user: int) -> None:
        self._app = app
        self._server_limit = (max_sockets, _SERVER_REASON)
        self._user_limit = (max_sockets_per_user, _USER_REASON)
        self._open_counts = Counter[str]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await self._app(scope, receive, send)
        limits = self._get_limits(scope["state"]["user"])
        for group, (max_count, reason) in limits.items():
            if self._open_counts[group] >= max_count:
                websocket = WebSocket(scope, receive, send)
                return await reject_websocket(websocket, WS_1013_TRY_AGAIN_LATER, reason.format(max_count))
        self._open_counts.update(limits.keys())
        try:
            return await self._app(scope, receive, send)
        finally:
            for group in limits:
                self._open_counts[group] -= 1
                if not self._open_counts[group]:
                    del self._open_counts[group]

    def _get_limits(self, user: User | None) -> dict[str, tuple[int, str]]:
        """Return the maximum count and the close reason of each group in which a socket of `user` is counted.

        The host's sockets are counted separately, so that other users cannot exhaust the host's limit.
        """
        if user is None:
            return {"shared": self._server_limit}
        if user.role == "host":
            return {user.id: self._server_limit}
        return {user.id: self._user_limit, "shared": self._server_limit}
