"""The websocket that streams a run's generations, and the message relay that all websockets use."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from app.runs.job import RunJob
from app.runs.models import UnknownRunError
from app.web.dependencies import AppJobs, CurrentUser, get_owned_job
from app.web.websockets import CLOSE_NOT_FOUND, CLOSE_REASON_REVOKED, reject_websocket

router = APIRouter()


@router.websocket("/api/runs/{run_id}/stream")
async def stream_run(websocket: WebSocket, run_id: str, jobs: AppJobs, user: CurrentUser) -> None:
    await stream_job(websocket, partial(get_owned_job, run_id, jobs, user), user.revoked, is_owner=True)


async def stream_job(
    websocket: WebSocket,
    get_job: Callable[[], Awaitable[RunJob]],
    revoked: asyncio.Event,
    *,
    is_owner: bool = False,
) -> None:
    """Stream the run from `get_job` until it ends, `websocket` disconnects or `revoked` is set."""
    try:
        job = await get_job()
    except UnknownRunError:
        await reject_websocket(websocket)
    else:
        await relay_messages(websocket, job.subscribers.stream_messages(is_owner=is_owner), revoked)


async def relay_messages(websocket: WebSocket, messages: AsyncGenerator[str], revoked: asyncio.Event) -> None:
    """Send `messages` until they end, `websocket` disconnects or `revoked` is set."""
    await websocket.accept()
    send_task = asyncio.create_task(_send_messages(websocket, messages))
    disconnect_task, revocation_task = (
        asyncio.create_task(_wait_for_disconnect(websocket)),
        asyncio.create_task(revoked.wait()),
    )
    try:
        await asyncio.wait((send_task, disconnect_task, revocation_task), return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in (send_task, disconnect_task, revocation_task):
            task.cancel()
    if not disconnect_task.done():
        reason = CLOSE_REASON_REVOKED if revoked.is_set() else ""
        with suppress(WebSocketDisconnect):
            await websocket.close(send_task.result() if send_task.done() else CLOSE_NOT_FOUND, reason)


async def _send_messages(websocket: WebSocket, messages: AsyncGenerator[str]) -> int:
    """Send `messages` to `websocket`, and return the close code."""
    try:
        async with aclosing(messages):
            async for message in messages:
                await websocket.send_text(message)
    except UnknownRunError:
        return CLOSE_NOT_FOUND
    return 1000


async def _wait_for_disconnect(websocket: WebSocket) -> None:
    """Read `websocket` until it disconnects. A paused run sends nothing, so no send would detect that."""
    while (await websocket.receive())["type"] != "websocket.disconnect":
        pass
