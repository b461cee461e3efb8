"""Decoding bit strings as numbers, in binary or Gray code."""

import numpy as np

from app.core.arrays import Floats, Genes, Genomes
from app.jit.decorators import kernel

MAX_BITS = 52  # The mantissa width of a float64.


@kernel
def decode_integer(genes: Genes, start: int, bit_count: int, gray: bool) -> int:
    """Decode `bit_count` bits of `genes` from `start`, most significant first, as Gray code if `gray`.

    In Gray code neighbouring numbers differ in one bit: each binary digit is the parity of the genes so far.
    """
    number = 0
    for position in range(np.uint64(start), np.uint64(start + bit_count)):
        number = 2 * number + genes[position]
    if gray:
        for shift in (1, 2, 4, 8, 16, 32):
            number ^= number >> shift
    return number


@kernel
def decode_reals(genomes: Genomes, bounds: Floats, gray: bool) -> Floats:
    """Decode each row of `genomes` as a point within `bounds`. Each variable's k bits give 2^k even steps."""
    variable_count = bounds.shape[1]
    bit_count = genomes.shape[1] // variable_count
    max_number = (1 << bit_count) - 1
    points = np.empty((len(genomes), variable_count))
    for row in range(len(genomes)):
        for variable in range(variable_count):
            low, high = bounds[0, variable], bounds[1, variable]
            number = decode_integer(genomes[row], variable * bit_count, bit_count, gray)
            # Rounding could otherwise miss or exceed the upper bound.
            points[row, variable] = (
                high if number == max_number else min(low + (high - low) * number / max_number, high)
            )
    return points
