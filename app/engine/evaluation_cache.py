"""One run's results of a custom fitness function, and the decision where its missing calls are executed."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TypedDict

from app.jit.clock import read_elapsed_time
from app.own.calls import ACTIVE_CACHE, Calls, Results

_SLOW_GENOME_SECONDS = 0.0005
_CHUNK_SECONDS = 0.05
# Below these, sending calls to other processes costs more than it saves.
_MIN_PARALLEL_BATCH_SECONDS, _MIN_PARALLEL_GENOME_SECONDS, _MIN_TASK_SECONDS = 0.08, 0.00005, 0.02
PROGRESS_SECONDS = 0.3  # The interval of progress reports.
_MIN_WORK_RATIO = 10  # Of the time in calls to the time before them, which is repeated after a suspension.
_TIMER_WINDOW = 64  # Genomes.
_MAX_FAST_BYTES, _MAX_SLOW_BYTES = 16 * 2**20, 64 * 2**20
_ENTRY_BYTES = 150  # A key, two object headers and a slot in a dict.


class GenerationProgress(TypedDict):
    """The evaluations of a slow generation in progress. `total` is null if they are requested one at a time."""

    generation: int
    evaluated: int
    total: int | None


@dataclass
class CallTimer:
    """A moving average of the elapsed time for one genome, over about `genome_count` genomes."""

    genome_seconds: float = 0.0
    genome_count: int = 0

    @property
    def is_slow(self) -> bool:
        """Whether results are worth storing."""
        return self.genome_seconds >= _SLOW_GENOME_SECONDS

    @property
    def is_parallelizable(self) -> bool:
        # A first call also pays for imports and cold caches, so it is conclusive only if it is long.
        return self.genome_seconds >= (
            _MIN_PARALLEL_GENOME_SECONDS if self.genome_count > 1 else _MIN_TASK_SECONDS
        )

    def add_sample(self, seconds: float, genome_count: int) -> None:
        """Record that `genome_count` genomes took `seconds`. The second sample replaces the first."""
        is_second = self.genome_count == 1
        self.genome_count = min(self.genome_count + genome_count, max(genome_count, _TIMER_WINDOW))
        weight = 1 if is_second else genome_count / self.genome_count
        self.genome_seconds += weight * (seconds / genome_count - self.genome_seconds)

    def count_genomes(self, seconds: float) -> int:
        """Return how many genomes fit in `seconds`: at least 1, and few while the average has few samples."""
        max_count = 4 * self.genome_count if self.genome_count > 1 else 1
        return max(1, int(min(max_count, seconds / max(self.genome_seconds, 1e-9))))


@dataclass
class PendingCalls:
    """The `calls` that a step needs before it can continue, and its generation's `progress`."""

    calls: Calls
    progress: GenerationProgress

    def take_chunk(self, timer: CallTimer, worker_count: int, max_seconds: float) -> Calls:
        """Remove and return calls for up to `max_seconds`. Chunks shrink, so that `worker_count` end together."""
        share = max(math.ceil(len(self.calls) / (2 * worker_count)), timer.count_genomes(_MIN_TASK_SECONDS))
        chunk, self.calls = self.calls.split_at(min(share, timer.count_genomes(max_seconds)))
        return chunk

    def record_chunk(self, chunk: Calls) -> None:
        """Count the completed `chunk` in `progress`."""
        self.progress = self.progress | {"evaluated": self.progress["evaluated"] + len(chunk.genomes)}


class StepSuspendedError(Exception):
    """Ends a step until `pending` has been executed elsewhere. The step is then repeated."""

    def __init__(self, pending: PendingCalls) -> None:
        self.pending = pending


type Delegate = Callable[[PendingCalls], None]


def time_calls(compute_results: Callable[[Calls], Results], calls: Calls) -> tuple[Results, float]:
    """Return `compute_results(calls)` and its elapsed time."""
    start_time = read_elapsed_time()
    results = compute_results(calls)
    return results, read_elapsed_time() - start_time


class EvaluationCache:
    """Results by key, in bounded memory. A result depends only on its key, so eviction never changes a run."""

    def __init__(self) -> None:
        self.timer = CallTimer()
        self.new_slow_results: Results = {}  # Computed by this cache since `activate`.
        self._results: Results = {}
        self._slow_results: Results = {}  # Also in `_results`. Only `evict_slow_results` removes them.
        self._fast_bytes = self._slow_bytes = 0
        self._delegate: Delegate | None = None
        self._worker_count = 1
        self._generation = self._requested_count = 0
        self._start_time = self._seconds_before_calls = self._call_seconds = 0.0

    @property
    def is_slow(self) -> bool:
        return self.timer.is_slow

    @contextmanager
    def activate(self, delegate: Delegate | None = None, worker_count: int = 1) -> Iterator[None]:
        """Serve the evaluations in the `with` block.

        `delegate` gets the calls that are worth `worker_count` workers or a progress report. It raises, or
        passes at least one result to `add_slow_results`.
        """
        self._delegate, self._worker_count, self.new_slow_results = delegate, worker_count, {}
        self._start_time, self._call_seconds = read_elapsed_time(), 0.0
        token = ACTIVE_CACHE.set(self)
        try:
            yield
        finally:
            ACTIVE_CACHE.reset(token)

    def begin_step(self, generation: int) -> None:
        self._generation, self._requested_count = generation, 0

    def resolve_calls(self, calls: Calls, compute_results: Callable[[Calls], Results]) -> Results:
        if self._fast_bytes > _MAX_FAST_BYTES:
            self._evict_fast_results()
        self._requested_count += len(calls.genomes)
        missing = calls.select_missing(self._results)
        while missing.keys:
            if self._delegate and self._should_delegate(missing):
                progress = GenerationProgress(
                    generation=self._generation,
                    evaluated=self._requested_count - len(missing.genomes),
                    total=self._requested_count if len(calls.genomes) > 1 else None,
                )
                self._delegate(PendingCalls(missing, progress))
                self._start_time, self._call_seconds = read_elapsed_time(), 0.0
                missing = missing.select_missing(self._results)
            else:
                chunk, missing = missing.split_at(self.timer.count_genomes(_CHUNK_SECONDS))
                self._compute_chunk(chunk, compute_results)
        return self._results

    def add_slow_results(self, results: Results) -> None:
        self._results |= results
        self._slow_results |= results
        self._slow_bytes += _estimate_bytes(results)

    def evict_slow_results(self) -> bool:
        """Empty the cache if its slow results exceed their limit, and return whether it did."""
        is_full = self._slow_bytes > _MAX_SLOW_BYTES
        if is_full:
            self._results, self._slow_results, self._fast_bytes, self._slow_bytes = {}, {}, 0, 0
        return is_full

    def _should_delegate(self, missing: Calls) -> bool:
        timer = self.timer
        if not timer.genome_count:  # The first call may take hours.
            return True
        expected_seconds = timer.genome_seconds * len(missing.genomes)
        if self._worker_count > 1 and len(missing) > 1 and expected_seconds >= _MIN_PARALLEL_BATCH_SECONDS:
            return timer.is_parallelizable
        if not missing.is_divisible:
            return expected_seconds >= PROGRESS_SECONDS
        if self._call_seconds < PROGRESS_SECONDS or not timer.is_parallelizable:
            return False
        return self._call_seconds >= _MIN_WORK_RATIO * self._seconds_before_calls

    def _compute_chunk(self, chunk: Calls, compute_results: Callable[[Calls], Results]) -> None:
        if not self._call_seconds:
            self._seconds_before_calls = read_elapsed_time() - self._start_time
        results, seconds = time_calls(compute_results, chunk)
        self._call_seconds += seconds
        self.timer.add_sample(seconds, len(chunk.genomes))
        if self.timer.is_slow or (seconds >= _CHUNK_SECONDS and not chunk.is_divisible):
            self.add_slow_results(results)
            self.new_slow_results |= results
        else:
            self._results |= results
            self._fast_bytes += _estimate_bytes(results)

    def _evict_fast_results(self) -> None:
        """Keep the newer half of the fast results."""
        fast_count = len(self._results) - len(self._slow_results)
        newest = dict(islice(self._results.items(), len(self._results) - fast_count // 2, None))
        self._results, self._fast_bytes = self._slow_results | newest, self._fast_bytes // 2


def _estimate_bytes(results: Results) -> int:
    return len(results) * (_ENTRY_BYTES + len(next(iter(results.values()), b"")))
