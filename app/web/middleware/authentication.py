"""Middleware that identifies the user of each request and websocket."""

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send


class AuthenticationMiddleware:
    """Sets `state.user` to the authenticated user, or to None. It rejects nothing."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            connection = HTTPConnection(scope)
            connection.state.user = connection.app.state.authenticator.authenticate(connection)
        await self._app(scope, receive, send)
