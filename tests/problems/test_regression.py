import numpy as np
import pytest
from pydantic import ValidationError

from app.config import RunConfig
from app.core.random import create_rng
from app.engine.loop import SliceBudget, advance_run
from app.formats.text import FileParseError
from app.problems.regression import Regression
from tests.operators.test_trees import parse_tree
from tests.problems.test_tsp_files import build_workbook
from tests.support.evaluation import evaluate_initial_population

X = np.linspace(-2, 2, 21)


def evaluate_expression(expression, x):
    with np.errstate(all="ignore"):
        return eval(expression, vars(np) | {"x": x}) + 0 * x


def build_problem(y, x=X, **settings):
    return Regression(x=x.tolist(), y=y.tolist(), **settings)


def evaluate_tree(problem, text):
    genomes = problem.genome.parse_rows([parse_tree(text)], "tree")
    return problem.evaluate_population(genomes).values[0], problem.decode_solution(genomes[0])


def solve_problem(problem, seed=1, **stop):
    config = {"problem": problem.model_dump(), "seed": seed, "stop": {"target": 0} | stop}
    best = advance_run(RunConfig.model_validate(config), None, SliceBudget()).state.best
    return best.value, problem.decode_solution(best.genes)


@pytest.mark.parametrize(
    ("text", "y", "formula"),
    [
        ("- * + x 1 x + x 3", X**2 - 3, "x² − 3"),
        ("/ 2 x", 2 / np.where(X == 0, 2, X), "(2/x)"),
        ("+ x / 3 - x x", X + 1, "x + 1"),
        ("log x", np.log(np.abs(np.where(X == 0, 1, X))), "log(abs(x))"),
        ("sqrt * x x", np.abs(X), "abs(x)"),
        ("/ sin x + 3 x", np.sin(X) / (3 + X), "sin(x)/(x + 3)"),
    ],
)
def test_protected_operators_match_reference(text, y, formula):
    value, solution = evaluate_tree(build_problem(y, weighted=False), text)
    assert (value, solution["formula"]) == (0, formula)
    assert evaluate_expression(solution["expression"], X) == pytest.approx(y)


def test_error_is_rmse_and_overflow_is_nan():
    problem = build_problem(np.array([3.0, 5]), np.array([0.0, 9]), weighted=False)
    assert evaluate_tree(problem, "x")[0] == pytest.approx((25 / 2) ** 0.5)
    assert np.isnan(evaluate_tree(problem, "exp exp x")[0])


def test_terms_get_least_squares_weights_and_redundant_term_is_dropped():
    y = 2 * X**2 - np.sin(X) + 0.05 * np.random.default_rng(1).standard_normal(len(X))
    value, solution = evaluate_tree(build_problem(y), "+ - * x x sin x cos * 3 x")
    terms = np.column_stack((X**0, X**2, np.sin(X)))
    best = terms @ np.linalg.lstsq(terms, y)[0]
    assert value == pytest.approx(np.sqrt(np.mean((best - y) ** 2)))
    assert evaluate_expression(solution["expression"], X) == pytest.approx(best)


def test_pole_is_kept_only_for_exact_fit():
    y = 1 / (X - 0.3)
    assert evaluate_tree(build_problem(y), "+ x / 1 - x 0.3")[0] == 0
    assert (
        "/" not in evaluate_tree(build_problem(y + 0.01 * np.cos(9 * X)), "+ x / 1 - x 0.3")[1]["expression"]
    )


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("x", [X, np.linspace(0, 40, 30), np.linspace(-3.1, -0.2, 9)], ids=len)
def test_exported_expression_reproduces_value_in_numpy(weighted, x):
    y = np.sin(x) * 3 + x
    problem = build_problem(y, x, weighted=weighted)
    trees = problem.genome.sample_genomes(300, create_rng(len(x), 0))
    for genes, value in zip(trees, problem.evaluate_population(trees).values, strict=True):
        solution = problem.decode_solution(genes)
        if np.isfinite(value):
            error = np.sqrt(np.mean((evaluate_expression(solution["expression"], x) - y) ** 2))
            assert error == pytest.approx(value, rel=1e-6, abs=1e-11), problem.genome.to_json(genes)


def test_nested_protected_operators_have_bounded_expression_length():
    value, solution = evaluate_tree(build_problem(X, weighted=False, depth=30), "log " * 30 + "x")
    assert len(solution["expression"]) < 3000
    assert np.sqrt(np.mean((evaluate_expression(solution["expression"], X) - X) ** 2)) == pytest.approx(value)


def test_parsimony_penalizes_fitness_but_not_value():
    problem = build_problem(X + 2, weighted=False, parsimony=0.1)
    population = evaluate_initial_population(
        problem, problem.genome.parse_rows([parse_tree("x"), parse_tree("* x 1")], "trees")
    )
    assert population.values == pytest.approx([2, 2])
    assert population.fitness == pytest.approx([2 * 1.1, 2 * 1.1**3])


@pytest.mark.parametrize(
    ("coefficients", "low", "high", "expression"),
    [
        ([6, 0, -2, -5], -2, 2, "6*x**3 - 2*x - 5"),
        ([-0.5, 1.25, 0, 7, 0], 1, 4, "-0.5*x**4 + 1.25*x**3 + 7*x"),
        ([3, -11, 2, 0.1, 40], -50, 10, "3*x**4 - 11*x**3 + 2*x**2 + 0.1*x + 40"),
        ([0], 0, 1, "0"),
    ],
)
def test_default_preset_recovers_polynomial(coefficients, low, high, expression):
    x = np.linspace(low, high, 25)
    results = [
        solve_problem(build_problem(np.polyval(coefficients, x), x), seed, generations=30)
        for seed in range(5)
    ]
    assert sum((value, solution["expression"]) == (0, expression) for value, solution in results) >= 4


def test_default_preset_approximates_tanh():
    x, dense_x = np.linspace(-3, 3, 40), np.linspace(-3, 3, 301)
    _, solution = solve_problem(build_problem(np.tanh(2 * x), x), generations=50)
    assert evaluate_expression(solution["expression"], dense_x) == pytest.approx(
        np.tanh(2 * dense_x), abs=0.02
    )


@pytest.mark.parametrize(
    ("settings", "expected_message"),
    [
        ({"x": [1, 2], "y": [1]}, r"same length as x \(2\), got 1"),
        ({"y": [1, 2]}, r"same length as x \(0\), got 2"),
        ({"x": [1, 1], "y": [1, 2]}, "at least 2 distinct values, got 1"),
        ({"target": "log(x)"}, "At x = -2"),
        ({"target": "sqrt(x y)"}, "At x = .*, y = "),
        ({"low": 3}, "high must be greater than low"),
    ],
)
def test_invalid_points_are_rejected(settings, expected_message):
    with pytest.raises(ValidationError, match=expected_message):
        Regression(**settings)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (b"0.5 3\n1.5 -4\n7 2\n", {}),
        ("Höhe\r\nZeit;Höhe\r\n0,5;3\r\n1,5;-4\r\n7;2\r\nSumme;1\r\n".encode("cp1252"), {}),
        ("Y\tname\tX\n3\ta\t0.5\n-4\tb\t1.5\n2\tc\t7\n".encode("utf-16"), {}),
        (b",t,h\n0,0.5,3\n1,1.5,-4\n2,7,2\n", {}),
        (b"a,b,c\n3,9,0.5\n-4,8,1.5\n2,9,7\n", {"x": "3", "y": "1"}),
        (build_workbook("t,h\n0.5,3\n1.5,-4\n7,2"), {}),
    ],
    ids=["bare", "german", "headed", "counted", "chosen", "workbook"],
)
def test_table_formats_are_parsed(content, options):
    assert Regression.read_file(content, "", options).problem == {"x": [0.5, 1.5, 7], "y": [3, -4, 2]}


def test_invalid_cell_error_reports_position():
    with pytest.raises(FileParseError, match="Line 3: Column 2 holds 'abc'"):
        Regression.read_file(b"x,y\n1,2\n2,abc\n3,4\n4,5\n", "", {})
