"""The clocks of a worker. Both stop while kernels compile, so that a cold start counts towards no limit."""

import os
import threading
from time import perf_counter, process_time, sleep
from typing import Any, NamedTuple

from numba.core import event

_SAMPLE_INTERVAL = 0.05
# Below the 5 ms that a thread holds the GIL for, so that a busy but starved process does not seem blocked.
_MAX_BLOCKED_CPU_SECONDS = 0.004


class ClockReading(NamedTuple):
    pid: int
    seconds: float  # The result of `read_computing_time`.
    offset: float  # `seconds` minus the processor time, which another process can read.


class _CompilerTimer(event.Listener):  # type: ignore[misc]
    """Numba holds one lock, re-entrantly, both to compile a kernel and to load one from its cache."""

    cpu_seconds = elapsed_seconds = 0.0
    cpu_start: float | None = None  # Set while compiling.
    _depth = 0

    def on_start(self, _event: Any) -> None:
        if self._depth == 0:
            self.cpu_start, self._start = process_time(), perf_counter()
        self._depth += 1

    def on_end(self, _event: Any) -> None:
        self._depth -= 1
        if self._depth == 0 and self.cpu_start is not None:
            self.elapsed_seconds += perf_counter() - self._start
            self.cpu_seconds, self.cpu_start = self.cpu_seconds + process_time() - self.cpu_start, None


class _BlockedTimer:
    """Counts the time for which a user's code sleeps, or waits for a subprocess or a network.

    It samples, so a suspended process counts one interval at most. If subprocesses that have ended used more
    processor time than was spent waiting, that counts instead.
    """

    def __init__(self) -> None:
        self._enabled = threading.Event()
        self._thread = threading.Thread(target=self._sample_blocked_time, daemon=True)
        self._total = self._blocked_seconds = self._children_start = 0.0

    def read_seconds(self) -> float:
        if not self._enabled.is_set():
            return self._total
        return self._total + max(self._blocked_seconds, _read_children_time() - self._children_start)

    def set_enabled(self, enabled: bool) -> None:
        if enabled and not self._enabled.is_set():
            self._blocked_seconds, self._children_start = 0.0, _read_children_time()
            self._enabled.set()
            if self._thread.ident is None:
                self._thread.start()
        elif not enabled:
            self._total = self.read_seconds()
            self._enabled.clear()

    def _sample_blocked_time(self) -> None:
        while self._enabled.wait():
            start = process_time()
            sleep(_SAMPLE_INTERVAL)
            if (cpu_seconds := process_time() - start) < _MAX_BLOCKED_CPU_SECONDS:
                self._blocked_seconds += _SAMPLE_INTERVAL - cpu_seconds


def _read_children_time() -> float:
    times = os.times()  # Windows reports 0 for children.
    return times.children_user + times.children_system


_compiler, _blocked = _CompilerTimer(), _BlockedTimer()
event.register("numba:compiler_lock", _compiler)


def read_computing_time() -> float:
    """Return the processor time, for limits and quotas. Load and suspension do not advance it."""
    return (_compiler.cpu_start or process_time()) - _compiler.cpu_seconds + _blocked.read_seconds()


def read_elapsed_time() -> float:
    """Return the wall-clock time, for the length of a slice."""
    return perf_counter() - _compiler.elapsed_seconds


def read_clock() -> ClockReading:
    seconds = read_computing_time()
    return ClockReading(os.getpid(), seconds, seconds - process_time())


def count_blocked_time(enabled: bool) -> None:
    """Make `read_computing_time` include blocked time while `enabled`, for user-supplied code."""
    _blocked.set_enabled(enabled)
