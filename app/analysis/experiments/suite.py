"""The ranking of configurations across the problems of a suite."""

import numpy as np

from app.analysis.experiments.comparison import SIGNIFICANCE_LEVEL, Comparison, choose_pairs, compute_ranks
from app.analysis.experiments.friedman import FriedmanResult, RankTable
from app.analysis.experiments.report_text import format_p_value, join_names
from app.core.problem import Json

_MIN_PROBLEM_COUNT = 6  # With fewer, not even a win on each is significant for two configurations.


class SuiteRanking:
    """The caller runs Friedman's test on `rank_table` if there is one, and passes the result to `to_json`."""

    def __init__(self, names: list[str], comparisons: list[Comparison]) -> None:
        """`names` are the configurations, and `comparisons` compare them on each problem."""
        self._names = names
        # A problem counts once every configuration has a result on it. Rank 1 is the best.
        self.ranks_by_problem = [
            tuple(compute_ranks(-np.array([comparison.scores[name] for name in names])).tolist())
            if len(comparison.scores) == len(names)
            else None
            for comparison in comparisons
        ]
        self._rows = tuple(filter(None, self.ranks_by_problem))
        self.rank_table: RankTable | None = self._rows if len(self._rows) > 1 and len(names) > 1 else None

    def to_json(self, result: FriedmanResult | None) -> Json:
        """Return the mean ranks, the tests and a verdict, given `result` for `rank_table`."""
        problem_count = len(self._rows)
        rank_sums = dict(zip(self._names, np.sum(self._rows, 0).tolist(), strict=True)) if self._rows else {}
        ranking = sorted(rank_sums, key=rank_sums.__getitem__)
        tests, critical_difference = [], None
        if result:
            for a, b in choose_pairs(ranking):
                difference = rank_sums[b] - rank_sums[a]
                p = result.get_pair_p_value(difference)
                is_significant = max(p, result.p) < SIGNIFICANCE_LEVEL
                tests.append(
                    {
                        "a": a,
                        "b": b,
                        "difference": difference / problem_count,
                        "p": p,
                        "significant": is_significant,
                    }
                )
            if len(significant_ranges := result.ranges[result.range_p_values < SIGNIFICANCE_LEVEL]):
                critical_difference = significant_ranges[0] / problem_count
        return {
            "ranking": ranking,
            "mean_ranks": {name: rank_sums[name] / problem_count for name in ranking},
            "friedman": result and {"statistic": result.statistic, "p": result.p},
            "critical_difference": critical_difference,
            "tests": tests,
            "verdict": _describe_ranking(ranking, tests, problem_count, result),
        }

    def list_caveats(self) -> list[Json]:
        """Return the notes that concern the suite as a whole."""
        if len(self.ranks_by_problem) >= _MIN_PROBLEM_COUNT or len(self._names) < 2:
            return []
        text = (
            f"Each problem is one observation across the suite, so with fewer than {_MIN_PROBLEM_COUNT} "
            "even a variant that is first on all of them may not be significantly better."
        )
        return [{"kind": "few_problems", "text": text}]


def _describe_ranking(
    ranking: list[str], tests: list[Json], problem_count: int, result: FriedmanResult | None
) -> str:
    if result is None:
        return "There is nothing to rank until two variants have results on two problems."
    best_name, details = ranking[0], f"(Friedman test, {format_p_value(result.p)})"
    scope = f"Across {problem_count:,} problems"
    if result.p >= SIGNIFICANCE_LEVEL:
        return f"{scope}, the variants' ranks do not differ significantly {details}."
    if unbeaten_names := [test["b"] for test in tests if test["a"] == best_name and not test["significant"]]:
        is_tied = tests[0]["difference"] == 0
        return (
            f"{scope}, ranks differ {details}. {best_name} ranks {'joint ' if is_tied else ''}first, "
            f"but not significantly above {join_names(unbeaten_names, 'or')}."
        )
    return (
        f"{scope}, {best_name} beats {ranking[1] if len(ranking) == 2 else 'every other variant'} {details}."
    )
