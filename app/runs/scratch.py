"""Scratch runs, such as a lesson's: unlisted, exempt from the stored-run quota, and deleted when idle."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from app.accounts.users import User
from app.runs import repository
from app.runs.job import RunJob
from app.runs.models import ACTIVE_STATUSES, ConflictError
from app.runs.services import Spawn
from app.storage.database import Database, StorageError

_MAX_RUNS_PER_MEMBER = 8
_MAX_SHARED_RUNS = 400  # For the host and for an embed, each of which stands for many browsers.
_POLL_INTERVAL = 5
_POLLS_BEFORE_PAUSE = 2  # Ten seconds.
_POLLS_BEFORE_DELETE = 1440  # Two hours, since a result may stay on screen for a whole lecture.


class ScratchRunRegistry:
    def __init__(self, spawn: Spawn) -> None:
        self._spawn = spawn
        self._jobs: list[RunJob] = []

    async def register_job(self, job: RunJob) -> None:
        """Schedule the expiry of `job`, and delete its owner's oldest scratch runs beyond the limit."""
        self._jobs = [*(other for other in self._jobs if not other.is_deleted), job]
        self._spawn(_expire_unwatched_job(job))
        max_run_count = _MAX_RUNS_PER_MEMBER if job.owner.role == "member" else _MAX_SHARED_RUNS
        for evicted_job in [other for other in self._jobs if other.owner is job.owner][:-max_run_count]:
            await evicted_job.delete()

    async def delete_jobs(self, owner: User) -> None:
        for job in [job for job in self._jobs if job.owner is owner]:
            if not job.is_deleted:
                await job.delete()


async def delete_scratch_runs(database: Database, kept_ids: Sequence[str | None] = ()) -> list[str]:
    """Delete the scratch runs in `database` other than `kept_ids`, and return the ids of those that remain.

    Call it before any job is loaded, or that job outlives its row.
    """
    with suppress(StorageError):  # The next start tries again.
        return await database.run_transaction(repository.delete_scratch_runs, [*filter(None, kept_ids)])
    return []


async def _expire_unwatched_job(job: RunJob) -> None:
    """Pause, then delete, `job` while it has no subscribers, as after a page crash or network loss."""
    idle_poll_count = 0
    while not job.is_deleted:
        await asyncio.sleep(_POLL_INTERVAL)
        idle_poll_count = 0 if job.subscribers.has_subscribers else idle_poll_count + 1
        with suppress(ConflictError, StorageError):  # Retried at the next poll.
            if idle_poll_count >= _POLLS_BEFORE_DELETE:
                await job.delete()
            elif idle_poll_count >= _POLLS_BEFORE_PAUSE and job.run.status in ACTIVE_STATUSES:
                await job.pause()
