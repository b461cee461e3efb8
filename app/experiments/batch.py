"""The worker task of an experiment: run as many trials of one variant as fit in a time slice."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from app.analysis.experiments.curves import extend_curve
from app.analysis.experiments.improvements import extend_improvements
from app.analysis.experiments.trials import Trial
from app.analysis.genome_hash import hash_genomes
from app.config import RunConfig
from app.core.front_state import FRONT
from app.core.problem import Problem
from app.core.state import State
from app.engine.evaluation_cache import EvaluationCache
from app.engine.loop import SliceBudget, SliceResult, advance_run
from app.engine.serialization import encode_json
from app.jit.clock import read_computing_time, read_elapsed_time
from app.own.loader import UserCodeError
from app.workers import tasks
from app.workers.argument_cache import CachedArgument

_MAX_ERROR_LENGTH = 400  # Opening the trial as a run shows the full message.

# The last states of unfinished trials, with their fitness results.
_trial_caches: deque[tuple[State, EvaluationCache]] = deque(maxlen=2)


@dataclass(frozen=True)
class PendingTrial:
    """A trial that needs more slices. Its state is passed separately, as a `CachedArgument`."""

    seed: int
    seconds: float = 0.0
    curve: bytes = b""
    improvements: bytes = b""


@dataclass(frozen=True)
class BatchResult:
    completed_trials: list[Trial]  # A prefix of the batch. Trials after `unfinished` were not started.
    unfinished: tuple[PendingTrial, CachedArgument[State]] | None
    seconds: float


def run_batch(
    problem: CachedArgument[bytes],
    config: CachedArgument[bytes],
    trials: list[PendingTrial],
    state: CachedArgument[State] | None,
    seconds: float,
    generation_limit: int,
) -> BatchResult:
    """Run `trials` in order for up to `seconds`. `state` is the first trial's state, if it has started."""
    run_config, previous_state = tasks.load_config(problem, config), state.load_value() if state else None
    completed_trials: list[Trial] = []
    start_time, deadline = read_computing_time(), read_elapsed_time() + seconds
    for trial in trials:
        budget = SliceBudget(
            seconds=deadline - read_elapsed_time(),
            elapsed_seconds=trial.seconds,
            max_generation=generation_limit,
        )
        if completed_trials and budget.seconds <= 0:
            break
        result = advance_trial(run_config.with_fields(seed=trial.seed), trial, previous_state, budget)
        if not isinstance(result, Trial):
            return BatchResult(completed_trials, result, read_computing_time() - start_time)
        completed_trials.append(result)
        previous_state = None
    return BatchResult(completed_trials, None, read_computing_time() - start_time)


def advance_trial(
    config: RunConfig, trial: PendingTrial, previous_state: State | None, budget: SliceBudget
) -> Trial | tuple[PendingTrial, CachedArgument[State]]:
    start_time, uses_baseline = read_computing_time(), config.problem.relative and not config.problem.dynamic
    cache = (
        next((cache for state, cache in _trial_caches if state is previous_state), None) or EvaluationCache()
    )
    cache.evict_slow_results()
    try:
        with cache.activate():
            result = (_advance_with_baseline if uses_baseline else advance_run)(
                config, previous_state, budget
            )
    except Exception as error:
        message = str(error) if isinstance(error, UserCodeError) else f"{type(error).__name__}: {error}"
        cause = message.splitlines()[0][:_MAX_ERROR_LENGTH]
        return Trial(trial.seed, trial.seconds + read_computing_time() - start_time, error=cause)
    if trial_metric := config.problem.get_trial_metric():
        result.records["best_ever"] = result.records[trial_metric.name]
    state, curve = result.state, extend_curve(trial.curve, result.records)
    improvements = extend_improvements(trial.improvements, result.records)
    if result.stop_reason is None:
        _trial_caches.append((state, cache))
        cached_state = tasks.pack_state(state)
        cached_state.store_in_cache()
        return PendingTrial(trial.seed, result.elapsed_seconds, curve, improvements), cached_state
    value = result.records["best_ever"][-1] if uses_baseline else state.best.feasible_value
    if trial_metric:
        value = state.metrics[trial_metric.name]
    counts = int(state.evaluations), state.generation, int(state.moves)
    return Trial(
        trial.seed,
        result.elapsed_seconds,
        float(value),
        *counts,
        result.stop_reason,
        curve=curve,
        genome_hash=hash_genomes(state),
        violation=state.best.violation,
        improvements=improvements,
        best=_encode_best(config.problem, state),
    )


def _encode_best(problem: Problem, state: State) -> bytes:
    """Return the JSON of the best genome in `state` and, if `problem` has several objectives, of the front."""
    front = {"front": state.auxiliary_state[FRONT]} if problem.objective_space else {}
    return encode_json({"genome": problem.genome.to_json(state.best.genes)} | front)


def _advance_with_baseline(config: RunConfig, state: State | None, budget: SliceBudget) -> SliceResult:
    """Advance `state`, evaluating each best genome against the baseline: relative values differ by trial."""
    deadline, records = read_elapsed_time() + budget.seconds, []
    while True:
        result = advance_run(config, state, replace(budget, generations=1))
        state, budget = result.state, replace(budget, elapsed_seconds=result.elapsed_seconds)
        result.records["best_ever"] = config.problem.evaluate_population(state.best.genes[None]).values[0]
        records.append(result.records)
        if result.stop_reason or read_elapsed_time() >= deadline:
            return replace(result, records=np.concatenate(records))
