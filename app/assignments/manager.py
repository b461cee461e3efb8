"""Creation and lookup of assignments, and admission of submissions."""

import secrets
from collections import deque
from dataclasses import replace
from weakref import WeakValueDictionary

from app.accounts.quotas import QuotaError, check_problem_size, check_size
from app.accounts.users import User
from app.assignments import repository
from app.assignments.external_trial import ID_SEPARATOR, ExternalTrial
from app.assignments.live_assignment import LiveAssignment
from app.assignments.live_submission import LiveSubmission
from app.assignments.marking import MarkingQueue
from app.assignments.models import Submission, TrialScore, format_timestamp
from app.assignments.requests import AssignmentChange, AssignmentRequest
from app.assignments.resolution import create_assignment, resolve_config
from app.config import RunConfig
from app.core.problem import Json
from app.engine.provenance import get_current_engine
from app.engine.serialization import encode_json
from app.experiments.long_batch_limiter import LongBatchLimiter
from app.logging_config import event_logger
from app.runs.idempotency import IdempotencyKey
from app.runs.models import RUN_NOT_FOUND_MESSAGE, UnknownRunError
from app.runs.services import Services
from app.storage.database import StorageError

_MAX_RECENT_ASSIGNMENTS = 16
_MAX_ASSIGNMENTS_PER_TOKEN = 200


class AssignmentManager:
    def __init__(self, services: Services, limiter: LongBatchLimiter) -> None:
        self._services, self._transact = services, services.database.run_transaction
        self._queue = MarkingQueue(services, limiter)
        self._assignments = WeakValueDictionary[str, LiveAssignment]()
        self._recent_assignments: deque[LiveAssignment] = deque(maxlen=_MAX_RECENT_ASSIGNMENTS)
        self._submissions = WeakValueDictionary[str, LiveSubmission]()

    async def resume_marking(self) -> None:
        """Queue the submissions that had no mark when the server last stopped."""
        for submission_id in await self._transact(repository.list_unmarked_ids):
            try:
                if job := await self._find_submission(submission_id):
                    self._queue.enqueue_submission(job)
            except StorageError as error:
                event_logger.error("Submission %s cannot be resumed: %s", submission_id, error)

    async def resolve_request(self, request: AssignmentRequest, user: User) -> LiveAssignment:
        """Validate `request` for `user`, and return the assignment without storing it."""

        def build_assignment() -> LiveAssignment:
            check_problem_size(request.problem, self._services.settings)
            assignment = create_assignment(request, user.id)
            return LiveAssignment(assignment, encode_json(request.problem.model_dump()), [])

        return await self._services.usage.run_in_thread(user, build_assignment)

    async def add_assignment(self, request: AssignmentRequest, user: User) -> LiveAssignment:
        live = await self.resolve_request(request, user)
        await self.resolve_algorithm(live, {}, user)
        async with user.admission_lock:
            if (
                user.quota
                and await self._transact(repository.count_assignments, user.id) >= _MAX_ASSIGNMENTS_PER_TOKEN
            ):
                raise QuotaError(
                    f"A token may own {_MAX_ASSIGNMENTS_PER_TOKEN} assignments. Delete one first."
                )
            await self._services.check_admission(user, starts_job=False)
            await self._transact(repository.add_assignment, live.assignment, live.problem_json)
        event_logger.info("Assignment %s set by %s.", live.assignment.id, user)
        return await self.get_assignment(live.assignment.id)

    async def update_assignment(self, live: LiveAssignment, change: AssignmentChange) -> None:
        changes = change.model_dump(exclude_unset=True)
        if change.deadline:
            changes["deadline"] = format_timestamp(change.deadline)
        async with live.lock:
            await self._transact(
                repository.save_assignment, assignment := replace(live.assignment, **changes)
            )
            live.publish_assignment(assignment)

    async def delete_assignment(self, live: LiveAssignment) -> None:
        async with live.lock:
            await self._transact(repository.delete_assignment, live.assignment.id)
            live.is_deleted = True
            self._queue.cancel_submissions(live)
        event_logger.info(
            "Assignment %s deleted, with %d submissions.", live.assignment.id, len(live.submissions)
        )

    async def get_assignment(self, assignment_id: str) -> LiveAssignment:
        live = self._assignments.get(assignment_id)
        if live is None and (stored := await self._transact(repository.load_assignment, assignment_id)):
            live = self._assignments.setdefault(assignment_id, LiveAssignment(*stored))
        if live is None or live.is_deleted:
            raise UnknownRunError(repository.ASSIGNMENT_NOT_FOUND_MESSAGE)
        if live not in self._recent_assignments:
            self._recent_assignments.append(live)
        return live

    async def resolve_algorithm(self, live: LiveAssignment, raw_algorithm: Json, user: User) -> RunConfig:
        """Return the config of `raw_algorithm` under the rules of `live` and the limits of `user`."""

        def build_config() -> RunConfig:
            config = resolve_config(live.assignment, live.problem, raw_algorithm)
            check_size(config, self._services.settings, user)
            return config

        return await self._services.usage.run_in_thread(user, build_config)

    async def add_submission(
        self, live: LiveAssignment, raw_algorithm: Json, student: User, key: IdempotencyKey | None = None
    ) -> LiveSubmission:
        """Store and queue `raw_algorithm` for `student`, or return what an earlier request with `key` submitted."""
        created = format_timestamp()  # Before any wait, so that a busy server makes nobody late.
        async with student.admission_lock:
            if key and (
                job_id := await self._transact(repository.find_submission_id, live.assignment.id, key)
            ):
                return await self.get_submission(live, job_id, student)
            live.check_open(student, created)
            self._queue.check_capacity(student)
            await self._services.check_admission(student, starts_job=False)
            config = await self.resolve_algorithm(live, raw_algorithm, student)
            async with live.lock:
                submission = _create_submission(live, config, student, created)
                await self._transact(repository.add_submission, live.assignment.id, submission, key)
                self._submissions[submission.id] = job = LiveSubmission(submission, live, self._services)
                live.publish_submission(submission)
                if not submission.is_external:
                    self._queue.enqueue_submission(job)
        event_logger.info("Submission %s to assignment %s made by %s.", job.id, live.assignment.id, student)
        return job

    async def get_submission(self, live: LiveAssignment, submission_id: str, user: User) -> LiveSubmission:
        """Return the submission `submission_id` to `live`, if `user` is its author or manages the assignment."""
        summary = live.submissions.get(submission_id)
        is_visible = summary and (summary.student == user.id or user.can_access(live.assignment.owner))
        if not (is_visible and (job := await self._find_submission(submission_id))):
            raise UnknownRunError("There is no submission with this id.")
        return job

    async def get_external_trial(self, trial_id: str, user: User) -> ExternalTrial:
        """Return the external trial `trial_id`. Only its author, not even the host, may post to it."""
        submission_id, _, index_text = trial_id.partition(ID_SEPARATOR)
        job = await self._find_submission(submission_id)
        if job and job.owner is user and job.submission.is_external:
            for index in range(len(job.submission.trials)):
                if str(index) == index_text:
                    return ExternalTrial(job, index, self._services)
        raise UnknownRunError(RUN_NOT_FOUND_MESSAGE)

    async def _find_submission(self, submission_id: str) -> LiveSubmission | None:
        job = self._submissions.get(submission_id)
        if job is None and (stored := await self._transact(repository.load_submission, submission_id)):
            live = await self.get_assignment(stored[0])
            job = self._submissions.setdefault(submission_id, LiveSubmission(stored[1], live, self._services))
        return None if job is None or job.live_assignment.is_deleted else job


def _create_submission(live: LiveAssignment, config: RunConfig, student: User, created: str) -> Submission:
    is_external = config.algorithm.is_external
    return Submission(
        id=secrets.token_hex(6),
        student=student.id,
        nickname=live.get_nickname(student.id),
        created=created,
        is_external=is_external,
        status="paused" if is_external else "queued",
        score=None,
        config=config.to_json("problem"),
        trials=[TrialScore(seed) for seed in live.assignment.seeds],
        engine=get_current_engine(),
        mask_seed=secrets.randbits(63),
    )
