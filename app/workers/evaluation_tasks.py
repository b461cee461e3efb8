"""The tasks of a custom problem's run, which share the results of its fitness function.

A step that needs slow calls is suspended: it raises, the web process has the calls executed, and the step, a
pure function, is repeated with their results. So no worker ever waits for another.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from app.engine.evaluation_cache import (
    CallTimer,
    EvaluationCache,
    PendingCalls,
    StepSuspendedError,
    time_calls,
)
from app.engine.evaluation_chunks import decode_results
from app.jit.clock import read_computing_time
from app.own.adapter import CustomProblem
from app.own.calls import Calls, Results
from app.workers.argument_cache import CachedArgument
from app.workers.tasks import load_problem


@dataclass
class _Replica:
    """A worker's copy of a run's evaluation log, up to the chunk `last_number`."""

    cache: EvaluationCache = field(default_factory=EvaluationCache)
    last_number: int = 0


@dataclass(frozen=True)
class LogUpdate:
    """The `chunks` of a run's evaluation log that follow the number `start`, by number."""

    start: int
    chunks: dict[int, bytes]
    timer: CallTimer


@dataclass(frozen=True)
class StaleReplica:
    """The task did not run, since the worker lacks chunks after `last_number`."""

    last_number: int


@dataclass(frozen=True)
class TaskOutcome[Result]:
    result: Result | PendingCalls  # The latter if it was suspended.
    new_results: Results
    timer: CallTimer
    seconds: float


def pack_replica(run_id: str) -> CachedArgument[bytes]:
    """Return the argument for the cache of `run_id`. The pool prefers a worker that holds it."""
    return CachedArgument("evaluations", f"evaluations of {run_id}", b"")


def run_with_cache(
    replica: CachedArgument[bytes], update: LogUpdate, worker_count: int, task: Callable[..., Any], *args: Any
) -> TaskOutcome[Any] | StaleReplica:
    """Run `task(*args)` with `replica` after `update`. Unless `worker_count` is 0, it may be suspended."""
    loaded: _Replica = replica.load_value(lambda _: _Replica())
    cache, start_time = loaded.cache, read_computing_time()
    if cache.evict_slow_results():
        loaded.last_number = 0
    if loaded.last_number < update.start:
        return StaleReplica(loaded.last_number)
    for number, chunk in update.chunks.items():
        if number > loaded.last_number:
            cache.add_slow_results(decode_results(chunk))
            loaded.last_number = number
    cache.timer = update.timer
    try:
        with cache.activate(_suspend_step if worker_count else None, worker_count):
            result = task(*args)
    except StepSuspendedError as suspension:
        result = suspension.pending
    return TaskOutcome(result, cache.new_slow_results, cache.timer, read_computing_time() - start_time)


def execute_calls(
    problem: CachedArgument[bytes], _replica: CachedArgument[bytes], calls: Calls
) -> tuple[Results, float, float]:
    """Return the results of `calls`, their elapsed time and their computing time. `_replica` selects the worker."""
    built_problem = load_problem(problem)
    assert isinstance(built_problem, CustomProblem)
    compute_results, start_time = built_problem.fitness_caller.compute_results, read_computing_time()
    return *time_calls(compute_results, calls), read_computing_time() - start_time


def _suspend_step(pending: PendingCalls) -> None:
    raise StepSuspendedError(pending)
