"""Calls of a plain Python fitness function with a list, which it reads up to 15 times as fast as an array.

The bytecode must show that the function has no side effect, and uses its genes only in ways that lists and arrays
share. Whatever this module does not recognise gets the array.
"""

import builtins
import dis
import math
from collections.abc import Callable, Iterator
from functools import wraps
from itertools import pairwise
from types import BuiltinFunctionType, CodeType, FunctionType
from typing import Any

import numpy as np

from app.core.arrays import Genes

_PURE_BUILTINS = (
    *(abs, all, any, bool, enumerate, float, int, len, list, max, min),
    *(range, reversed, round, set, sorted, sum, tuple, zip),
)
# Side effects, handling of exceptions, and operators on which `bool` and `numpy.bool` disagree.
_EXCLUDED_OPERATIONS = {
    *("STORE_GLOBAL", "STORE_ATTR", "STORE_SUBSCR", "STORE_SLICE", "DELETE_GLOBAL", "DELETE_SUBSCR"),
    *("IMPORT_NAME", "PUSH_EXC_INFO", "UNARY_INVERT", "IS_OP", "MATCH_CLASS", "MATCH_SEQUENCE"),
}
_ITERATING_OPERATIONS = ("GET_ITER", "UNPACK_SEQUENCE", "CALL")  # Only pure built-in functions can be called.


def wrap_plain_function(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return an equivalent of `function` that passes it a list of its genes, or else `function` itself."""
    if not is_plain_function(function):
        return function

    @wraps(function)
    def call_with_list(genes: Genes, **settings: Any) -> Any:
        try:
            if type(result := function(genes.tolist(), **settings)) is not complex:
                return result
        except Exception:
            pass
        # Where Python's numbers raise an error or turn complex, as in 1 / 0, NumPy's give infinity or NaN.
        return function(genes, **settings)

    return call_with_list


def is_plain_function(function: Callable[..., Any]) -> bool:
    """Return whether `function` computes the same from a list as from an array, apart from `sum`'s rounding."""
    if not isinstance(function, FunctionType) or not function.__code__.co_argcount:
        return False
    code = function.__code__
    try:
        free_values = {
            name: cell.cell_contents
            for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True)
        }
    except ValueError:  # A cell is empty.
        return False
    values = [
        *free_values.values(),
        *(function.__defaults__ or ()),
        *(function.__kwdefaults__ or {}).values(),
    ]
    has_power = False
    for nested_code in _iter_code_objects(code):
        if nested_code is not code and nested_code.co_name != "<genexpr>":
            return False
        instructions = [item for item in dis.get_instructions(nested_code) if item.opname != "EXTENDED_ARG"]
        for previous, current in pairwise(instructions):
            if current.opname == "LOAD_GLOBAL":
                values.append(_get_global(function, current.argval))
            is_math_attribute = (
                previous.opname == "LOAD_GLOBAL" and _get_global(function, previous.argval) is math
            )
            if (
                current.opname in _EXCLUDED_OPERATIONS
                or (current.opname == "LOAD_ATTR" and not is_math_attribute)
                or (current.opname == "STORE_DEREF" and current.argval in free_values)
            ):
                return False
            has_power |= current.argrepr in ("**", "**=") and previous.opname != "LOAD_SMALL_INT"
        if not all(_is_only_read(*use) for use in _find_uses(nested_code, instructions, code.co_varnames[0])):
            return False
    # `abs` would hide that a fractional power of a negative number is complex, where NumPy's is NaN.
    return not (has_power and any(value is abs for value in values)) and all(map(_is_plain_value, values))


def _get_global(function: FunctionType, name: str) -> object:
    return function.__globals__.get(name, getattr(builtins, name, NotImplemented))


def _iter_code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iter_code_objects(constant)


def _is_plain_value(value: Any, max_depth: int = 4) -> bool:
    if type(value) is dict:
        value = list(value.values())
    if type(value) in (list, tuple, set, frozenset):
        return max_depth > 0 and (
            set(map(type, value)) <= {int, float}
            or all(_is_plain_value(item, max_depth - 1) for item in value)
        )
    if type(value) is np.ndarray or isinstance(value, np.generic):
        return value.dtype in (np.int64, np.float64)  # A Python number would not widen a narrower type.
    if isinstance(value, BuiltinFunctionType) and value.__self__ is math:
        return True
    return type(value) in (int, float, bool, str, range) or any(
        value is item for item in (math, *_PURE_BUILTINS)
    )


def _find_uses(
    code: CodeType, instructions: list[dis.Instruction], name: str
) -> Iterator[tuple[list[dis.Instruction], int]]:
    """For each load of the variable `name`, yield the later `instructions` and its depth in the stack, from 1."""
    # For a variable that a generator shares, LOAD_FAST only passes on its cell.
    operation = "LOAD_DEREF" if name in (*code.co_cellvars, *code.co_freevars) else "LOAD_FAST"
    for index, instruction in enumerate(instructions):
        if operation in instruction.opname:
            names = instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)
            for depth, loaded_name in enumerate(reversed(names), 1):
                if loaded_name == name:
                    yield instructions[index + 1 :], depth


def _is_only_read(instructions: list[dis.Instruction], depth: int) -> bool:
    """Return whether `instructions` iterate over or index the value at `depth` in the stack, or a slice of it."""
    has_slice_index = False
    for instruction in instructions:
        operation = instruction.opname
        if instruction.is_jump_target or instruction.opcode in dis.hasjump or operation in ("SWAP", "COPY"):
            return False
        if (operation, depth) == (
            "LOAD_FAST_AND_CLEAR",
            1,
        ):  # From Python 3.15, a comprehension over the value.
            return True
        new_depth = depth + dis.stack_effect(instruction.opcode, instruction.arg)
        is_push = operation.startswith(("LOAD_", "PUSH_NULL")) and operation != "LOAD_ATTR"
        if not is_push and (depth == 1 or new_depth <= 1):  # This instruction takes the value off the stack.
            is_subscript = instruction.argrepr == "[]" and depth == 2
            if not (is_subscript and has_slice_index) and (operation, depth) != ("BINARY_SLICE", 3):
                return is_subscript or operation in _ITERATING_OPERATIONS
        depth, has_slice_index = (
            new_depth,
            operation == "BUILD_SLICE" or isinstance(instruction.argval, slice),
        )
    return False
