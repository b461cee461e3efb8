"""The background task that computes an experiment's remaining trials."""

import asyncio

from app.engine.provenance import get_engine_at, has_current_results
from app.experiments import repository
from app.experiments.live_experiment import LiveExperiment
from app.experiments.long_batch_limiter import LongBatchLimiter
from app.experiments.race import list_pending_seeds
from app.experiments.trial_queue import TrialQueue
from app.experiments.trial_scheduler import TrialScheduler
from app.experiments.verification import check_resumable
from app.runs.services import Services
from app.workers import tasks


class ExperimentScheduler:
    """Runs from a start or resume until the next status change. Uncommitted work is recomputed."""

    def __init__(self, experiment: LiveExperiment, services: Services, limiter: LongBatchLimiter) -> None:
        self._experiment, self._services = experiment, services
        self._trial_scheduler = TrialScheduler(experiment, services, limiter)

    async def run_batches(self) -> None:
        try:
            await check_resumable(self._experiment, self._services)
            experiment = self._experiment
            # A search has several rounds, and each depends on the results of the one before.
            while experiment.is_active:
                seeds = await asyncio.to_thread(
                    list_pending_seeds, experiment.summary, experiment.setup, experiment.trials
                )
                assert any(seeds), "An active experiment has pending trials"
                await self._trial_scheduler.process_queue(await self._load_queue(seeds))
        except Exception as error:
            await self._experiment.halt_on_error(error)

    async def _load_queue(self, seeds: list[list[int]]) -> TrialQueue:
        experiment = self._experiment
        summary = experiment.summary
        if not has_current_results(get_engine_at(summary.engine, summary.engine_changes, summary.done)):
            await experiment.database.run_transaction(
                repository.delete_unfinished_trials, summary.id
            )  # Each trial has one engine.
        trial_checkpoints = await experiment.database.run_transaction(
            repository.load_unfinished_trials, experiment.summary.id
        )
        return TrialQueue(
            seeds,
            [(variant, trial, tasks.pack_state(state)) for variant, trial, state in trial_checkpoints],
        )
