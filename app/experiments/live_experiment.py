"""An experiment in memory: its committed trials, and their configs."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import orjson

from app.analysis.experiments.trials import Trial, Trials
from app.config import RunConfig
from app.config.stored import parse_config
from app.core.errors import FieldValidationError
from app.engine.serialization import encode_json
from app.experiments import repository
from app.experiments.models import Setup, Summary
from app.logging_config import event_logger
from app.runs.error_handling import classify_error, retry_until_saved
from app.runs.models import ACTIVE_STATUSES, TERMINAL_STATUSES, UnknownRunError
from app.runs.services import Services
from app.runs.signal import Signal
from app.workers import tasks
from app.workers.argument_cache import CachedArgument


class LiveExperiment:
    """Only this class and its subclass `ExperimentJob` assign its fields. The scheduler calls it."""

    def __init__(self, summary: Summary, setup: Setup, trials: Trials, services: Services) -> None:
        self.summary, self.setup, self.trials = summary, setup, trials
        self.database, self.owner = services.database, services.users.by_id[summary.owner]
        self.lock = asyncio.Lock()  # Held to commit results or a control.
        self.is_deleted = False
        self._changed = Signal()

    @property
    def id(self) -> str:
        return self.summary.id

    @property
    def is_active(self) -> bool:
        return self.summary.status in ACTIVE_STATUSES and not self.is_deleted

    async def wait_until_inactive(self, timeout: float) -> None:
        """Wait until the experiment is neither queued nor running, for at most `timeout` seconds."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while self.is_active:
                    await self._changed.next_event.wait()
        if self.is_deleted:
            raise UnknownRunError("The experiment has been deleted.")

    def pack_variant(self, variant_index: int) -> tuple[CachedArgument[bytes], CachedArgument[bytes]]:
        """Return the problem and the config of the variant at `variant_index`, for a worker."""
        variant = self.setup.variants[variant_index]
        problem = CachedArgument("problem", variant.problem_hash, self.setup.problems[variant.problem_hash])
        return problem, tasks.pack_document("config", encode_json(variant.config), variant.problem_hash)

    async def commit_results(
        self,
        completed_trials: list[tuple[int, Trial]],
        checkpoints: list[repository.TrialCheckpoint],
        seconds: float,
    ) -> None:
        """Store and publish `completed_trials`, `checkpoints` and `seconds`. The caller must hold `lock`."""
        previous_summary = self.summary
        summary = replace(
            previous_summary.with_current_engine(),
            status="running",
            done=previous_summary.done + len(completed_trials),
            failed=previous_summary.failed + sum(trial.error is not None for _, trial in completed_trials),
            seconds=previous_summary.seconds + seconds,
        )
        if summary.failed == summary.total:
            summary = replace(
                summary, status="failed", error=f"Every trial failed. {completed_trials[-1][1].error}"
            )
        elif summary.done == summary.total:
            summary = replace(summary, status="finished")
        write = (
            self.database.transact_non_durable
            if summary.status == "running"
            else self.database.run_transaction
        )
        await write(repository.commit_results, summary, completed_trials, checkpoints, self.owner)
        self._publish_summary(summary, completed_trials)

    async def halt_on_error(self, error: Exception) -> None:
        """Pause or fail the experiment, depending on the type of `error`."""
        async with self.lock:
            status, message = classify_error(f"Experiment {self.summary.id}", error)
            self._publish_summary(replace(self.summary, status=status, error=message))
        await retry_until_saved(
            self.lock, lambda: self.database.run_transaction(repository.save_experiment, self.summary)
        )

    def get_variant_index(self, name: str) -> int:
        names = [variant.name for variant in self.setup.variants]
        if name not in names:
            raise FieldValidationError("variant", f"No such variant; this experiment has {'; '.join(names)}")
        return names.index(name)

    def build_trial_config(self, name: str, seed: int) -> RunConfig:
        """Return the run config that reproduces the trial of variant `name` with `seed`."""
        variant_index, seeds = self.get_variant_index(name), self.summary.seeds
        if seed not in seeds:
            raise FieldValidationError(
                "seed", f"This experiment's seeds are {seeds[0]} to {seeds[-1]}, got {seed}"
            )
        variant, trial = self.setup.variants[variant_index], self.trials[variant_index].get(seed)
        stop = variant.config["stop"]
        if trial and trial.error is None:
            stop = stop | {"seconds": None}  # A time limit would stop at a different generation.
            if trial.stop_reason in ("seconds", "limit"):
                stop["generations"] = trial.generation
        config = variant.config | {"seed": seed, "stop": stop, "name": f"{name[:170]}, seed {seed}"}
        return parse_config(orjson.loads(self.setup.problems[variant.problem_hash]), config)

    def _publish_summary(self, summary: Summary, completed_trials: Iterable[tuple[int, Trial]] = ()) -> None:
        if (
            summary.status in TERMINAL_STATUSES
            and summary.status != self.summary.status
            and not summary.error
        ):
            counts = f"{summary.done:,} of {summary.total:,} trials, of which {summary.failed:,} failed"
            event_logger.info("Experiment %s %s after %s.", summary.id, summary.status, counts)
        self.summary = summary
        for variant, trial in completed_trials:
            self.trials[variant][trial.seed] = replace(trial, best=b"")
        if not self.is_active:
            self._changed.notify_all()
