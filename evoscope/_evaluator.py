"""The slow fitness calls of a run in the caller's process: in parallel, and with progress reports."""

import warnings
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import AbstractContextManager

from app.core.problem import Problem
from app.engine.evaluation_cache import (
    PROGRESS_SECONDS,
    EvaluationCache,
    GenerationProgress,
    PendingCalls,
    time_calls,
)
from app.own.adapter import CustomProblem
from app.own.calls import Calls, FitnessCaller, Results
from app.own.loader import UserCodeError
from app.workers.call_executor import CallExecutor, pickle_with_modules
from evoscope._environment import SLICE_SECONDS


class LocalEvaluator:
    """Evaluates `problem` in up to `worker_count` processes, which start only once it has proved slow."""

    def __init__(
        self, problem: Problem, worker_count: int, on_progress: Callable[[GenerationProgress], None]
    ) -> None:
        self._problem, self._worker_count, self._on_progress = problem, worker_count, on_progress
        self._cache = EvaluationCache()
        self._executors: list[CallExecutor] = []

    def activate(self) -> AbstractContextManager[None]:
        """Serve the evaluations of one slice."""
        self._cache.evict_slow_results()
        return self._cache.activate(self._execute_pending, self._worker_count)

    def close(self) -> None:
        while self._executors:
            self._executors.pop().close()

    @property
    def _caller(self) -> FitnessCaller:
        assert isinstance(self._problem, CustomProblem)
        return self._problem.fitness_caller

    def _execute_pending(self, pending: PendingCalls) -> None:
        """Execute the calls of `pending`, or only the first if the function's speed is unknown."""
        self._on_progress(pending.progress)
        if not self._cache.timer.genome_count:
            self._execute_in_process(pending)
            return
        running: dict[Future[tuple[Results, float]], tuple[CallExecutor, Calls]] = {}
        is_parallel = len(pending.calls) > 1
        while pending.calls.keys or running:
            busy_executors = [executor for executor, _ in running.values()]
            for executor in self._get_loaded_executors() if is_parallel else ():
                if pending.calls.keys and executor not in busy_executors:
                    chunk = pending.take_chunk(self._cache.timer, self._worker_count, PROGRESS_SECONDS)
                    running[executor.submit_calls(chunk)] = executor, chunk
            if not running:  # This process works until the others have started.
                self._execute_in_process(pending)
            # With a timeout, since Windows does not deliver Ctrl-C during an unbounded wait.
            for future in wait(running, SLICE_SECONDS, FIRST_COMPLETED).done:
                self._record_chunk(pending, running.pop(future)[1], *_get_result(future))

    def _get_loaded_executors(self) -> list[CallExecutor]:
        try:
            if self._worker_count > 1 and not self._executors:
                payload = pickle_with_modules(self._caller, self._caller.list_module_names())
                self._executors.extend(CallExecutor(payload) for _ in range(self._worker_count))
            return [e for e in self._executors if e.loaded.done() and e.loaded.result() is None]
        except Exception as error:  # This process gives the same result, so the run is not lost.
            warnings.warn(
                f"workers={self._worker_count} has no effect, since {self._problem.kind} or a variable that it "
                f"uses cannot be sent to another process: {type(error).__name__}: {error}",
                RuntimeWarning,
                stacklevel=1,
            )
            self._worker_count = 1
            self.close()
            return []

    def _execute_in_process(self, pending: PendingCalls) -> None:
        chunk = pending.take_chunk(self._cache.timer, self._worker_count, SLICE_SECONDS)
        self._record_chunk(pending, chunk, *time_calls(self._caller.compute_results, chunk))

    def _record_chunk(self, pending: PendingCalls, chunk: Calls, results: Results, seconds: float) -> None:
        self._cache.add_slow_results(results)
        self._cache.timer.add_sample(seconds, len(chunk.genomes))
        pending.record_chunk(chunk)
        self._on_progress(pending.progress)


def _get_result(future: Future[tuple[Results, float]]) -> tuple[Results, float]:
    try:
        return future.result()
    except BrokenExecutor:
        raise UserCodeError(
            "A worker process died in the fitness function. Is memory short, or does the code crash?"
        ) from None
    except UserCodeError as error:
        raise error from None  # Its message has the user's traceback; the cause is only the worker's.
