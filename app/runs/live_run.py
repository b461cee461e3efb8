"""A run in memory: its committed state, and the worker tasks that read it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import Any

import orjson

from app.accounts.users import User
from app.analysis.statistics import Records, conform_records, get_record_dtype
from app.config import Change, RunConfig
from app.config.stored import parse_config
from app.core.arrays import Genomes
from app.core.problem import Json
from app.core.state import State
from app.engine.evaluation_cache import GenerationProgress
from app.engine.loop import SliceBudget
from app.engine.serialization import encode_json
from app.logging_config import event_logger
from app.own.adapter import is_custom_kind
from app.own.missing_code import find_versioned_settings
from app.runs import checkpoint_repository, repository
from app.runs.error_handling import classify_error, retry_until_saved
from app.runs.evaluations.coordinator import EvaluationCoordinator
from app.runs.models import (
    ACTIVE_STATUSES,
    RUN_DELETED_MESSAGE,
    TERMINAL_STATUSES,
    ConflictError,
    Run,
    UnknownRunError,
)
from app.runs.services import Services
from app.runs.signal import Signal
from app.workers import tasks
from app.workers.argument_cache import CachedArgument
from app.workers.pool_task import Priority

# The user who makes this request. The run's owner is charged for a room's guests and for a read-only link.
CURRENT_USER = ContextVar[User]("current_user")
_get_status_fields = attrgetter(
    "status", "waiting_for", "name", "error", "current", "config", "engine_changes", "progress"
)


class LiveRun:
    """Only this class and its subclass `RunJob` assign its fields. The scheduler and subscribers call it."""

    def __init__(self, run: Run, services: Services, config: RunConfig | None = None) -> None:
        self.run, self.owner = run, services.users.by_id[run.owner]
        self.database, self._services = services.database, services
        self.lock = asyncio.Lock()  # Held to commit a slice or a control.
        self.is_deleted = False
        # The runs of a class or a lesson would flood the log.
        self.log_level = logging.DEBUG if self.owner.role == "guest" else logging.INFO
        self._step_target = 0  # A paused run advances to this generation.
        self._state: CachedArgument[State] | None = None
        self._status_listeners: list[Callable[[Run], None]] = []
        self._changed = Signal()
        self._evaluations = EvaluationCoordinator(run, services) if is_custom_kind(run.kind) else None
        if config is not None:
            self.config = config

    @cached_property
    def config(self) -> RunConfig:
        return parse_config(orjson.loads(self.run.problem), self.run.config)

    async def build_edited_config(self, change: Change, generation: int) -> RunConfig:
        """Return the config with `change` applied at `generation`. Uses a thread: all edits are revalidated."""
        return await asyncio.to_thread(lambda: self.config.apply_change(change, generation))

    def pack_config(self) -> CachedArgument[bytes]:
        return tasks.pack_document("config", encode_json(self.run.config), self.run.problem_hash)

    @property
    def packed_problem(self) -> CachedArgument[bytes]:
        return CachedArgument("problem", self.run.problem_hash, self.run.problem)

    @property
    def is_active(self) -> bool:
        """Whether the run counts towards the limits on active runs. A single step counts too."""
        return self.is_busy and (
            self.run.status in ACTIVE_STATUSES or self._step_target > self.run.generation
        )

    @property
    def is_busy(self) -> bool:
        run = self.run
        generation = run.generation if run.has_generation else -1
        stepping = run.status == "paused" and not run.waiting_for and generation < self._step_target
        return not self.is_deleted and (run.status in ACTIVE_STATUSES or stepping)

    async def call_worker[Result](
        self, task: Callable[..., Result], *args: Any, enforce_quota: bool = False
    ) -> Result:
        """Run `task(problem, *args)` in a worker, and charge the current user."""
        return await (self._evaluations or self._services).call_worker(
            CURRENT_USER.get(self.owner),
            task,
            self.packed_problem,
            *args,
            enforce_quota=enforce_quota,
            job_id=self.run.id,
            timeout=self._compute_timeout(),
        )

    async def compute_slice(
        self,
        config: CachedArgument[bytes],
        state: CachedArgument[State] | None,
        budget: SliceBudget,
        needs_frame: bool,
        priority: Priority,
        genomes: Genomes | None = None,
    ) -> tasks.SliceResult:
        """Call `tasks.compute_slice` at `priority` for the owner. Slow evaluations are spread over the pool."""

        def build_arguments(delegated_seconds: float) -> tuple[Any, ...]:
            slice_budget = (
                replace(budget, delegated_seconds=delegated_seconds) if delegated_seconds else budget
            )
            return self.packed_problem, config, state, slice_budget, needs_frame, genomes

        timeout = None if genomes is None else self._compute_timeout()
        options: Json = {"priority": priority, "job_id": self.run.id, "timeout": timeout}
        if self._evaluations is None:
            return await self._services.call_worker(
                self.owner, tasks.compute_slice, *build_arguments(0), **options
            )
        return await self._evaluations.advance_run(
            tasks.compute_slice, build_arguments, self._publish_progress, options
        )

    async def call_replay_task[Result](self, task: Callable[..., Result], *args: Any) -> Result:
        """Call `task` like `call_worker`, but enforce the time quota, since it computes generations."""
        return await self.call_worker(task, *args, enforce_quota=True)

    async def wait_while(self, predicate: Callable[[], bool], timeout: float | None = None) -> None:
        """Wait while `predicate()` is true and the run is busy, for at most `timeout` seconds."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while self.is_busy and predicate():
                    await self._changed.next_event.wait()
        if self.is_deleted:
            raise UnknownRunError(RUN_DELETED_MESSAGE)

    async def load_state(self) -> CachedArgument[State] | None:
        """Return the state of the last committed generation. The caller must hold `lock`."""
        if self._state is None and self.run.has_generation:
            checkpoint = await self.database.run_transaction(
                checkpoint_repository.load_checkpoint, self.run.id, self.run.generation
            )
            self._state = tasks.pack_state(checkpoint) if checkpoint else None
        return self._state

    async def read_history(self, run: Run) -> AsyncIterator[Records]:
        """Yield the records up to `run.generation` in chunks, so that memory use stays bounded."""
        start, stop = 0, run.generation + 1
        while (
            records := await self.database.run_transaction(repository.load_history, run.id, start, stop)
        ) is not None:
            yield conform_records(records, get_record_dtype(run.metric_names))
            start += len(records)

    async def commit_slice(self, progress: tasks.SliceResult) -> None:
        """Store and publish the slice `progress`. Call it with `lock` held."""
        previous_run, state = self.run, progress.state.content
        assert state is not None
        best: Json | None = progress.best
        records = progress.records
        if state.pending_count:
            # Of a partial generation 0, only the best individual is stored, and only after a stop.
            best = progress.best | {"unbuilt": state.pending_count} if progress.stop_reason else None
            records = records[:0]
        status = "running" if previous_run.status == "queued" else previous_run.status
        run = replace(
            previous_run.with_current_engine().with_state(
                state, progress.seconds, best, progress.champion or previous_run.champion
            ),
            status="finished" if progress.stop_reason else status,
            stop_reason=progress.stop_reason,
            waiting_for=None,
            error=None,
            progress=None,
        )
        if progress.is_waiting:
            run, self._step_target = run.with_waiting_status(), 0
        if run.config["edits"] and run.config["edits"][-1]["generation"] > previous_run.generation + 1:
            run = run.with_config(self.config)  # A posted config can hold edits for later generations.
        # A lost slice is recomputed, so only the last one before a halt needs a durable write.
        write = (
            self.database.transact_non_durable
            if run.status in ACTIVE_STATUSES
            else self.database.run_transaction
        )
        await write(repository.commit_slice, run, state, records, self.owner, progress.snapshots)
        self._publish_run(run, progress.state)

    async def commit_waiting_status(self) -> None:
        """Store and publish that the run waits for input. Call it with `lock` held."""
        run = self.run.with_waiting_status()
        await self.database.run_transaction(repository.save_run, run)
        self._publish_run(run)

    async def halt_on_error(self, error: Exception) -> None:
        """Pause or fail the run, depending on the type of `error`."""
        async with self.lock:
            status, message = classify_error(f"Run {self.run.id}", error)
            self._step_target = -1
            self._publish_run(replace(self.run, status=status, error=message, progress=None))
        await retry_until_saved(
            self.lock, lambda: self.database.run_transaction(repository.save_run, self.run)
        )

    def add_status_listener(self, listener: Callable[[Run], None]) -> None:
        self._status_listeners.append(listener)

    def log_event(self, message: str, *args: object) -> None:
        """Log `message`, formatted with the run's id followed by `args`."""
        event_logger.log(self.log_level, message, self.run.id, *args)

    def _compute_timeout(self) -> float | None:
        """Return the timeout for a task that a request awaits. It cannot be cancelled, and may compile and replay."""
        has_plugins = is_custom_kind(self.run.kind) or any(find_versioned_settings(self.run.config))
        timeout = self._services.get_task_timeout(has_plugins)
        return timeout and 3 * timeout + 100 * self.run.seconds / (self.run.generation + 1)

    async def _publish_progress(self, progress: GenerationProgress) -> None:
        async with self.lock:
            if self.is_deleted or self.run.status in TERMINAL_STATUSES:
                raise ConflictError("The run ended during the evaluation.")
            if self.is_busy:
                run = replace(self.run, progress=progress)
                if run.status == "queued":
                    run = replace(run, status="running")
                    await self.database.transact_non_durable(repository.save_run, run)
                self._publish_run(run)

    def _publish_run(self, run: Run, state: CachedArgument[State] | None = None) -> None:
        previous_run, self.run, self._state = self.run, run, state or self._state
        if _get_status_fields(run) != _get_status_fields(previous_run):
            for listener in self._status_listeners:
                listener(run)
        if run.status in TERMINAL_STATUSES and run.status != previous_run.status and not run.error:
            reason = f" on the rule {run.stop_reason!r}" if run.stop_reason else ""
            self.log_event("Run %s %s at generation %d%s.", run.status, run.generation, reason)
        self._changed.notify_all()
