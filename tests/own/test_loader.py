"""Loading and evaluating a custom problem file in process."""

from dataclasses import replace

import numpy as np
import pytest

from app.config import list_compatible_algorithms
from app.own.adapter import create_problem_class
from app.own.file import _load_module, compute_version, inspect_problem_file
from app.own.loader import UserCodeError
from tests.support.own_problems import load_problem, run_problem
from tests.support.paths import ROOT

EXAMPLE_FILE = ROOT / "examples" / "problems.py"


def build_expression_problem(expression, options=""):
    return load_problem(
        f"@problem(bits(300), goal='max', {options})\ndef mine(genes):\n    return {expression}\n"
    )


ONES = np.ones((2, 300), np.uint8)


@pytest.mark.parametrize(
    ("expression", "options", "value"),
    [
        ("sum(genes)", "", 300),
        ("(genes - 2)[0]", "", -1),
        ("genes.all()", "", 1),
        ("np.array(2.5)", "", 2.5),
        ("(genes.sum(),)", "", 300),
        ("float('inf')", "", np.nan),
        ("genes.sum(axis=1)", "vectorised=True", 300),
        ("genes.sum(axis=1, keepdims=True)", "vectorised=True", 300),
        ("[7 for row in genes]", "vectorised=True", 7),
    ],
)
def test_real_return_values_are_accepted_without_gene_overflow(expression, options, value):
    np.testing.assert_array_equal(
        build_expression_problem(expression, options).evaluate_population(ONES).values, [value, value]
    )


@pytest.mark.parametrize(
    ("expression", "options", "message"),
    [
        ("None", "", "Is a `return` missing"),
        ("(1.0, 2.0)", "", r"one real number, but returned \(1.0, 2.0\)"),
        ("'3'", "", "one real number"),
        ("1j", "", "one real number"),
        ("genes", "", r"an array of shape \(300,\)"),
        ("genes.sum()", "vectorised=True", "each of the 2 rows that it was given, but returned 600"),
        ("genes.sum(axis=0)", "vectorised=True", r"shape \(300,\)"),
        ("[1, [2, 3]]", "vectorised=True", "each of the 2 rows"),
        ("10**400", "", "OverflowError"),
        ("sys.exit(3)", "", r"SystemExit: 3 \(mine.py, line 6\)"),
    ],
)
def test_invalid_return_value_is_reported(expression, options, message):
    with pytest.raises(UserCodeError, match=message):
        build_expression_problem(expression, options).evaluate_population(ONES)


def test_mutating_genes_argument_does_not_affect_run():
    mutating_problem = build_expression_problem("[genes.sum(), genes.fill(0)][0]")
    assert (
        run_problem(mutating_problem).records.tobytes()
        == run_problem(build_expression_problem("genes.sum()")).records.tobytes()
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "declares no problem"),
        ("def f(:", "SyntaxError"),
        ("@problem(bits(0), goal='max')\ndef f(g): pass", "1 to 100,000 genes"),
        ("@problem(bits(3), goal='most')\ndef f(g): pass", '"max" or "min"'),
        ("@problem(3, goal='max')\ndef f(g): pass", "The genome must be"),
        ("@problem(reals(3, 0, [1, 2]), goal='max')\ndef f(g): pass", "a list of 3"),
        ("@problem(reals(3, 0, np.inf), goal='max')\ndef f(g): pass", "less than its high"),
        ("@problem(integers(3, 5, 2), goal='max')\ndef f(g): pass", "less than high"),
        ("@problem(bits(3), goal='max')\ndef f(g, h): pass", "a default for every other"),
        ("@problem(bits(3), goal='max')\ndef f(g, sign=1): pass", "cannot be called `sign`"),
        ("@problem(bits(3), goal='max')\ndef f(g): pass\n" * 2, "called f already"),
        (
            "W = np.random.default_rng().random(3)\n@problem(bits(3), goal='max')\ndef f(g): pass",
            "`W` differs",
        ),
    ],
)
def test_invalid_file_is_rejected_with_cause(source, message):
    with pytest.raises(UserCodeError, match=message):
        load_problem(source)


def test_random_instances_and_noise_are_reproducible():
    source = """
W, rng = np.random.rand(9), np.random.default_rng()
@problem(bits(9), goal='max', noisy=True)
def noisy(genes):
    return genes @ W + random.random() + np.random.rand() + rng.random()
"""
    first = run_problem(load_problem(source))
    _load_module.cache_clear()
    assert run_problem(load_problem(source)).records.tobytes() == first.records.tobytes()
    assert len(set(load_problem(source).evaluate_population(np.ones((5, 9), np.uint8)).values)) == 5


def test_changed_data_file_is_detected(tmp_path):
    source = """
W = np.loadtxt(__file__.replace('.py', '.txt'))
@problem(bits(2), goal='max')
def weighed(genes):
    return genes @ W
"""
    (tmp_path / "mine.txt").write_text("1 2")
    before = load_problem(source, str(tmp_path / "mine.py"))
    (tmp_path / "mine.txt").write_text("10 20")
    with pytest.raises(UserCodeError, match="`W` is not what it was"):
        before.evaluate_population(np.ones((1, 2), np.uint8))
    assert load_problem(source, str(tmp_path / "mine.py")).evaluate_population(
        np.ones((1, 2), np.uint8)
    ).values == [30]


def test_target_applies_only_to_default_settings():
    source = "@problem(bits(3), goal='max', target=3)\ndef f(genes, scale=1): return scale * genes.sum()"
    assert load_problem(source).get_default_stop().target == 3
    assert load_problem(source, scale=5).get_default_stop().target is None


@pytest.mark.parametrize("kind", ["fair_shares", "small_change", "magic_square", "damped_spring"])
def test_presets_and_compatible_algorithms_run_on_examples(kind):
    problem = create_problem_class(
        inspect_problem_file(str(EXAMPLE_FILE), EXAMPLE_FILE.read_text(encoding="utf-8")), kind
    )()
    searchers = [kind for kind in list_compatible_algorithms(problem) if kind != "external"]
    assert {"genetic", "rmhc", "annealing", "evolution_strategy"} <= set(searchers)
    for algorithm in [{"kind": k} for k in searchers] + [
        p.get_algorithm_settings(problem) for p in problem.presets
    ]:
        best = run_problem(problem, algorithm).state.best
        assert problem.evaluate_population(best.genes[None]).values[0] == pytest.approx(best.value), algorithm
    records = run_problem(problem, problem.presets[0].get_algorithm_settings(problem), 40).records
    assert records["mean"][-1] < records["mean"][0]
    assert records["best_ever"][-1] < records["best_ever"][0]


def test_file_stored_before_strings_were_settings_still_loads():
    source = "@problem(bits(3), goal='max', target=3)\ndef f(genes, mode='a', title='b'): return genes.sum()"
    file = type(load_problem(source, mode="c")).file
    stored = replace(file, declarations=[replace(file.declarations[0], settings={})])
    assert compute_version([stored.source, stored.declarations, stored.tables]) == file.version
    problem = create_problem_class(stored, "f")()
    assert problem.evaluate_population(np.ones((1, 3), np.uint8)).values == [3]
