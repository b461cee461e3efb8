"""A submission in memory: its committed trials, and their configs."""

import asyncio
from contextlib import suppress
from dataclasses import replace

import orjson

from app.analysis.experiments.trials import Trial
from app.assignments import repository
from app.assignments.live_assignment import LiveAssignment
from app.assignments.models import Submission, TrialScore, compute_score, to_maximized_score, to_value
from app.config import RunConfig
from app.config.stored import parse_config
from app.core.errors import FieldValidationError
from app.engine.provenance import explain_mismatch, has_current_results
from app.engine.serialization import encode_json
from app.experiments.repository import TrialCheckpoint
from app.runs.models import ACTIVE_STATUSES, ConflictError, UnknownRunError
from app.runs.services import Services
from app.runs.signal import Signal
from app.workers import tasks
from app.workers.argument_cache import CachedArgument


class LiveSubmission:
    """A `TrialJob` with one variant. `owner` is the student."""

    def __init__(self, submission: Submission, live_assignment: LiveAssignment, services: Services) -> None:
        self.submission, self.live_assignment = submission, live_assignment
        self.owner, self._database = services.users.by_id[submission.student], services.database
        self.lock = asyncio.Lock()  # Held to commit results.
        self._changed = Signal()

    @property
    def id(self) -> str:
        return self.submission.id

    async def wait_until_inactive(self, timeout: float) -> None:
        """Wait until the submission is neither queued nor running, for at most `timeout` seconds."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while self.submission.status in ACTIVE_STATUSES and not self.live_assignment.is_deleted:
                    await self._changed.next_event.wait()
        if self.live_assignment.is_deleted:
            raise UnknownRunError(repository.ASSIGNMENT_NOT_FOUND_MESSAGE)

    def pack_variant(self, variant_index: int) -> tuple[CachedArgument[bytes], CachedArgument[bytes]]:
        problem = self.live_assignment.packed_problem
        return problem, tasks.pack_document("config", encode_json(self.submission.config), problem.key)

    async def commit_results(
        self, completed_trials: list[tuple[int, Trial]], checkpoints: list[TrialCheckpoint], seconds: float
    ) -> None:
        """Store and publish `completed_trials`. After a restart an unfinished trial begins again."""
        submission = replace(self.submission, status="running", error=None)
        if not completed_trials:
            self.publish_submission(submission)
            return
        scores = {trial.seed: self._score_trial(trial) for _, trial in completed_trials}
        trials = [scores.get(trial.seed, trial) for trial in submission.trials]
        submission, write = replace(submission, trials=trials), self._database.transact_non_durable
        if all(trial.is_complete for trial in trials):
            score, write = (
                compute_score(trials, self.live_assignment.assignment.sign),
                self._database.run_transaction,
            )
            submission = replace(submission, status="finished", score=score)
            if all(trial.error for trial in trials):
                submission = replace(
                    submission, status="failed", error=f"Every trial failed. {trials[0].error}"
                )
        await write(repository.save_submission, submission, self.owner)
        self.publish_submission(submission)

    def publish_submission(self, submission: Submission) -> None:
        self.submission = submission
        self.live_assignment.publish_submission(submission)
        self._changed.notify_all()

    def get_trial_index(self, seed: int) -> int:
        seeds = self.live_assignment.assignment.seeds
        if seed not in seeds:
            raise FieldValidationError(
                "seed", f"seed must be one of {', '.join(map(str, seeds))}, got {seed}"
            )
        return seeds.index(seed)

    def build_trial_config(self, trial_index: int) -> RunConfig:
        """Return the config of a run that reproduces the trial at `trial_index`."""
        submission, trial = self.submission, self.submission.trials[trial_index]
        config = submission.config | {"seed": trial.seed, "name": f"{submission.nickname}, seed {trial.seed}"}
        if submission.is_external:
            if trial.generation is None:
                raise ConflictError(f"No genomes have been posted for seed {trial.seed}.")
            config["stop"] = {"evaluations": trial.evaluations}
        elif not has_current_results(submission.engine):
            raise ConflictError(
                f"The trial cannot be recomputed exactly. {explain_mismatch(submission.engine)}"
            )
        return parse_config(orjson.loads(self.live_assignment.problem_json), config)

    def _score_trial(self, trial: Trial) -> TrialScore:
        assignment, moves = self.live_assignment.assignment, trial.moves or 0
        evaluations, budget = (trial.evaluations or 0) + moves, assignment.max_evaluations
        if evaluations > budget:  # The engine discards any later generation that passes it.
            error = f"Generation 0 alone takes {evaluations:,} evaluations, and the budget is {budget:,}."
            return TrialScore(trial.seed, True, error=error)
        value = to_value(to_maximized_score(trial.value, assignment.sign), assignment.sign)
        return TrialScore(trial.seed, True, value, evaluations, moves, trial.generation, trial.error)
