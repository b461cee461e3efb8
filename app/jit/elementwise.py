"""The `@elementwise` decorator: arithmetic written once, for kernels and for NumPy."""

from collections.abc import Callable
from typing import Any, cast

from numba.extending import register_jitable

from app.jit.decorators import Function, resolve_options

Number = Any  # A scalar inside a kernel, and an array outside one.


def elementwise(**options: Any) -> Callable[[Function], Function]:
    """Compile a function for scalars with `options` when a kernel calls it. Python calls it uncompiled, on arrays.

    The web process runs no kernel, so this lets it plot a landscape with the code that computes fitness.
    """
    options = resolve_options(options)

    def register_function(function: Function) -> Function:
        vars(function)["jit_options"] = options  # For the fingerprint of the kernels that call it.
        return cast(Function, register_jitable(**options)(function))

    return register_function
