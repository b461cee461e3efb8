"""Worked values and strong defaults for formulas, benchmarks, the equation and sorting."""

import base64
import itertools
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from app.config import RunConfig
from app.core.decoding import decode_reals
from app.core.errors import format_validation_error
from app.engine import serialization
from app.engine.loop import SliceBudget, advance_run
from app.operators.crossover.differential import Differential
from app.operators.crossover.positional import OnePoint
from app.operators.selection.proportional import Roulette
from app.problems.benchmark import Benchmark
from app.problems.benchmark.functions import BENCHMARK_SPECS, sin_pi
from app.problems.diophantine import Diophantine
from app.problems.function import Function
from app.problems.sorting import Sorting


def build_config(kind, preset=None, **problem):
    return RunConfig.model_validate({"problem": {"kind": kind} | problem, "preset": preset, "seed": 1})


def solve_problem(kind, **problem):
    config = build_config(kind, **problem)
    best = advance_run(config, None, SliceBudget(5000)).state.best
    return best.value, config.problem.decode_solution(best.genes)


def parse_digits(*texts, dtype=np.uint8):
    return np.array([[int(digit) for digit in text] for text in texts], dtype)


def enumerate_bit_strings(bits):
    return np.array(list(itertools.product((0, 1), repeat=bits)), np.uint8)


def apply_one_point_crossover(problem, genomes, parents, cuts):
    plan = {"crossed": np.ones(len(cuts), bool), "cuts": np.array(cuts)[:, None].copy()}
    return OnePoint().apply_plan(plan, problem.genome, genomes, np.array(parents))


def test_sine_generation_matches_textbook():
    problem = build_config("function", "textbook").problem
    parents = parse_digits("1001", "0011", "1010", "0101")
    values = problem.evaluate_population(parents).values
    assert values == pytest.approx([70.61, 57.06, 22.80, 2.05], abs=0.005)
    assert 100 * Roulette().compute_probabilities(values, 1.0, 0) == pytest.approx(
        [46.29, 37.41, 14.95, 1.35], abs=0.005
    )
    children = apply_one_point_crossover(problem, parents, [0, 1, 2, 0], [2, 3])
    assert (children == parse_digits("1011", "0001", "1011", "1000")).all()
    assert problem.evaluate_population(children).values == pytest.approx([0, 92.07, 0, 99.47], abs=0.005)
    all_values = problem.evaluate_population(enumerate_bit_strings(4)).values
    assert (all_values.argmax(), all_values.max().round(2)) == (14, 99.53)


def test_ten_bits_reach_the_optimum_that_eight_cannot():
    eight_bit_values, ten_bit_values = (
        build_config("function", "unreachable", bits=k)
        .problem.evaluate_population(enumerate_bit_strings(k))
        .values
        for k in (8, 10)
    )
    assert eight_bit_values.max() < 4 - 1e-5
    assert ten_bit_values.argmax() == 651
    assert ten_bit_values.max() == pytest.approx(4, abs=1e-14)


def test_textbook_population_applies_only_to_default_problem():
    assert advance_run(build_config("diophantine", "textbook"), None, SliceBudget(1)).state.mean == 59
    assert (
        build_config("diophantine", "textbook", coefficients=[2, 3]).algorithm.first_population.kind
        == "random"
    )


def test_adjacent_gray_codes_differ_in_one_bit():
    strings = enumerate_bit_strings(6)
    numbers = decode_reals(strings, np.array([[0.0], [63.0]]), True)[:, 0]
    assert sorted(numbers) == list(range(64))
    assert (np.abs(np.diff(strings[numbers.argsort()].astype(int), axis=0)).sum(axis=1) == 1).all()


@given(st.floats(-1e9, 1e9), st.floats(1e-6, 1e9), st.integers(1, 52), st.booleans())
def test_decoding_stays_inside_the_bounds_and_reaches_both(low, width, bits, gray):
    high = low + width
    max_encoding = [1] + [0 if gray else 1] * (bits - 1)
    rows = [
        [0] * bits,
        max_encoding,
        [*max_encoding[:-1], 1 - max_encoding[-1]],
        *np.random.default_rng(bits).integers(0, 2, (20, bits)),
    ]
    points = decode_reals(np.array(rows, np.uint8), np.array([[low], [high]]), gray)[:, 0]
    assert points[:2].tolist() == [low, high]
    assert ((low <= points) & (points <= high)).all()


@pytest.mark.parametrize("encoding", ["real", "gray"])
def test_equal_bounds_fix_a_variable(encoding):
    settings = {
        "expression": "(x - 1)^2 + y",
        "bounds": [[-4, 4], [3, 3]],
        "goal": "min",
        "encoding": encoding,
    }
    config = build_config("function", **settings)
    state = advance_run(config, None, SliceBudget(100)).state
    assert config.problem.decode_solution(state.best.genes)["x"] == [pytest.approx(1, abs=0.01), 3]
    assert set(config.problem.build_frame_data(state)["places"][:, 1]) == {0.5}


def test_each_variable_has_its_own_bits_and_bounds():
    problem = Function(expression="x - y", bounds=[[0, 7], [-70, 0]], bits=3)
    assert problem.decode_solution(parse_digits("110001")[0]) == {"x": [6, -60]}


@pytest.mark.parametrize("encoding", ["real", "binary", "gray"])
def test_default_preset_finds_global_minimum(encoding):
    camel = "(4 - 2.1x² + x⁴/3)x² + xy + (4y² - 4)y²"
    value, _ = solve_problem(
        "function", expression=camel, bounds=[[-3, 3], [-2, 2]], goal="min", encoding=encoding
    )
    assert value == pytest.approx(-1.0316285, abs=1e-4)


@pytest.mark.parametrize(
    "expression", ["-sqrt(x)", "-sqrt(x) - y²", "-sqrt(x) - y² - z²", "sqrt(x - 2) + y + z"]
)
def test_nan_ranks_last_and_serializes_as_null(expression):
    config = build_config("function", expression=expression, bounds=[[-1, 1]])
    state = advance_run(config, None, SliceBudget(1)).state
    frame = json.loads(serialization.encode_json(serialization.serialize_frame(config.problem, state, 0.0)))
    values, undefined = frame["picture"]["values"], frame["statistics"]["undefined"]
    assert undefined == np.isnan(state.population.values).sum() > 0
    assert values[-1] is None
    assert frame["best"]["value"] == values[0]
    assert (values[0] is None) == ("x - 2" in expression)


def test_heatmap_marks_optimum_and_undefined_region():
    grid = Function(expression="sqrt(x) - y", bounds=[[-1, 1]], goal="min").build_scene_data()["map"]
    shades = np.frombuffer(base64.b64decode(grid["shades"]), "<u2").reshape(-1, grid["columns"])
    assert np.unravel_index(shades.argmax(), shades.shape) == (len(shades) - 1, grid["columns"] // 2)
    assert not shades[:, : grid["columns"] // 2].any()
    assert [grid["key"][0], grid["key"][-1]] == pytest.approx([2, -1])


@pytest.mark.parametrize(
    ("problem", "field", "expected_message"),
    [
        ({"kind": "function", "expression": "sinn(x)"}, "expression", "»sinn«"),
        ({"kind": "function", "bounds": [[3, 1]]}, "bounds.0", "must not exceed"),
        ({"kind": "function", "bounds": [[-1e308, 1e308]]}, "bounds.0", "within"),
        ({"kind": "function", "expression": "x+y+z", "bounds": [[0, 1]] * 2}, "bounds", "x, y, z"),
        ({"kind": "benchmark", "name": "rosenbrock", "dimensions": 1}, "dimensions", "at least 2"),
        ({"kind": "diophantine", "low": 5, "high": 4}, "high", "at least"),
    ],
)
def test_validation_error_names_field(problem, field, expected_message):
    with pytest.raises(ValidationError) as exc_info:
        RunConfig.model_validate({"problem": problem})
    error_field, message = format_validation_error(exc_info.value.errors()[0])
    assert error_field == f"problem.{field}"
    assert expected_message in message


DEFINITIONS = {
    "sphere": lambda x: (x**2).sum(),
    "rastrigin": lambda x: 10 * len(x) + (x**2 - 10 * np.cos(2 * np.pi * x)).sum(),
    "rosenbrock": lambda x: (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum(),
    "ackley": lambda x: (
        20 + math.e - 20 * np.exp(-0.2 * np.sqrt((x**2).mean())) - np.exp(np.cos(2 * np.pi * x).mean())
    ),
    "schwefel": lambda x: 418.9828872724338 * len(x) - (x * np.sin(np.sqrt(abs(x)))).sum(),
}


@pytest.mark.parametrize("dimensions", [2, 37])
@pytest.mark.parametrize("name", BENCHMARK_SPECS)
def test_benchmark_follows_its_definition(name, dimensions):
    problem = Benchmark(name=name, dimensions=dimensions)
    points = np.random.default_rng(0).uniform(*problem.variable_bounds, (50, dimensions))
    expected = pytest.approx([DEFINITIONS[name](x) for x in points], rel=1e-12)
    assert problem.evaluate_population(points).values == expected
    assert problem.evaluate_vectorized(points.T) == expected
    assert (
        abs(
            problem.evaluate_population(
                np.full((1, dimensions), float(BENCHMARK_SPECS[name].optimum))
            ).values[0]
        )
        < 1e-9
    )


def test_vectorized_sine_is_accurate():
    x = np.linspace(-1, 1, 100_001)
    assert np.abs(sin_pi(x) - np.sin(np.pi * x)).max() < 1e-15


@pytest.mark.parametrize("name", BENCHMARK_SPECS)
def test_default_preset_solves_ten_dimensional_benchmark(name):
    assert solve_problem("benchmark", name=name, dimensions=10)[0] < 0.01


def test_differential_crossover_adds_scaled_donor_difference():
    genome = Diophantine(coefficients=[1, 1], low=0, high=9).genome
    plan = {
        "crossed": np.array([True]),
        "donors": np.array([[1, 0], [1, 0]]),
        "scales": np.array([[0.6, 0.0], [1.0, 1.0]]),
    }
    children = Differential().apply_plan(
        plan, genome, parse_digits("15", "73", dtype=np.int32), np.array([0, 1])
    )
    assert children.tolist() == [[5, 5], [9, 1]]


def test_diophantine_generation_matches_textbook():
    problem = Diophantine()
    genomes = np.array(
        [(1, 28, 15, 3), (14, 9, 2, 4), (13, 5, 7, 3), (23, 8, 16, 19), (9, 13, 5, 2)], np.int32
    )
    errors = problem.evaluate_population(genomes).values
    assert (errors.tolist(), errors.mean()) == ([84, 24, 26, 133, 28], 59)
    assert 100 * Roulette().compute_probabilities(errors, -1.0, 0) == pytest.approx(
        [8.80, 30.80, 28.43, 5.56, 26.40], abs=0.005
    )
    children = apply_one_point_crossover(problem, genomes, [2, 0, 4, 1, 2, 4, 1, 4, 4, 2], [1, 2, 3, 1, 2])[
        [0, 2, 4, 6, 9]
    ]
    assert children.tolist() == [[13, 28, 15, 3], [9, 13, 2, 4], [13, 5, 7, 2], [14, 13, 5, 2], [13, 5, 5, 2]]
    assert problem.evaluate_population(children).values.tolist() == [96, 27, 22, 33, 16]


def test_textbook_equation_has_108_solutions():
    genomes = np.ascontiguousarray(np.indices((30,) * 4, np.int32).reshape(4, -1).T) + 1
    assert (Diophantine().evaluate_population(genomes).values == 0).sum() == 108


def test_default_preset_solves_six_term_equation():
    coefficients = [412, -977, 58, 7331, 1290, -3003]
    total = int(np.dot(coefficients, [17, 80, 3, 44, 91, 26]))
    _, solution = solve_problem("diophantine", coefficients=coefficients, total=total, low=0, high=100)
    assert np.dot(coefficients, solution["x"]) == total


@pytest.mark.parametrize(
    ("total", "error", "reason"), [(101, 1, "multiple of 3"), (-4, 19, "between 15 and 450")]
)
def test_infeasible_equation_reports_reason_and_stops_at_min_error(total, error, reason):
    config = build_config("diophantine", coefficients=[6, 9], total=total)
    result = advance_run(config, None, SliceBudget(500))
    assert (result.stop_reason, result.state.best.value) == ("target", error)
    assert reason in config.problem.build_scene_data()["obstacle"]


@pytest.mark.parametrize(("fitness", "scores"), [("pairs", [3, 4, 5]), ("adjacent", [1, 1, 2])])
def test_sorting_scores_match_textbook(fitness, scores):
    problem = build_config("sorting", "textbook", fitness=fitness).problem
    assert (
        problem.evaluate_population(parse_digits("0321", "1032", "1023", dtype=np.int32)).values.tolist()
        == scores
    )


@given(st.lists(st.integers(-5, 5), min_size=2, max_size=40))
def test_equal_numbers_count_as_sorted(numbers):
    pairs = sum(a <= b for a, b in itertools.combinations(numbers, 2))
    assert Sorting(numbers=numbers).evaluate_population(
        np.arange(len(numbers), dtype=np.int32)[None]
    ).values == [pairs]


def test_default_preset_sorts_numbers():
    numbers = np.random.default_rng(0).normal(size=40).round(1).tolist()
    assert solve_problem("sorting", numbers=numbers)[1]["numbers"] == sorted(numbers)


@pytest.mark.parametrize("dimensions", [1, 7, 30, 512, 513])
def test_rastrigin_value_does_not_depend_on_the_batch(dimensions):
    problem = Benchmark(dimensions=dimensions)
    genomes = np.random.default_rng(1).uniform(-5.12, 5.12, (75, dimensions))
    expected = [problem.evaluate_population(genes[None]).values[0] for genes in genomes]
    assert problem.evaluate_population(genomes).values.tolist() == expected
