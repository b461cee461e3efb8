"""Narrowing large integer arrays, such as tours, to the smallest dtype for transfer and storage."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

MIN_NARROWING_BYTES = 2**17


def narrow_integers(array: NDArray[Any]) -> NDArray[Any]:
    """Return a large integer `array` in the narrowest lossless dtype. `astype(array.dtype)` restores it."""
    if array.nbytes < MIN_NARROWING_BYTES or array.dtype.kind not in "iu" or array.itemsize == 1:
        return array
    low, high = int(array.min()), int(array.max())
    narrowest_dtype = np.min_scalar_type(high if low >= 0 else min(low, -high - 1))
    return array.astype(narrowest_dtype) if narrowest_dtype.itemsize < array.itemsize else array
