"""Parses and evaluates the expressions in lessons, such as `a.best > 2 * b.best`, without `eval`."""

import ast
import operator
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from app.lessons.facts import FACT_NAMES, Facts

_MAX_EXPRESSION_LENGTH = 300
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_PATH_LENGTHS = {"metrics": (2,), "solution": (2,), "picture": (2, 3)}
_OPERATOR_NODES = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.And, ast.Or, *_OPERATORS)


class Expression:
    def __init__(self, source: str, run_count: int, has_figure: bool = False) -> None:
        """Parse `source`. Raise `ValueError` unless it uses only the facts of `run_count` runs, or of a figure."""
        self.source = " ".join(source.split())
        if len(self.source) > _MAX_EXPRESSION_LENGTH:
            raise ValueError(
                f"An expression must have at most {_MAX_EXPRESSION_LENGTH} characters, got {len(self.source)}"
            )
        if not run_count and not has_figure:
            raise ValueError(
                f"This step has no run or figure for “{self.source}” to refer to. A literal brace is \\{{"
            )
        try:
            self._tree = ast.parse(self.source, mode="eval").body
        except SyntaxError:
            raise ValueError(f"“{self.source}” is not an expression. A literal brace is \\{{") from None
        _validate_node(self._tree, run_count)
        self.uses_picture = any(
            isinstance(node, ast.Attribute) and "picture" in ast.unparse(node).split(".")
            for node in ast.walk(self._tree)
        )

    def evaluate(self, facts: Facts) -> Any:
        """Return the value for `facts`, or None if it is undefined, as for a zero divisor or a missing key."""
        try:
            return _evaluate_node(self._tree, facts)
        except ArithmeticError, LookupError, TypeError, ValueError:
            return None


def _validate_node(node: ast.AST, run_count: int) -> None:
    if not run_count and isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Load):
        for child in ast.iter_child_nodes(node):  # A figure's keys are unknown until it is computed.
            _validate_node(child, run_count)
    elif isinstance(node, ast.Name | ast.Attribute):
        path = ast.unparse(node).split(".")
        if run_count > 1 and (path.pop(0) not in ("a", "b") or not path):
            raise ValueError(f"With two runs, “{ast.unparse(node)}” must be like a.best or b.best")
        if path[0] not in FACT_NAMES or len(path) not in _PATH_LENGTHS.get(path[0], (1,)):
            fact_names = ", ".join(f"{name}.NAME" if name in _PATH_LENGTHS else name for name in FACT_NAMES)
            raise ValueError(f"“{ast.unparse(node)}” is not a fact of a run; these are: {fact_names}")
    elif isinstance(node, (*_OPERATOR_NODES, ast.Subscript, ast.Load)):
        for child in ast.iter_child_nodes(node):
            _validate_node(child, run_count)
    elif not (isinstance(node, ast.Constant) and isinstance(node.value, int | float)):
        raise ValueError("An expression has only facts, numbers, + - * /, comparisons, and, or and not")


def _evaluate_node(node: ast.expr, facts: Facts) -> Any:
    match node:
        case ast.Name(name):
            return facts[name]
        case ast.Attribute(base, name):
            return _evaluate_node(base, facts)[name]
        case ast.Subscript(base, index):
            return _evaluate_node(base, facts)[_evaluate_node(index, facts)]
        case ast.UnaryOp(operator_node, operand):
            return _OPERATORS[type(operator_node)](_evaluate_node(operand, facts))
        case ast.BinOp(left, operator_node, right):
            return _OPERATORS[type(operator_node)](
                float(_evaluate_node(left, facts)), float(_evaluate_node(right, facts))
            )
        case ast.BoolOp(boolean_operator, operands):
            return (all if isinstance(boolean_operator, ast.And) else any)(
                _evaluate_node(operand_node, facts) for operand_node in operands
            )
        case ast.Compare(left, operator_nodes, comparators):
            pairs = pairwise(_evaluate_node(operand_node, facts) for operand_node in (left, *comparators))
            return all(
                _OPERATORS[type(operator_node)](*pair)
                for operator_node, pair in zip(operator_nodes, pairs, strict=True)
            )
    return ast.literal_eval(node)
