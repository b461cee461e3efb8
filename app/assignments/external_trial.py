"""A trial whose genomes another program posts. It is no run, so it cannot be edited, forked or continued."""

from dataclasses import dataclass, replace

import numpy as np

from app.assignments import repository
from app.assignments.live_submission import LiveSubmission
from app.assignments.masking import mask_genomes
from app.assignments.models import (
    Assignment,
    SubmissionSummary,
    TrialScore,
    compute_score,
    format_timestamp,
    to_maximized_score,
    to_value,
)
from app.core.arrays import Genomes
from app.core.component import GenomeRows
from app.core.errors import FieldValidationError
from app.core.problem import Json
from app.logging_config import event_logger
from app.runs.job import RunJob
from app.runs.models import ConflictError
from app.runs.services import Services
from app.workers import tasks
from app.workers.pool_task import Priority

ID_SEPARATOR = "-"  # Between the submission's id and the trial's index. No run's id has it.


def is_closed(assignment: Assignment, submission: SubmissionSummary) -> bool:
    """Return whether the deadline of `assignment` has ended the external `submission`. Accepted late work has none."""
    if assignment.is_late(submission.created):
        return not assignment.accepts_late_work(submission.student)
    return assignment.is_late(format_timestamp())


@dataclass(frozen=True)
class ExternalTrial:
    job: LiveSubmission
    index: int
    services: Services

    async def evaluate_batch(self, rows: GenomeRows, generation: int | None) -> Json:
        """Evaluate and store `rows` as the next generation, which must be `generation` if that is given."""
        job, services, live_assignment = self.job, self.services, self.job.live_assignment
        async with job.lock:
            next_generation = self._check_batch(len(rows), generation)
            await services.check_admission(job.owner, starts_job=False)
            genomes = await services.usage.run_in_thread(job.owner, self._parse_rows, rows)
            results: Json = await services.call_worker(
                job.owner,
                tasks.evaluate_genomes,
                live_assignment.packed_problem,
                genomes,
                priority=Priority.BATCH,
                timeout=services.get_task_timeout(live_assignment.problem.is_plugin),
            )
            trials = list(job.submission.trials)
            trials[self.index] = trial = self._extend_trial(results, next_generation)
            submission = replace(
                job.submission,
                trials=trials,
                score=compute_score(trials, live_assignment.assignment.sign),
                status="finished" if all(other.is_complete for other in trials) else "paused",
            )
            await services.database.run_transaction(
                repository.add_batch, submission, job.owner, self.index, genomes.tobytes()
            )
            job.publish_submission(submission)
        status, stop_reason = ("finished", "evaluations") if trial.is_complete else ("paused", None)
        counts = {"generation": trial.generation, "evaluations": trial.evaluations}
        return results | counts | {"status": status, "stop_reason": stop_reason}

    async def replay_batches(self, run_job: RunJob) -> None:
        """Post the stored batches to `run_job`, an external run on the same problem, until it ends."""
        genome, last_generation = run_job.config.problem.genome, self._trial.generation
        assert last_generation is not None
        try:
            for generation in range(last_generation + 1):
                if run_job.run.status == "finished":  # The student has posted more since the run was created.
                    break
                data = await self.services.database.transact_non_durable(
                    repository.load_batch, self.job.id, self.index, generation
                )
                genomes: Genomes = np.frombuffer(data, genome.dtype).reshape(-1, genome.length)
                await run_job.submit_genomes(genomes.copy(), generation)
        except Exception as error:  # The run may be cancelled or deleted meanwhile, or meet a quota.
            event_logger.info(
                "Run %s got only some batches of submission %s: %s", run_job.run.id, self.job.id, error
            )

    @property
    def _trial(self) -> TrialScore:
        return self.job.submission.trials[self.index]

    def _check_batch(self, count: int, generation: int | None) -> int:
        """Raise unless the trial takes `count` genomes as `generation`. Return its next generation."""
        trial, assignment = self._trial, self.job.live_assignment.assignment
        next_generation = 0 if trial.generation is None else trial.generation + 1
        if is_closed(assignment, self.job.submission):
            raise ConflictError(f"The deadline, {assignment.deadline}, has passed.")
        if trial.is_complete:
            raise ConflictError(f"The trial has used all its {assignment.max_evaluations} evaluations.")
        if generation not in (None, next_generation):
            raise ConflictError(f"The trial waits for generation {next_generation}, got {generation}.")
        if count > (remaining_count := assignment.max_evaluations - trial.evaluations):
            raise FieldValidationError(
                "genomes",
                f"Only {remaining_count} of the {assignment.max_evaluations} evaluations in max_evaluations "
                f"are left, got {count} genomes",
            )
        if count > (max_batch := self.job.submission.config["algorithm"]["max_batch"]):
            raise FieldValidationError(
                "genomes", f"A batch holds at most {max_batch} genomes (algorithm.max_batch), got {count}"
            )
        return next_generation

    def _parse_rows(self, rows: GenomeRows) -> Genomes:
        genome = self.job.live_assignment.problem.genome
        return mask_genomes(
            genome, genome.parse_rows(rows, "genomes"), self.job.submission.mask_seed, self.index
        )

    def _extend_trial(self, results: Json, generation: int) -> TrialScore:
        """Return the trial with `results` of `tasks.evaluate_genomes` as its `generation`."""
        trial, assignment = self._trial, self.job.live_assignment.assignment
        values, sign = results["values"], assignment.sign
        is_valid = np.isfinite(values) & (results.get("violations", 0) == 0)
        best_score = np.max(sign * values, where=is_valid, initial=to_maximized_score(trial.value, sign))
        evaluations = trial.evaluations + len(values)
        return replace(
            trial,
            is_complete=evaluations == assignment.max_evaluations,
            value=to_value(float(best_score), sign),
            evaluations=evaluations,
            generation=generation,
        )
