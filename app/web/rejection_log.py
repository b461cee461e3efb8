"""The log of requests that were rejected at a limit."""

import logging

from starlette.requests import HTTPConnection

_logger = logging.getLogger("evoscope.refusals")


def log_rejection(connection: HTTPConnection, status: int, message: str) -> None:
    """Log that `connection` was answered with `status` and `message`."""
    _logger.warning(
        "Refused %s %s from %s with %d: %.300s",
        connection.scope.get("method", "WEBSOCKET"),
        getattr(connection.scope.get("route"), "path", ""),  # The pattern: a path may hold a link's secret.
        connection.state.user or "a stranger",
        status,
        message,
    )
