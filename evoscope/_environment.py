"""What every computation in the caller's process needs: validation, and isolation of global state."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps

import numpy as np

from app.core.errors import FieldValidationError, prefix_field_path
from app.jit.clock import count_blocked_time
from app.own.loader import UserCodeError
from app.settings import Settings
from evoscope.errors import ConfigError

GENERATION_LIMIT: int = Settings.model_fields["limit"].default  # As on a server, so that every run ends.
SLICE_SECONDS = 0.1  # The interval of progress updates, and so the most work that Ctrl-C discards.
_MAX_WORKERS = 256


def check_worker_count(workers: object) -> None:
    if not isinstance(workers, int | np.integer) or not 1 <= workers <= _MAX_WORKERS:
        raise ConfigError("workers", f"workers must be an integer from 1 to {_MAX_WORKERS}, got {workers!r}")


def hide_engine_frames[**Arguments, Return](
    function: Callable[Arguments, Return],
) -> Callable[Arguments, Return]:
    """Remove the engine's frames from the traceback of a user's error in `function`. Its message says where it is."""

    @wraps(function)
    def call_function(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Return:
        try:
            return function(*args, **kwargs)
        except (ConfigError, UserCodeError) as error:
            raise error.with_traceback(None) from None

    return call_function


@contextmanager
def translate_validation_errors() -> Iterator[None]:
    """Raise `ConfigError` for any validation error in the `with` block."""
    try:
        with prefix_field_path(""):
            yield
    except FieldValidationError as error:
        raise ConfigError(error.field, error.message) from None


@contextmanager
def isolate_engine() -> Iterator[None]:
    """Prepare this process to run users' code, and restore the global generators, which the engine seeds."""
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
    count_blocked_time(True)
    try:
        yield
    finally:
        count_blocked_time(False)
        random.setstate(python_state)
        np.random.set_state(numpy_state)
