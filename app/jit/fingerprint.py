"""A hash of everything that determines a kernel's machine code."""

import ast
import hashlib
import inspect
import sys
from collections.abc import Iterator
from enum import EnumType
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np

_VERSIONED_PACKAGES = sys.stdlib_module_names | {"numpy", "numba"}
_UNHASHED_MODULES = ("clock", "inventory", "signatures")  # They affect neither machine code nor cache files.


def compute_fingerprint(*values: Any) -> str:
    """Hash `values` (kernels and Numba types) with all the code and constants that they reference.

    Numba's own cache checks only the kernel's file, so it misses a change to a callee in another module.
    """
    parts = [_describe_compiler(), *_describe_value(values, set())]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:24]


@cache
def _describe_compiler() -> str:
    """Describe the versions and options in use, and this package's code, which configures the compiler."""
    paths = sorted(path for path in Path(__file__).parent.glob("*.py") if path.stem not in _UNHASHED_MODULES)
    # Optimisation level 2 drops the docstrings, and the syntax tree has no comments.
    sources = [ast.dump(ast.parse(path.read_bytes(), optimize=2)) for path in paths]
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    return f"{versions} {numba.config.BOUNDSCHECK} {numba.config.OPT} {sources}"


def _describe_value(value: Any, visited: set[FunctionType]) -> Iterator[str]:
    match value:
        case _ if numba.extending.is_jitted(value):
            yield from _describe_value((value.targetoptions, value.locals, value.py_func), visited)
        case FunctionType():
            yield f"{value.__module__}.{value.__qualname__}"
            if value not in visited:
                visited.add(value)
                yield from _describe_function(value, visited)
        case EnumType():
            yield f"{value.__module__}.{value.__qualname__}{value.__members__}"
        case type() if issubclass(value, tuple):
            yield f"{value.__module__}.{value.__qualname__}{getattr(value, '_fields', '')}"
        case numba.types.BaseTuple():
            yield from _describe_value((getattr(value, "instance_class", None), value.types), visited)
        case np.ndarray():
            yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
        case ModuleType():
            yield value.__name__
        case dict():
            yield from _describe_value(sorted(value.items(), key=lambda item: repr(item[0])), visited)
        case set() | frozenset():
            yield repr(sorted(map(repr, value)))
        case tuple() | list():
            yield from _describe_value(type(value), visited)
            yield str(len(value))
            for item in value:
                yield from _describe_value(item, visited)
        case _:
            yield repr(value)


def _describe_function(function: FunctionType, visited: set[FunctionType]) -> Iterator[str]:
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    yield from _describe_value((function.__defaults__, closure, vars(function)), visited)
    for code in _walk_code(function.__code__):
        has_docstring = bool(code.co_flags & inspect.CO_HAS_DOCSTRING)
        constants = [item for item in code.co_consts[has_docstring:] if not isinstance(item, CodeType)]
        yield f"{(code.co_code + code.co_exceptiontable).hex()} {code.co_names} {code.co_varnames[: code.co_argcount]}"
        yield from _describe_value(constants, visited)
        for value in (function.__globals__[name] for name in code.co_names if name in function.__globals__):
            yield from _describe_value(value, visited)
            if isinstance(value, ModuleType) and value.__name__.partition(".")[0] not in _VERSIONED_PACKAGES:
                yield from _describe_value([vars(value).get(name) for name in code.co_names], visited)


def _walk_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _walk_code(constant)
