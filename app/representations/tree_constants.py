"""The encodings of a tree's constants as integer genes. In both, a larger gene is a larger number.

Fixed point has four decimals. Floating point has seven significant decimal digits, so 0.2 is exact in both.
"""

import math

import numpy as np

from app.jit.decorators import inlined

CONSTANT_OFFSET = 2**30  # The gene of 0.
CONSTANT_SCALE, MAX_CONSTANT = 10_000, 100_000  # Of fixed point.
FIRST_CONSTANT, LAST_CONSTANT = (
    CONSTANT_OFFSET - CONSTANT_SCALE * MAX_CONSTANT,
    CONSTANT_OFFSET + CONSTANT_SCALE * MAX_CONSTANT,
)
GENES_PER_DECADE, MAX_EXPONENT = 9_000_000, 50  # Of floating point.
_MIN_MANTISSA, _MANTISSA_DECIMALS = 1_000_000, 6
_POWERS_OF_TEN = np.array([float(f"1e{exponent}") for exponent in range(MAX_EXPONENT + 12)])


def encode_constant(value: float, is_floating: bool) -> int:
    """Return the gene nearest to the finite `value`, in floating point if `is_floating`."""
    if not is_floating:
        return CONSTANT_OFFSET + round(min(max(value, -MAX_CONSTANT), MAX_CONSTANT) * CONSTANT_SCALE)
    magnitude = min(abs(value), _POWERS_OF_TEN[MAX_EXPONENT])
    if magnitude * _POWERS_OF_TEN[MAX_EXPONENT] < 1:
        return CONSTANT_OFFSET
    exponent = math.floor(math.log10(magnitude))
    shift = _MANTISSA_DECIMALS - exponent
    mantissa: int = round(magnitude * _POWERS_OF_TEN[max(shift, 0)] / _POWERS_OF_TEN[max(-shift, 0)])
    steps = (exponent + MAX_EXPONENT) * GENES_PER_DECADE + mantissa - _MIN_MANTISSA + 1
    return CONSTANT_OFFSET + (steps if value > 0 else -steps)


def decode_constant(gene: int, is_floating: bool) -> float:
    """Return the number that `gene` encodes, in floating point if `is_floating`."""
    steps = gene - CONSTANT_OFFSET
    if not is_floating or steps == 0:
        return steps / CONSTANT_SCALE
    decade, mantissa = (abs(steps) - 1) // GENES_PER_DECADE, (abs(steps) - 1) % GENES_PER_DECADE
    shift = _MANTISSA_DECIMALS + MAX_EXPONENT - decade
    magnitude = (mantissa + _MIN_MANTISSA) * _POWERS_OF_TEN[max(-shift, 0)] / _POWERS_OF_TEN[max(shift, 0)]
    return float(magnitude if steps > 0 else -magnitude)


# For kernels. The web process, which runs none, calls the functions above.
encode_constant_inlined, decode_constant_inlined = inlined(encode_constant), inlined(decode_constant)
