"""The server's event loop on Windows.

The standard proactor loop closes its listener when one accept fails, as happens if a phone disconnects just after
connecting (CPython issue 93821). The selector loop is no alternative: on Windows it is limited to 512 sockets.
"""

import asyncio
import socket
import sys
from collections.abc import Awaitable, Callable
from typing import Any

_RETRY_DELAY_SECONDS = 0.01  # So that a persistent error, such as exhausted buffers, does not occupy a core.

UVICORN_LOOP = f"{__name__}:create_windows_loop" if sys.platform == "win32" else "auto"


async def accept_with_retry[Connection](
    accept: Callable[[socket.socket], Awaitable[Connection]], listener: socket.socket
) -> Connection:
    """Return the first successful result of `accept(listener)`. Raise `OSError` only once `listener` is closed."""
    while True:
        try:
            return await accept(listener)
        except OSError:
            if listener.fileno() == -1:
                raise
        await asyncio.sleep(_RETRY_DELAY_SECONDS)


def create_windows_loop() -> asyncio.AbstractEventLoop:
    """Return a proactor loop that keeps listening after a failed accept."""
    windows_asyncio: Any = asyncio  # The type stubs have these classes only on Windows.

    class RetryingProactor(windows_asyncio.IocpProactor):  # type: ignore[misc]
        def accept(self, listener: socket.socket) -> asyncio.Task[Any]:
            return loop.create_task(accept_with_retry(super().accept, listener))

    loop: asyncio.AbstractEventLoop = windows_asyncio.ProactorEventLoop(RetryingProactor())
    loop.set_exception_handler(_log_unless_accept_error)
    return loop


def _log_unless_accept_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Log `context`, unless it is from the task in which `IocpProactor.accept` repeats an error that was retried."""
    task = context.get("future")
    if not (isinstance(task, asyncio.Task) and getattr(task.get_coro(), "__name__", "") == "accept_coro"):
        loop.default_exception_handler(context)
