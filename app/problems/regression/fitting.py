"""Predictions and RMSE of an expression tree.

A tree's terms are the subtrees joined by its top-level + and - nodes. If `is_weighted`, the prediction is a
constant plus a weighted sum of the terms, fitted by least squares. Otherwise it is the tree's value.
"""

import math
from typing import NamedTuple

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.jit.decorators import kernel
from app.problems.regression.interpreter import Machine, evaluate_subtree
from app.problems.regression.least_squares import LIKELIHOOD_RATIO_THRESHOLD, fit_weights
from app.problems.regression.primitives import ADD, SUBTRACT
from app.representations.tree import count_nodes, find_subtree_end

MAX_TERMS = 7  # Further terms get weight 0.
_MAX_CANCELLATION_RATIO = 1e6  # Above this ratio of term magnitude to sum, few significant digits remain.
_MAX_ERROR = 1e100  # A larger error becomes NaN, which keeps population statistics finite.


class RegressionData(NamedTuple):
    """The training rows. Kernels get no others, so held-out rows cannot influence the search."""

    inputs: Floats  # A row for each input. A single input is in ascending order.
    y: Floats
    tolerance: float  # An error up to this value is rounding error, and counts as 0.
    # Near an exact fit, a term must explain more than this RMS, or it only mends the rounding of constants.
    min_term_size: float
    is_weighted: bool
    machine: Machine


class TermFit(NamedTuple):
    """Least-squares result. Index 0 is the constant and the others are terms; unused entries have weight 0."""

    weights: Floats
    spans: Indices  # Where each term starts and stops in the prefix array.


def fit_tree(tree: Genes, regression_data: RegressionData) -> tuple[TermFit, float]:
    """Return the weights of the terms of `tree` on `regression_data`, and the RMSE."""
    term_fit = TermFit(np.zeros(MAX_TERMS + 1), np.zeros((MAX_TERMS + 1, 2), np.int64))
    stack, basis = _allocate_scratch(len(tree), len(regression_data.y))
    return term_fit, _fit_row(tree[None], 0, regression_data, term_fit, stack, basis)


def predict_values(tree: Genes, term_fit: TermFit, machine: Machine, inputs: Floats) -> Floats:
    """Return the value of `tree` with the weights `term_fit` for each column of `inputs`."""
    stack = np.empty((len(tree) // 2 + 1, inputs.shape[1]))
    predictions = np.full(inputs.shape[1], term_fit.weights[0])
    for term in np.flatnonzero(term_fit.weights[1:]) + 1:
        start, stop = term_fit.spans[term]
        evaluate_subtree(tree[None], 0, start, stop, machine, inputs, stack, 0)
        with np.errstate(all="ignore"):
            predictions += term_fit.weights[term] * stack[0]
    return predictions


@kernel
def compute_errors(trees: Genomes, regression_data: RegressionData) -> Floats:
    """Return the RMSE of each of `trees` on `regression_data`."""
    errors = np.empty(len(trees))
    term_fit = TermFit(np.zeros(MAX_TERMS + 1), np.zeros((MAX_TERMS + 1, 2), np.int64))
    stack, basis = _allocate_scratch(trees.shape[1], len(regression_data.y))
    for row in range(len(trees)):
        errors[row] = _fit_row(trees, row, regression_data, term_fit, stack, basis)
    return errors


@kernel
def _allocate_scratch(max_nodes: int, point_count: int) -> tuple[Floats, Floats]:
    """Return a stack with a row for each term and each leaf of a tree of `max_nodes`, and a basis for the terms."""
    return np.empty((MAX_TERMS + max_nodes // 2 + 2, point_count)), np.empty((MAX_TERMS + 2, point_count))


@kernel
def _fit_row(
    trees: Genomes, row: int, regression_data: RegressionData, term_fit: TermFit, stack: Floats, basis: Floats
) -> float:
    weights, spans, size = term_fit.weights, term_fit.spans, count_nodes(trees, row)
    weights[:] = 0.0
    # Integer literals would each compile another specialisation of `evaluate_subtree`.
    count, node, irregular_mask = int(np.int64(1)), int(np.int64(0)), 0
    while node < size and count <= MAX_TERMS:
        if regression_data.is_weighted and ADD <= trees[row, node] <= SUBTRACT:
            node += 1
            continue
        stop = (
            find_subtree_end(trees, row, node, regression_data.machine.arities)
            if regression_data.is_weighted
            else size
        )
        is_irregular = evaluate_subtree(
            trees, row, node, stop, regression_data.machine, regression_data.inputs, stack, count
        )
        irregular_mask |= is_irregular << count
        spans[count, 0], spans[count, 1], node, count = node, stop, stop, count + 1
    if not regression_data.is_weighted:
        weights[1] = 1.0
        return _compute_rmse(stack, weights, regression_data)

    stack[0] = 1.0
    used = np.ones(count, np.bool_)
    cancellation_ratio = fit_weights(
        stack, used, regression_data.y, regression_data.tolerance, math.inf, weights, basis
    )
    error = _compute_rmse(stack, weights, regression_data)
    is_regular = irregular_mask == 0 and cancellation_ratio <= _MAX_CANCELLATION_RATIO
    is_nearly_exact = error <= regression_data.min_term_size
    if error == 0 or (is_regular and not is_nearly_exact):
        return error
    # Irregular and cancelling terms overfit, so they are kept only in an exact fit.
    for term in range(count):
        used[term] = is_nearly_exact or not irregular_mask >> term & 1
    tolerance = regression_data.tolerance
    if is_nearly_exact:
        tolerance = max(
            tolerance,
            regression_data.min_term_size * math.sqrt(len(regression_data.y) / LIKELIHOOD_RATIO_THRESHOLD),
        )
    fit_weights(stack, used, regression_data.y, tolerance, _MAX_CANCELLATION_RATIO, weights, basis)
    return _compute_rmse(stack, weights, regression_data)


@kernel
def _compute_rmse(terms: Floats, weights: Floats, regression_data: RegressionData) -> float:
    residuals = terms[MAX_TERMS + 1]
    for point in range(len(residuals)):
        residuals[point] = weights[0] - regression_data.y[point]
    for term in range(1, len(weights)):
        if weights[term] != 0:
            for point in range(len(residuals)):
                residuals[point] += weights[term] * terms[term, point]
    sum_of_squares = 0.0
    for residual in residuals:
        sum_of_squares += residual * residual
    error = math.sqrt(sum_of_squares / len(residuals))
    return 0.0 if error <= regression_data.tolerance else error if error < _MAX_ERROR else math.nan
