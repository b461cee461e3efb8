import numpy as np
import pytest

from app.core.random import create_rng
from app.operators.local_search.levenberg_marquardt import LevenbergMarquardt
from app.problems.regression import Regression
from app.representations.tree_constants import decode_constant, encode_constant
from tests.operators.test_trees import parse_tree
from tests.problems.test_regression_inputs import A, B, build_settings


def tune_trees(problem, trees, **settings):
    operator = LevenbergMarquardt(share=1, **settings)
    return operator.apply_plan(operator.sample_plan(len(trees), create_rng(0, 0)), problem, trees)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("text", "y", "start", "expected"),
    [
        ("sin * {} a", np.sin(0.7 * A), 0.6, 0.7),
        ("cos + a {}", np.cos(A + 0.25), 0.5, 0.25),
        ("exp / b {}", np.exp(B / -2.5), -2, -2.5),
        ("log - b {}", np.log(B + 1.5), -1, -1.5),
        ("sqrt - {} b", np.sqrt(7.25 - B), 6, 7.25),
        ("square + b / {} a", (B + 0.001234567 / A) ** 2, 1, 0.001234567),
    ],
)
def test_constant_under_each_function_is_found(weighted, text, y, start, expected):
    problem = Regression(**build_settings(y, weighted=weighted))
    trees = problem.genome.from_json([parse_tree(text.format(start))])
    assert 1 <= tune_trees(problem, trees) <= 8
    assert problem.genome.to_json(trees[0]) == parse_tree(text.format(expected))


@pytest.mark.parametrize("precision", ["fixed", "floating"])
def test_tuning_changes_only_constants_and_never_raises_the_error(precision):
    problem = Regression(**build_settings(A / (B + 0.3), weighted=False, precision=precision))
    trees = problem.genome.sample_genomes(300, create_rng(1, 0))
    tuned = trees.copy()
    tune_trees(problem, tuned, points=48)
    before, after = (problem.evaluate_population(genomes).values for genomes in (trees, tuned))
    assert not (after > before * (1 + 1e-9)).any()
    assert (after < 0.9 * before).sum() > 50
    assert ((trees == tuned) | (np.minimum(trees, tuned) >= len(problem.genome.names))).all()
    assert (problem.genome.parse_rows([*map(problem.genome.to_json, tuned)], "trees") == tuned).all()


def test_floating_constants_keep_seven_digits_and_their_order():
    rng = np.random.default_rng(0)
    values = np.sort(
        np.append(rng.choice([-1, 1], 500) * 10 ** rng.uniform(-49, 49, 500), [0, 1, 0.1, 9.9999999])
    )
    genes = [encode_constant(value, True) for value in values]
    assert genes == sorted(genes)
    decoded = [decode_constant(gene, True) for gene in genes]
    assert decoded == pytest.approx([float(f"{value:.7g}") for value in values], rel=1e-15, abs=0)
