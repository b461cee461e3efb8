"""Middleware that adds the security and cache headers to every response."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.web.middleware.root_path import get_route_path

# For a page that other sites may embed. It runs only this server's files, and contacts no other server.
EMBEDDABLE_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'self'; form-action 'self'"
)
_DEFAULT_POLICY = f"{EMBEDDABLE_POLICY}; frame-ancestors 'none'"
# Swagger UI starts from an inline script. Its page shows nothing that a user wrote.
_DOCS_POLICY = f"{_DEFAULT_POLICY}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"


class DefaultHeadersMiddleware:
    """A header that the route has set is kept."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        default_headers = _get_default_headers(get_route_path(scope))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in default_headers.items():
                    headers.setdefault(name, value)
            await send(message)

        return await self._app(scope, receive, send_with_headers)


def _get_default_headers(path: str) -> dict[str, str]:
    return {
        # Static files are revalidated, so that an upgrade never mixes old scripts with new. Nothing else is stored,
        # because the Back button shows a stored response without revalidating it, even after signing out.
        "Cache-Control": "no-cache" if path.startswith("/static") else "no-store",
        "Content-Security-Policy": _DOCS_POLICY if path == "/docs" else _DEFAULT_POLICY,
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    }
