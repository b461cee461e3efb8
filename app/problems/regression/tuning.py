"""Levenberg-Marquardt tuning of the constants inside trees.

The terms' weights are linear, so they are solved for exactly at every step, and only the constants are damped
(variable projection). One backward pass through the tree gives the derivatives by all constants.
"""

import math

import numpy as np

from app.core.arrays import Floats, Genomes, Indices
from app.jit.decorators import inlined, kernel
from app.jit.reductions import sum_products
from app.problems.regression.fitting import MAX_TERMS, RegressionData
from app.problems.regression.interpreter import (
    ZERO_THRESHOLD,
    Machine,
    apply_binary_operator,
    apply_unary_operator,
    load_leaf,
)
from app.problems.regression.primitives import ADD, COS, DIVIDE, EXP, LOG, MULTIPLY, SIN, SQRT, SUBTRACT
from app.representations.tree import count_nodes, find_subtree_end
from app.representations.tree_constants import (
    FIRST_CONSTANT,
    decode_constant_inlined,
    encode_constant_inlined,
)

MAX_TUNED_CONSTANTS = 16  # Further constants keep their values.
_INITIAL_DAMPING, _DAMPING_FACTOR = 1e-3, 30.0
_MAX_REJECTIONS = 3
_MIN_GAIN = 0.03  # Tuning ends after a step that removes a smaller fraction of the squared error.
_COLLINEARITY_TOLERANCE = 1e-13  # A parameter whose relative pivot is below this does not move.


@kernel
def tune_constants(
    trees: Genomes, rows: Indices, offsets: Floats, max_steps: int, sample_size: int, data: RegressionData
) -> int:
    """Tune the constants of `trees[rows]` in place, and return the number of steps tried.

    Each tree takes up to `max_steps` steps on `sample_size` evenly spaced points of `data`, which its entry
    of `offsets` shifts by a fraction of their spacing. A step is kept only if it lowers the error there.
    """
    machine, point_count = data.machine, min(sample_size, len(data.y))
    capacity, max_parameters = trees.shape[1], 1 + MAX_TERMS + MAX_TUNED_CONSTANTS
    # One row for each node, and then the rows of ones, of y and of the residuals.
    values, adjoints = np.empty((capacity + 3, point_count)), np.empty((capacity, point_count))
    ones_row, y_row, residual_row = capacity, capacity + 1, capacity + 2
    inputs, jacobian = np.empty((len(data.inputs), point_count)), np.empty((max_parameters + 1, point_count))
    normal, term_normal = (
        np.empty((max_parameters + 1, max_parameters + 1)),
        np.empty((MAX_TERMS + 2, MAX_TERMS + 2)),
    )
    factor, weights, update = np.empty(normal.shape), np.empty(max_parameters), np.empty(max_parameters)
    ends, term_roots = np.empty(capacity, np.int64), np.empty(MAX_TERMS + 1, np.int64)
    constant_nodes, best_genes = (
        np.empty(MAX_TUNED_CONSTANTS, np.int64),
        np.empty(MAX_TUNED_CONSTANTS, np.int64),
    )
    step_count = 0
    for index in range(len(rows)):
        row = rows[index]
        size = count_nodes(trees, row)
        term_count, constant_count = _find_parameters(
            trees, row, size, data, ends, term_roots, constant_nodes
        )
        if constant_count == 0:
            continue
        term_roots[0] = ones_row
        for point in range(point_count):
            source = min(int((point + offsets[index]) * len(data.y) / point_count), len(data.y) - 1)
            values[ones_row, point], values[y_row, point] = 1.0, data.y[source]
            for input_row in range(len(inputs)):
                inputs[input_row, point] = data.inputs[input_row, source]
        weight_count = term_count if data.is_weighted else 0
        parameter_count = weight_count + constant_count
        best_error, damping, rejection_count = math.inf, _INITIAL_DAMPING * _DAMPING_FACTOR, 0
        for step in range(max_steps + 1):
            step_count += step > 0
            _evaluate_nodes(trees, row, size, machine, ends, inputs, values)
            weights[0], weights[1] = 0.0, 1.0
            for term in range(weight_count):
                _copy_row(values, term_roots[term], jacobian, term)
            _copy_row(values, y_row, jacobian, weight_count)
            _build_normal_equations(jacobian, weight_count, term_normal)
            _solve_normal_equations(term_normal, weight_count, weight_count, 0.0, factor, weights)
            _copy_row(values, y_row, values, residual_row)
            for term in range(term_count):
                for point in range(point_count if weights[term] != 0 else 0):
                    values[residual_row, point] -= weights[term] * values[term_roots[term], point]
            error = sum_products(values[residual_row], values[residual_row], point_count)

            if step == 0 or error < best_error:
                for constant in range(constant_count):
                    best_genes[constant] = trees[row, constant_nodes[constant]]
                if step == max_steps or not 0 < error < (1 - _MIN_GAIN) * best_error:
                    break
                best_error, damping = error, damping / _DAMPING_FACTOR
                for term in range(1, term_count):
                    _propagate_adjoints(
                        trees, row, term_roots[term], weights[term], machine, ends, values, adjoints
                    )
                for constant in range(constant_count):
                    _copy_row(adjoints, constant_nodes[constant], jacobian, weight_count + constant)
                _copy_row(values, residual_row, jacobian, parameter_count)
                _build_normal_equations(jacobian, parameter_count, normal)
            else:
                damping, rejection_count = damping * _DAMPING_FACTOR, rejection_count + 1
                if rejection_count == _MAX_REJECTIONS:
                    break

            _solve_normal_equations(normal, parameter_count, weight_count, damping, factor, update)
            for constant in range(constant_count):
                value = decode_constant_inlined(best_genes[constant], machine.is_floating)
                if math.isfinite(update[weight_count + constant]):
                    value += update[weight_count + constant]
                trees[row, constant_nodes[constant]] = encode_constant_inlined(value, machine.is_floating)
        for constant in range(constant_count):
            trees[row, constant_nodes[constant]] = best_genes[constant]
    return step_count


@inlined
def _find_parameters(
    trees: Genomes,
    row: int,
    size: int,
    data: RegressionData,
    ends: Indices,
    term_roots: Indices,
    constant_nodes: Indices,
) -> tuple[int, int]:
    """Fill the subtree `ends`, `term_roots[1:]` and `constant_nodes` of `trees[row]`. Return the last two counts."""
    term_count, constant_count, term_end = 1, 0, 0
    for node in range(size):
        ends[node] = find_subtree_end(trees, row, node, data.machine.arities)
    for node in range(size):
        gene = trees[row, node]
        is_root = node >= term_end and not (data.is_weighted and ADD <= gene <= SUBTRACT)
        if is_root:
            if term_count > MAX_TERMS:
                break
            term_roots[term_count], term_count, term_end = node, term_count + 1, ends[node]
        is_redundant = is_root and data.is_weighted  # The fit has its own constant term.
        if gene >= FIRST_CONSTANT and constant_count < MAX_TUNED_CONSTANTS and not is_redundant:
            constant_nodes[constant_count] = node
            constant_count += 1
    return term_count, constant_count


@inlined
def _evaluate_nodes(
    trees: Genomes, row: int, size: int, machine: Machine, ends: Indices, inputs: Floats, values: Floats
) -> None:
    """Evaluate every node of `trees[row]` at `inputs`, into its row of `values`."""
    for node in range(size - 1, -1, -1):
        gene = trees[row, node]
        if not ADD <= gene <= machine.function_count:
            load_leaf(gene, machine, inputs, values, node)
        elif gene <= DIVIDE:
            apply_binary_operator(gene, values, node + 1, ends[node + 1], node)
        else:
            apply_unary_operator(gene, values, node + 1, node)


@inlined
def _propagate_adjoints(
    trees: Genomes,
    row: int,
    root: int,
    weight: float,
    machine: Machine,
    ends: Indices,
    values: Floats,
    adjoints: Floats,
) -> None:
    """Fill `adjoints` with the derivative of `weight` times the subtree at `root` by each of its nodes."""
    for point in range(values.shape[1]):
        adjoints[root, point] = weight
    for parent in range(root, ends[root]):
        gene = trees[row, parent]
        if not ADD <= gene <= machine.function_count:
            continue
        node, left, right = np.uint64(parent), np.uint64(parent + 1), np.uint64(ends[parent + 1])
        for point in range(values.shape[1]):
            adjoint, argument, result = adjoints[node, point], values[left, point], values[node, point]
            if gene <= SUBTRACT:
                slope, adjoints[right, point] = 1.0, adjoint if gene == ADD else -adjoint
            elif gene == MULTIPLY:
                slope, adjoints[right, point] = values[right, point], adjoint * argument
            elif gene == DIVIDE:
                slope = _compute_reciprocal(values[right, point])
                adjoints[right, point] = -adjoint * result * slope
            elif gene <= COS:
                slope = math.cos(argument) if gene == SIN else -math.sin(argument)
            elif gene == EXP:
                slope = result
            elif gene == LOG:
                slope = _compute_reciprocal(argument)
            else:
                slope = result * _compute_reciprocal(argument) / 2 if gene == SQRT else 2 * argument
            adjoints[left, point] = adjoint * slope


@inlined
def _compute_reciprocal(value: float) -> float:
    """Return 1 / `value`, or 0 where a protected function is constant."""
    return 0.0 if abs(value) <= ZERO_THRESHOLD else 1 / value


@kernel
def _copy_row(source: Floats, source_row: int, destination: Floats, destination_row: int) -> None:
    for point in range(source.shape[1]):
        destination[np.uint64(destination_row), point] = source[np.uint64(source_row), point]


@kernel
def _build_normal_equations(columns: Floats, count: int, normal: Floats) -> None:
    """Fill the lower triangle of `normal` with the dot products of `columns[:count + 1]`, whose last is the target."""
    for first in range(count + 1):
        for second in range(min(first + 1, count)):
            normal[first, second] = sum_products(columns[first], columns[second], columns.shape[1])


@kernel
def _solve_normal_equations(
    normal: Floats, count: int, undamped_count: int, damping: float, factor: Floats, solution: Floats
) -> None:
    """Solve for `solution[:count]` by the Cholesky `factor`, with `damping` after the first `undamped_count`."""
    for column in range(count):
        pivot = 0.0
        for row in range(column, count + 1):
            remainder = normal[row, column]
            for earlier in range(column):
                # The damping scales the part of a derivative that the weights cannot absorb.
                if row == column and earlier == undamped_count:
                    pivot = damping * remainder
                remainder -= factor[row, earlier] * factor[column, earlier]
            if row == column:
                remainder += damping * remainder if column == undamped_count else pivot
                is_independent = remainder > _COLLINEARITY_TOLERANCE * normal[column, column]
                pivot = factor[row, column] = math.sqrt(remainder) if is_independent else 0.0
            else:
                factor[row, column] = remainder / pivot if pivot else 0.0
    for column in range(count - 1, -1, -1):
        remainder = factor[count, column]
        for later in range(column + 1, count):
            remainder -= factor[later, column] * solution[later]
        solution[column] = remainder / factor[column, column] if factor[column, column] else 0.0
