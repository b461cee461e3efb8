"""Kernel signatures as JSON, with which a process can compile a kernel without having its arguments."""

import pkgutil
from contextlib import suppress
from typing import Any

from numba.core import types
from numba.core.types import containers, misc

from app.jit.cache import requested_kernels
from app.jit.decorators import is_kernel

type Signature = list[Any]  # The kernel as "module:name", then each argument's type.


class _UnsupportedTypeError(Exception):
    """A Numba type has no JSON form."""


def list_requested_signatures() -> list[Signature]:
    """Return the module-level kernels that this process has loaded or compiled, in the order of the first calls."""
    signatures = []
    for module, name, argument_types in requested_kernels.values():
        with suppress(_UnsupportedTypeError):
            if "<locals>" not in name and is_kernel(pkgutil.resolve_name(f"{module}:{name}")):
                signatures.append([f"{module}:{name}", *map(_encode_type, argument_types)])
    return signatures


def compile_signature(signature: Signature) -> None:
    """Load the kernel that `signature` names from the cache, or else compile and save it."""
    name, *argument_types = signature
    pkgutil.resolve_name(name).compile(tuple(map(_decode_type, argument_types)))


def _encode_type(numba_type: Any) -> Any:
    match numba_type:
        case types.Literal():
            raise _UnsupportedTypeError(numba_type)
        case types.Boolean():
            return "boolean"
        case types.Number() | misc.NoneType():
            return str(numba_type)
        case types.Array(dtype=dtype, ndim=ndim, layout=layout, mutable=is_mutable):
            return ["array", _encode_type(dtype), ndim, layout, is_mutable]
        case containers.BaseNamedTuple(instance_class=tuple_class):
            return [f"{tuple_class.__module__}:{tuple_class.__qualname__}", *map(_encode_type, numba_type)]
        case containers.BaseTuple():
            return ["tuple", *map(_encode_type, numba_type)]
    raise _UnsupportedTypeError(numba_type)


def _decode_type(encoded_type: Any) -> Any:
    match encoded_type:
        case ["array", dtype, ndim, layout, is_mutable]:
            return types.Array(_decode_type(dtype), ndim, layout, readonly=not is_mutable)
        case [class_name, *item_types]:
            tuple_class = None if class_name == "tuple" else pkgutil.resolve_name(class_name)
            return containers.BaseTuple.from_types(list(map(_decode_type, item_types)), tuple_class)
    return getattr(types, encoded_type)
