"""The functions submitted to Dask. Its scheduler imports this module too, so it does not import the engine."""

import hashlib
import importlib.util
import random
import sys
import threading
import traceback
from pathlib import Path
from typing import Any

import cloudpickle

# Different code could give different results for one seed, so the server and workers compare hashes.
_SOURCES = (file.read_text(encoding="utf-8") for file in Path(__file__).parents[1].rglob("*.py"))
SOURCE_HASH = hashlib.sha256("".join(sorted(_SOURCES)).encode()).hexdigest()

_task_lock = threading.Lock()  # A Dask worker may have many threads, and serve more than one server.


def get_source_hash() -> str:
    return SOURCE_HASH


def isolate_global_generator() -> None:
    """Give Dask a copy of the module `random`. Its threads would otherwise take numbers from a user's seeded call."""
    spec = importlib.util.find_spec("random")
    assert spec is not None
    assert spec.loader is not None
    spec.loader.exec_module(private_random := importlib.util.module_from_spec(spec))
    for name, module in list(sys.modules.items()):
        if (
            name.partition(".")[0] in ("dask", "distributed", "tornado")
            and vars(module).get("random") is random
        ):
            vars(module)["random"] = private_random


def run_pickled_task(payload: bytes) -> Any:
    """Run the pickled `(task, args)` in `payload`, and return a pickled `(result, error)`."""
    with _task_lock:
        try:
            task, args = cloudpickle.loads(payload)
            return cloudpickle.dumps((task(*args), None))
        except Exception as error:
            error.add_note(traceback.format_exc())
            return cloudpickle.dumps((None, error))
