"""Admission, startup, forking and lookup of runs."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from app.accounts.quotas import check_size, check_stored_run_limit
from app.accounts.users import User
from app.config import Change, RunConfig
from app.core.errors import FieldValidationError
from app.logging_config import event_logger
from app.runs import checkpoint_repository, repository
from app.runs.idempotency import IdempotencyKey, add_job, find_job_id
from app.runs.job import RunJob
from app.runs.links import LinkRegistry
from app.runs.models import RUN_NOT_FOUND_MESSAGE, Run, UnknownRunError
from app.runs.replay.lineage import LineageService
from app.runs.replay.service import ReplayService
from app.runs.scratch import ScratchRunRegistry, delete_scratch_runs
from app.runs.services import Services
from app.runs.staging import copy_shared_history, stage_run
from app.storage.database import StorageError
from app.workers import tasks


class RunManager:
    def __init__(self, services: Services) -> None:
        self.services, self._database = services, services.database
        self.replay_service = ReplayService()
        self.links = LinkRegistry(services.database)
        self.lineage_service = LineageService(self.replay_service)
        self.scratch_runs = ScratchRunRegistry(services.spawn_task)
        self._jobs: WeakValueDictionary[str, RunJob] = services.create_job_index()

    async def restore_scratch_runs(self, kept_ids: list[str | None]) -> None:
        """Delete the stored scratch runs other than `kept_ids`. Call it before any job is loaded."""
        for run_id in await delete_scratch_runs(self._database, kept_ids):
            await self.scratch_runs.register_job(await self.get_job(run_id))

    async def resume_active_jobs(self) -> None:
        """Resume the runs that were active when the server last stopped."""
        for run_id in await self._database.run_transaction(repository.list_active_ids):
            try:
                job = await self.get_job(run_id)
            except StorageError as error:
                event_logger.error("Run %s cannot be resumed: %s", run_id, error)
            else:
                job.log_event("Run %s resumed from generation %d.", job.run.generation)

    async def submit_run(
        self, config: RunConfig, user: User, scratch: bool = False, key: IdempotencyKey | None = None
    ) -> RunJob:
        """Start `config` for `user`, or return the run that an earlier request with `key` started."""
        scratch = scratch and user.role != "guest"  # A guest's runs are deleted with the room instead.
        async with user.admission_lock:
            if key and (run_id := await self._database.run_transaction(find_job_id, key, "run")):
                return await self.get_job(run_id)
            await self.check_run_admission(config, user, is_stored=not scratch)
            job = RunJob(Run.from_config(config, user.id), self.services, config)
            if scratch:
                job.log_level = logging.DEBUG
            await self._register_job(job, repository.add_run, scratch, key=key)
        job.log_event("Run %s (%s) submitted by %s.", job.run.kind, user)
        if scratch:
            await self.scratch_runs.register_job(job)
        job.restart()
        return job

    async def fork_run(
        self,
        parent: RunJob,
        generation: int,
        change: Change,
        user: User,
        ratings: list[float] | None = None,
        **config_fields: Any,
    ) -> RunJob:
        """Create a run with the history of `parent` up to `generation`. `config_fields`: `name` and `paused`."""
        replay_result = (await self.replay_service.seek_generation(parent, generation)).require_exact()
        # A fork must differ from its parent by `change` alone, not because the engine's results have changed.
        await self.replay_service.check_next_generation(parent, replay_result)
        config = (await parent.build_edited_config(change, generation + 1)).with_fields(**config_fields)
        config = await asyncio.to_thread(config.apply_ratings, ratings, generation) if ratings else config
        best, champion = await parent.call_worker(tasks.serialize_best, replay_result.cached_state)
        run = Run.from_config(config, user.id).with_state(
            replay_result.state, replay_result.seconds, best, champion
        )
        run = run.with_parent(parent.run).with_config(config)
        if config.paused and (run.is_external or config.needs_ratings(generation)):
            run = run.with_waiting_status()
        await self.check_run_admission(config, user)  # Early too, since the copy may take seconds.
        async with stage_run(self._database, run):
            await copy_shared_history(self._database, parent.run.id, run)
            await self._database.transact_non_durable(
                checkpoint_repository.add_checkpoints, run, replay_result.state
            )
            job = await self.publish_staged_run(run, config, user)
        job.log_event("Run %s forked from %s at generation %d by %s.", parent.run.id, generation, user)
        job.restart()
        return job

    async def publish_staged_run(self, run: Run, config: RunConfig, user: User) -> RunJob:
        """Publish the staged `run`, if the quota of `user` still admits `config`."""
        async with user.admission_lock:
            await self.check_run_admission(config, user)
            await self._register_job(job := RunJob(run, self.services, config), repository.publish_run)
        return job

    async def resume_run(self, job: RunJob) -> None:
        async with job.owner.admission_lock:
            if job.run.status == "paused":
                await self.services.check_admission(job.owner)
            await job.resume()

    async def continue_run(self, job: RunJob, change: Change) -> None:
        # Also checked first, since recomputing an imported run can be slow.
        await self.services.check_admission(job.owner)
        await self.replay_service.checkpoint_imported_run(job)
        async with job.owner.admission_lock:
            await self.services.check_admission(job.owner)
            await job.continue_run(change)

    async def get_job(self, run_id: str, user: User | None = None) -> RunJob:
        """Return the job `run_id`. Raise `UnknownRunError` if it is missing or `user` lacks access."""
        job = self._jobs.get(run_id)
        if job is None and (run := await self._database.run_transaction(repository.load_run, run_id)):
            job = self._jobs.setdefault(run_id, loaded_job := RunJob(run, self.services))
            if job is loaded_job:  # It may have work left: even a paused run builds its generation 0.
                job.restart()
        if job is None or job.is_deleted or (user and not user.can_access(job.run.owner)):
            raise UnknownRunError(RUN_NOT_FOUND_MESSAGE)
        return job

    async def check_run_admission(self, config: RunConfig, user: User, is_stored: bool = True) -> None:
        check_size(config, self.services.settings, user)
        if infeasibility_reason := await asyncio.to_thread(config.problem.get_infeasibility_reason):
            raise FieldValidationError("problem", infeasibility_reason)
        if is_stored and user.quota:
            check_stored_run_limit(
                await self._database.run_transaction(repository.count_stored_runs, user.id), user
            )
        # It checks after the last await, so that no run is added once its owner is revoked.
        await self.services.check_admission(user, starts_job=not config.paused)

    async def _register_job(
        self, job: RunJob, insert_run: Callable[..., None], *args: Any, key: IdempotencyKey | None = None
    ) -> None:
        """Store `job` with `insert_run`. It counts towards the limits during the write, unless that fails."""
        self._jobs[job.run.id] = job
        try:
            await self._database.run_transaction(add_job, key, "run", job.run.id, insert_run, job.run, *args)
        except Exception:
            del self._jobs[job.run.id]
            raise
