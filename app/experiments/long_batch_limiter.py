"""A concurrency limit on long batches, which keeps one worker available for live runs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from app.runs.signal import Signal
from app.workers.pool import Pool


class LongBatchLimiter:
    """Limits batches with long generations to all workers but one, since a generation is uninterruptible."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self._used_slot_count, self._slot_released = pool, 0, Signal()

    @asynccontextmanager
    async def acquire_slot(self) -> AsyncIterator[None]:
        while self._used_slot_count >= max(len(self._pool.workers) - 1, 1):
            await self._slot_released.next_event.wait()
        self._used_slot_count += 1
        try:
            yield
        finally:
            self._used_slot_count -= 1
            self._slot_released.notify_all()
