"""Experiment statistics, compared with reference values."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.analysis.experiments.comparison import Comparison, adjust_p_values_holm
from app.analysis.experiments.curves import compute_quantile_bands, extend_curve
from app.analysis.experiments.mann_whitney import run_mann_whitney_tests
from app.analysis.experiments.summaries import (
    compute_box_plot,
    compute_wilson_interval,
    summarize_sample,
    summarize_success,
)
from app.analysis.experiments.trials import Sample, Trial, Variant
from app.analysis.statistics import RECORD_DTYPE


def compare_samples(samples, measure, repeats):
    comparison = Comparison(samples, measure, repeats)
    return comparison.to_json(run_mann_whitney_tests(comparison.rank_pairs))


def build_sample(name, trials, target=None, goal="max", problem="p", kind="onemax"):
    config = {"stop": {"target": target, "tolerance": 0}}
    return Sample(Variant(name, config, problem, kind, "", goal, {}), trials)


def build_trial(value, evaluations=100, reason="evaluations", **overrides):
    return Trial(0, evaluations / 100, value, evaluations, 1, overrides.pop("moves", 0), reason, **overrides)


def build_value_sample(name, values, **overrides):
    return build_sample(name, [build_trial(value) for value in values], **overrides)


def build_target_sample(name, evaluations_to_target, unsuccessful_values=(), budget=1000, **overrides):
    trials = [build_trial(10, evaluations, "target") for evaluations in evaluations_to_target]
    return build_sample(
        name, trials + [build_trial(value, budget) for value in unsuccessful_values], target=10, **overrides
    )


def build_records(points):
    rows = np.zeros(len(points), RECORD_DTYPE)
    rows["evaluations"], rows["best_ever"] = [x for x, _ in points], [y for _, y in points]
    return rows


def build_trial_with_curve(*points, reason="evaluations"):
    return build_trial(points[-1][1], points[-1][0], reason, curve=extend_curve(b"", build_records(points)))


def get_comparison_notes(*samples, measure="auto"):
    return {
        note["kind"]: note["text"]
        for note in compare_samples(list(samples), measure, len(samples[0]))["notes"]
    }


FAILED_TRIAL = Trial(0, 0.5, error="ValueError: no")


def test_box_plot_uses_tukey_whiskers():
    statistics = compute_box_plot(np.array([1, 2, 3, 4, 5, 6, 7, 8, 45, math.nan]))
    assert statistics.pop("outliers").tolist() == [45]
    deviation = math.sqrt(1500 / 8)
    assert statistics == pytest.approx(
        {"count": 9, "mean": 9, "deviation": deviation, "standard_error": deviation / 3}
        | {"min": 1, "q1": 3, "median": 5, "q3": 7, "max": 45, "low": 1, "high": 8}
    )
    assert compute_box_plot(np.array([math.nan])) is None


def test_box_plot_preserves_extreme_values():
    statistics = compute_box_plot(np.array([-1.7e308, 1.7e308]))
    assert (statistics["min"], statistics["max"]) == (-1.7e308, 1.7e308)


def test_success_statistics_include_unsuccessful_trials():
    statistics = summarize_success(build_target_sample("a", [100, 200, 600], unsuccessful_values=[9, 9]))
    assert (statistics["reached"], statistics["of"], statistics["rate"]) == (3, 5, 0.6)
    cost = statistics["evaluations"]
    assert (cost["median"], cost["successful"]["median"]) == (600, 200)
    assert cost["expected"] == pytest.approx(2900 / 3)
    assert statistics["seconds"]["expected"] == pytest.approx(29 / 3)
    assert (
        summarize_success(build_target_sample("a", [100, 200], unsuccessful_values=[9, 9]))["evaluations"][
            "median"
        ]
        is None
    )
    assert (
        summarize_success(build_target_sample("a", [], unsuccessful_values=[9]))["evaluations"]["expected"]
        is None
    )


def test_failed_trial_counts_as_unsuccessful_at_max_cost():
    statistics = summarize_sample(
        build_sample(
            "a", [build_trial(10, 100, "target"), build_trial(10, 300, "target"), FAILED_TRIAL], target=10
        )
    )
    assert (statistics["done"], statistics["failed"], statistics["value"]["count"]) == (3, 1, 2)
    assert statistics["errors"] == [{"error": "ValueError: no", "count": 1}]
    assert (statistics["success"]["of"], statistics["success"]["evaluations"]["expected"]) == (3, 350)


def test_wilson_interval_matches_reference():
    assert compute_wilson_interval(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert compute_wilson_interval(0, 30) == pytest.approx((0, 0.1135), abs=1e-4)


def test_holm_correction_matches_reference():
    assert adjust_p_values_holm(np.array([0.01, 0.04, 0.03, 0.005]), 4) == pytest.approx(
        [0.03, 0.06, 0.06, 0.02]
    )
    assert adjust_p_values_holm(np.array([0.01, 0.2]), 10) == pytest.approx([0.1, 1])


def test_significant_difference_respects_goal():
    # Of the 252 ways to split ten ranks in two, two are this extreme.
    low, high = range(1, 6), range(6, 11)
    result = compare_samples([build_value_sample("low", low), build_value_sample("high", high)], "auto", 5)
    (test,) = result["tests"]
    assert (test["a"], test["u"], test["effect"], test["p"]) == ("high", 25, 1, pytest.approx(2 / 252))
    assert test["sentence"] == (
        "high beats low: the median final value is 8, against 3. "
        "It wins 100% of pairings of their runs, a large effect (p = 0.008)."
    )
    assert result["verdict"] == "high beats low."
    costs = compare_samples(
        [build_value_sample("high", high, goal="min"), build_value_sample("low", low, goal="min")], "auto", 5
    )
    assert costs["ranking"] == ["low", "high"]
    assert costs["tests"][0]["sentence"].startswith("low beats high: the median final value is 3, against 8.")


def test_insignificant_difference_has_no_winner():
    # Six of nine pairings; 7 of the 20 splits give six or more.
    (test,) = compare_samples(
        [build_value_sample("a", [2, 4, 6]), build_value_sample("b", [1, 3, 5])], "auto", 3
    )["tests"]
    assert (test["u"], test["p"], test["size"], test["winner"]) == (6, pytest.approx(0.7), "medium", None)
    assert test["sentence"].startswith("These runs cannot tell a from b")
    (tied,) = compare_samples([build_value_sample("a", [1, 1]), build_value_sample("b", [1, 1])], "auto", 2)[
        "tests"
    ]
    assert (tied["p"], tied["effect"]) == (1, 0.5)


def test_multiple_comparisons_are_corrected():
    a, b, c = (
        build_value_sample(name, range(start, start + 4)) for name, start in (("a", 20), ("b", 10), ("c", 0))
    )
    assert compare_samples([a, b], "auto", 4)["tests"][0]["significant"]  # 2 / 70
    result = compare_samples([a, b, c], "auto", 4)
    assert [test["p_holm"] for test in result["tests"]] == pytest.approx([6 / 70] * 3)
    assert result["verdict"] == "These runs show no significant difference (Mann-Whitney, α = 0.05)."


def test_only_best_variant_is_tested_with_all_pairs_correction():
    result = compare_samples(
        [build_value_sample(str(n), range(10 * n, 10 * n + 7)) for n in range(9)], "auto", 7
    )
    assert [(test["a"], test["b"]) for test in result["tests"]] == [("8", str(n)) for n in range(7, -1, -1)]
    assert result["tests"][0]["p_holm"] == pytest.approx(36 * 2 / math.comb(14, 7))
    assert result["verdict"] == "8 beats every other variant."


def test_variants_that_stop_at_a_target_are_compared_on_evaluations():
    slow, fast = (
        build_target_sample("slow", range(500, 1000, 100)),
        build_target_sample("quick", range(10, 60, 10)),
    )
    result = compare_samples([slow, fast], "auto", 5)
    assert (result["measure"], result["tests"][0]["winner"]) == ("evaluations", "quick")
    assert "the median is 30 evaluations to the target, against 700" in result["tests"][0]["sentence"]
    assert "hide" in get_comparison_notes(slow, fast, measure="value")["targets"]


def test_early_stop_does_not_improve_rank():
    low_budget_sample = build_target_sample("quitter", [5], unsuccessful_values=range(5), budget=10)
    (test,) = compare_samples(
        [low_budget_sample, build_target_sample("finisher", range(900, 906))], "auto", 6
    )["tests"]
    assert (test["a"], test["u"]) == ("finisher", 30)
    assert "6 of 6 runs reach the target, against 1 of 6" in test["sentence"]


def test_unsuccessful_variants_rank_by_value_before_failures():
    failed_sample = build_sample("broken", [FAILED_TRIAL, build_trial(math.nan)], target=10)
    result = compare_samples(
        [
            failed_sample,
            build_target_sample("far", [], [-5, -6]),
            build_target_sample("near", [], [8, 9]),
            build_target_sample("in", [1, 2]),
        ],
        "auto",
        2,
    )
    assert result["ranking"] == ["in", "near", "far", "broken"]
    assert [test["measure"] for test in result["tests"]] == ["evaluations"] * 3 + ["value"] * 3
    assert {"failures", "few"} <= {note["kind"] for note in result["notes"]}


def test_unequal_conditions_produce_notes():
    ten_values = range(10)
    assert (
        get_comparison_notes(
            build_value_sample("a", ten_values),
            build_sample("b", [build_trial(value, 105) for value in ten_values]),
        )
        == {}
    )
    assert (
        get_comparison_notes(build_target_sample("a", ten_values), build_target_sample("b", [], ten_values))
        == {}
    )
    high_budget_sample = build_sample(
        "rich", [build_trial(value, 1000, "seconds", moves=9) for value in ten_values], problem="other"
    )
    result = get_comparison_notes(build_value_sample("poor", ten_values), high_budget_sample)
    assert set(result) == {"budgets", "problems", "moves", "time"}
    assert "poor was stopped after about 100 evaluations, while rich had 1,000" in result["budgets"]
    assert set(
        get_comparison_notes(
            build_target_sample("a", [], ten_values, budget=10), build_target_sample("b", range(90, 100))
        )
    ) == {"budgets"}
    assert set(
        get_comparison_notes(
            build_value_sample("a", ten_values), build_value_sample("b", ten_values[:3], target=99)
        )
    ) == {"unfinished", "targets"}


def test_different_problem_kinds_are_not_compared():
    result = compare_samples(
        [build_value_sample("a", [1, 2]), build_value_sample("b", [3, 4], kind="tsp", problem="q")], "auto", 2
    )
    assert (result["tests"], result["ranking"]) == ([], [])
    assert "not compared" in result["verdict"]
    sizes = compare_samples(
        [build_value_sample("short", range(5)), build_value_sample("long", range(5, 10), problem="q")],
        "auto",
        5,
    )
    assert sizes["verdict"] == "long beats short, though their problems differ."


def test_bands_forward_fill_finished_trials():
    trials = [
        build_trial_with_curve((2, 1), (4, 10), reason="target"),
        build_trial_with_curve((2, 2), (4, 3), (6, 3), (8, 5)),
        build_trial_with_curve((3, 0), (7, 9)),
        FAILED_TRIAL,
    ]
    curve = {
        name: column.tolist()
        for name, column in compute_quantile_bands(build_sample("a", trials, target=10)).items()
    }
    assert curve["evaluations"] == [3, 4, 5, 6, 7, 8]
    assert curve["median"] == [1, 3, 3, 3, 9, 9]
    assert curve["q1"] == [0.5, 1.5, 1.5, 1.5, 6, 7]
    assert (curve["min"][-1], curve["max"][0]) == (5, 2)
    assert curve["reached"] == [0, 0.25, 0.25, 0.25, 0.25, 0.25]


def test_nan_ranks_worst_in_bands():
    trials = [
        build_trial_with_curve((1, math.nan), (2, 1)),
        build_trial_with_curve((1, 5)),
        build_trial_with_curve((1, 7)),
    ]
    assert compute_quantile_bands(build_sample("a", trials, goal="min"))["median"].tolist() == [7, 5]


@given(
    st.lists(st.tuples(st.integers(0, 500), st.integers(0, 2)), min_size=1, max_size=60), st.integers(0, 60)
)
def test_downsampled_curve_is_exact_for_any_split(gains, split_index):
    points = (np.cumsum(gains, axis=0) + 1).tolist()
    trial, rows = build_trial_with_curve(*points), build_records(points)
    assert extend_curve(extend_curve(b"", rows[:split_index]), rows[split_index:]) == trial.curve
    curve = compute_quantile_bands(build_sample("a", [trial]))
    assert curve["evaluations"][-1] == points[-1][0]
    for evaluation_count, value in zip(curve["evaluations"], curve["median"], strict=True):
        assert value == max(y for x, y in points if x <= evaluation_count)
