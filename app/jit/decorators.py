"""The `@kernel` and `@inlined` decorators: Numba compilation with strict IEEE arithmetic and a disk cache."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast, overload

import numba

from app.jit.cache import KernelCache
from app.jit.compiler import KernelCompiler
from app.jit.fingerprint import compute_fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel[Function: Callable[..., Any]](function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel[Function: Callable[..., Any]](function: Function | None = None, /, **options: Any) -> Any:
    """Compile `function` on its first call, with Numba's `options`. Kernels check no bounds."""
    options = resolve_options(options)
    if function is None:
        return partial(kernel, **options)
    dispatcher = _create_dispatcher(function, options)
    dispatcher._cache = KernelCache(dispatcher)
    return cast(Function, dispatcher)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` into the kernels that call it. It must not allocate, and Python cannot call it."""
    # Without `_nrt=False` Numba counts references to every array passed, which can outweigh the work.
    options = {"no_cpython_wrapper": True, "forceinline": True, "_nrt": False}
    return cast(Function, _create_dispatcher(function, resolve_options(options)))


def is_kernel(function: Callable[..., Any]) -> bool:
    return bool(numba.extending.is_jitted(function))


def resolve_options(options: dict[str, Any]) -> dict[str, Any]:
    """Return `options` with the defaults of all compiled code. Raise ValueError if they reorder arithmetic."""
    for name in ("fastmath", "parallel"):
        if options.get(name):
            raise ValueError(
                f"{name}={options[name]!r} makes results depend on the processor and the compile order; "
                "use app.jit.reductions for vectorised sums"
            )
    # An unset `fastmath` would be inherited from the first caller, which may be a user's own Numba code.
    return options | {"error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True}


def _create_dispatcher(function: Any, options: dict[str, Any]) -> Any:
    if function.__closure__:  # Closures share a name, so their cached symbols could collide when loaded.
        function.__qualname__ += f"_{compute_fingerprint(function)}"
    return numba.njit(pipeline_class=KernelCompiler, **options)(function)
