"""Processes that execute declared code, for a run or an experiment in the user's own process.

They are spawned, and get the code by cloudpickle. So it needs neither a file nor a `__main__` guard, on any platform.
"""

import os
import sys
from collections.abc import Callable
from concurrent.futures import Future
from multiprocessing import Pipe
from typing import Any

import cloudpickle
import loky

from app.engine.evaluation_cache import time_calls
from app.own.calls import Calls, FitnessCaller, Results
from app.workers.bootstrap import attach_to_parent, block_interrupts
from app.workers.environment import HASH_SEED, WORKER_ENVIRONMENT, enable_safe_path

_payload_value: Any  # In a child process.


class CallExecutor:
    """One child process, which unpickles `payload`. `loaded` completes when it has."""

    def __init__(self, payload: bytes) -> None:
        self._pipe = Pipe()
        environment = WORKER_ENVIRONMENT | {"PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED") or HASH_SEED}
        with enable_safe_path(), block_interrupts():
            self._executor = loky.ProcessPoolExecutor(
                1, timeout=None, initializer=attach_to_parent, initargs=(self._pipe[0],), env=environment
            )
            self.loaded: Future[None] = self._executor.submit(_load_payload, payload)

    def submit_task[Result](self, task: Callable[..., Result], *args: Any) -> Future[Result]:
        """Return a future for `task(value, *args)`, where `value` is the unpickled payload."""
        future: Future[Result] = self._executor.submit(_run_task, task, *args)
        return future

    def submit_calls(self, calls: Calls) -> Future[tuple[Results, float]]:
        """Return a future for the results of `calls` and their elapsed time. The payload is a `FitnessCaller`."""
        return self.submit_task(_execute_calls, calls)

    def close(self) -> None:
        self._executor.shutdown(wait=False, kill_workers=True)
        for connection in self._pipe:
            connection.close()


def pickle_with_modules(value: object, module_names: set[str]) -> bytes:
    """Pickle `value` with the current globals of its functions from `module_names`, which an import would reset."""
    names = module_names - cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[name] for name in names if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _load_payload(payload: bytes) -> None:
    global _payload_value
    _payload_value = cloudpickle.loads(payload)


def _run_task(task: Callable[..., Any], *args: Any) -> Any:
    return task(_payload_value, *args)


def _execute_calls(caller: FitnessCaller, calls: Calls) -> tuple[Results, float]:
    return time_calls(caller.compute_results, calls)
