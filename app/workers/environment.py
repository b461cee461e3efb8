"""The environment variables that a worker's interpreter must have when it starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

# The order of a set of strings depends on it. This is the seed that Dask's nanny gives its workers.
HASH_SEED = "6640"

WORKER_ENVIRONMENT = {
    "PYTHONHASHSEED": HASH_SEED,
    "PYTHONUNBUFFERED": "1",  # Workers are killed, not closed, so nothing would flush their output.
    "OPENBLAS_NUM_THREADS": "1",  # Workers are the unit of parallelism.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # Else loky takes a large population for a leak, and restarts.
}
_SAFE_PATH_MARKER = "evoscope"  # Any non-empty value enables PYTHONSAFEPATH; this one shows who set it.


@contextmanager
def enable_safe_path() -> Iterator[None]:
    """Keep the working directory off `sys.path` in every interpreter that is started inside the block.

    Loky starts workers with `-m` and resource trackers with `-c`, and its `env` reaches only the workers.
    """
    os.environ["PYTHONSAFEPATH"] = os.environ.get("PYTHONSAFEPATH") or _SAFE_PATH_MARKER
    try:
        yield
    finally:
        reset_safe_path()


def reset_safe_path() -> None:
    """Undo `enable_safe_path`, so that a script which a user's code starts can import its sibling modules."""
    if os.environ.get("PYTHONSAFEPATH") == _SAFE_PATH_MARKER:
        del os.environ["PYTHONSAFEPATH"]


def get_hash_seed() -> str:
    """Return this process's PYTHONHASHSEED, or "random" if it has none."""
    return os.environ.get("PYTHONHASHSEED") or "random"
