"""Closing a websocket that is not allowed to open."""

from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect

CLOSE_NOT_FOUND = 4404
CLOSE_REASON_REVOKED = "revoked"  # With `CLOSE_NOT_FOUND`, if access ended. The resource may still exist.


async def reject_websocket(websocket: WebSocket, code: int = CLOSE_NOT_FOUND, reason: str = "") -> None:
    """Accept `websocket`, then close it with `code` and `reason`.

    A browser cannot tell a refused handshake from a network failure, but it can read a close code.
    """
    await websocket.accept()
    with suppress(WebSocketDisconnect):
        await websocket.close(code, reason)
