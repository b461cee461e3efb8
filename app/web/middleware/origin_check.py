"""Middleware against cross-site request forgery."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from app.web.responses import JsonResponse


class OriginCheckMiddleware:
    """Rejects a write or a websocket whose Origin header matches neither its Host header nor `public_url`."""

    def __init__(self, app: ASGIApp, public_url: str | None) -> None:
        self._app, self._public_host = app, urlsplit(public_url or "").netloc

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_exempt = scope["type"] == "lifespan" or scope.get("method") in ("GET", "HEAD")
        if is_exempt or self._is_same_origin(Headers(scope=scope)):
            await self._app(scope, receive, send)
        else:
            detail = "Another site's page sent this. Behind a proxy, set EVOSCOPE_PUBLIC_URL."
            await JsonResponse({"detail": detail}, 403)(scope, receive, send)

    def _is_same_origin(self, headers: Headers) -> bool:
        if "origin" not in headers:  # Not a browser.
            return True
        allowed_hosts = {host.lower() for host in (headers.get("host"), self._public_host) if host}
        return headers["origin"].lower().partition("://")[2] in allowed_hosts
