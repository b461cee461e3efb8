"""Code that was declared in the calling process, as in a script or a notebook cell, and has no source file."""

import inspect
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from app.own.declarations import Definition
from app.own.decorators import ComponentDefinition
from app.own.file import ProblemFile
from app.own.loader import UserCode


@dataclass(frozen=True, eq=False, kw_only=True)
class InProcessFile(ProblemFile):
    """Holds the functions themselves instead of their source, so only cloudpickle can serialise it."""

    code: UserCode

    def load_code(self) -> UserCode:
        return self.code


def create_in_process_file(definition: Definition | ComponentDefinition) -> InProcessFile:
    """Return a file that holds only `definition`. Its version is new, since the code's globals may have changed."""
    target = definition.fitness if isinstance(definition, Definition) else definition.target
    function = inspect.unwrap(getattr(target, "ask", target))
    path = function.__code__.co_filename if isinstance(function, FunctionType) else "<callable>"
    code = UserCode(path, [definition], list(_find_generators(list(vars(definition).values()))))
    return InProcessFile(
        path, "", code.declarations, {}, secrets.token_hex(8), code.component_declarations, code=code
    )


def _find_generators(pending: list[Any]) -> Iterator[np.random.Generator]:
    """Yield the generators that the functions and classes in `pending` refer to, also through their module's."""
    modules = {getattr(value, "__module__", None) for value in pending if callable(value)}
    visited: dict[int, Any] = {}
    while pending:
        if id(value := pending.pop()) in visited:
            continue
        visited[id(value)] = value
        if isinstance(value, np.random.Generator):
            yield value
        elif isinstance(value, type) and value.__module__ in modules:
            pending += vars(value).values()
        elif isinstance(value, FunctionType) and value.__module__ in modules:
            pending += [value.__globals__.get(name) for name in _list_names(value.__code__)]
            pending += inspect.getclosurevars(value).nonlocals.values()


def _list_names(code: CodeType) -> list[str]:
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for inner in nested for name in _list_names(inner))]
