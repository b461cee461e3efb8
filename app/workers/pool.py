"""Running tasks in workers: with retries and timeouts, and charged to a user while they run."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from time import monotonic
from typing import Any

from loky.process_executor import ShutdownExecutorError

from app.workers.argument_cache import CachedArgument
from app.workers.dispatcher import Dispatcher
from app.workers.pool_task import Account, PoolTask, Priority
from app.workers.worker import LocalWorker, Worker, WorkerUnreachableError

log = logging.getLogger("evoscope")

_MAX_RETRIES = 2
_EVICTION_GRACE = 1.0
_ABANDONED_GRACE = 10.0  # Long enough to finish compiling, which the next task would have to repeat.
_MONITOR_INTERVAL = 0.2
_CONTENTION_SECONDS = 1.0
_SERVER_ACCOUNT = Account()


class WorkerLostError(Exception):
    """A task ended its worker process each time it was tried, or there is no worker to try it."""


class TaskTimeoutError(Exception):
    """A user's code was stopped at its time limit."""

    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"The problem's code was stopped after {seconds:.0f} s. If it is slow rather than endless, "
            "raise EVOSCOPE_CODE_SECONDS."
        )


class Pool:
    def __init__(self, worker_count: int, max_background_tasks: int = 8) -> None:
        self.outage_message: str | None = None  # Set while the cluster has no usable workers.
        self._dispatcher = Dispatcher(worker_count, max_background_tasks)
        self._executions: set[asyncio.Task[Any]] = set()
        self._monitor_timer: asyncio.TimerHandle | None = None
        # By job id, the function whose last call was long and in the background. Its next call starts there.
        self._long_functions: dict[str | None, Callable[..., Any]] = {}
        self._last_watched_time = self._last_submit_time = self._last_contention_time = -1e9
        self._last_job_id: str | None = None

    @property
    def is_contended(self) -> bool:
        """Whether more than one job has submitted tasks recently."""
        return monotonic() - self._last_contention_time < _CONTENTION_SECONDS

    @property
    def workers(self) -> list[Worker]:
        return self._dispatcher.workers

    def get_slice_seconds(self, priority: Priority) -> float:
        """Return the slice duration for `priority`: short for latency while a run is watched, else long."""
        return 0.035 if priority is Priority.WATCHED or monotonic() - self._last_watched_time < 2 else 0.1

    async def submit_task[Result](
        self,
        function: Callable[..., Result],
        *args: Any,
        priority: Priority = Priority.WATCHED,
        job_id: str | None = None,
        account: Account = _SERVER_ACCOUNT,
        required_worker: Worker | None = None,
        timeout: float | None = None,
        is_shard: bool = False,
    ) -> Result:
        """Return `function(*args)`, computed by `required_worker` or any worker within `timeout` seconds.

        `job_id` identifies the task for `evict_job`. `account` is charged even on failure or cancellation.
        A long task with `is_shard` also yields its worker to its own user's other work.
        """
        now = monotonic()
        if job_id != self._last_job_id and now - self._last_submit_time < _CONTENTION_SECONDS:
            self._last_contention_time = now
        self._last_job_id, self._last_submit_time = job_id, now
        if priority is Priority.WATCHED:
            self._last_watched_time = now
            if (
                self.outage_message and job_id is None
            ):  # A run can wait for the cluster, but a request should not.
                raise WorkerLostError(self.outage_message)
        keys = {argument.key for argument in args if isinstance(argument, CachedArgument)}
        crash_count, is_background = 0, self._long_functions.get(job_id) is function
        while crash_count <= _MAX_RETRIES:
            if required_worker and (required_worker.is_removed or required_worker not in self.workers):
                raise WorkerLostError("The worker has left the pool.")
            task = PoolTask(
                account,
                priority,
                job_id,
                keys,
                required_worker,
                is_background and not required_worker,
                crash_count > 0,
                is_shard,
            )
            try:
                result: Result = await self._run_task(task, function, args, timeout)
            except WorkerUnreachableError:
                is_background = task.is_background
            except BrokenExecutor, ShutdownExecutorError:
                crash_count += 1
            else:
                if job_id and task.is_background and task.is_long:
                    self._long_functions[job_id] = function
                elif is_background:
                    self._long_functions.pop(job_id, None)
                return result
        raise WorkerLostError(
            f"The worker process died {crash_count} times on this task. Is memory short, or does a problem's own code crash?"
        )

    def start_workers(self) -> None:
        """Start the processes now, rather than with the first run."""
        for worker in self.workers:
            if isinstance(worker, LocalWorker):
                worker.start_process()

    def add_worker(self, worker: Worker) -> None:
        self._dispatcher.add_worker(worker)

    def remove_worker(self, worker: Worker) -> None:
        self._dispatcher.remove_worker(worker)

    def evict_job(self, job_id: str) -> None:
        """Abort the running tasks of `job_id`, unless they end within `_EVICTION_GRACE` seconds."""
        self._long_functions.pop(job_id, None)
        for task in self._dispatcher.running_tasks:
            if task.job_id == job_id:
                self._schedule_abort(task, _EVICTION_GRACE)

    def close(self) -> None:
        if self._monitor_timer:
            self._monitor_timer.cancel()
        for execution in self._executions:
            execution.cancel()
        self._dispatcher.close()

    async def _run_task(
        self, task: PoolTask, function: Callable[..., Any], args: tuple[Any, ...], timeout: float | None
    ) -> Any:
        self._dispatcher.enqueue_task(task)
        self._schedule_monitor()
        try:
            await task.worker_future
        except asyncio.CancelledError:
            if task in self._dispatcher.running_tasks:
                self._dispatcher.release_worker(task)
            raise
        execution = asyncio.create_task(self._execute_task(task, function, args, timeout))
        self._executions.add(execution)
        execution.add_done_callback(self._discard_execution)
        try:
            await asyncio.wait([execution])  # `asyncio.shield` would log the error of an abandoned call.
        except asyncio.CancelledError:
            self._schedule_abort(task, _ABANDONED_GRACE)
            raise
        return execution.result()

    async def _execute_task(
        self, task: PoolTask, function: Callable[..., Any], args: tuple[Any, ...], timeout: float | None
    ) -> Any:
        worker = task.worker
        try:
            # A worker that is still starting, or already lost, is not the task's fault.
            await worker.wait_until_ready(verify=task.is_retry)
            task.start_time = monotonic()
            if timeout:
                timer = asyncio.get_running_loop().call_later(
                    timeout, task.abort_task, TaskTimeoutError(timeout)
                )
            try:
                return await worker.call_task(function, *args)
            finally:
                task.update_charge()
                if timeout:
                    timer.cancel()
        except (BrokenExecutor, ShutdownExecutorError) as error:
            if task.abort_error:
                raise task.abort_error from None
            if isinstance(error, WorkerUnreachableError):
                worker.stop()
            else:
                log.warning("A worker process was lost; its task goes to another.")
                worker.restart()
            raise
        finally:
            self._dispatcher.release_worker(task)

    def _discard_execution(self, execution: asyncio.Task[Any]) -> None:
        self._executions.discard(execution)
        if not execution.cancelled():
            execution.exception()  # Marks it as retrieved, since the caller may have been cancelled.

    def _schedule_abort(self, task: PoolTask, delay: float) -> None:
        def abort_if_running() -> None:
            if task in self._dispatcher.running_tasks:
                task.abort_task(WorkerUnreachableError())

        asyncio.get_running_loop().call_later(delay, abort_if_running)

    def _schedule_monitor(self) -> None:
        if self._monitor_timer is None:
            self._monitor_timer = asyncio.get_running_loop().call_later(
                _MONITOR_INTERVAL, self._monitor_tasks
            )

    def _monitor_tasks(self) -> None:
        """Charge long tasks, fail those whose account has run out, and rebalance."""
        self._monitor_timer, dispatcher = None, self._dispatcher
        if dispatcher.running_tasks or dispatcher.waiting_tasks:
            self._schedule_monitor()
        for task in dispatcher.running_tasks:
            if task.elapsed_seconds > _MONITOR_INTERVAL:
                task.update_charge()
            if task.is_long:  # A short task ends sooner than a new process would start.
                task.check_account()
        for task in dispatcher.waiting_tasks:
            if not task.worker_future.done():
                task.check_account()
        dispatcher.rebalance_workers()
