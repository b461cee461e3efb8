"""The expected number of trials that cumulative selection needs to find a text."""

from typing import Any

import numpy as np

from app.core.arrays import Floats


def compute_expected_trials(length: int, alphabet_size: int, offspring_count: int) -> float:
    """Return the expected trial count of a (1, `offspring_count`) strategy with mutation rate 1/`length`.

    The parent's match count is a Markov chain. Trials are counted up to the first exact match.
    """
    rate = min(1 / length, 0.5)
    losses, gains = (
        _compute_binomial_pmfs(length, rate),
        _compute_binomial_pmfs(length, rate / (alphabet_size - 1)),
    )
    # Row k: the distribution of a mutant's score if its parent has k matches. The last row is a random text.
    score_distributions = [
        np.convolve(losses[match_count][::-1], gains[length - match_count]) for match_count in range(length)
    ]
    cdf = np.cumsum(
        [*score_distributions, _compute_binomial_pmfs(length, 1 / alphabet_size)[length]], axis=1
    ).clip(max=1)[:, :-1]
    transition_matrix = np.diff(cdf**offspring_count, prepend=0)
    trials = (cdf[:, -1:] ** np.arange(offspring_count)).sum(axis=1)  # Each is made if all before it failed.
    remaining_trials = np.linalg.solve(np.eye(length) - transition_matrix[:-1], trials[:-1])
    return float(trials[-1] + transition_matrix[-1] @ remaining_trials)


def _compute_binomial_pmfs(max_trials: int, probability: float) -> list[Floats]:
    """Return the binomial PMF with success `probability` for each trial count from 0 to `max_trials`."""
    tables: list[Any] = [np.ones(1)]
    for _ in range(max_trials):
        tables.append(np.convolve(tables[-1], [1 - probability, probability]))
    return tables
