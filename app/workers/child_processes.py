"""Support for `multiprocessing` and `ProcessPoolExecutor` in a problem file's code."""

import sys
from multiprocessing.reduction import ForkingPickler
from types import FunctionType
from typing import Any

import cloudpickle

from app.own.loader import MODULE_PREFIX


def enable_pickling_by_value() -> None:
    """Send a problem file's functions and classes to child processes by value.

    A child cannot import the file's module, and a `Pool` would replace the failing children for ever.
    """
    ForkingPickler.reducer_override = _reduce_by_value  # type: ignore[method-assign]


def _reduce_by_value(_pickler: Any, value: Any) -> Any:
    if isinstance(value, FunctionType | type) and str(value.__module__).startswith(MODULE_PREFIX):
        cloudpickle.register_pickle_by_value(sys.modules[value.__module__])
        return cloudpickle.loads, (cloudpickle.dumps(value),)
    return NotImplemented
