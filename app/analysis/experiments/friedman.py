"""Friedman's and Nemenyi's tests of ranks across problems, as permutation tests."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from app.core.arrays import Floats

type RankTable = tuple[tuple[float, ...], ...]  # A row for each problem, and a column for each configuration.

_RESAMPLE_COUNT, _BATCH_SIZE = 9999, 1000


@dataclass(frozen=True)
class FriedmanResult:
    statistic: float
    p: float
    # Under the null hypothesis: each possible range of the rank sums, and the probability of at least that range.
    ranges: Floats
    range_p_values: Floats

    def get_pair_p_value(self, rank_sum_difference: float) -> float:
        """Return Nemenyi's p-value, which allows for all pairs, for `rank_sum_difference`."""
        return float(self.range_p_values[self.ranges.searchsorted(abs(rank_sum_difference))])


@lru_cache(maxsize=8)
def run_friedman_test(ranks: RankTable) -> FriedmanResult:
    """Test whether the columns of `ranks` differ, by permuting each row.

    The usual χ² approximation is wrong for few problems: it gives p = 0.046 to 4 wins out of 4, whose probability
    is 0.125. The result is exact for up to `_RESAMPLE_COUNT` permutations, and a seeded estimate beyond.
    """
    from scipy.stats import permutation_test  # See `mann_whitney.py`.

    table = np.array(ranks)
    centered = table - (table.shape[1] + 1) / 2
    # This form allows for ties. The denominator is the same for every permutation.
    scale = (table.shape[1] - 1) / ((centered**2).sum() or 1)

    def compute_statistics(*columns: Floats, axis: int) -> Floats:
        sums = np.stack([column.sum(axis) for column in columns])
        return np.where([True, False], scale * (sums**2).sum(0), np.ptp(sums, 0))

    # SciPy tests each slice along the first axis: the first gives Friedman's statistic, and the second the range.
    result = permutation_test(
        [np.stack([column, column]) for column in centered.T],
        compute_statistics,
        permutation_type="samples",
        vectorized=True,
        n_resamples=_RESAMPLE_COUNT,
        batch=_BATCH_SIZE,
        alternative="greater",
        axis=-1,
        rng=np.random.default_rng(0),
    )
    null_ranges = result.null_distribution[:, 1]
    if len(null_ranges) == _RESAMPLE_COUNT:  # A sample of the permutations must include the observed one.
        null_ranges = np.append(null_ranges, result.statistic[1])
    ranges, counts = np.unique(null_ranges, return_counts=True)
    p_values = counts[::-1].cumsum()[::-1] / len(null_ranges)
    return FriedmanResult(float(result.statistic[0]), float(result.pvalue[0]), ranges, p_values)
