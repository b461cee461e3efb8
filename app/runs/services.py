"""The dependencies that all jobs share."""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol
from weakref import WeakValueDictionary

from app.accounts.quotas import check_active_run_limit, check_disk_usage, check_stored_bytes, check_time_quota
from app.accounts.usage import UsageTracker
from app.accounts.users import User, UserRegistry
from app.settings import Settings
from app.storage.database import Database
from app.workers.bootstrap import freeze_gc
from app.workers.pool import Pool

_THREAD_SWITCH_INTERVAL = 0.0005

type Spawn = Callable[[Coroutine[Any, Any, Any]], asyncio.Task[Any]]


class _Job(Protocol):
    owner: User

    @property
    def is_active(self) -> bool: ...


def configure_interpreter() -> None:
    """Keep work in threads, such as an experiment's statistics, from delaying frames."""
    # A frame changes threads dozens of times on its way, and each time waits this long for a busy one.
    sys.setswitchinterval(_THREAD_SWITCH_INTERVAL)
    freeze_gc()  # A full collection would otherwise walk every module, and stop all threads meanwhile.


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    pool: Pool
    users: UserRegistry
    _tasks: set[asyncio.Task[Any]] = field(default_factory=set)
    _job_indexes: list[WeakValueDictionary[str, _Job]] = field(default_factory=list)

    @cached_property
    def usage(self) -> UsageTracker:
        return UsageTracker(self.database, self.users)

    def spawn_task(self, coroutine: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Run `coroutine` as a background task that `close` cancels."""
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def create_job_index[Item: _Job](self) -> WeakValueDictionary[str, Item]:
        """Return an index of jobs by id, whose active jobs count towards the limits.

        A job stays in it only while a task, a subscriber or a request refers to the job.
        """
        self._job_indexes.append(index := WeakValueDictionary[str, Any]())
        return index

    def check_resource_limits(self, user: User) -> None:
        """Raise `QuotaError` unless `user` has computing time and storage for new generations."""
        check_time_quota(user)
        check_stored_bytes(user)
        check_disk_usage(self.database.used_bytes, self.settings)

    async def check_admission(self, user: User, *, starts_job: bool = True) -> None:
        """Measure the stored bytes of `user` and check the limits, with `starts_job` those on active jobs too."""
        await self.usage.measure_stored_bytes(user)
        self.check_resource_limits(user)
        if starts_job:
            owners = [job.owner for index in self._job_indexes for job in index.values() if job.is_active]
            check_active_run_limit(owners, self.settings, user)

    async def call_worker[Result](
        self,
        user: User,
        task: Callable[..., Result],
        *args: Any,
        enforce_quota: bool = True,
        **options: Any,
    ) -> Result:
        """Call `Pool.submit_task` on the account of `user`. Reading stored data needs no `enforce_quota`."""
        if enforce_quota:
            check_time_quota(user)
        account = self.usage.create_account(user, enforce_quota=enforce_quota)
        return await self.pool.submit_task(task, *args, account=account, **options)

    def get_task_timeout(self, calls_user_code: bool) -> float | None:
        """Return the timeout for an uncancellable task, which is None unless it `calls_user_code`."""
        return self.settings.code_seconds if calls_user_code else None

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self.pool.close()
        await self.usage.sync_usage()
        self.database.close()
