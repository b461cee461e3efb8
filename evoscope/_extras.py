"""Imports of optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def require_extra(extra: str) -> Iterator[None]:
    """Name `extra` in any `ModuleNotFoundError` that the `with` block raises."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This needs {error.name}, which is in Evoscope's `{extra}` extra: "
            f"`uv sync --extra {extra}`, or `pip install '.[{extra}]'`",
            name=error.name,
        ) from None
