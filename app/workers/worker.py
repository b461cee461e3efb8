"""The worker interface and `LocalWorker`, which has its own executor since a shared one cannot stop one task."""

import asyncio
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import replace
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any

import loky
import psutil

from app.jit.clock import ClockReading, count_blocked_time, read_clock, read_computing_time
from app.own.file import ProblemFile
from app.own.registry import PROBLEM_FILES, MissingProblemFileError
from app.workers.argument_cache import CachedArgument, CacheMissError, get_cached_keys
from app.workers.bootstrap import block_interrupts, initialize_worker
from app.workers.environment import WORKER_ENVIRONMENT, enable_safe_path


class WorkerUnreachableError(BrokenExecutor):
    """The worker was lost through no fault of the task."""


class Worker(ABC):
    def __init__(self) -> None:
        self.cached_keys: set[str] = set()
        self.is_removed = False  # Permanently removed from the pool.
        self._task_seconds: float | None = None  # As the worker reported it, once the task has returned.
        self._call_time = 0.0

    async def call_task(self, task: Callable[..., Any], *args: Any) -> Any:
        """Return `task(*args)`. Cached arguments and problem files are sent only if the worker lacks them."""
        sent_args = tuple(
            replace(a, content=None) if isinstance(a, CachedArgument) and a.key in self.cached_keys else a
            for a in args
        )
        files: list[ProblemFile] = []
        self._task_seconds, self._call_time = None, monotonic()
        while True:
            try:
                result, self.cached_keys, self._task_seconds, clock = await self._submit_task(
                    _execute_task, files, task, *sent_args
                )
                self._set_clock(clock)
                return result
            except CacheMissError:
                if sent_args is args:
                    raise
                sent_args = args
            except MissingProblemFileError as error:
                files.append(PROBLEM_FILES.files[error.args[0]])

    def read_task_seconds(self) -> float:
        """Return the computing time of the latest task. It is an estimate unless the task has returned."""
        return self._estimate_task_seconds() if self._task_seconds is None else self._task_seconds

    def _estimate_task_seconds(self) -> float:
        return monotonic() - self._call_time

    def _set_clock(self, reading: ClockReading) -> None:  # noqa: B027 - optional hook
        """Receive the `reading` that the worker took at the end of a task."""

    @abstractmethod
    async def wait_until_ready(self, *, verify: bool = False) -> None:
        """Wait until its process has started. With `verify`, also check that it still replies."""

    @abstractmethod
    def restart(self) -> None:
        """End its task, which then raises `BrokenExecutor`, and replace its process."""

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    async def _submit_task(self, task: Callable[..., Any], *args: Any) -> Any: ...


class LocalWorker(Worker):
    _executor: loky.ProcessPoolExecutor
    _process: psutil.Process | None  # None until it has replied once.
    _control_pipe: tuple[Connection, Connection]
    _is_reply_pending: bool

    def __init__(self) -> None:
        super().__init__()
        self._has_low_priority = False
        self._create_executor()

    async def wait_until_ready(self, *, verify: bool = False) -> None:
        """Also read the clock again if the last task failed, and so did not report it."""
        if verify or self._process is None or self._task_seconds is None:
            await self.call_task(int)
            if self._has_low_priority:
                self.lower_priority()

    def lower_priority(self) -> None:
        """Yield the processor to other workers. It is permanent, since raising a priority needs privileges."""
        self._has_low_priority = True
        if self._process:
            with suppress(psutil.Error):
                self._process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 10)

    def restart(self) -> None:
        self.stop()
        if self._has_low_priority:  # The background lane starts a process when it needs one.
            self.is_removed = True
            return
        self._create_executor()
        self.start_process()

    def start_process(self) -> None:
        # Without `block_interrupts`, Ctrl-C during the worker's first imports would print a traceback.
        with enable_safe_path(), block_interrupts():
            self._executor.submit(int)
        self._is_started = True

    def stop(self) -> None:
        self._executor.shutdown(wait=False, kill_workers=True)
        for connection in self._control_pipe:
            connection.close()

    def _set_clock(self, reading: ClockReading) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process = self._process or psutil.Process(reading.pid)
        self._clock_offset, self._start_clock, self._estimated_seconds = reading.offset, reading.seconds, 0.0

    def _estimate_task_seconds(self) -> float:
        """Read the processor time from outside, since a worker that is inside a kernel cannot reply."""
        connection = self._control_pipe[1]
        with suppress(psutil.Error, OSError, EOFError):
            if self._is_reply_pending and connection.poll():
                reading, self._is_reply_pending = connection.recv(), False
                if reading.seconds >= self._start_clock:  # Otherwise it is from an earlier task.
                    self._clock_offset = reading.offset
            if not self._is_reply_pending:
                connection.send(None)
                self._is_reply_pending = True
            if self._process:
                times = self._process.cpu_times()
                self._estimated_seconds = max(
                    times.user + times.system + self._clock_offset - self._start_clock, 0.0
                )
        return self._estimated_seconds

    async def _submit_task(self, task: Callable[..., Any], *args: Any) -> Any:
        if not self._is_started:
            self.start_process()
        executor = self._executor
        result = await asyncio.wrap_future(executor.submit(task, *args))
        if executor is not self._executor:  # Restarted meanwhile: the result describes the old process.
            raise WorkerUnreachableError
        return result

    def _create_executor(self) -> None:
        self.cached_keys, self._is_started = set(), False
        self._process = None
        self._estimated_seconds, self._is_reply_pending = 0.0, False
        self._control_pipe = Pipe()
        with enable_safe_path():  # The executor's semaphores start a resource tracker.
            self._executor = loky.ProcessPoolExecutor(
                1,
                timeout=None,
                initializer=initialize_worker,
                initargs=(self._control_pipe[0],),
                env=WORKER_ENVIRONMENT,
            )


def _execute_task(
    files: list[ProblemFile], task: Callable[..., Any], *args: Any
) -> tuple[Any, set[str], float, ClockReading]:
    PROBLEM_FILES.is_worker = True
    for file in files:
        PROBLEM_FILES.add_file(file)
    start = read_computing_time()
    try:
        result = task(*args)
    finally:
        count_blocked_time(False)
    reading = read_clock()
    return result, get_cached_keys(), reading.seconds - start, reading
