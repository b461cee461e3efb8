"""A run's slow fitness results, as numbered chunks that are stored and that each worker replicates."""

import asyncio

from app.engine.evaluation_cache import CallTimer
from app.engine.evaluation_chunks import encode_results
from app.own.calls import Results
from app.runs.evaluations import repository
from app.runs.models import Run
from app.storage.database import Database
from app.workers.evaluation_tasks import LogUpdate

_MAX_BYTES = 4 * 2**20
_MAX_TAIL_BYTES, _MAX_TAIL_COUNT = 2**15, 64


class EvaluationLog:
    def __init__(self, database: Database, run_id: str) -> None:
        self.timer = CallTimer()
        self.unstored_results: Results = {}  # Kept across a pause, until `store_results`.
        self._database, self._run_id = database, run_id
        self._is_loaded = False
        self._writes: list[asyncio.Task[None]] = []
        self._last_number = self._byte_count = 0
        self._tail: dict[int, bytes] = {}  # The newest chunks, which every task carries.

    async def load_summary(self, run: Run) -> None:
        """Continue the stored log of `run`. Only the first call reads it."""
        if self._is_loaded:
            return
        last_number, seconds, byte_count = await self._database.transact_non_durable(
            repository.load_summary, self._run_id
        )
        if not self._is_loaded:
            self._is_loaded, self._last_number, self._byte_count = True, last_number, byte_count
            if run.evaluations:
                # A fast function's only chunk holds its first call, which is not typical.
                mean_seconds = run.seconds / run.evaluations
                self.timer = CallTimer(seconds if seconds and last_number > 1 else mean_seconds, 2)

    async def create_update(self, last_number: int | None) -> LogUpdate:
        """Return the update for a replica that ends at `last_number`, or the newest chunks if that is None."""
        if last_number is None:
            return LogUpdate(next(iter(self._tail), self._last_number + 1) - 1, dict(self._tail), self.timer)
        await self.wait_for_writes()
        stored = await self._database.transact_non_durable(repository.load_chunks, self._run_id, last_number)
        return LogUpdate(last_number, stored | self._tail, self.timer)

    def store_results(self) -> None:
        """Move `unstored_results` into new chunks, and start to write them."""
        if not self.unstored_results:
            return
        chunks = dict(enumerate(encode_results(self.unstored_results), self._last_number + 1))
        self.unstored_results, self._last_number = {}, max(chunks)
        self._byte_count += sum(len(chunk) + repository.ROW_BYTES for chunk in chunks.values())
        self._tail |= chunks
        while len(self._tail) > _MAX_TAIL_COUNT or sum(map(len, self._tail.values())) > _MAX_TAIL_BYTES:
            del self._tail[next(iter(self._tail))]
        write = self._database.transact_non_durable(
            repository.add_chunks, self._run_id, chunks, self.timer.genome_seconds
        )
        self._writes.append(asyncio.create_task(write))

    async def wait_for_writes(self) -> None:
        """Wait until every chunk is in the database, and raise the error of a failed write."""
        if writes := list(self._writes):
            await asyncio.wait(writes)  # Unlike `gather`, it does not cancel them when it is cancelled.
            self._writes = [write for write in self._writes if write not in writes]
            await asyncio.gather(*writes)

    async def prune_chunks(self) -> None:
        """Enforce the size limit. Call it between generations, since one needs all its results at once."""
        await self.wait_for_writes()
        if self._byte_count > _MAX_BYTES:
            self._byte_count = await self._database.transact_non_durable(
                repository.delete_oldest_chunks, self._run_id, _MAX_BYTES * 7 // 8
            )
