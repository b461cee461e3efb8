"""Formulas as pasted from MATLAB, LaTeX, Word or a PDF, including sums and products."""

from math import asin, cos, e, exp, floor, log, pi, prod, sin, sqrt

import numpy as np
import pytest
from pydantic import ValidationError

from app.config import RunConfig
from app.formula.compiler import compile_formula
from app.formula.program import compute_stack_depth, run_program

X, Y, Z = POINT = (0.7, 1.3, -2.1)
SPHERE = X**2 + Y**2 + Z**2
ROSENBROCK = 100 * (Y - X**2) ** 2 + (1 - X) ** 2 + 100 * (Z - Y**2) ** 2 + (1 - Y) ** 2
RASTRIGIN = 30 + sum(x**2 - 10 * cos(2 * pi * x) for x in POINT)
GRIEWANK = 1 + SPHERE / 4000 - prod(cos(x / sqrt(i)) for i, x in enumerate(POINT, 1))
ACKLEY = -20 * exp(-0.2 * sqrt(SPHERE / 3)) - exp(sum(cos(2 * pi * x) for x in POINT) / 3) + 20 + e

MATLAB = {
    "x(1)^2 + x(2)^2": 2.18,
    "x1.*sin(x1)": X * sin(X),
    "1./x + x.^2 + 2.^x": 1 / X + X**2 + 2**X,
    "fun = @(x) 100*(x(2) - x(1)^2)^2 + (1 - x(1))^2;": 100 * (Y - X**2) ** 2 + (1 - X) ** 2,
    "@(t) sqrt(2)*t(1) - t(2)": sqrt(2) * X - Y,
    "@(b, a) b - a": X - Y,
    "y = x(:,1).^2 + ...\n x(:, 2);": X**2 + Y,
    "n = 3; f = @(x) 10*numel(x) + sum(x.^2 - 10*cos(2*pi*x));": RASTRIGIN,
    "sum(100*(x(2:end) - x(1:end-1).^2).^2 + (1 - x(1:end-1)).^2), n = 3": ROSENBROCK,
    "1 + sum(x.^2)/4000 - prod(cos(x./sqrt(1:n))), n=3": GRIEWANK,
    "sum((x - mean(x)).^2), n=3": SPHERE - sum(POINT) ** 2 / 3,
    "sum(x)^2, n = 3": sum(POINT) ** 2,
    "lambda x: np.sum(x**2), n=3": SPHERE,
    "log(x, 2) + log(y, e)": log(X, 2) + log(Y),
}
LATEX = {
    r"x\sin(10\pi x)": X * sin(10 * pi * X),
    r"\frac{x}{2}": X / 2,
    "e^x_1 + 2^x_2": exp(X) + 2**Y,
    r"\frac12x + \dfrac{1}{1+\frac{y}{x}}": X / 2 + 1 / (1 + Y / X),
    r"\frac{x}{y}^2": (X / Y) ** 2,
    r"\sqrt{x}": sqrt(X),
    r"\sqrt[3]{-x} + \sqrt[4]{y} + \sqrt2": -(X ** (1 / 3)) + Y**0.25 + sqrt(2),
    r"$f(x_1, x_2) = x_{1}^{2} \cdot x^3_{2}$": X**2 * Y**3,
    r"\[ f\left(x\right) = \left|2\left|x\right| - 3\right| \]": 1.6,
    r"\begin{equation} y &= \mathrm{e}^{-x^2}\,\log_{10} x \label{eq:1} \end{equation}": exp(-(X**2))
    * log(X, 10),
    r"\sin^2 x + \cos^{3}(y) + \sin^{-1} x": sin(X) ** 2 + cos(Y) ** 3 + asin(X),
    r"\lfloor x + 0.5 \rfloor + \operatorname{abs}(y)": floor(X + 0.5) + Y,
    r"f(\theta) = \theta\sin\frac{\theta}{2}": X * sin(X / 2),
    r"\sum_{i=1}^{3} x_i^2": SPHERE,
    r"\sum_{i=1}^3 ix_i^2 + 1": X**2 + 2 * Y**2 + 3 * Z**2 + 1,
    r"\sum\limits_{i=0}^{2} x^2_i": SPHERE,
    r"\sum_{i=1}^{n-1} \left[100(x_{i+1} - x_i^2)^2 + (1 - x_i)^2\right], \quad n = 3": ROSENBROCK,
    r"{\displaystyle f(\mathbf {x} )=An+\sum _{i=1}^{n}\left[x_{i}^{2}-A\cos(2\pi x_{i})\right], A=10, n=3}": RASTRIGIN,
    r"f(x_1, \dots, x_d) = 1 + \sum_{i=1}^d \frac{x_i^2}{4000} - \prod_{i=1}^d \cos\frac{x_i}{\sqrt i}, d=3": GRIEWANK,
    r"-20\exp(-0.2\sqrt{\frac1n\sum x_i^2}) - \exp(\frac{1}{n}\sum\cos cx_i) + 20 + e \text{ where } n=3, c=2\pi": ACKLEY,
    r"\sum_{i=1}^{3} \left(\sum_{j=1}^{i} x_j\right)^2": X**2 + (X + Y) ** 2 + (X + Y + Z) ** 2,
    r"\sum_{i=1}^3 |x_i| + \prod_{i=1}^3 |x_i|": X + Y - Z - X * Y * Z,
    r"|\sum_{i=1}^3 x_i|": 0.1,
    r"-\sum_{i=1}^3 x_i \sin\sqrt{|x_i|}": -sum(x * sin(sqrt(abs(x))) for x in POINT),
    r"\sum_{i=1}^2 \sin(x_i)\sin^{2m}(ix_i^2/\pi), m=2": sin(X) * sin(X**2 / pi) ** 4
    + sin(Y) * sin(2 * Y**2 / pi) ** 4,
    r"\sum_{k=1}^5 k\cos((k+1)x + k)": sum(k * cos((k + 1) * X + k) for k in range(1, 6)),
}
PDF = {
    "𝑥 sin(10𝜋𝑥)": X * sin(10 * pi * X),
    "𝑓𝑓(𝑥𝑥) = 𝑥𝑥 sin(10𝜋𝜋𝑥𝑥)": X * sin(10 * pi * X),
    "sin\u2061（𝑥＋１）∙2": 2 * sin(X + 1),
    "sin²(x)": sin(X) ** 2,
    "sin^-1(x) + sin⁻¹(x)": 2 * asin(X),
    "max f(x) = x(1 − x).": X * (1 - X),
    "Σ (xᵢ² + 10 − 10 cos 2πxᵢ), n = 3": RASTRIGIN,
    "∑ᵢ₌₁ⁿ xᵢ², n = 3": SPHERE,
    "∑_(i=1)^2▒〖100(x_(i+1)-x_i^2 )^2+(1-x_i )^2 〗": ROSENBROCK,
}


@pytest.mark.parametrize(("expression", "expected"), (MATLAB | LATEX | PDF).items())
def test_pasted_formula_has_expected_value(expression, expected):
    variables, (codes, operands), _ = compile_formula(expression)
    point, stack = np.array(POINT[: len(variables)]), np.empty(compute_stack_depth(codes))
    assert run_program(codes, operands, point, stack) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("expression", "location", "hint"),
    [
        (r"\frac{x}{2} + \gama(x)", r"»\gama«", "Unknown function"),
        (r"\frac{x}", r"»\frac«", "lacks an argument"),
        (r"\frac{x}{2", "»{«2", "never closed"),
        (r"\sin\frac{\pi}{2}x", r"»\frac«", "argument ends"),
        (r"\sum_{i=1}^{n} x_i", r"»\sum_{i=1}^{n}«", "n = 10"),
        (r"\sum_{i=1}^3 x_i^2 - 10\cos(x_i)", "»x_i«)", "outside its sum"),
        (r"\sum_{i=1}^3 x_i / \sum_{i=1}^3 x_i^2", r"/ »\sum", "brackets"),
        (r"\sum_{n=1}^N x^n, N = 5", r"»\sum", "case does not matter"),
        (r"\sum_{i=1}^{n/2} x_i, n=3", r"»\sum", "got 1.5"),
        (r"x^2, x \in [0, 1]", r"»\in«", "bounds"),
        (r"\|x\|", r"»\|«", "norm"),
        ("x_i^2", "»x_i«", "needs a sum"),
        ("x1 + ... + x9", "»...«", "sum"),
        ("x(2)", "»x(2)«", "x*(2)"),
        ("x + x(1)", "»x(1)«", "not both"),
        ("x(1) + y(1)", "»y(1)«", "not a vector"),
        ("x² + y² (3)", "»(«3", "equation number"),
        ("𝑥2 + 𝑦2", "»𝑦2«", "Unknown name"),
        ("log(2, x)", "»log«", "base last"),
        ("log(x + 2,5)", "»log«", "decimals"),
        ("sum(x(1:2) .* x(1:3))", "»sum«", "differ in length"),
    ],
)
def test_unclear_formula_is_rejected_at_its_original_position(expression, location, hint):
    with pytest.raises(ValueError, match="At character") as exc_info:
        compile_formula(expression)
    assert location in str(exc_info.value)
    assert hint in str(exc_info.value)


@pytest.mark.parametrize(
    ("expression", "limit"),
    [
        (r"\sum_{i=1}^{999999999} x", "30,000 operations"),
        (r"\sum_{i=1}^{999}\sum_{j=1}^{999}\sum_{k=1}^{999} x", "30,000 operations"),
        ("sum(x), n = 1001", "1,000 variables"),
        (r"\sqrt" * 900 + "x", "40 deep"),
    ],
    ids=range(4),
)
def test_expansion_is_limited(expression, limit):
    with pytest.raises(ValueError, match=limit):
        compile_formula(expression)


@pytest.mark.parametrize("prefix", ["min f(x) = ", "Minimize: ", r"\min_{x} f(x) = ", "minimise z = "])
def test_leading_goal_is_the_default_and_cannot_be_contradicted(prefix):
    problem = {"kind": "function", "expression": f"{prefix}x^2"}
    assert RunConfig.model_validate({"problem": problem}).problem.goal == "min"
    with pytest.raises(ValidationError, match="starts with “min”, but goal is max"):
        RunConfig.model_validate({"problem": problem | {"goal": "max"}})


def test_call_of_max_is_not_a_goal():
    assert compile_formula("max (x, y)").goal is None
