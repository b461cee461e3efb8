"""Improvements, means by generation and ECDFs, compared with direct computations on full histories."""

import math

import numpy as np
import pytest

from app.analysis.experiments.curves import extend_curve
from app.analysis.experiments.ecdf import average_ecdfs, choose_targets, compute_ecdf
from app.analysis.experiments.improvements import (
    compute_generation_means,
    extend_improvements,
    serialize_trial_details,
)
from app.analysis.experiments.trials import Sample, Trial, Variant
from app.analysis.statistics import RECORD_DTYPE

POPULATION = 7


def build_records(values):
    records = np.zeros(len(values), RECORD_DTYPE)
    records["generation"], records["best_ever"] = range(len(values)), values
    records["evaluations"] = POPULATION * (records["generation"] + 1)
    return records


def build_sample(histories, goal="max", target=None, metric=None):
    trials = [
        Trial(
            seed,
            0.0,
            values[-1],
            POPULATION * len(values),
            len(values) - 1,
            curve=extend_curve(b"", build_records(values)),
            improvements=extend_improvements(b"", build_records(values)),
        )
        for seed, values in enumerate(histories)
    ]
    config = {"stop": {"target": target, "tolerance": 0}}
    return Sample(Variant("a", config, "p", "kind", "", goal, {}, metric), trials)


def sample_histories(sign=1):
    rng = np.random.default_rng(1)
    return [sign * (rng.random(length) < 0.3).cumsum().astype(float) for length in (1, 40, 300, 2000)]


def test_improvements_are_true_rows_and_independent_of_batching():
    values = sample_histories()[-1]
    records, batched = build_records(values), b""
    for batch in np.split(records, [1, 1, 30, 777, 778]):
        batched = extend_improvements(batched, batch)
    assert batched == extend_improvements(b"", records)
    curve = serialize_trial_details(Trial(0, 0.0, improvements=batched))["curve"]
    assert len(curve["value"]) < 150
    assert curve["generation"] == np.searchsorted(values, curve["value"]).tolist()
    assert curve["evaluations"] == records["evaluations"][curve["generation"]].tolist()
    assert curve["value"][-1] == values[-1]


def test_generation_means_equal_those_of_full_histories():
    histories = sample_histories()
    means = compute_generation_means(build_sample(histories))
    table = np.array([values[np.minimum(means["generation"], len(values) - 1)] for values in histories])
    assert means["generation"][[0, -1]].tolist() == [0, 1999]
    assert means["mean"] == pytest.approx(table.mean(axis=0))
    assert means["deviation"] == pytest.approx(table.std(axis=0, ddof=1))


def test_generation_means_wait_for_feasibility_and_omit_trials_without_value():
    means = compute_generation_means(build_sample([[math.nan, 4, 6], [1, 2, 2], [math.nan] * 3]))
    np.testing.assert_array_equal(means["mean"], [math.nan, 3, 4])
    assert means["count"] == 2


@pytest.mark.parametrize(("goal", "sign"), [("max", 1), ("min", -1)])
def test_ecdf_counts_reached_pairs(goal, sign):
    histories = [*sample_histories(sign), np.array([math.nan, math.nan])]
    sample = build_sample(histories, goal)
    sample.trials.append(Trial(9, 0.0, error="Failed"))
    targets, _ = choose_targets([sample])
    ecdf = compute_ecdf(sample, targets)
    expected = [
        np.sum(
            [
                (sign * values[: count // POPULATION, None] >= sign * targets).any(axis=0)
                for values in histories
            ]
        )
        for count in ecdf["evaluations"]
    ]
    assert ecdf["fraction"] == pytest.approx(np.array(expected) / (6 * 51))


def test_ecdf_keeps_targets_that_a_falling_value_has_reached():
    ecdf = compute_ecdf(build_sample([[1, 3, 2]]), np.array([1.0, 2, 3]))
    assert ecdf["fraction"][[0, -1]] == pytest.approx([1 / 3, 1])


def test_targets_follow_scale_stop_target_and_metric():
    targets, is_logarithmic = choose_targets([build_sample([[100, 1, 1e-9]], "min", target=1e-8)])
    assert is_logarithmic
    assert targets[[0, 25, -1]] == pytest.approx([100, 1e-3, 1e-8])
    assert choose_targets([build_sample([[3, 2]], "min", metric="offline_error")]) is None
    assert choose_targets([build_sample([[math.nan]])]) is None


def test_average_ecdf_weights_problems_equally():
    first = {"evaluations": np.array([10, 20]), "fraction": np.array([0.3, 0.9])}
    second = {"evaluations": np.array([15]), "fraction": np.array([0.6])}
    assert average_ecdfs([first, second, None])["fraction"] == pytest.approx([0.1, 0.3, 0.5])
