"""Admission, startup and lookup of experiments."""

import asyncio
from collections import deque
from functools import partial
from typing import IO
from weakref import WeakValueDictionary

from app.accounts.quotas import (
    check_expanded_size,
    check_size,
    check_stored_run_limit,
    check_trial_count,
    check_variant_count,
    count_run_equivalents,
)
from app.accounts.users import User
from app.engine.serialization import encode_json
from app.experiments import repository
from app.experiments.archive_reader import read_experiment
from app.experiments.design import Design
from app.experiments.job import ExperimentJob
from app.experiments.long_batch_limiter import LongBatchLimiter
from app.experiments.models import Setup, Summary
from app.experiments.reference_points import ReferencePoints, estimate_in_worker
from app.logging_config import event_logger
from app.runs import repository as run_store
from app.runs.idempotency import IdempotencyKey, add_job, find_job_id
from app.runs.links import LinkRegistry
from app.runs.models import UnknownRunError
from app.runs.services import Services
from app.storage.database import StorageError
from app.workers import tasks

_MAX_RECENT_JOBS = 8


class ExperimentManager:
    def __init__(self, services: Services) -> None:
        self._services, self._database, self._settings = services, services.database, services.settings
        self.limiter = LongBatchLimiter(services.pool)
        self.links = LinkRegistry(services.database, "experiment")
        # A job stays in memory while it is active or in `_recent_jobs`.
        self._jobs: WeakValueDictionary[str, ExperimentJob] = services.create_job_index()
        self._recent_jobs: deque[ExperimentJob] = deque(maxlen=_MAX_RECENT_JOBS)

    async def resume_active_jobs(self) -> None:
        for experiment_id in await self._database.run_transaction(repository.list_active_ids):
            try:
                job = await self.get_job(experiment_id)
            except StorageError as error:
                event_logger.error("Experiment %s cannot be resumed: %s", experiment_id, error)
            else:
                event_logger.info("Experiment %s resumed after %d trials.", experiment_id, job.summary.done)

    async def resolve_design(
        self, design: Design, user: User, reference_points: ReferencePoints | None = None
    ) -> Setup:
        """Validate `design` with `reference_points` against the server's and `user`'s limits, and return its `Setup`."""
        settings = self._settings
        field = "sweep" if design.sweep else "search.candidates" if design.search else "variants"
        check_variant_count(variant_count := design.variant_count, field, settings)
        if not design.search:
            check_trial_count(variant_count * design.repeats, settings, variant_count)
        check_expanded_size(await asyncio.to_thread(design.estimate_expanded_bytes), settings)
        setup = await asyncio.to_thread(
            Setup.from_design, design, partial(check_size, settings=settings, user=user), reference_points
        )
        check_trial_count(setup.count_trials(design.repeats), settings)
        return setup

    async def _resolve_runnable_design(self, design: Design, user: User) -> Setup:
        """Like `resolve_design`, and let a worker estimate each reference point that `design` lacks."""
        setup = await self.resolve_design(design, user, points := ReferencePoints())
        estimates = {
            key: await self._services.call_worker(
                user,
                estimate_in_worker,
                problem := tasks.pack_document("problem", encode_json(config.problem.model_dump())),
                tasks.pack_document("config", encode_json(config.to_json("problem")), problem.key),
                timeout=self._services.get_task_timeout(calls_user_code=config.problem.is_plugin),
            )
            for key, config in points.pilot_configs.items()
        }
        return await self.resolve_design(design, user, ReferencePoints(estimates)) if estimates else setup

    async def submit_experiment(
        self, design: Design, user: User, key: IdempotencyKey | None = None
    ) -> ExperimentJob:
        """Start `design` for `user`, or return the experiment that an earlier request with `key` started."""
        setup, transact = await self._resolve_runnable_design(design, user), self._database.run_transaction
        summary = Summary.from_design(design, setup, user.id)
        async with user.admission_lock:
            if key and (job_id := await transact(find_job_id, key, "experiment")):
                return await self.get_job(job_id)
            await self._check_stored_run_limit(summary, user)
            await self._services.check_admission(user)
            job = ExperimentJob(summary, setup, [{} for _ in setup.variants], self._services, self.limiter)
            self._jobs[summary.id] = job
            try:
                await transact(
                    add_job, key, "experiment", summary.id, repository.add_experiment, summary, setup
                )
            except StorageError:
                job.is_deleted = True
                raise
        job.restart()
        event_logger.info("Experiment %s of %d trials submitted by %s.", summary.id, summary.total, user)
        return job

    async def import_experiment(self, file: IO[bytes], user: User) -> Summary:
        """Store `file` as an ended experiment of `user`, unless any of it is invalid."""
        summary, setup, trials = await asyncio.to_thread(read_experiment, file, self._settings, user)
        async with user.admission_lock:
            await self._check_stored_run_limit(summary, user)
            await self._services.check_admission(user, starts_job=False)
            await self._database.run_transaction(repository.import_experiment, summary, setup, trials)
        event_logger.info("Experiment %s of %d trials imported by %s.", summary.id, summary.done, user)
        return summary

    async def _check_stored_run_limit(self, summary: Summary, user: User) -> None:
        if user.quota:
            stored_count = await self._database.run_transaction(run_store.count_stored_runs, user.id)
            check_stored_run_limit(stored_count, user, count_run_equivalents(summary.total))

    async def resume_experiment(self, job: ExperimentJob) -> None:
        async with job.owner.admission_lock:
            if job.summary.status == "paused":
                await self._services.check_admission(job.owner)
            await job.set_status("running", "resumed")

    async def get_job(self, experiment_id: str, user: User | None = None) -> ExperimentJob:
        """Return the job `experiment_id`. Raise `UnknownRunError` if it is missing or `user` lacks access."""
        job = self._jobs.get(experiment_id)
        if job is None and (
            stored := await self._database.run_transaction(repository.load_experiment, experiment_id)
        ):
            loaded_job = ExperimentJob(*stored, self._services, self.limiter)
            if (job := self._jobs.setdefault(experiment_id, loaded_job)) is loaded_job:
                job.restart()
        if job is None or job.is_deleted or (user and not user.can_access(job.summary.owner)):
            raise UnknownRunError("There is no experiment with this id.")
        if job not in self._recent_jobs:
            self._recent_jobs.append(job)
        return job
