"""Lifecycle operations of a run.

Only committed generations are visible. Each operation stores its change and then restarts the scheduler,
which discards any uncommitted work.
"""

import asyncio
from dataclasses import replace

from app.accounts.quotas import check_size
from app.config import Change, RunConfig
from app.core.arrays import Genomes
from app.core.errors import FieldValidationError
from app.core.population import Population
from app.core.stop import MAX_GENERATIONS, StopCriteria
from app.engine.loop import SliceBudget
from app.runs import repository
from app.runs.live_run import LiveRun
from app.runs.models import ACTIVE_STATUSES, TERMINAL_STATUSES, ConflictError, Run, Status
from app.runs.scheduler import RunScheduler
from app.runs.services import Services
from app.runs.staging import delete_run_in_batches
from app.runs.streaming.subscribers import SubscriberGroup
from app.workers.pool_task import Priority

_MIN_ADDED_GENERATIONS = 100


class RunJob(LiveRun):
    def __init__(self, run: Run, services: Services, config: RunConfig | None = None) -> None:
        super().__init__(run, services, config)
        self._pool, self._settings = services.pool, services.settings
        self.subscribers = SubscriberGroup(self, services.spawn_task, services.settings.root_path)
        self._scheduler = RunScheduler(self, self.subscribers, services)
        self._batch_lock = asyncio.Lock()  # Separate from `lock`, so that a slow batch can be cancelled.

    @property
    def outage_message(self) -> str | None:
        """The pool's outage message while the run needs a worker, otherwise None."""
        return self._pool.outage_message if self.is_busy else None

    def restart(self) -> None:
        self._scheduler.restart()

    async def pause(self) -> None:
        await self._set_status("paused", "paused")

    async def resume(self) -> None:
        await self._set_status("running", "resumed")

    async def cancel(self) -> None:
        await self._set_status("cancelled", "cancelled")
        self._pool.evict_job(self.run.id)

    async def stop(self) -> None:
        """Finish the run at its latest generation. The stop is stored as an edit, so replays end there too."""
        async with self.lock:
            self._check_not_ended("stopped")
            if not self.run.has_generation:
                raise ConflictError("The run has no generation yet. Cancel it instead.")
            run = replace(self.run, status="finished", stop_reason="person", waiting_for=None, error=None)
            await self._commit_config(
                run, await asyncio.to_thread(lambda: self.config.apply_manual_stop(run.generation))
            )
        self._pool.evict_job(self.run.id)

    async def submit_ratings(self, generation: int, ratings: list[float]) -> None:
        """Apply `ratings` to `generation`, which must be the latest, and wait for the next generation."""
        async with self.lock:
            self._check_not_ended("rated")
            if self.run.is_external:
                self._check_not_waiting()
            if generation != self.run.generation or not self.run.waiting_for:
                raise ConflictError(
                    f"The run waits for the ratings of generation {self.run.generation}. "
                    "To choose again in an earlier one, fork it there."
                    if self.run.waiting_for
                    else f"The run is not waiting for the ratings of generation {generation}."
                )
            await self._services.check_admission(self.owner, starts_job=not self.is_active)
            config = await asyncio.to_thread(lambda: self.config.apply_ratings(ratings, generation))
            self._scheduler.reset_pacing()
            await self._commit_config(self._build_resumed_run(), config)
        await self.wait_while(lambda: self.run.generation <= generation)

    async def submit_genomes(self, genomes: Genomes, generation: int | None) -> tuple[Run, Population]:
        """Evaluate and store `genomes` as the next generation, which must be `generation` if that is given."""
        if not self.run.is_external:
            raise ConflictError("Only a run whose algorithm's kind is 'external' takes genomes.")
        async with self._batch_lock:
            await self.wait_while(lambda: True)  # The scheduler applies the stop criteria first.
            async with self.lock:
                self._check_batch(len(genomes), generation)
                config, state = self.config, await self.load_state()
            await self._services.check_admission(self.owner, starts_job=False)
            budget = SliceBudget(elapsed_seconds=self.run.seconds, max_generation=self._settings.limit)
            needs_frame = self.subscribers.has_subscribers
            progress = await self.compute_slice(
                self.pack_config(), state, budget, needs_frame, Priority.WATCHED, genomes
            )
            async with self.lock:
                self._check_not_ended("given genomes")
                if self.config is not config:
                    raise ConflictError(
                        "The run's settings changed during the evaluation. Post the batch again."
                    )
                await self.commit_slice(progress)
                self.subscribers.publish_slice(progress)
            assert progress.state.content is not None
            return self.run, progress.state.content.population

    async def step_generation(self) -> None:
        async with self.lock:
            self._check_not_ended("stepped")
            self._check_not_waiting()
            if self.run.status != "paused":
                raise ConflictError(f"The run is {self.run.status}. Pause it before stepping.")
            await self._services.check_admission(self.owner, starts_job=not self.is_active)
            self._step_target = target_generation = max(self._step_target, self.run.generation) + 1
            self.restart()
        # The run may be resumed meanwhile, and pass the target.
        await self.wait_while(lambda: self.run.generation < target_generation)

    async def set_name(self, name: str | None) -> None:
        async with self.lock:
            await self._save_run(replace(self.run, name=name, config=self.run.config | {"name": name}))

    async def apply_change(self, change: Change) -> None:
        async with self.lock:
            self._check_not_ended("changed")
            # New stop rules may end a run that waits, which only the scheduler can tell.
            should_resume = bool(self.run.waiting_for and change.stop)
            await self._apply_config_change(self._build_resumed_run() if should_resume else self.run, change)
        if should_resume:
            await self.wait_while(lambda: True)

    async def continue_run(self, change: Change) -> None:
        async with self.lock:
            run = self.run
            if self.is_deleted or run.status not in ("finished", "cancelled"):
                raise ConflictError(
                    f"The run is {run.status}. Only a finished or cancelled run is continued."
                )
            if run.has_generation and await self.load_state() is None:
                raise ConflictError("An imported run must be replayed here before it is continued.")
            if change.stop is None:
                change = change.model_copy(update={"stop": _create_continuation_stop(run)})
            await self._apply_config_change(replace(run, status="running", stop_reason=None), change)
        self.log_event("Run %s continued from generation %d.", run.generation)

    async def delete(self) -> None:
        async with self.lock:
            is_complete = await self.database.run_transaction(repository.delete_run, self.run)
            self.is_deleted = True
            self.restart()
        self._pool.evict_job(self.run.id)
        self.subscribers.close()
        self.log_event("Run %s deleted.")
        self._changed.notify_all()
        if not is_complete:
            await delete_run_in_batches(self.database, self.run)

    async def _apply_config_change(self, run: Run, change: Change) -> None:
        config = await self.build_edited_config(change, run.generation + 1)
        check_size(config, self._settings, self.owner)
        await self._commit_config(run, config)

    async def _commit_config(self, run: Run, config: RunConfig) -> None:
        await self._save_run(run.with_config(config))
        self.config = config
        self.restart()

    async def _set_status(self, status: Status, action_name: str) -> None:
        async with self.lock:
            self._check_not_ended(action_name)
            if status == self.run.status or (
                status in ACTIVE_STATUSES and self.run.status in ACTIVE_STATUSES
            ):
                return
            if status in ACTIVE_STATUSES:
                self._check_not_waiting()
            await self._save_run(replace(self.run, status=status, waiting_for=None, error=None))
            self._step_target = 0
            self.restart()

    def _check_batch(self, count: int, generation: int | None) -> None:
        self._check_not_ended("given genomes")
        run = self.run
        next_generation = run.generation + 1 if run.has_generation else 0
        if generation not in (None, next_generation):
            raise ConflictError(f"The run waits for generation {next_generation}, got {generation}.")
        phase = self.config.get_phase(next_generation)
        if phase.stop.evaluations is not None and count > (
            remaining := phase.stop.evaluations - run.evaluations
        ):
            raise FieldValidationError(
                "genomes",
                f"Only {remaining} of the {phase.stop.evaluations} evaluations in stop.evaluations are left, "
                f"got {count} genomes",
            )
        if count > (max_batch := phase.algorithm.get_max_genome_count()):
            raise FieldValidationError(
                "genomes", f"A batch holds at most {max_batch} genomes (algorithm.max_batch), got {count}"
            )

    def _build_resumed_run(self) -> Run:
        return replace(self.run, status="running", waiting_for=None, error=None)

    def _check_not_waiting(self) -> None:
        if self.run.is_external:
            raise ConflictError("The run waits for genomes. Post them to its /evaluations.")
        if self.run.waiting_for:
            raise ConflictError(
                f"The run waits for the ratings of generation {self.run.generation}. Post them to its /choices."
            )

    def _check_not_ended(self, action_name: str) -> None:
        if self.is_deleted or self.run.status in TERMINAL_STATUSES:
            status = "deleted" if self.is_deleted else self.run.status
            raise ConflictError(f"The run is {status} and cannot be {action_name}.")

    async def _save_run(self, run: Run) -> None:
        await self.database.run_transaction(repository.save_run, run)
        self._publish_run(replace(run, progress=None))


def _create_continuation_stop(run: Run) -> StopCriteria:
    """Return the default stop rules for continuing `run`: twice its generations, and any unreached target."""
    generations = min(run.generation + max(run.generation, _MIN_ADDED_GENERATIONS), MAX_GENERATIONS)
    if run.stop_reason == "target":
        return StopCriteria(generations=generations)
    rules = run.current["stop"]
    return StopCriteria(generations=generations, target=rules["target"], tolerance=rules["tolerance"])
