"""Conversion of a formula from Python source to mathematical notation: plain text or LaTeX."""

import ast
import re
from dataclasses import dataclass

_SUPERSCRIPT_TABLE = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SUBSCRIPT_TABLE = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# A whole token, so that the digits in a name are not taken for a number.
NUMBER_PATTERN = re.compile(r"(?<![^-+*/(, ])\d+(?:\.\d+)?(?:e[-+]\d+)?")
_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # Precedence levels.
_LATEX_FUNCTIONS = {"sqrt": r"\sqrt{%s}", "abs": r"\left|%s\right|"}


def to_plain_text(source: str) -> str:
    """Return the Python `source` with superscripts and typographic operators."""
    text = re.sub(r"\b[a-zA-Z]\d+\b", lambda name: name[0].translate(_SUBSCRIPT_TABLE), source)
    text = re.sub(r"\*\*(\d+)", lambda power: power[1].translate(_SUPERSCRIPT_TABLE), text)
    # A number is written against a parenthesis, or a one-letter name that would not read as an exponent.
    text = re.sub(r"((?<![^-+*/(, ])(?<!\de[-+])[\d.]+)\*(?=\(|[^\W\deE](?![a-zA-Z_]))", r"\1", text)
    return re.sub(r"\bsqrt\(", "√(", text.replace("*", "·").replace("-", "−"))


def to_latex(source: str) -> str:
    """Return the Python `source` as LaTeX for maths mode."""
    return _convert_node(ast.parse(source, mode="eval").body).text


@dataclass(frozen=True)
class _Latex:
    text: str
    precedence: int

    def parenthesize_below(self, precedence: int) -> str:
        return rf"\left({self.text}\right)" if self.precedence < precedence else self.text


def _convert_node(node: ast.expr) -> _Latex:
    match node:
        case ast.Constant(value=int() | float() as value):
            mantissa, _, exponent = repr(value).partition("e")
            if exponent:
                return _Latex(rf"{mantissa} \cdot 10^{{{int(exponent)}}}", _PRODUCT)
            return _Latex(mantissa, _ATOM)
        case ast.Name(id=name):
            if indexed_name := re.fullmatch(r"([a-zA-Z])_?(\d+)", name):
                return _Latex(f"{indexed_name[1]}_{{{indexed_name[2]}}}", _ATOM)
            escaped_name = name.replace("_", r"\_")
            return _Latex(name if len(name) == 1 else rf"\mathrm{{{escaped_name}}}", _ATOM)
        case ast.UnaryOp(operand=operand):
            return _Latex(f"-{_convert_node(operand).parenthesize_below(_PRODUCT)}", _PRODUCT)
        case ast.Call(func=ast.Name(id=name), args=[argument]):
            template = _LATEX_FUNCTIONS.get(name, rf"\{'ln' if name == 'log' else name}\left(%s\right)")
            return _Latex(template % _convert_node(argument).text, _POWER)
        case ast.BinOp(op=ast.Div()):
            divisors: list[ast.expr] = []
            dividend: ast.expr = node
            while isinstance(dividend, ast.BinOp) and isinstance(dividend.op, ast.Div):
                divisors.insert(0, dividend.right)
                dividend = dividend.left
            return _Latex(rf"\frac{{{_convert_node(dividend).text}}}{{{_join_factors(divisors)}}}", _PRODUCT)
        case ast.BinOp(left, ast.Mult(), right):
            return _Latex(_join_factors([left, right]), _PRODUCT)
        case ast.BinOp(left, ast.Pow(), right):
            base = _convert_node(left).parenthesize_below(_ATOM)
            return _Latex(f"{base}^{{{_convert_node(right).text}}}", _POWER)
        case ast.BinOp(left, operator, right):
            sign = "+" if isinstance(operator, ast.Add) else "-"
            second_term = _convert_node(right).parenthesize_below(_PRODUCT)
            return _Latex(f"{_convert_node(left).text} {sign} {second_term}", _SUM)
    raise ValueError(f"Unsupported syntax in a formula: {ast.unparse(node)}")


def _join_factors(nodes: list[ast.expr]) -> str:
    factors = [_convert_node(node) for node in nodes]
    if len(factors) == 1:
        return factors[0].text
    return r" \, ".join(factor.parenthesize_below(_PRODUCT) for factor in factors)
