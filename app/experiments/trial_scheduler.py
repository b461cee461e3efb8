"""Keeps every worker busy with batches of a job's trials, and commits their results."""

import asyncio
from contextlib import nullcontext
from typing import Protocol

from app.accounts.users import User
from app.analysis.experiments.trials import Trial
from app.experiments.batch import BatchResult, run_batch
from app.experiments.long_batch_limiter import LongBatchLimiter
from app.experiments.repository import TrialCheckpoint
from app.experiments.trial_queue import Batch, TrialQueue
from app.runs.services import Services
from app.workers.argument_cache import CachedArgument
from app.workers.pool import WorkerLostError
from app.workers.pool_task import Priority

_SHORT_SLICE_SECONDS = 0.012  # A slice while a run is being watched: two of them fit between its frames.
_CHECKPOINT_SECONDS, _CHECKPOINT_BYTES_PER_SECOND = 2, 500_000
_MAX_LOST_TRIALS = 3

BatchTask = asyncio.Task[BatchResult | WorkerLostError]


class TrialJob(Protocol):
    """A job that consists of trials, such as an experiment. `owner` is charged for them."""

    owner: User
    lock: asyncio.Lock

    @property
    def id(self) -> str: ...

    def pack_variant(self, variant_index: int) -> tuple[CachedArgument[bytes], CachedArgument[bytes]]:
        """Return the problem and the config of the variant at `variant_index`, for a worker."""

    async def commit_results(
        self, completed_trials: list[tuple[int, Trial]], checkpoints: list[TrialCheckpoint], seconds: float
    ) -> None:
        """Store `completed_trials`, `checkpoints` and `seconds`. The caller holds `lock`."""


class TrialScheduler:
    def __init__(self, job: TrialJob, services: Services, limiter: LongBatchLimiter) -> None:
        self._job, self._services, self._limiter = job, services, limiter
        self._pool, self._generation_limit = services.pool, services.settings.limit
        self._tasks: dict[BatchTask, tuple[Batch, float]] = {}
        self._lost_count = 0

    async def process_queue(self, queue: TrialQueue) -> None:
        """Compute and commit every trial in `queue`."""
        try:
            self._start_batches(queue)
            while self._tasks:
                done, _ = await asyncio.wait(self._tasks, return_when=asyncio.FIRST_COMPLETED)
                results = [self._collect_result(task, queue) for task in done]
                try:
                    self._start_batches(queue)  # The next slices are computed while these are stored.
                finally:
                    await self._commit_results(results)
                if self._lost_count >= _MAX_LOST_TRIALS and self._tasks:
                    raise WorkerLostError(
                        f"{self._lost_count} trials ended their worker processes. Is memory short?"
                    )
        finally:
            for task in self._tasks:
                task.cancel()

    def _start_batches(self, queue: TrialQueue) -> None:
        seconds = self._pool.get_slice_seconds(Priority.BATCH)
        if is_watched := seconds == self._pool.get_slice_seconds(Priority.WATCHED):
            seconds = _SHORT_SLICE_SECONDS
        worker_count = max(len(self._pool.workers), 1)  # A cluster may have no worker just now.
        while len(self._tasks) < worker_count and (batch := queue.take_batch(seconds)):
            self._services.check_resource_limits(self._job.owner)
            task = self._services.spawn_task(
                self._compute_batch(batch, seconds, is_watched and batch.variant_queue.may_overrun)
            )
            self._tasks[task] = batch, seconds

    async def _compute_batch(
        self, batch: Batch, seconds: float, is_long: bool
    ) -> BatchResult | WorkerLostError:
        problem, config = self._job.pack_variant(batch.variant_queue.variant)
        arguments = problem, config, batch.trials, batch.state, seconds, self._generation_limit
        async with self._limiter.acquire_slot() if is_long else nullcontext():
            try:
                return await self._services.call_worker(
                    self._job.owner,
                    run_batch,
                    *arguments,
                    priority=Priority.BATCH,
                    job_id=self._job.id,
                )
            except WorkerLostError as error:
                return error

    def _collect_result(self, task: BatchTask, queue: TrialQueue) -> tuple[Batch, BatchResult]:
        (batch, seconds), result = self._tasks.pop(task), task.result()
        if isinstance(result, WorkerLostError):
            if len(batch.trials) > 1:
                queue.split_batch(batch)
                return batch, BatchResult([], None, 0.0)
            self._lost_count += 1
            result = BatchResult(
                [Trial(batch.trials[0].seed, batch.trials[0].seconds, error=str(result))], None, 0.0
            )
        queue.record_result(batch, result, seconds)
        return batch, result

    async def _commit_results(self, results: list[tuple[Batch, BatchResult]]) -> None:
        completed_trials = [
            (batch.variant_queue.variant, trial)
            for batch, result in results
            for trial in result.completed_trials
        ]
        checkpoints = [
            checkpoint for batch, result in results if (checkpoint := _get_due_checkpoint(batch, result))
        ]
        async with self._job.lock:
            await self._job.commit_results(
                completed_trials, checkpoints, sum(result.seconds for _, result in results)
            )


def _get_due_checkpoint(batch: Batch, result: BatchResult) -> TrialCheckpoint | None:
    """Return a checkpoint of the unfinished trial in `result` if its checkpoint interval has elapsed."""
    if result.unfinished is None:
        return None
    (trial, state), previous_trial = result.unfinished, batch.trials[len(result.completed_trials)]
    assert state.content is not None
    spacing = max(_CHECKPOINT_SECONDS, state.content.population.genomes.nbytes / _CHECKPOINT_BYTES_PER_SECOND)
    is_due = trial.seconds // spacing > previous_trial.seconds // spacing
    return (batch.variant_queue.variant, trial, state.content) if is_due else None
