"""What the decorators share: the link from a decorated function or class to its definition, and its settings."""

import functools
import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import numpy as np

type SettingValue = bool | int | float | str

MAX_SETTING_LENGTH = 1000
_DEFINITION_ATTRIBUTE = "_evoscope_definition"
_collected_definitions = ContextVar[list[Any] | None]("collected_definitions", default=None)


@contextmanager
def collect_definitions() -> Iterator[list[Any]]:
    """Yield a list that receives every definition made in the `with` block."""
    definitions: list[Any] = []
    with _collected_definitions.set(definitions):
        yield definitions


def attach_definition[Target: Callable[..., Any]](target: Target, definition: object) -> Target:
    """Return `target` with `definition` attached, or a wrapper if it has one already or takes no attributes."""
    if (definitions := _collected_definitions.get()) is not None:
        definitions.append(definition)
    if get_definition(target) is None:
        with suppress(AttributeError):
            setattr(target, _DEFINITION_ATTRIBUTE, definition)
            return target
    wrapper: Any = (
        type(target.__name__, (target,), {})
        if isinstance(target, type)
        else functools.update_wrapper(functools.partial(target), target)
    )
    setattr(wrapper, _DEFINITION_ATTRIBUTE, definition)
    return wrapper  # type: ignore[no-any-return]


def get_definition(declared: object) -> Any:
    """Return the definition that a decorator attached to `declared`, or None. Subclasses do not inherit it."""
    return getattr(declared, "__dict__", {}).get(_DEFINITION_ATTRIBUTE)


def get_declared_name(target: Callable[..., Any]) -> str:
    """Return the name of `target`. Raise `ValueError` if it cannot be a kind."""
    name = getattr(target, "__name__", type(target).__name__)
    if not re.fullmatch(r"[A-Za-z]\w{0,59}", name, re.ASCII):
        raise ValueError(f"{name} cannot be a kind: use a letter, then up to 59 of A-Z, a-z, 0-9 and _")
    return name


def extract_settings(parameters: Iterable[inspect.Parameter]) -> dict[str, SettingValue]:
    """Return the defaults of `parameters` that are numbers, booleans or strings, by name."""
    settings: dict[str, SettingValue] = {}
    for parameter in parameters:
        default = parameter.default.item() if isinstance(parameter.default, np.generic) else parameter.default
        if isinstance(default, int | float) and abs(default) < 2**53:
            settings[parameter.name] = float(default) if parameter.annotation in (float, "float") else default
        elif type(default) is str and len(default) <= MAX_SETTING_LENGTH and default.isprintable():
            settings[parameter.name] = default
    return settings
