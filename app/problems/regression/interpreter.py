"""The stack machine that evaluates a tree at all points in one pass."""

import math
from typing import NamedTuple

import numpy as np

from app.core.arrays import Floats, Genomes, Indices
from app.jit.decorators import inlined, kernel
from app.problems.regression.primitives import (
    ADD,
    COS,
    DIVIDE,
    EXP,
    LOG,
    MULTIPLY,
    SIN,
    SQRT,
    SQUARE,
    SUBTRACT,
)
from app.representations.tree_constants import FIRST_CONSTANT, decode_constant_inlined

ZERO_THRESHOLD = 1e-9  # For operands of at most this magnitude, division returns 1 and log returns 0.
# A sum below this fraction of its operands is 0. Otherwise evolution would exploit rounding error.
CANCELLATION_TOLERANCE = 1e-14
_MAX_ANGLE = 1e6  # Above this, sin and cos return NaN, since rounding error dominates the result.


class Machine(NamedTuple):
    """What the interpreter needs besides a tree and the inputs."""

    arities: Indices
    function_count: int  # Primitive 0 is the first input. The other inputs follow the functions.
    is_floating: bool
    # A local minimum below this fraction of a neighbouring value may indicate a zero between the points.
    near_zero_ratio: float
    max_phase_step: float  # Mean radians between consecutive points.


@kernel
def evaluate_subtree(
    trees: Genomes,
    row: int,
    start: int,
    stop: int,
    machine: Machine,
    inputs: Floats,
    stack: Floats,
    base: int,
) -> bool:
    """Evaluate `trees[row, start:stop]` into `stack[base]`, using higher rows as scratch space.

    `inputs` has a row for each input. Nodes are read in reverse, so arguments are on top of the stack. Return
    whether the subtree is irregular: it has a pole or a cusp among the points, or oscillates faster than they
    sample it.
    """
    top, is_irregular = base - 1, False
    for node in range(stop - 1, start - 1, -1):
        gene = trees[row, node]
        if not ADD <= gene <= machine.function_count:
            top += 1
            load_leaf(gene, machine, inputs, stack, top)
        elif gene <= DIVIDE:
            top -= 1
            is_irregular |= gene == DIVIDE and _has_zero_crossing(stack, top, machine.near_zero_ratio)
            apply_binary_operator(gene, stack, top + 1, top, top)
        else:
            if gene <= COS:
                is_irregular |= _is_undersampled(stack, top, machine.max_phase_step)
            elif LOG <= gene <= SQRT:
                is_irregular |= _has_zero_crossing(stack, top, machine.near_zero_ratio)
            apply_unary_operator(gene, stack, top, top)
    return is_irregular


@inlined
def load_leaf(gene: int, machine: Machine, inputs: Floats, values: Floats, result_row: int) -> None:
    """Fill `values[result_row]` with the constant that `gene` encodes, or with its row of `inputs`."""
    result = np.uint64(result_row)
    if gene >= FIRST_CONSTANT:
        constant = decode_constant_inlined(gene, machine.is_floating)
        for point in range(values.shape[1]):
            values[result, point] = constant
    else:
        input_row = np.uint64(max(gene - machine.function_count, 0))
        for point in range(values.shape[1]):
            values[result, point] = inputs[input_row, point]


@inlined
def apply_binary_operator(gene: int, values: Floats, left_row: int, right_row: int, result_row: int) -> None:
    """Apply the operator `gene` to `values[left_row]` and `values[right_row]`, into `values[result_row]`."""
    left, right, result = np.uint64(left_row), np.uint64(right_row), np.uint64(result_row)
    if gene <= SUBTRACT:
        sign = 1.0 if gene == ADD else -1.0
        for point in range(values.shape[1]):
            total = values[left, point] + sign * values[right, point]
            values[result, point] = (
                0.0 if abs(total) < CANCELLATION_TOLERANCE * abs(values[left, point]) else total
            )
    elif gene == MULTIPLY:
        for point in range(values.shape[1]):
            values[result, point] = values[right, point] * values[left, point]
    else:
        for point in range(values.shape[1]):
            divisor = values[right, point]
            values[result, point] = 1.0 if abs(divisor) <= ZERO_THRESHOLD else values[left, point] / divisor


@inlined
def apply_unary_operator(gene: int, values: Floats, argument_row: int, result_row: int) -> None:
    """Apply the function `gene` to `values[argument_row]`, into `values[result_row]`."""
    argument, result = np.uint64(argument_row), np.uint64(result_row)
    if gene >= SQRT:  # Apart from the C library's functions, so that this loop is vectorised.
        for point in range(values.shape[1]):
            value = values[argument, point]
            values[result, point] = value * value if gene == SQUARE else math.sqrt(abs(value))
        return
    for point in range(values.shape[1]):
        value = values[argument, point]
        if gene <= COS:
            angle = value if abs(value) <= _MAX_ANGLE else math.nan
            value = math.sin(angle) if gene == SIN else math.cos(angle)
        elif gene == EXP:
            value = math.exp(value)
        else:
            value = 0.0 if abs(value) <= ZERO_THRESHOLD else math.log(abs(value))
        values[result, point] = value


@inlined
def _has_zero_crossing(stack: Floats, top: int, near_zero_ratio: float) -> bool:
    row, has_crossing = np.uint64(top), False
    for point in range(2, stack.shape[1]):
        previous, current, following = stack[row, point - 2], stack[row, point - 1], stack[row, point]
        low, high = min(abs(previous), abs(following)), max(abs(previous), abs(following))
        has_crossing |= (min(previous, current, following) < 0) & (max(previous, current, following) > 0)
        has_crossing |= (abs(current) <= low) & (abs(current) < near_zero_ratio * high)
    return has_crossing


@inlined
def _is_undersampled(stack: Floats, top: int, max_phase_step: float) -> bool:
    total_variation = 0.0
    for point in range(1, stack.shape[1]):
        total_variation += abs(stack[top, point] - stack[top, point - 1])
    return bool(total_variation > max_phase_step * stack.shape[1])
