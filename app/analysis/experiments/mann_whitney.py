"""SciPy's Mann-Whitney test, as a worker task."""

import math
from collections import defaultdict

import numpy as np

from app.core.arrays import Floats


def run_mann_whitney_tests(pairs: list[list[Floats]]) -> list[tuple[float, float]]:
    """Return U and the two-sided p-value for each pair of samples in `pairs`. If all scores are equal, p is 1."""
    # The import takes about a second, which in the web process would stall live frames.
    from scipy.stats import mannwhitneyu

    # A call costs far more than a test, so pairs share one if SciPy would choose the same method for each.
    groups = defaultdict(list)
    for index, (first, second) in enumerate(pairs):
        has_ties = len(np.union1d(first, second)) < len(first) + len(second)
        groups[len(first), len(second), has_ties].append(index)
    results = {}
    for indices in groups.values():
        statistics, p_values = mannwhitneyu(
            *(np.array([pairs[index][side] for index in indices]) for side in (0, 1)), axis=1
        )
        for index, u, p in zip(indices, statistics.tolist(), p_values.tolist(), strict=True):
            results[index] = u, 1.0 if math.isnan(p) else p
    return [results[index] for index in range(len(pairs))]
