"""Vectorised sums and a fused multiply-add that round in the same way on every processor.

LLVM vectorises a floating-point sum only under `fastmath`, in an order that depends on the vector width.
These sums fix the order: term `i` goes to lane `i % LANE_COUNT`, the lanes are added by halves, and the terms
after the last full block are then added in sequence.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, overload, type_callable

from app.jit.decorators import inlined, resolve_options

LANE_COUNT = 8


def sum_values(values: Any) -> Any:
    """Return the sum of `values`: a contiguous float64 vector in a kernel, or any iterable in Python."""
    return sum(values)


@overload(sum_values, jit_options=resolve_options({"forceinline": True, "_nrt": False}))
def _overload_sum_values(values):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    def sum_vector(values):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        total = _sum_blocks((values,), len(values) // LANE_COUNT) if len(values) >= LANE_COUNT else 0.0
        for index in range(len(values) - len(values) % LANE_COUNT, len(values)):
            total += values[index]
        return total

    return sum_vector


def multiply_add(first: Any, second: Any, addend: Any) -> Any:
    """Return `first * second + addend`. A kernel rounds once, in software if the processor has no FMA."""
    return first * second + addend


@lower_builtin(multiply_add, types.float64, types.float64, types.float64)  # type: ignore[untyped-decorator]
def _generate_multiply_add(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    return builder.fma(*arguments)


@type_callable(multiply_add)  # type: ignore[untyped-decorator]
def _type_multiply_add(_typing_context: Any) -> Any:
    return lambda first, second, addend: types.float64


@inlined
def sum_products(first: Any, second: Any, count: int) -> float:
    """Return the dot product of the first `count` items of the contiguous float64 vectors `first` and `second`."""
    total: float = _sum_blocks((first, second), count // LANE_COUNT)
    for index in range(count - count % LANE_COUNT, count):
        total += first[index] * second[index]
    return total


@intrinsic  # type: ignore[untyped-decorator]
def _sum_blocks(_typing_context: Any, factors: Any, block_count: Any) -> Any:
    """Sum the elementwise product of the vectors in the tuple `factors` over `block_count` blocks."""
    if any((factor.dtype, factor.ndim, factor.layout) != (types.float64, 1, "C") for factor in factors):
        return None  # Numba reports a typing error.
    return types.float64(factors, types.intp), _generate_block_sum


def _generate_block_sum(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    block_type = ir.VectorType(ir.DoubleType(), LANE_COUNT)
    pointers = [
        builder.bitcast(context.make_array(array_type)(context, builder, array).data, block_type.as_pointer())
        for array_type, array in zip(
            signature.args[0], cgutils.unpack_tuple(builder, arguments[0]), strict=True
        )
    ]
    accumulator = cgutils.alloca_once_value(builder, block_type(None))
    with cgutils.for_range(builder, arguments[1]) as loop:
        product, *blocks = (builder.load(builder.gep(pointer, [loop.index]), align=8) for pointer in pointers)
        for block in blocks:
            product = builder.fmul(product, block)
        builder.store(builder.fadd(builder.load(accumulator), product), accumulator)
    lanes, width = builder.load(accumulator), LANE_COUNT
    while width := width // 2:
        mask_type = ir.VectorType(ir.IntType(32), width)
        halves = (mask_type(list(range(start, start + width))) for start in (0, width))
        lanes = builder.fadd(*(builder.shuffle_vector(lanes, lanes, mask) for mask in halves))
    return builder.extract_element(lanes, ir.IntType(32)(0))
