"""The queue in which submissions are marked."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from weakref import WeakValueDictionary

from app.accounts.quotas import QuotaError
from app.accounts.users import User
from app.assignments import repository
from app.assignments.live_assignment import LiveAssignment
from app.assignments.live_submission import LiveSubmission
from app.assignments.models import TrialScore
from app.engine.provenance import get_current_engine, has_current_results
from app.experiments.long_batch_limiter import LongBatchLimiter
from app.experiments.trial_queue import TrialQueue
from app.experiments.trial_scheduler import TrialScheduler
from app.runs.error_handling import classify_error, retry_until_saved
from app.runs.models import UnknownRunError
from app.runs.services import Services

_SLOT_COUNT = 4  # More at once would evict each other's configs from the workers' caches.
# Processor time, after which a submission continues without its slot. Elapsed time would let all start under load.
_MAX_SLOT_SECONDS = 2
_SLOT_CHECK_SECONDS = 0.25
_MAX_QUEUED_PER_STUDENT = 20
_RETRY_SECONDS = 5


class MarkingQueue:
    """Starts submissions in order of arrival, one at a time for each student.

    They do not count as active runs, so a class cannot use up the limit that a lecture needs.
    """

    def __init__(self, services: Services, limiter: LongBatchLimiter) -> None:
        self._services, self._limiter = services, limiter
        self._slots = asyncio.Semaphore(_SLOT_COUNT)
        self._student_locks = WeakValueDictionary[str, asyncio.Lock]()
        self._tasks: dict[LiveSubmission, asyncio.Task[None]] = {}

    def check_capacity(self, student: User) -> None:
        if Counter(job.owner for job in self._tasks)[student] >= _MAX_QUEUED_PER_STUDENT:
            raise QuotaError(
                f"{_MAX_QUEUED_PER_STUDENT} of your submissions are queued. Wait for one to be marked."
            )

    def enqueue_submission(self, job: LiveSubmission) -> None:
        self._tasks[job] = task = self._services.spawn_task(self._mark_until_done(job))
        task.add_done_callback(lambda _: self._tasks.pop(job))

    def cancel_submissions(self, live_assignment: LiveAssignment) -> None:
        """Stop marking the submissions of the deleted `live_assignment`, and wake their waiters."""
        for job, task in self._tasks.items():
            if job.live_assignment is live_assignment:
                task.cancel()
                self._services.pool.evict_job(job.id)
                job.publish_submission(replace(job.submission, status="cancelled"))

    async def _mark_until_done(self, job: LiveSubmission) -> None:
        """Mark `job`. While a quota or the disk prevents that, it is paused and retried."""
        with suppress(UnknownRunError):  # The assignment has been deleted.
            async with self._student_locks.setdefault(job.owner.id, asyncio.Lock()):
                while True:
                    try:
                        async with self._acquire_slot(job.owner):
                            return await self._run_trials(job)
                    except UnknownRunError:
                        raise
                    except Exception as error:
                        await self._halt_on_error(job, error)
                    if job.submission.status == "failed" or job.owner.revoked.is_set():
                        return None
                    await asyncio.sleep(_RETRY_SECONDS)

    @asynccontextmanager
    async def _acquire_slot(self, student: User) -> AsyncIterator[None]:
        await self._slots.acquire()
        timer = asyncio.create_task(_wait_until_spent(student, student.spent + _MAX_SLOT_SECONDS))
        timer.add_done_callback(lambda _: self._slots.release())
        try:
            yield
        finally:
            timer.cancel()

    async def _run_trials(self, job: LiveSubmission) -> None:
        if not has_current_results(job.submission.engine):  # All trials of a score have one engine.
            trials = [TrialScore(trial.seed) for trial in job.submission.trials]
            job.publish_submission(replace(job.submission, trials=trials, engine=get_current_engine()))
        seeds = [trial.seed for trial in job.submission.trials if not trial.is_complete]
        await TrialScheduler(job, self._services, self._limiter).process_queue(TrialQueue([seeds], []))

    async def _halt_on_error(self, job: LiveSubmission, error: Exception) -> None:
        if job.submission.error == str(error):  # A retry has met the same obstacle.
            return
        status, message = classify_error(f"Submission {job.id}", error)
        job.publish_submission(replace(job.submission, status=status, error=message))
        transact = self._services.database.run_transaction
        await retry_until_saved(
            job.lock, lambda: transact(repository.save_submission, job.submission, job.owner)
        )


async def _wait_until_spent(student: User, seconds: float) -> None:
    while student.spent < seconds:
        await asyncio.sleep(_SLOT_CHECK_SECONDS)
