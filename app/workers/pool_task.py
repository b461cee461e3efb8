"""The scheduling state of one `Pool.submit_task` call, and the account that it is charged to."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from time import monotonic

from app.workers.worker import Worker

LONG_TASK_SECONDS = 1.0  # Elapsed. A slice takes at most 0.2 s, unless one generation takes longer.


class Priority(IntEnum):
    WATCHED = 0
    BATCH = 1
    WARM_UP = 2


@dataclass(frozen=True)
class Account:
    """A user's scheduling identity and quota callbacks. The default is unlimited, for server tasks."""

    user_id: str = "host"
    group: str = "host"  # Users in one group share one fair-queueing allocation.
    is_host: bool = True
    charge_seconds: Callable[[float], None] = lambda seconds: None
    check_quota: Callable[[], None] = lambda: None  # Raises once the task may no longer compute.


@dataclass(eq=False)
class PoolTask:
    account: Account
    priority: Priority
    job_id: str | None
    cached_keys: set[str]  # Of its arguments. A worker that holds them is preferred.
    required_worker: Worker | None
    is_background: bool  # Whether it runs in the background lane, or waits for it.
    is_retry: bool
    is_shard: bool = False  # One of several tasks that compute one step of a job in parallel.
    worker_future: asyncio.Future[Worker] = field(default_factory=asyncio.Future)
    queue_time: float = field(default_factory=monotonic)
    start_time: float | None = None  # None until its worker's process has started.
    charged_seconds: float = 0.0
    abort_error: Exception | None = None

    @property
    def worker(self) -> Worker:
        return self.worker_future.result()

    @property
    def elapsed_seconds(self) -> float:
        return 0.0 if self.start_time is None else monotonic() - self.start_time

    @property
    def is_long(self) -> bool:
        return self.elapsed_seconds > LONG_TASK_SECONDS

    def update_charge(self) -> None:
        """Charge the computing time since the last update. The final update can refund an overestimate."""
        if self.start_time is not None and self.abort_error is None:
            seconds = self.worker.read_task_seconds()
            self.account.charge_seconds(seconds - self.charged_seconds)
            self.charged_seconds = seconds

    def abort_task(self, error: Exception) -> None:
        """End the worker's process, so that the call raises `error`."""
        self.update_charge()
        self._end_process(error)

    def check_account(self) -> None:
        """Fail this task, whether queued or running, if `account.check_quota` raises."""
        if self._get_quota_error():
            self.update_charge()  # The estimate may include compile time that the worker has since reported.
        if error := self._get_quota_error():
            if self.worker_future.done():
                self._end_process(error)
            else:
                self.worker_future.set_exception(error)

    def _get_quota_error(self) -> Exception | None:
        try:
            self.account.check_quota()
        except Exception as error:
            return error
        return None

    def _end_process(self, error: Exception) -> None:
        if self.abort_error is None:
            self.abort_error = error
            self.worker.restart()
