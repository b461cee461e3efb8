"""Significance tests between variants: Mann-Whitney U, Holm's correction and effect sizes."""

import math
from itertools import combinations
from typing import Literal

import numpy as np

from app.analysis.experiments import report_text
from app.analysis.experiments.caveats import list_caveats
from app.analysis.experiments.trials import Sample
from app.core.arrays import Floats
from app.core.problem import Json

ComparisonMeasure = Literal["auto", "value", "evaluations"]

SIGNIFICANCE_LEVEL = 0.05
_MAX_VARIANTS_FOR_ALL_PAIRS = 8
_EFFECT_SIZE_THRESHOLDS = ((0.71, "large"), (0.64, "medium"), (0.56, "small"), (0.0, "negligible"))


class Comparison:
    """A ranking of variants. The caller runs the tests on `rank_pairs`, and passes the results to `to_json`."""

    def __init__(self, samples: list[Sample], measure: ComparisonMeasure, repeats: int) -> None:
        self._started = started = [sample for sample in samples if len(sample)]
        measure = resolve_measure(samples, measure)
        self._measure, self._caveats = measure, list_caveats(samples, measure, repeats)
        self._is_comparable = measure == "evaluations" or have_equal_attributes(started, "kind", "goal")
        self.scores: dict[
            str, float
        ] = {}  # From `compute_scores`, by name. Empty unless values are comparable.
        if started and self._is_comparable:
            names = [sample.variant.name for sample in started]
            self.scores = dict(zip(names, compute_scores(started, measure), strict=True))
        self._ranking = sorted(
            started if self.scores else [], key=lambda sample: -self.scores[sample.variant.name]
        )
        self._pairs = [(a, b, _choose_measure(a, b, measure)) for a, b in choose_pairs(self._ranking)]
        self.rank_pairs = [rank_trials([a, b], pair_measure) for a, b, pair_measure in self._pairs]

    def to_json(self, test_results: list[tuple[float, float]]) -> Json:
        """Return the comparison, given U and p for each entry of `rank_pairs` in `test_results`."""
        # The top variant was chosen from the same trials, so correct for all pairs even if fewer are tested.
        adjusted = adjust_p_values_holm(
            np.array([p for _, p in test_results]), math.comb(len(self._ranking), 2)
        )
        tests = [
            _describe_test(a, b, measure, u, p, p_holm)
            for (a, b, measure), (u, p), p_holm in zip(
                self._pairs, test_results, adjusted.tolist(), strict=True
            )
        ]
        names = [sample.variant.name for sample in self._ranking]
        conclusion = report_text.describe_ranking(
            names, tests, have_equal_attributes(self._started, "problem_hash")
        )
        return {
            "measure": self._measure,
            "ranking": names,
            "verdict": conclusion if self._is_comparable else report_text.INCOMPARABLE_MESSAGE,
            "tests": tests,
            "notes": self._caveats,
        }


def resolve_measure(samples: list[Sample], measure: ComparisonMeasure) -> ComparisonMeasure:
    """Return `measure`, with "auto" replaced by what suits `samples`."""
    if measure != "auto":
        return measure
    # Trials that reach a target have the same final value, so compare their evaluation counts.
    have_targets = all(sample.variant.target is not None for sample in samples)
    return (
        "evaluations" if have_targets and any(sample.reached_target.any() for sample in samples) else "value"
    )


def compute_scores(samples: list[Sample], measure: ComparisonMeasure) -> list[float]:
    """Return for each of `samples` the chance that its trial beats one of all by `measure`. Ties count half."""
    trial_count = sum(map(len, samples))
    return [float(ranks.mean() - 0.5) / trial_count for ranks in rank_trials(samples, measure)]


def rank_trials(samples: list[Sample], measure: ComparisonMeasure) -> list[Floats]:
    """Return the pooled rank of each trial in `samples`. The best trial has the highest rank.

    If `measure` is "evaluations", successful trials rank by evaluation count, and the others below them by value.
    """
    scores = np.concatenate([sample.maximized_scores for sample in samples])
    if measure == "evaluations":
        reached = np.concatenate([sample.reached_target for sample in samples])
        evaluations = np.concatenate([sample.evaluations for sample in samples])
        value_ranks = (
            compute_ranks(scores)
            if have_equal_attributes(samples, "kind", "goal", "target")
            else np.zeros(len(scores))
        )
        scores = np.where(reached, len(scores) + compute_ranks(-np.nan_to_num(evaluations)), value_ranks)
    return np.split(compute_ranks(scores), np.cumsum([len(sample) for sample in samples])[:-1])


def adjust_p_values_holm(p_values: Floats, test_count: int) -> Floats:
    """Return Holm-adjusted `p_values` for a family of `test_count` tests. Omitted tests count as p = 1."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * (test_count - np.arange(len(order))))
    return np.minimum(adjusted, 1)


def compute_ranks(scores: Floats) -> Floats:
    """Return the rank of each of `scores`, from 1 for the lowest. Equal scores get the mean of their ranks."""
    _, groups, sizes = np.unique(scores, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(sizes) - (sizes - 1) / 2)[groups]
    return ranks


def choose_pairs[Item](ranking: list[Item]) -> list[tuple[Item, Item]]:
    """Return the pairs of `ranking` to test: all of them or, if they are many, those with the first item."""
    if len(ranking) <= _MAX_VARIANTS_FOR_ALL_PAIRS:
        return list(combinations(ranking, 2))
    return [(ranking[0], other) for other in ranking[1:]]


def _choose_measure(a: Sample, b: Sample, measure: ComparisonMeasure) -> ComparisonMeasure:
    """Return "value" if neither `a` nor `b` reached their common target, and otherwise `measure`."""
    neither_reached = not (a.reached_target.any() or b.reached_target.any())
    return "value" if neither_reached and have_equal_attributes([a, b], "kind", "goal", "target") else measure


def _describe_test(
    a: Sample, b: Sample, measure: ComparisonMeasure, u: float, p: float, p_holm: float
) -> Json:
    effect = u / (len(a) * len(b))  # Vargha and Delaney's A.
    better, worse = (a, b) if effect >= 0.5 else (b, a)
    test = {
        "a": a.variant.name,
        "b": b.variant.name,
        "measure": measure,
        "u": u,
        "p": p,
        "effect": effect,
        "size": next(
            size for threshold, size in _EFFECT_SIZE_THRESHOLDS if max(effect, 1 - effect) >= threshold
        ),
        "p_holm": p_holm,
        "significant": p_holm < SIGNIFICANCE_LEVEL,
        "winner": better.variant.name if p_holm < SIGNIFICANCE_LEVEL else None,
    }
    return test | {"sentence": report_text.describe_test_result(better, worse, test)}


def have_equal_attributes(samples: list[Sample], *attribute_names: str) -> bool:
    return (
        len(
            {
                tuple(getattr(sample.variant, attribute_name) for attribute_name in attribute_names)
                for sample in samples
            }
        )
        <= 1
    )
