"""Formula parsing, evaluation and error positions."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.formula.compiler import compile_formula
from app.formula.program import Opcode
from app.formula.tokens import FUNCTIONS
from app.problems.function import Function

X, Y = 0.7, -1.3


def evaluate_formula(expression, *point):
    """Evaluate with the kernel, and assert that the NumPy path returns the same value."""
    problem = Function(expression=expression)
    points = np.array([point or (X, Y)[: len(problem.variables)]], float)
    result = problem.evaluate_population(points).values[0]
    with np.errstate(all="ignore"):
        assert problem.evaluate_vectorized(points.T)[0] == pytest.approx(result, nan_ok=True)
    return result


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("x^2", X**2),
        ("x**3", X**3),
        ("x²", X**2),
        ("x⁻¹", 1 / X),
        ("2x", 2 * X),
        ("2(x+1)", 2 * (X + 1)),
        ("(x+1)(x-1)", X**2 - 1),
        ("x(x+1)", X * (X + 1)),
        ("SIN(X)", math.sin(X)),
        ("ln(x) + log(x) + log10(x)", 2 * math.log(X) + math.log10(X)),
        ("2pi x + πx + PI", 3 * math.pi * X + math.pi),
        ("-x^2", -(X**2)),
        ("2^-x", 2**-X),
        ("x^3^2", X**9),
        ("3x^2y", 3 * X**2 * Y),
        ("xy - xsin(y)", X * Y - X * math.sin(Y)),
        ("|x - 1|", 1 - X),
        ("2|x||y|", 2 * X * -Y),
        ("||y| - 2x|", abs(-Y - 2 * X)),
        ("ln|y| + x", math.log(-Y) + X),
        ("y = 2x + 1", 2 * X + 1),
        ("f(x) = x/2", X / 2),
        ("g(v, t) = v - 2t", X - 2 * Y),
        ("z = x − y × 3 ÷ 2", X - Y * 1.5),
        ("50(sin x + 1)", 50 * (math.sin(X) + 1)),
        ("sin 2x cos y", math.sin(2 * X) * math.cos(Y)),
        ("√x + √(x+1)", math.sqrt(X) + math.sqrt(X + 1)),
        ("2e^x", 2 * math.exp(X)),
        ("e^x sin(x)", math.exp(X) * math.sin(X)),
        ("2e-3x + .5 + 007", 0.002 * X + 7.5),
        ("(1/2)x", X / 2),
        ("[x + {1 - y}]·2", 2 * (X + 1 - Y)),
        ("x[0]**2 + 3x[ 1 ]", X**2 + 3 * Y),
        ("x[2 + y]", X * (2 + Y)),
        ("x_1 - x₂", X - Y),
        ("max(x, y, 0.9) + min(x, y)", 0.9 + Y),
        ("np.sin(x) * math.pi", math.sin(X) * math.pi),
        ("x + y % 1 + round(2.5)", X + 0.7 + 3),
        ("x +\n 1", X + 1),
    ],
)
def test_formula_evaluates_to_expected_value(expression, expected):
    assert evaluate_formula(expression) == pytest.approx(expected)


@pytest.mark.parametrize("name", [code.name.lower() for code in set(FUNCTIONS.values()) if code.arity == 1])
def test_functions_match_math_library(name):
    others = {"abs": abs, "round": round, "sign": np.sign, "square": np.square}
    assert evaluate_formula(f"{name}(x)") == pytest.approx((others.get(name) or getattr(math, name))(X))


@pytest.mark.parametrize(
    ("expression", "x"),
    [
        ("sqrt(x)", -1),
        ("1/x", 0),
        ("ln(x)", 0),
        ("exp(x)", 1000),
        ("atan(1/x)", 0),
        ("max(1, √x)", -1),
        ("x^0.5", -4),
    ],
)
def test_undefined_or_infinite_value_is_nan(expression, x):
    assert math.isnan(evaluate_formula(expression, x))


@pytest.mark.parametrize(
    ("expression", "expected_location", "hint"),
    [
        ("2 + sinn(x)", "character 5: 2 + »sinn«(x)", "nearest is sin"),
        ("ex(x)", "»ex«", "nearest is exp"),
        ("gamma(x)", "»gamma«", "Unknown function"),
        ("x + q", "x + »q«", "x, y, z"),
        ("f(t) = t + x", "»x«", "variables are t"),
        ("sin(x", "sin»(«x", "never closed"),
        ("x)", "x»)«", "never opened"),
        ("(x]", "»]«", "closed with )"),
        ("|x", "»|«x", "never closed"),
        ("x +", "x +» «", "ends"),
        ("x */ 2", "»/«", "value is missing"),
        ("sin()", "»)«", "value is missing"),
        ("2,5x", "»,«", "decimals"),
        ("1.2.3x", "».3«", "operator is missing"),
        ("x 2", "»2«", "operator is missing"),
        ("x2 + 1", "»x2«", "x^2"),
        ("x2 + x", "»x2«", "x^2"),
        ("x $ 2", "»$«", "no meaning"),
        ("x^2 = 4", "»=«", "equation"),
        ("y = x + y", "»=«", "both sides"),
        ("1/2x", "1/2»x«", "divisor"),
        ("e^2x", "e^2»x«", "power"),
        ("sin x/2", "»sin«", "argument ends"),
        ("sin^-2(x)", "»sin«", "sin(x)^2"),
        ("max(x)", "»max«", "two arguments"),
        ("1e999x", "»1e999«", "too large"),
        ("__import__('os')", "»import_«", "Unknown name"),
        ("x.real", "»real«", "Unknown name"),
    ],
)
def test_syntax_error_reports_position_and_hint(expression, expected_location, hint):
    with pytest.raises(ValueError, match="At character") as exc_info:
        compile_formula(expression)
    assert expected_location in str(exc_info.value)
    assert hint in str(exc_info.value)


@pytest.mark.parametrize(
    ("expression", "limit"),
    [
        ("x+" * 3000 + "x", "5,000"),
        ("x" * 1500, "2,000"),
        ("(" * 41 + "x" + ")" * 41, "40 deep"),
        ("3", "variable"),
    ],
    ids=range(4),
)
def test_formula_over_limit_is_rejected(expression, limit):
    with pytest.raises(ValueError, match=limit):
        compile_formula(expression)


def test_long_formula_within_limits_is_parsed():
    assert evaluate_formula("+".join(["x"] * 1000)) == pytest.approx(1000 * X)
    many_variable_formula = "+".join(f"{i}x{i}^2" for i in range(1, 201))
    assert evaluate_formula(many_variable_formula, *range(1, 201)) == sum(i**3 for i in range(1, 201))


def test_program_is_a_prefix_array():
    codes, operands = compile_formula("x*y - 3").program
    assert codes.tolist() == [
        Opcode.SUBTRACT,
        Opcode.MULTIPLY,
        Opcode.VARIABLE,
        Opcode.VARIABLE,
        Opcode.NUMBER,
    ]
    assert operands[2:].tolist() == [0, 1, 3]


TOKENS = [*"xxyy23e+-*/^()|,= ²√.[]", "sin", "max", "pi", "x1", "f(x)="]
TOKENS += [*"∑{}_i:", "\\frac", "\\sqrt", "x_i", "sum(", ",n=2", "(1)"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(TOKENS), max_size=9).map("".join) | st.text(max_size=6))
def test_arbitrary_text_gives_error_or_complete_program(expression):
    try:
        variables, (codes, operands), _ = compile_formula(expression)
    except ValueError as error:
        message = str(error)
    else:
        message = None
        pending_operand_counts = 1 + np.cumsum([Opcode(code).arity - 1 for code in codes])
        assert pending_operand_counts[-1] == 0
        assert (pending_operand_counts[:-1] > 0).all()
        assert (operands[codes == Opcode.VARIABLE] < len(variables)).all()
    assert message is None or "At character" in message or "needs a variable" in message
