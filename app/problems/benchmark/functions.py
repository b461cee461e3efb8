"""Benchmark functions. Each takes a point `x` and has a global minimum of 0."""

import math
from typing import NamedTuple

import numpy as np

from app.core.arrays import Floats, Genomes
from app.jit.decorators import kernel
from app.jit.elementwise import Number, elementwise
from app.jit.reductions import multiply_add, sum_values


class BenchmarkSpec(NamedTuple):
    low: float
    high: float
    optimum: float  # The coordinate of the global minimum, equal for all variables.
    formula: str


BENCHMARK_SPECS = {
    "sphere": BenchmarkSpec(-5.12, 5.12, 0, "Σ xᵢ²"),
    "rastrigin": BenchmarkSpec(-5.12, 5.12, 0, "Σ (xᵢ² + 10 − 10 cos 2πxᵢ)"),
    "rosenbrock": BenchmarkSpec(-2.048, 2.048, 1, "Σ (100 (xᵢ₊₁ − xᵢ²)² + (1 − xᵢ)²)"),
    "ackley": BenchmarkSpec(-32.768, 32.768, 0, "20 + e − 20 exp(−0.2 √mean xᵢ²) − exp(mean cos 2πxᵢ)"),
    "schwefel": BenchmarkSpec(-500, 500, 420.968746, "Σ (418.98 − xᵢ sin √|xᵢ|)"),
}

_RASTRIGIN = list(BENCHMARK_SPECS).index("rastrigin")
_BLOCK_GENES = 1024  # Their terms fit the first-level cache.
_SCHWEFEL_PEAK = 418.9828872724338
_SINE_COEFFICIENTS = tuple(
    (-1) ** k * math.pi ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(10, -1, -1)
)


@kernel
def evaluate_genomes(genomes: Genomes, function_index: int) -> Floats:
    count, length = genomes.shape
    # Rastrigin's terms are computed for a block of rows at once, so that a short row has no unvectorised tail.
    block_rows = max(min(_BLOCK_GENES // length, count), 1) if function_index == _RASTRIGIN else 1
    values, terms = np.empty(count), np.empty(block_rows * length)
    if block_rows == 1:
        for row in range(count):
            values[row] = evaluate_function(genomes[row], function_index, terms)
        return values
    term_rows = terms.reshape(block_rows, length)
    for start in range(0, count, block_rows):
        _fill_rastrigin_terms(genomes[start : start + block_rows].ravel(), terms)
        for row in range(min(block_rows, count - start)):
            values[start + row] = sum_values(term_rows[row])
    return values


@elementwise(forceinline=True, _nrt=False)
def evaluate_function(x: Number, function_index: int, terms: Number) -> Number:
    """Evaluate entry `function_index` of `BENCHMARK_SPECS` at `x`. `terms` is a buffer as long as `x`."""
    if function_index == 0:
        return sphere(x, terms)
    if function_index == _RASTRIGIN:
        return rastrigin(x, terms)
    if function_index == 2:
        return rosenbrock(x, terms)
    return ackley(x, terms) if function_index == 3 else schwefel(x, terms)


@elementwise(forceinline=True, _nrt=False)
def sphere(x: Number, terms: Number) -> Number:
    for i in range(len(x)):
        terms[i] = x[i] ** 2
    return sum_values(terms)


@elementwise(forceinline=True, _nrt=False)
def rastrigin(x: Number, terms: Number) -> Number:
    _fill_rastrigin_terms(x, terms)
    return sum_values(terms)


@elementwise(forceinline=True, _nrt=False)
def _fill_rastrigin_terms(x: Number, terms: Number) -> None:
    for i in range(len(x)):
        terms[i] = x[i] ** 2 + 10 * _compute_versine(x[i])


@elementwise(forceinline=True, _nrt=False)
def rosenbrock(x: Number, terms: Number) -> Number:
    for i in range(len(x) - 1):
        terms[i] = 100 * (x[i + 1] - x[i] ** 2) ** 2 + (1 - x[i]) ** 2
    return sum_values(terms[:-1])


@elementwise(forceinline=True, _nrt=False)
def ackley(x: Number, terms: Number) -> Number:
    radius = np.sqrt(sphere(x, terms) / len(x))
    for i in range(len(x)):
        terms[i] = _compute_versine(x[i])
    # With expm1 the value at the optimum is exactly 0.
    return -20 * np.expm1(-0.2 * radius) - math.e * np.expm1(-sum_values(terms) / len(x))


@elementwise(forceinline=True, _nrt=False)
def schwefel(x: Number, terms: Number) -> Number:
    for i in range(len(x)):
        terms[i] = _SCHWEFEL_PEAK - x[i] * sin_pi(np.sqrt(np.abs(x[i])) * (1 / math.pi))
    return sum_values(terms)


@elementwise(forceinline=True)
def _compute_versine(x: Number) -> Number:
    """Return 1 - cos 2πx as 2 sin² πx, which avoids cancellation near the optimum."""
    return 2 * _evaluate_sine_series(x - np.rint(x)) ** 2


@elementwise(forceinline=True)
def sin_pi(x: Number) -> Number:
    """Return sin(π`x`), accurate to rounding. It is branch-free, unlike libm's sine, so loops vectorise."""
    nearest = np.rint(x)
    parity = nearest - 2 * np.floor(nearest / 2)
    return (1 - 2 * parity) * _evaluate_sine_series(x - nearest)


@elementwise(forceinline=True)
def _evaluate_sine_series(x: Number) -> Number:
    """Return sin(π`x`) by its Taylor series, for `x` in [-1/2, 1/2]."""
    total = _SINE_COEFFICIENTS[0]
    for k in range(1, len(_SINE_COEFFICIENTS)):
        total = multiply_add(total, x * x, _SINE_COEFFICIENTS[k])
    return total * x
