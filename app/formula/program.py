"""The array representation of a formula, and the stack machine that evaluates it."""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from app.core.arrays import Floats, Indices
from app.jit.decorators import kernel
from app.jit.elementwise import Number, elementwise


class Opcode(IntEnum):
    """The function set, ordered by arity."""

    NUMBER = auto()
    VARIABLE = auto()

    NEGATE = auto()
    SQUARE = auto()
    ABS = auto()
    SQRT = auto()
    CBRT = auto()
    EXP = auto()
    LOG = auto()
    LOG2 = auto()
    LOG10 = auto()
    SIN = auto()
    COS = auto()
    TAN = auto()
    ASIN = auto()
    ACOS = auto()
    ATAN = auto()
    SINH = auto()
    COSH = auto()
    TANH = auto()
    FLOOR = auto()
    CEIL = auto()
    ROUND = auto()
    SIGN = auto()

    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    POW = auto()
    MOD = auto()
    MIN = auto()
    MAX = auto()

    @property
    def arity(self) -> int:
        return (self >= Opcode.NEGATE) + (self >= Opcode.ADD)


class Program(NamedTuple):
    """An expression tree in prefix order: `- * x x 3` is x·x - 3."""

    codes: Indices
    operands: Floats  # A number's value or a variable's index, at the same position as its code.


def compute_stack_depth(codes: Indices) -> int:
    """Return the maximum stack depth that `run_program` needs for `codes`."""
    return int(np.cumsum([1 - Opcode(code).arity for code in codes[::-1]]).max())


@kernel
def evaluate_program(points: Floats, program: tuple[Indices, Floats]) -> Floats:
    """Evaluate `program` at each row of `points`. Undefined and infinite values become NaN."""
    codes, operands = program
    values, stack = np.empty(len(points)), np.empty(len(codes))
    for row in range(len(points)):
        values[row] = run_program(codes, operands, points[row], stack)
    return values


@elementwise(forceinline=True)
def run_program(codes: Indices, operands: Floats, x: Number, stack: Number) -> Number:
    """Evaluate the prefix-order `codes` at `x`, in reverse so that arguments are on top of `stack`."""
    top = -1
    for index in range(len(codes) - 1, -1, -1):
        code = codes[index]
        if code >= Opcode.ADD:
            top -= 1
            stack[top] = apply_binary_operator(code, stack[top + 1], stack[top])
        elif code >= Opcode.NEGATE:
            stack[top] = apply_unary_operator(code, stack[top])
        else:
            top += 1
            stack[top] = operands[index] if code == Opcode.NUMBER else x[int(operands[index])]
    return stack[0] + 0 * stack[0]  # Zero times infinity is NaN.


@elementwise(forceinline=True)
def apply_binary_operator(code: int, a: Number, b: Number) -> Number:
    match code:
        case Opcode.ADD:
            return a + b
        case Opcode.SUBTRACT:
            return a - b
        case Opcode.MULTIPLY:
            return a * b
        case Opcode.DIVIDE:
            return a / b + 0.0 / (b != 0)  # NaN for b = 0, where infinity could turn finite again.
        case Opcode.POW:
            return np.power(a, b)
        case Opcode.MOD:
            return np.mod(a, b)
        case Opcode.MIN:
            return np.minimum(a, b)
        case _:
            return np.maximum(a, b)


@elementwise(forceinline=True)
def apply_unary_operator(code: int, a: Number) -> Number:
    match code:
        case Opcode.NEGATE:
            return -a
        case Opcode.SQUARE:
            return a * a
        case Opcode.ABS:
            return np.abs(a)
        case Opcode.SQRT:
            return np.sqrt(a)
        case Opcode.CBRT:
            return np.cbrt(a)
        case Opcode.EXP:
            return np.exp(a)
        case Opcode.LOG:
            return np.log(a)
        case Opcode.LOG2:
            return np.log2(a)
        case Opcode.LOG10:
            return np.log10(a)
        case Opcode.SIN:
            return np.sin(a)
        case Opcode.COS:
            return np.cos(a)
        case Opcode.TAN:
            return np.tan(a)
        case Opcode.ASIN:
            return np.arcsin(a)
        case Opcode.ACOS:
            return np.arccos(a)
        case Opcode.ATAN:
            return np.arctan(a)
        case Opcode.SINH:
            return np.sinh(a)
        case Opcode.COSH:
            return np.cosh(a)
        case Opcode.TANH:
            return np.tanh(a)
        case Opcode.FLOOR:
            return np.floor(a)
        case Opcode.CEIL:
            return np.ceil(a)
        case Opcode.ROUND:
            return np.sign(a) * np.floor(np.abs(a) + 0.5)  # Half away from zero: 2.5 gives 3.
        case _:
            return np.sign(a)
