"""Middleware that closes every route to anonymous clients and guests, unless it is listed as open to them."""

from starlette.datastructures import Headers
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from app.accounts.key_proof import PROOF_PATH
from app.web.middleware.guest_permissions import is_allowed_for_guest
from app.web.middleware.root_path import get_route_path
from app.web.responses import JsonResponse
from app.web.templating import render_page
from app.web.websockets import CLOSE_REASON_REVOKED, reject_websocket

_PUBLIC_PATHS = ("/healthz", "/sign-in", "/api/sign-in", PROOF_PATH, "/join", "/api/join")
# The routes for guests, read-only links and embeds check the guest's cookie, or the link's secret, themselves.
_PUBLIC_PREFIXES = ("/static/", "/join/", "/api/join/", "/watch/", "/api/watch/", "/embed/")
_UNAUTHORIZED_DETAIL = (
    "This server needs its key, or a token from its host, as the header Authorization: Bearer KEY. "
    "On the server's machine, `evoscope key` prints the key."
)


class AuthorizationMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        rejection = None if scope["type"] == "lifespan" else _get_rejection(HTTPConnection(scope))
        if rejection and scope["type"] == "websocket" and "origin" in Headers(scope=scope):
            # A page cannot read the response's status, so it would reconnect indefinitely.
            await reject_websocket(WebSocket(scope, receive, send), reason=CLOSE_REASON_REVOKED)
        else:
            await (rejection or self._app)(scope, receive, send)


def _get_rejection(connection: HTTPConnection) -> Response | None:
    """Return the 401 or 403 response for `connection`, or None if it may proceed."""
    user, path = connection.state.user, get_route_path(connection.scope)
    method = connection.scope.get("method", "WEBSOCKET")
    if path in _PUBLIC_PATHS or path.startswith(_PUBLIC_PREFIXES) or (user and user.role != "guest"):
        return None
    guest = connection.app.state.rooms.get_guest(user)
    if guest and is_allowed_for_guest(method, path, guest_runs=guest.room.rules.guest_runs):
        return None
    if method == "GET" and not path.startswith(("/api/", "/openapi.json")):
        return render_page(Request(connection.scope), "sign-in", 403 if guest else 401)
    if guest:
        return JsonResponse({"detail": "A room's guests cannot do this."}, 403)
    return JsonResponse({"detail": _UNAUTHORIZED_DETAIL}, 401, {"WWW-Authenticate": "Bearer"})
