"""Formatting of a fitted tree as Python source: exact for NumPy, or rounded for reading."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from app.core.arrays import Floats
from app.problems.regression.algebra import ONE, Simplifier, Sum, add_sums, scale_sum
from app.problems.regression.dataset import NUMPY_FUNCTIONS
from app.problems.regression.fitting import TermFit
from app.problems.regression.notation import NUMBER_PATTERN

_MIN_DIGITS, _MAX_DIGITS = 4, 17
# Rounding may move the predictions by this fraction of the error, or else of the deviation of y.
_MAX_ROUNDING_BY_ERROR, _MAX_ROUNDING_BY_DEVIATION = 0.1, 1e-3


@dataclass(frozen=True)
class TreeFormatter:
    """Simplifies the tree `nodes` with the weights `term_fit`, whose values at `inputs` are `predictions`."""

    nodes: list[Any]
    term_fit: TermFit
    inputs: dict[str, Floats]
    y: Floats
    predictions: Floats
    tolerance: float

    def format_expression(self, emit_guards: bool = True) -> str:
        """Return Python source that evaluates to `predictions`, except at guarded points unless `emit_guards`."""
        with np.errstate(all="ignore"):
            simplifier, total = self._simplify_fit(emit_guards)
            return simplifier.format_sum(total)

    def round_numbers(self, source: str) -> str:
        """Return `source` with the fewest significant digits, from 4, that leave its error almost unchanged."""
        exact_values = evaluate_source(source, self.inputs)
        max_distance = max(
            _MAX_ROUNDING_BY_ERROR * compute_rms_distance(self.predictions, self.y),
            _MAX_ROUNDING_BY_DEVIATION * float(self.y.std()),
        )
        for digits in range(_MIN_DIGITS, _MAX_DIGITS):
            rounded = _round_to_digits(source, digits)
            if not compute_rms_distance(evaluate_source(rounded, self.inputs), exact_values) > max_distance:
                return rounded
        return source

    def is_equivalent(self, values: Floats) -> bool:
        """Return whether `values` differ from `predictions` by rounding error only."""
        error = compute_rms_distance(self.predictions, self.y)
        return compute_rms_distance(values, self.predictions) <= max(self.tolerance, 1e-7 * error)

    def _simplify_fit(self, emit_guards: bool) -> tuple[Simplifier, Sum]:
        weights, tolerance = self.term_fit.weights, self.tolerance
        is_exact = compute_rms_distance(self.predictions, self.y) <= tolerance
        for expand in (True, False):
            simplifier, total = (
                Simplifier(self.inputs, emit_guards, expand),
                scale_sum(ONE, float(weights[0])),
            )
            for term in np.flatnonzero(weights[1:]) + 1:
                subtree = iter(self.nodes[slice(*self.term_fit.spans[term])])
                total = add_sums(total, scale_sum(simplifier.simplify_tree(subtree), float(weights[term])))
            total = {
                product: coefficient
                for product, coefficient in total.items()
                if not np.abs(simplifier.evaluate_sum({product: coefficient})).max() < tolerance / 10
            }
            # Least squares returns 5.999999999999998 for 6. Use the fewest decimals within `tolerance`.
            for decimals in range(13 if is_exact else 0):
                rounded = scale_sum(
                    {product: round(number, decimals) for product, number in total.items()}, 1
                )
                if compute_rms_distance(simplifier.evaluate_sum(rounded), self.y) <= tolerance:
                    return simplifier, rounded
            if self.is_equivalent(simplifier.evaluate_sum(total)):
                break
        return simplifier, total


def evaluate_source(source: str, inputs: dict[str, Floats]) -> Floats:
    """Evaluate `source` at `inputs`. It comes from `Simplifier`, so a user's text occurs only as identifiers."""
    namespace = {name: getattr(np, name) for name in NUMPY_FUNCTIONS} | {"inf": np.inf, "nan": np.nan}
    try:
        with np.errstate(all="ignore"):
            return np.asarray(eval(source, namespace | inputs | {"__builtins__": {}}), np.float64)
    except ArithmeticError:  # Python's own numbers raise where NumPy's are undefined.
        return np.array(np.nan)


def compute_rms_distance(first: Floats, second: Floats) -> float:
    with np.errstate(all="ignore"):
        return float(np.sqrt(np.mean((first - second) ** 2)))


def _round_to_digits(source: str, digits: int) -> str:
    rounded = NUMBER_PATTERN.sub(
        lambda number: repr(float(f"{float(number[0]):.{digits}g}")).removesuffix(".0"), source
    )
    return re.sub(r"(?:^|(?<=[( ]))(-?)1\*(?!\*)", r"\1", rounded)  # A coefficient that became 1.
