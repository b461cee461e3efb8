import math
import random
from math import cos

import numpy as np
import pytest

from app.own.plain_python import is_plain_function, wrap_plain_function

WEIGHTS, TABLE = [3, 1, 4, 1], [[0.5 * row * column for column in range(4)] for row in range(4)]
ARRAY, BYTES, TAIL = np.arange(4.0), np.full(4, 200, np.uint8), slice(1, None)
CALLS = []


def accumulate(genes, scale=2):
    total = 0
    for index, gene in enumerate(genes):
        if gene > 0:
            total += scale * WEIGHTS[index] * gene
    return total


def unpack(genes):
    a, b, c, d = genes
    return (a - b) ** 2 + abs(c - d)


def alias(genes):
    other = genes
    return sum(other * 2)


def catch(genes):
    try:
        return 1 / genes[1]
    except ZeroDivisionError:
        return 0


def create_counting_function():
    count = 0

    def count_calls(genes):
        nonlocal count
        count += 1
        return sum(genes)

    return count_calls


PLAIN_FUNCTIONS = [
    accumulate,
    unpack,
    lambda genes: len(genes) - sum(genes),
    lambda genes: sum(gene * gene - cos(math.tau * gene) for gene in genes),
    lambda genes: sum([gene**2 for gene in genes]),
    lambda genes: sum(TABLE[genes[i - 1]][genes[i]] for i in range(len(genes))),
    lambda genes: sum(a * b for a, b in zip(genes[:-1], genes[1:])),  # noqa: B905, RUF007
    lambda genes: sum(genes[len(WEIGHTS) - 2 :]) + max(genes[::2]),
    lambda genes: ARRAY[genes[0]] * genes[-1],
    lambda genes: 1 / genes[1],
    lambda genes: (genes[0] - 5) ** 0.5,
    lambda genes: sum(genes[WEIGHTS[:2]]),
]
OTHER_FUNCTIONS = [
    alias,
    catch,
    create_counting_function(),
    np.sum,
    lambda genes: genes.sum(),
    lambda genes: np.sum(genes),
    lambda genes: sum(genes * 2),
    lambda genes: sum(2 * genes),
    lambda genes: sum(genes + genes),
    lambda genes: sum(genes == WEIGHTS),
    lambda genes: sum(genes[1:] + genes[:-1]),
    lambda genes: sum(genes[len(WEIGHTS) - 2 :] * 2),
    lambda genes: sum(genes[:: len(WEIGHTS)] * 2),
    lambda genes: sum(genes[TAIL] * 2),
    lambda genes: sum((genes if WEIGHTS else WEIGHTS) * 2),
    lambda genes: sum(sum(genes * weight) for weight in WEIGHTS),
    lambda genes: sum(sum(row * 2) for row in [genes]),
    lambda genes: (lambda other: sum(other * 2))(genes),
    lambda genes: accumulate(genes),
    lambda genes: sum(ARRAY[genes]),
    lambda genes: BYTES[0] * genes[0],
    lambda genes: ~(genes[0] > 1),
    lambda genes: abs((genes[0] - 5) ** 0.5),
    lambda genes: sum(genes) + random.random(),
    lambda genes: CALLS.append(1) or sum(genes),
    lambda genes, weights=BYTES: weights[0] * genes[0],
    lambda *arguments: sum(arguments[0] * 2),
]


@pytest.mark.parametrize("function", PLAIN_FUNCTIONS)
@np.errstate(all="ignore")
def test_plain_function_gives_the_result_for_an_array(function):
    genes = np.array([2, 0, 3, 1])
    assert is_plain_function(function)
    assert wrap_plain_function(function)(genes) == pytest.approx(function(genes), rel=1e-15, nan_ok=True)


@pytest.mark.parametrize("function", OTHER_FUNCTIONS)
def test_other_function_gets_the_array(function):
    assert wrap_plain_function(function) is function


def test_plain_function_gets_python_numbers_and_settings():
    result = wrap_plain_function(accumulate)(np.array([1, 0, 1, 0]), scale=10)
    assert (result, type(result)) == (70, int)


def test_error_is_raised():
    with pytest.raises(IndexError):
        wrap_plain_function(lambda genes: genes[4])(np.zeros(4))
