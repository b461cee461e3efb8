"""Rank tests, compared with SciPy's."""

import numpy as np
import pytest
from scipy import stats

from app.analysis.experiments.friedman import run_friedman_test
from app.analysis.experiments.mann_whitney import run_mann_whitney_tests


@pytest.mark.parametrize(("win_count", "loss_count"), [(4, 0), (6, 0), (8, 3)])
def test_two_configurations_give_the_exact_sign_test(win_count, loss_count):
    result = run_friedman_test(((1, 2),) * win_count + ((2, 1),) * loss_count)
    expected = stats.binomtest(win_count, win_count + loss_count).pvalue
    assert (result.p, result.get_pair_p_value(win_count - loss_count)) == pytest.approx((expected, expected))


def test_three_unanimous_problems_match_the_published_table():
    result = run_friedman_test(((1, 2, 3),) * 3)
    assert (result.statistic, result.p) == pytest.approx((6, 1 / 36))


def test_many_problems_with_ties_approach_the_asymptotic_tests():
    values = (np.random.default_rng(2).normal(size=(40, 4)) + np.array([0, 0.1, 0.3, 0.5])).round(1)
    ranks = stats.rankdata(values, axis=1)
    result, expected = run_friedman_test(tuple(map(tuple, ranks))), stats.friedmanchisquare(*values.T)
    assert result.statistic == pytest.approx(expected.statistic)
    assert result.p == pytest.approx(expected.pvalue, abs=0.015)
    critical_range = stats.studentized_range.ppf(0.95, 4, np.inf) * np.sqrt(40 * 4 * 5 / 12)
    assert result.get_pair_p_value(critical_range) == pytest.approx(0.05, abs=0.015)


def test_equal_ranks_are_not_significant():
    result = run_friedman_test(((1.5, 1.5),) * 3)
    assert (result.statistic, result.p, result.get_pair_p_value(0)) == (0, 1, 1)


def test_batched_mann_whitney_tests_equal_single_ones():
    rng = np.random.default_rng(3)
    pairs = [
        [rng.normal(size=size).round(digits) for _ in range(2)] for size in (5, 12, 5) for digits in (0, 9, 9)
    ]
    expected = [tuple(stats.mannwhitneyu(*pair)) for pair in pairs]
    np.testing.assert_allclose(run_mann_whitney_tests(pairs), expected)
