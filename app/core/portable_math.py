"""Array functions and fixed-point sums whose results do not depend on the processor's vector instructions.

With AVX-512, NumPy computes `exp`, `log` and `power` by other algorithms, which round differently. These functions
always call the C library, as NumPy does without it. So does `np.float_power`.
"""

import math
from typing import Any

import numpy as np

from app.core.arrays import Floats
from app.jit.decorators import inlined, kernel

_LIBM_FUNCTIONS: dict[np.ufunc, Any] = {
    np.power: math.pow,
    np.arcsin: math.asin,
    np.arccos: math.acos,
    np.arctan: math.atan,
} | {
    getattr(np, name): getattr(math, name)
    for name in ("cbrt", "exp", "log", "log2", "log10", "sin", "cos", "tan", "sinh", "cosh", "tanh")
}


class LibmArray(np.ndarray):
    """An array whose transcendental ufuncs call the C library for each item, for code that may run no kernel."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        arrays = np.broadcast_arrays(*inputs)
        results = getattr(ufunc, method)(*arrays, **options)
        if function := _LIBM_FUNCTIONS.get(ufunc):
            finite = np.isfinite(results)  # Elsewhere `math` would raise an error.
            results[finite] = list(map(function, *(array[finite].tolist() for array in arrays), strict=True))
        return results.view(LibmArray)


@kernel
def compute_exp(exponents: Floats) -> Floats:
    results = np.empty(len(exponents))
    for index in range(len(exponents)):
        results[index] = math.exp(exponents[index])
    return results


@kernel
def compute_log(values: Floats) -> Floats:
    results = np.empty(len(values))
    for index in range(len(values)):
        results[index] = math.log(values[index])
    return results


@inlined
def to_fixed_point(value: float, resolution: float) -> int:
    """Return `value` as a rounded count of `resolution`, a power of 2. The count's magnitude must be below 2^51.

    Integer sums are exact in any order, so LLVM vectorises them. Adding the offset leaves the count in the low
    bits of the mantissa, which avoids a conversion that only AVX-512 has for vectors.
    """
    offset = 1.5 * 2.0**52 * resolution
    return int(np.float64(value + offset).view(np.int64) - np.float64(offset).view(np.int64))
