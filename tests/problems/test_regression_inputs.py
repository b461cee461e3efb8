"""Regression on several named inputs: held-out points, the front, and the formulas that are reported."""

import csv
import io

import numpy as np
import pytest
from pydantic import ValidationError

import evoscope as evo
from app.config import RunConfig
from app.config.stored import parse_config
from app.core.random import create_rng
from app.engine.loop import SliceBudget, advance_run, compute_next_state
from app.problems.regression import Regression
from app.problems.regression.dataset import create_identifiers
from app.problems.regression.front import count_tree_nodes, get_front
from app.problems.regression.notation import to_latex, to_plain_text
from app.problems.regression.size_classes import rank_within_classes
from tests.operators.test_trees import parse_tree

A, B, C = np.random.default_rng(0).uniform(1, 5, (3, 60))


def build_settings(y, columns=None, **settings):
    columns = {"a": A, "b": B, "c": C} if columns is None else columns
    inputs = {name: values.tolist() for name, values in columns.items()}
    return {"kind": "regression", "inputs": inputs, "y": y.tolist()} | settings


def build_config(problem, population=100):
    algorithm = {"population": population, "islands": None}
    return RunConfig.model_validate(
        {"problem": problem, "preset": "strong", "algorithm": algorithm, "seed": 1}
    )


def find_training_rows(row_count, training_count):
    """The split as the manual states it."""
    order = np.argsort(np.arange(1, row_count + 1) * (1 + 5**0.5) / 2 % 1)
    return np.isin(np.arange(row_count), order[:training_count])


def compute_errors(solution, columns, y, is_training):
    inputs = {identifier: columns[name] for identifier, name in solution["inputs"].items()}
    with np.errstate(all="ignore"):
        residuals = eval(solution["expression"], vars(np) | inputs) - y
        return [np.sqrt(np.mean(residuals[rows] ** 2)) for rows in (is_training, ~is_training)]


@pytest.mark.parametrize("weighted", [False, True])
def test_reported_expression_gives_both_reported_errors(weighted):
    # Zeros and negative values trigger the guards, some only at a held-out point.
    is_training = find_training_rows(60, 48)
    columns = {"Size (m²)": np.round(A) - 3, "lambda": np.where(is_training, B, B.round() - 2), "x1": C * 1e3}
    y = A * B + np.sin(C)
    problem = Regression(**build_settings(y, columns, weighted=weighted))
    trees = problem.genome.sample_genomes(250, create_rng(1, 0))
    problem.tune_constants(trees, np.arange(0, 250, 2), np.zeros(125), 3, 32)
    guard_count = 0
    for genes, value in zip(trees, problem.evaluate_population(trees).values, strict=True):
        solution = problem.decode_solution(genes)
        guard_count += "where" in solution["expression"]
        reported_errors = np.array([solution["error"], solution["held_out_error"]])
        is_defined = np.isfinite(reported_errors)
        errors = np.array(compute_errors(solution, columns, y, is_training))
        np.testing.assert_equal(solution["error"], value)
        assert errors[is_defined] == pytest.approx(reported_errors[is_defined], rel=1e-6), solution
    assert guard_count > 3


def test_held_out_points_and_key_order_do_not_influence_the_search():
    y, is_training = A * B / C + np.sin(9 * A), find_training_rows(60, 48)
    changed = {"b": B, "c": np.where(is_training, C, 0), "a": np.where(is_training, A, 1e6)}
    first, second = (
        advance_run(build_config(settings), None, SliceBudget(5))
        for settings in (build_settings(y), build_settings(np.where(is_training, y, -y), changed))
    )
    assert (first.state.population.genomes == second.state.population.genomes).all()
    assert (first.records["best"] == second.records["best"]).all()
    assert (first.records["held_out_error"] != second.records["held_out_error"]).all()


def test_front_is_that_of_every_evaluated_tree():
    config, state, points = build_config(build_settings(A * B / C + np.sin(9 * A))), None, set()
    for generation in range(7):
        state = compute_next_state(config, config.get_phase(generation), state)
        points |= set(zip(count_tree_nodes(state.population.genomes), state.population.values, strict=True))
    points = {point for point in points if np.isfinite(point[1])}
    expected = [p for p in points if not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in points)]
    trees, errors = get_front(state)
    assert list(zip(count_tree_nodes(trees), errors, strict=True)) == sorted(expected)
    assert (config.problem.evaluate_population(trees).values == errors).all()
    assert not set(errors) <= set(state.population.values)


def test_python_api_finds_a_law_with_an_inner_constant():
    result = evo.solve(build_settings(A * np.exp(-0.37 * B)), stop={"target": 0, "generations": 60}, seed=1)
    solution = result.best.solution
    assert (solution["formula"], solution["latex"]) == ("a·exp(−0.37b)", r"a \, \exp\left(-0.37 \, b\right)")
    assert solution["inputs"] == {"a": "a", "b": "b"}
    assert result.front.objectives[-1, 1] == result.best.value
    assert [len(tree) for tree in result.front.genomes] == [item["nodes"] for item in result.front.solutions]
    assert [item["formula"] for item in result.front.solutions if item["recommended"]] == [
        solution["formula"]
    ]
    assert list(result.front.to_dataframe())[:3] == ["nodes", "error", "expression"]


def test_front_is_served_as_json_and_csv(server):
    y = A * B + np.sin(9 * C)
    run = server.wait_until_inactive(
        server.submit_run({"problem": build_settings(y), "stop": {"generations": 2}})
    )
    front = server.get(f"/api/runs/{run['id']}/front")
    for solution, (_, error) in zip(front["solutions"], front["objectives"], strict=True):
        errors = compute_errors(solution, {"a": A, "b": B, "c": C}, y, find_training_rows(60, 48))
        assert errors == pytest.approx([error, solution["held_out_error"]])
    text = server.client.get(f"/api/runs/{run['id']}/front?format=csv").content.decode("utf-8-sig")
    assert [row["latex"].lstrip("'") for row in csv.DictReader(io.StringIO(text))] == [
        solution["latex"] for solution in front["solutions"]
    ]
    with evo.Client(server.url, server.key) as client:
        assert client.wait(run["id"], progress=False).front.solutions == front["solutions"]


def test_defaults_for_inputs_are_recorded_and_leave_stored_points_alone():
    stored = RunConfig.model_validate({"problem": build_settings(A)}).to_json()
    assert (stored["problem"]["holdout"], stored["problem"]["precision"]) == (0.2, "floating")
    assert stored["algorithm"]["local_search"]["kind"] == "levenberg_marquardt"
    algorithm = {"kind": "genetic", "local_search": {"kind": "none"}, "mutation": {"kind": "tree_mix"}}
    old = parse_config(
        {"kind": "regression", "x": A.tolist(), "y": B.tolist()}, {"preset": "strong", "algorithm": algorithm}
    )
    assert (old.problem.holdout, old.problem.precision, old.algorithm.mutation.insertions) == (0, "fixed", 0)


def test_points_beyond_the_training_limit_are_held_out():
    problem = Regression(**build_settings(A * B, training_points=10))
    solution = problem.decode_solution(problem.genome.from_json([parse_tree("+ a c")])[0])
    errors = compute_errors(solution, {"a": A, "c": C}, A * B, find_training_rows(60, 10))
    assert errors == pytest.approx([solution["error"], solution["held_out_error"]])


def test_names_become_distinct_identifiers():
    names = ["a b", "a_b", "a-b", "2020", "class", "sin", "", "µ", "Größe", "x²", "__debug__", "_1", "e"]
    assert list(create_identifiers(names)) == [
        *(
            "a_b_2",
            "a_b",
            "a_b_3",
            "x2020",
            "class_",
            "sin_",
            "x",
            "μ",
            "Größe",
            "x2",
            "x__debug__",
            "x_1",
            "e",
        )
    ]


@pytest.mark.parametrize(
    ("source", "plain_text", "latex"),
    [
        ("2*x1*x2**2/c/d - 3", "2x₁·x₂²/c/d − 3", r"\frac{2 \, x_{1} \, x_{2}^{2}}{c \, d} - 3"),
        ("-2*e*sqrt(a + 1)", "−2·e·√(a + 1)", r"-2 \, e \, \sqrt{a + 1}"),
        ("1e-05*unit_price", "1e−05·unit_price", r"1 \cdot 10^{-5} \, \mathrm{unit\_price}"),
        (
            "(a - b)**2*log(abs(a))",
            "(a − b)²·log(abs(a))",
            r"\left(a - b\right)^{2} \, \ln\left(\left|a\right|\right)",
        ),
    ],
)
def test_source_converts_to_notation(source, plain_text, latex):
    assert (to_plain_text(source), to_latex(source)) == (plain_text, latex)


@pytest.mark.parametrize(
    ("text", "y", "formula"),
    [
        ("/ a square exp + 1 * 0.25 b", A * np.exp(-B / 2), "a·exp(−0.5b)"),
        ("/ a - * -2 b 3", A / (B + 1.5), "a/(b + 1.5)"),
        ("* c sin * -2 a", C * np.sin(2 * A), "c·sin(2a)"),
        ("log sqrt + a + b 1e-16", np.log(A + B), "log(a + b)"),
        ("square - b a", (A - B) ** 2, "(a − b)²"),
    ],
)
def test_formula_is_simplified(text, y, formula):
    problem = Regression(**build_settings(y))
    solution = problem.decode_solution(problem.genome.from_json([parse_tree(text)])[0])
    assert (solution["formula"], solution["error"]) == (formula, 0)


def test_rank_is_within_each_size_class_and_lowest_cost_comes_first():
    fitness = rank_within_classes(np.array([9, 0.1, 8, np.nan, 0, 0.2]), np.array([0, 1, 0, 0, 1, 1]))
    np.testing.assert_equal(np.floor(fitness), [2, 2, 1, np.nan, 1, 3])
    assert np.argsort(fitness).tolist() == [4, 2, 1, 0, 5, 3]


def test_formula_keeps_the_digits_that_its_error_needs():
    years = np.arange(1990.0, 2020)
    problem = Regression(**build_settings(0.123456789 * (years - 2004) ** 2, {"t": years}, holdout=0))
    solution = problem.decode_solution(problem.genome.from_json([parse_tree("+ t square t")])[0])
    assert solution["formula"].startswith("0.1234567")


@pytest.mark.parametrize(
    ("settings", "expected_message"),
    [
        ({"inputs": {"a": [1, 2], "b": [1]}, "y": [1, 2]}, r"same length as inputs\['b'\] \(1\), got 2"),
        ({"inputs": {"a": [1, 2]}, "x": [1, 2], "y": [1, 2]}, "either x or inputs"),
        ({"inputs": {"a": [1, 1]}, "y": [1, 2]}, "An input must have at least 2 distinct values"),
        ({"inputs": {"a": [1, 2]}}, r"same length as inputs\['a'\] \(2\), got 0"),
        ({"inputs": {"a": [1, 2]}, "y": [1, 2], "holdout": 0.5}, "must leave at least 2 distinct"),
        ({"inputs": {f"x{i}": [1, 2] for i in range(201)}, "y": [1, 2]}, "at most 200 inputs"),
    ],
)
def test_invalid_inputs_are_rejected(settings, expected_message):
    with pytest.raises(ValidationError, match=expected_message):
        Regression(**settings)
