"""The roulette wheel's boundary rule, and the arithmetic that it reports."""

import numpy as np
import pytest

from app.operators.selection.proportional import Roulette


@pytest.mark.parametrize("fitness", [[1, 2, 3, 4], [10, 20, 30, 40], [1] * 10, [7, 13, 29, 11, 17, 23]])
def test_spin_on_a_boundary_takes_the_slice_that_starts_there(fitness):
    fitness, roulette = np.array(fitness, float), Roulette()
    percentages = np.rint(100 * fitness.cumsum() / fitness.sum())[:-1]
    plan = {"shares": roulette.compute_probabilities(fitness, 1.0, 0), "spins": percentages / 100}
    assert roulette.apply_plan(plan, fitness, 1.0).tolist() == list(range(1, len(fitness)))


@pytest.mark.parametrize(
    ("transform", "sign", "fitness", "formula", "weights"),
    [
        ("reciprocal", 1.0, [1, 3], "{}", [1, 3]),
        ("reciprocal", 1.0, [-1, 0, 1], "{} + 1.2", [0.2, 1.2, 2.2]),
        ("reciprocal", -1.0, [2, 5], "1 / {}", [0.5, 0.2]),
        ("reciprocal", -1.0, [-1, 9], "1 / ({} + 2)", [1, 1 / 11]),
        ("complement", -1.0, [1, 2, 4], "7 − {}", [6, 5, 3]),
        ("square_complement", -1.0, [1, 2], "5 − {}²", [4, 1]),
    ],
)
def test_described_weights_give_the_probabilities(transform, sign, fitness, formula, weights):
    fitness, roulette = np.array(fitness, float), Roulette(transform=transform)
    assert roulette.describe_weights(fitness, sign) == (formula, pytest.approx(sum(weights)))
    assert roulette.compute_probabilities(fitness, sign, 0) * sum(weights) == pytest.approx(weights)


def test_zero_cost_has_no_weights():
    assert Roulette().describe_weights(np.array([0.0, 2.0]), -1.0) is None
