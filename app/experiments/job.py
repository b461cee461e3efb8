"""Lifecycle operations of an experiment: pause, resume, cancel and delete."""

import asyncio
from dataclasses import replace

from app.analysis.experiments.trials import Trials
from app.core.problem import Json
from app.experiments import repository
from app.experiments.live_experiment import LiveExperiment
from app.experiments.long_batch_limiter import LongBatchLimiter
from app.experiments.models import Setup, Summary
from app.experiments.report import Reporter
from app.experiments.scheduler import ExperimentScheduler
from app.logging_config import event_logger
from app.runs.models import ACTIVE_STATUSES, TERMINAL_STATUSES, ConflictError, Status
from app.runs.services import Services


class ExperimentJob(LiveExperiment):
    def __init__(
        self,
        summary: Summary,
        setup: Setup,
        trials: Trials,
        services: Services,
        limiter: LongBatchLimiter,
    ) -> None:
        super().__init__(summary, setup, trials, services)
        self._services, self._pool, self._limiter = services, services.pool, limiter
        self.reporter = Reporter(setup, services.pool)
        self._task: asyncio.Task[None] | None = None

    @property
    def outage_fields(self) -> Json:
        """The JSON field `waiting` with the pool's outage message, or an empty dict."""
        outage_message = self._pool.outage_message if self.is_active else None
        return {"waiting": outage_message} if outage_message else {}

    def restart(self) -> None:
        """Discard uncommitted work, and start a new scheduler if the experiment is active."""
        if self._task:
            self._task.cancel()
        scheduler = ExperimentScheduler(self, self._services, self._limiter)
        self._task = self._services.spawn_task(scheduler.run_batches()) if self.is_active else None

    async def set_status(self, status: Status, action_name: str) -> None:
        async with self.lock:
            if self.is_deleted or self.summary.status in TERMINAL_STATUSES:
                state = "deleted" if self.is_deleted else self.summary.status
                raise ConflictError(f"The experiment is {state} and cannot be {action_name}.")
            if status in ACTIVE_STATUSES and self.is_active:
                return
            summary = replace(self.summary, status=status, error=None)
            await self.database.run_transaction(repository.save_experiment, summary)
            self._publish_summary(summary)
            self.restart()
        if status == "cancelled":
            self._pool.evict_job(summary.id)

    async def delete(self) -> None:
        async with self.lock:
            await self.database.run_transaction(
                repository.delete_experiment, self.summary.id, list(self.setup.problems)
            )
            self.is_deleted = True
            self.restart()
        self._pool.evict_job(self.summary.id)
        self._changed.notify_all()
        event_logger.info("Experiment %s deleted.", self.summary.id)
