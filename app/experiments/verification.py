"""Checks that this server still computes an experiment's stored trials."""

import asyncio

from app.accounts.users import User
from app.analysis.experiments.curves import decode_curve
from app.analysis.experiments.trials import Trial
from app.engine.provenance import explain_mismatch, has_current_results
from app.engine.serialization import encode_json
from app.experiments.batch import PendingTrial, run_batch
from app.experiments.live_experiment import LiveExperiment
from app.runs.models import ConflictError, EngineMismatchError
from app.runs.replay.verification import are_close
from app.runs.services import Services
from app.workers import tasks
from app.workers.argument_cache import CachedArgument

_SLICE_SECONDS = 0.1
# Under this server's own results version, a check is a safeguard that is skipped if it would take longer than this.
_MAX_ROUTINE_SECONDS = 1.0


async def check_trial(
    experiment: LiveExperiment, services: Services, user: User, variant: int, seed: int
) -> None:
    """Raise `ConflictError` if a run of `variant` with `seed` would not be the stored trial. `user` is charged."""
    trial = experiment.trials[variant].get(seed)
    if trial is None or trial.error is not None:
        return
    if trial.seconds > _MAX_ROUTINE_SECONDS and _has_one_results_version(experiment):
        return
    if not await _is_reproduced(experiment, services, user, variant, trial):
        raise ConflictError(
            f"{_describe_mismatch(experiment, variant, trial)} Start a new experiment to watch its trials."
        )


async def check_resumable(experiment: LiveExperiment, services: Services) -> None:
    """Raise `EngineMismatchError` unless a stored trial of each variant comes out the same on this server."""
    is_routine, remaining_seconds = _has_one_results_version(experiment), _MAX_ROUTINE_SECONDS
    for variant, trials in enumerate(experiment.trials):
        trial = _select_sample([trial for trial in trials.values() if trial.error is None])
        if trial is None or (is_routine and trial.seconds > remaining_seconds):
            continue
        remaining_seconds -= trial.seconds
        if not await _is_reproduced(experiment, services, experiment.owner, variant, trial):
            raise EngineMismatchError(
                f"{_describe_mismatch(experiment, variant, trial)} "
                "Further trials would not be comparable with the stored ones, so start a new experiment."
            )


def _has_one_results_version(experiment: LiveExperiment) -> bool:
    summary = experiment.summary
    return all(
        map(has_current_results, [summary.engine, *(change["engine"] for change in summary.engine_changes)])
    )


def _select_sample(trials: list[Trial]) -> Trial | None:
    """Return the quick trial with the most generations, since one that ends at once uses no operator."""
    trials = [trial for trial in trials if trial.generation or trial.stop_reason != "seconds"]
    if short_trials := [trial for trial in trials if trial.seconds <= _SLICE_SECONDS]:
        return max(short_trials, key=lambda trial: trial.generation or 0)
    return min(trials, key=lambda trial: trial.seconds, default=None)


async def _is_reproduced(
    experiment: LiveExperiment, services: Services, user: User, variant_index: int, stored: Trial
) -> bool:
    variant = experiment.setup.variants[variant_index]
    run_config = await asyncio.to_thread(experiment.build_trial_config, variant.name, stored.seed)
    problem = CachedArgument("problem", variant.problem_hash, experiment.setup.problems[variant.problem_hash])
    config = tasks.pack_document("config", encode_json(run_config.to_json("problem")), variant.problem_hash)
    trial, state = PendingTrial(stored.seed), None
    while True:
        arguments = problem, config, [trial], state, _SLICE_SECONDS, stored.generation
        result = await services.call_worker(user, run_batch, *arguments, job_id=experiment.summary.id)
        if result.unfinished is None:
            return _are_trials_equal(stored, result.completed_trials[0])
        trial, state = result.unfinished


def _are_trials_equal(stored: Trial, recomputed: Trial) -> bool:
    counts = [(trial.generation, trial.evaluations, trial.moves) for trial in (stored, recomputed)]
    if counts[0] != counts[1] or not are_close(stored.value, recomputed.value):
        return False
    if stored.genome_hash is not None:
        return stored.genome_hash == recomputed.genome_hash
    # Release 0.1.0 stored no hash, so the best-so-far curve is all there is to compare.
    (evaluation_counts, values), (recomputed_counts, recomputed_values) = map(
        decode_curve, (stored.curve, recomputed.curve)
    )
    return evaluation_counts.tolist() == recomputed_counts.tolist() and are_close(values, recomputed_values)


def _describe_mismatch(experiment: LiveExperiment, variant: int, trial: Trial) -> str:
    name, cause = experiment.setup.variants[variant].name, explain_mismatch(experiment.summary.engine)
    return f"The trial of “{name}” with seed {trial.seed} cannot be recomputed exactly. {cause}"
