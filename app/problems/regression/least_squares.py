"""Linear least squares with backward elimination of insignificant terms."""

import math

import numpy as np

from app.core.arrays import BoolArray, Floats
from app.jit.decorators import kernel
from app.jit.reductions import sum_products

_COLLINEARITY_TOLERANCE = 1e-11  # A term is dropped if its relative residual on earlier terms is below this.
# The minimum gain in twice the log-likelihood per term. It is high because many terms are tested.
LIKELIHOOD_RATIO_THRESHOLD = 12.0


@kernel
def fit_weights(
    terms: Floats,
    used: BoolArray,
    y: Floats,
    tolerance: float,
    max_cancellation_ratio: float,
    weights: Floats,
    basis: Floats,
) -> float:
    """Fit `weights` to `y` for the `used` rows of `terms`. Row 0 is all ones and is never dropped.

    Drop the weakest term until all are significant. An error up to `tolerance` counts as 0. Return the ratio
    of the weighted terms' norms to the norm of `y`, which `max_cancellation_ratio` bounds.
    """
    term_count, point_count = len(used), len(y)
    upper, norms = np.zeros((term_count, term_count + 1)), np.zeros(term_count)
    inverse = np.zeros(term_count)
    while True:
        # Modified Gram-Schmidt: orthogonalise each term against the earlier ones, and then `y`.
        residual_squares = 0.0
        for term in range(term_count + 1):
            if term < term_count and not used[term]:
                continue
            for point in range(point_count):
                basis[term, point] = terms[term, point] if term < term_count else y[point]
            squared_norm = sum_products(basis[term], basis[term], point_count)
            for earlier in range(term):
                if used[earlier]:
                    projection = sum_products(basis[earlier], basis[term], point_count)
                    for point in range(point_count):
                        basis[term, point] -= projection * basis[earlier, point]
                    upper[earlier, term] = projection
            residual_squares = sum_products(basis[term], basis[term], point_count)
            if term < term_count:
                used[term] = (
                    residual_squares > _COLLINEARITY_TOLERANCE**2 * squared_norm
                    and 1e-200 < squared_norm < 1e200
                )
                upper[term, term], norms[term] = math.sqrt(residual_squares), math.sqrt(squared_norm)
                scale = 1 / upper[term, term]
                for point in range(point_count):
                    basis[term, point] *= scale

        weakest_term, min_contribution, weighted_norm_sum, kept_count = 0, math.inf, 0.0, 0
        for term in range(term_count - 1, -1, -1):
            weights[term] = 0.0
            if not used[term]:
                continue
            # This row of the inverse of `upper` gives the term's weight and the cost of dropping it.
            variance_factor = 0.0
            for later in range(term, term_count):
                inverse[later] = 0.0
                if used[later]:
                    remainder = 1.0 if later == term else 0.0
                    for between in range(term, later):
                        remainder -= inverse[between] * upper[between, later]
                    inverse[later] = remainder / upper[later, later]
                    weights[term] += inverse[later] * upper[later, term_count]
                    variance_factor += inverse[later] ** 2
            kept_count, weighted_norm_sum = (
                kept_count + 1,
                weighted_norm_sum + abs(weights[term]) * norms[term],
            )
            if term and weights[term] ** 2 / variance_factor < min_contribution:
                weakest_term, min_contribution = term, weights[term] ** 2 / variance_factor

        noise = max(residual_squares, point_count * tolerance**2)
        # A single term skips the significance test, so that a poor tree still beats a constant.
        required_contribution = (
            noise * math.expm1(LIKELIHOOD_RATIO_THRESHOLD / max(point_count - kept_count + 2, 1))
            if kept_count > 2
            else point_count * tolerance**2
        )
        is_well_conditioned = weighted_norm_sum <= max_cancellation_ratio * math.sqrt(
            squared_norm
        ) and kept_count < max(point_count, 3)
        if weakest_term == 0 or (min_contribution > required_contribution and is_well_conditioned):
            return weighted_norm_sum / math.sqrt(squared_norm)
        used[weakest_term] = False
