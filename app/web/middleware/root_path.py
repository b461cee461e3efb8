"""Middleware that serves the app under a sub-path."""

from starlette.types import ASGIApp, Receive, Scope, Send


class RootPathMiddleware:
    """Sets each request's `root_path`, and restores it in the path if a proxy has stripped it."""

    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self._app, self._root_path = app, root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and self._root_path:
            scope["root_path"] = self._root_path
            if not f"{scope['path']}/".startswith(f"{self._root_path}/"):
                scope["path"] = self._root_path + scope["path"]
        await self._app(scope, receive, send)


def get_route_path(scope: Scope) -> str:
    """Return the path of `scope` without its root path. Call it before routing: a mount extends the root path."""
    return str(scope["path"].removeprefix(scope.get("root_path", "")))
