"""The worker tasks of a custom problem's run: they share one evaluation log, and slow calls run in parallel."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from app.accounts.quotas import QuotaError, check_disk_usage, check_stored_bytes
from app.accounts.users import User
from app.core.problem import Json
from app.engine.evaluation_cache import PROGRESS_SECONDS, GenerationProgress, PendingCalls
from app.runs.evaluations.log import EvaluationLog
from app.runs.models import Run
from app.runs.services import Services
from app.storage.database import StorageError
from app.workers.argument_cache import CachedArgument
from app.workers.evaluation_tasks import (
    StaleReplica,
    TaskOutcome,
    execute_calls,
    pack_replica,
    run_with_cache,
)

_STORE_INTERVAL = 1.0

type ProgressListener = Callable[[GenerationProgress], Awaitable[None]]


class EvaluationCoordinator:
    def __init__(self, run: Run, services: Services) -> None:
        self._initial_run, self._services = run, services
        self._owner = services.users.by_id[run.owner]
        self._log = EvaluationLog(services.database, run.id)
        self._problem = CachedArgument("problem", run.problem_hash, run.problem)
        self._replica = pack_replica(run.id)
        self._suspended_seconds = 0.0  # The computing time so far of the generation in progress.
        self._store_time = 0.0

    async def call_worker[Result](
        self, user: User, task: Callable[..., Result], *args: Any, **options: Any
    ) -> Result:
        """Like `Services.call_worker`, but `task` finds the results that the run has logged."""
        outcome = await self._run_task(user, 0, task, *args, **options)
        if outcome.new_results:
            with suppress(QuotaError, StorageError):  # Reading a run needs no space.
                check_stored_bytes(self._owner)
                check_disk_usage(self._services.database.used_bytes, self._services.settings)
                self._log.unstored_results |= outcome.new_results
                self._log.store_results()
                await self._log.wait_for_writes()
        assert not isinstance(outcome.result, PendingCalls)
        return outcome.result

    async def advance_run[Result](
        self,
        task: Callable[..., Result],
        build_arguments: Callable[[float], tuple[Any, ...]],
        on_progress: ProgressListener,
        options: Json,
    ) -> Result:
        """Return the result of `task`, which computes new generations, with its slow calls spread over the pool.

        `build_arguments` gets the computing time that the first of those generations has used in other tasks.
        `options` holds the keywords of `Pool.submit_task` for each task.
        """
        while True:
            self._log.store_results()
            arguments, worker_count = build_arguments(self._suspended_seconds), self._count_workers()
            outcome = await self._run_task(self._owner, worker_count, task, *arguments, **options)
            self._log.unstored_results |= outcome.new_results
            if not isinstance(outcome.result, PendingCalls):
                self._log.store_results()
                await self._log.prune_chunks()
                self._suspended_seconds = 0.0
                return outcome.result
            self._suspended_seconds += outcome.seconds
            await self._log.wait_for_writes()
            await self._execute_pending(outcome.result, on_progress, options)

    def _count_workers(self) -> int:
        return max(len(self._services.pool.workers), 1)

    async def _run_task[Result](
        self, user: User, worker_count: int, task: Callable[..., Result], *args: Any, **options: Any
    ) -> TaskOutcome[Result]:
        await self._log.load_summary(self._initial_run)
        last_number = None
        while True:
            update = await self._log.create_update(last_number)
            outcome = await self._services.call_worker(
                user, run_with_cache, self._replica, update, worker_count, task, *args, **options
            )
            if not isinstance(outcome, StaleReplica):
                if worker_count:  # Only the run's own steps measure it.
                    self._log.timer = outcome.timer
                return outcome
            last_number = outcome.last_number

    async def _execute_pending(
        self, pending: PendingCalls, on_progress: ProgressListener, options: Json
    ) -> None:
        """Execute the calls of `pending`, or only the first if the function's speed is unknown."""
        if not self._log.timer.genome_count:
            await on_progress(pending.progress)
            await self._execute_chunk(pending, options)
            return

        async def execute_chunks() -> None:
            while pending.calls.keys:
                await self._execute_chunk(pending, options)
                await on_progress(pending.progress)

        lanes = [asyncio.create_task(execute_chunks()) for _ in range(self._count_workers())]
        try:
            await on_progress(pending.progress)  # After the start, since it waits for the last commit.
            await asyncio.gather(*lanes)
        finally:
            for lane in lanes:
                lane.cancel()

    async def _execute_chunk(self, pending: PendingCalls, options: Json) -> None:
        services, pool, log = self._services, self._services.pool, self._log
        services.check_resource_limits(self._owner)
        # Long tasks save round trips, but would delay other jobs.
        max_seconds = pool.get_slice_seconds(options["priority"]) if pool.is_contended else PROGRESS_SECONDS
        chunk = pending.take_chunk(log.timer, self._count_workers(), max_seconds)
        results, elapsed_seconds, computing_seconds = await services.call_worker(
            self._owner, execute_calls, self._problem, self._replica, chunk, is_shard=True, **options
        )
        log.unstored_results |= results
        log.timer.add_sample(elapsed_seconds, len(chunk.genomes))
        pending.record_chunk(chunk)
        self._suspended_seconds += computing_seconds
        if monotonic() >= self._store_time + _STORE_INTERVAL:
            self._store_time = monotonic()
            log.store_results()
