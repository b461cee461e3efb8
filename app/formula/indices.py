"""Evaluation of subscripts and the limits of sums, such as `2i - 1` or `2:end`."""

import math
import re
from collections.abc import Mapping

from app.formula.source import FormulaError, Span
from app.formula.tokens import DIMENSION_NAME

type Bindings = Mapping[str, float]  # The values of constants, parameters and the enclosing sums' indices.

_TERM = r"([0-9]{1,9})?\*?([a-zα-ω]+)?(?:/([1-9][0-9]{0,8}))?"
_SUM_PATTERN = re.compile(rf"(?:(?:^|[-+])(?=\w){_TERM})+")
_TERM_PATTERN = re.compile(rf"([-+]?)(?=\w){_TERM}")
_MAX_INDEX = 10**9


def get_bound_value(name: str, bindings: Bindings, span: Span) -> float:
    """Return the value of `name`, or raise `FormulaError` at `span` if `bindings` has none."""
    if name in bindings:
        return bindings[name]
    if name in "ijk":
        raise FormulaError(span, f"The index {name} is outside its sum; put the sum's terms in brackets")
    raise FormulaError(span, f"{name} has no value; end the formula with, for example, “, {name} = 10”")


def evaluate_index(expression: str, bindings: Bindings, span: Span) -> int:
    """Return the value of `expression`, a sum of multiples of the names in `bindings`."""
    expression = "".join(expression.lower().split()).replace("end", DIMENSION_NAME)
    if not _SUM_PATTERN.fullmatch(expression):
        raise FormulaError(span, "An index or limit must have a form such as 3, i + 1, 2i - 1 or n/4")
    value = sum(
        int(sign + (factor or "1"))
        * (get_bound_value(name, bindings, span) if name else 1)
        / int(divisor or 1)
        for sign, factor, name, divisor in _TERM_PATTERN.findall(expression)
    )
    if not abs(value) <= _MAX_INDEX or value != math.floor(value):
        raise FormulaError(
            span, f"An index or limit must be an integer within ±{_MAX_INDEX:,}, got {value:g}"
        )
    return int(value)


def evaluate_range(first: str, last: str, bindings: Bindings, span: Span) -> range:
    """Return the integers from the expression `first` to `last`, inclusive."""
    return range(evaluate_index(first, bindings, span), evaluate_index(last, bindings, span) + 1)
