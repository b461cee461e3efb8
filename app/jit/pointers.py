"""Kernels as arguments of other kernels.

A dispatcher argument is compiled into its caller, which then cannot be cached on disk. A `FunctionType`
argument can, but Numba resolves its address at every call. `FunctionPointer` takes a resolved address.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from numba.core import cgutils, types
from numba.experimental.function_type import FunctionModel
from numba.extending import NativeValue, register_model, unbox


class FunctionPointer(types.FunctionType):
    """The type of an argument that Python passes as an address, and that the kernel calls."""


def bind_callees(
    caller: Any, callees: dict[Any, tuple[Any, ...]], arguments: tuple[Any, ...]
) -> Callable[..., Any]:
    """Return the kernel `caller` with the kernels in `callees` bound as its first arguments.

    `callees` maps each kernel to example arguments, and `arguments` are examples of `caller`'s remaining ones.
    The result checks no types, so it must be called with the types of `arguments`.
    """
    pointer_types, addresses = [], []
    for callee, examples in callees.items():
        argument_types = tuple(map(numba.typeof, examples))
        callee.compile(argument_types)
        result = callee.overloads[argument_types]
        pointer_types.append(FunctionPointer(result.signature))
        addresses.append(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))
    return partial(caller.compile((*pointer_types, *map(numba.typeof, arguments))), *addresses)


def _unbox_address(pointer_type: FunctionPointer, address: Any, unboxer: Any) -> Any:
    function = cgutils.create_struct_proxy(pointer_type)(unboxer.context, unboxer.builder)
    function.jit_addr = unboxer.pyapi.long_as_voidptr(address)
    return NativeValue(function._getvalue())


register_model(FunctionPointer)(FunctionModel)
unbox(FunctionPointer)(_unbox_address)
