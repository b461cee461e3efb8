"""Worker process initialization. The engine is imported last, so that Ctrl-C and a dead parent are handled."""

import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection

from app.workers.environment import reset_safe_path


@contextmanager
def block_interrupts() -> Iterator[None]:
    """Block SIGINT, so that processes started inside the block never receive Ctrl-C."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it would lift the mask.
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def initialize_worker(parent_connection: Connection) -> None:
    attach_to_parent(parent_connection)
    os.dup2(2, 1)  # What a user's problem prints belongs in the log, not in the JSON of `evoscope run`.
    # For processes that a user's code starts. They would inherit loky's method, which only loky's children know.
    multiprocessing.set_start_method("spawn", force=True)
    load_engine()


def attach_to_parent(parent_connection: Connection) -> None:
    """Leave Ctrl-C to the parent process, and exit when its end of `parent_connection` closes."""

    def serve_parent_connection() -> None:
        """Reply to each message with a clock reading, and exit when the parent's end closes."""
        try:
            while True:
                parent_connection.recv()
                parent_connection.send(importlib.import_module("app.jit.clock").read_clock())
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then stops its workers.
    threading.Thread(target=serve_parent_connection, daemon=True).start()
    reset_safe_path()


def load_engine() -> None:
    with suspend_gc():
        importlib.import_module("app.workers.tasks")
        importlib.import_module("app.workers.child_processes").enable_pickling_by_value()


@contextmanager
def suspend_gc() -> Iterator[None]:
    """Disable garbage collection inside the block, then freeze its objects: imports create long-lived ones."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def freeze_gc() -> None:
    """Exempt what is loaded so far from the collection that loky runs every second."""
    gc.collect()
    gc.freeze()
