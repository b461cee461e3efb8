"""The callable type with which a lab submits a task to a worker."""

from collections.abc import Awaitable, Callable
from typing import Any

# Called as `run_task(function, *arguments)`. Labs submit several short tasks, so live runs are not delayed.
TaskRunner = Callable[..., Awaitable[Any]]
