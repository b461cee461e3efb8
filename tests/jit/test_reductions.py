from fractions import Fraction

import numpy as np

from app.jit.decorators import kernel
from app.jit.reductions import multiply_add, sum_products, sum_values


@kernel
def compute_reductions(first, second):
    return sum_values(first), sum_products(first, second, len(first)), multiply_add(first[0], second[0], -1.0)


def sum_in_documented_order(terms):
    block_end = len(terms) // 8 * 8
    lanes = sum(terms[:block_end].reshape(-1, 8), np.zeros(8))
    while len(lanes) > 1:
        lanes = np.add(*np.split(lanes, 2))
    return np.cumsum([lanes[0], *terms[block_end:]])[-1]


def test_sums_have_a_fixed_order_and_multiply_add_rounds_once():
    for length in range(1, 70):
        first, second = np.random.default_rng(length).normal(size=(2, length))
        fused = float(Fraction(first[0]) * Fraction(second[0]) - 1)
        expected = sum_in_documented_order(first), sum_in_documented_order(first * second), fused
        assert compute_reductions(first, second) == expected
