import math

import numpy as np
import pytest

from app.core.random import create_rng
from app.operators.multiobjective.decomposition import (
    Scalarization,
    replace_neighbors,
    sample_mates,
    score_subproblems,
)
from app.operators.multiobjective.directions import build_reference_directions, find_neighborhoods


@pytest.mark.parametrize(
    ("method", "expected"), [("WEIGHTED_SUM", 2), ("TCHEBYCHEFF", 6), ("PBI", 14 / math.sqrt(2))]
)
def test_worked_scores(method, expected):
    points, weights = np.array([[1.0, 3], [math.nan, math.nan]]), np.full((2, 2), 0.5)
    assert score_subproblems(points, weights, Scalarization[method].value, 5.0) == pytest.approx(
        [expected, math.inf]
    )


def test_mates_are_distinct_and_local_where_drawn():
    is_local = np.arange(200) % 2 == 0
    pairs = sample_mates(find_neighborhoods(2, 200, 3), is_local, create_rng(1, 0)).reshape(-1, 2)
    offsets = np.abs(pairs - np.arange(200)[:, None]).max(axis=1)
    assert (pairs[:, 0] != pairs[:, 1]).all()
    assert offsets[is_local].max() <= 2
    assert offsets[~is_local].max() > 100


@pytest.mark.parametrize(("violation", "max_replacements", "expected"), [(0, 2, 2), (0, 9, 3), (1, 9, 0)])
def test_child_replaces_a_limited_number_of_worse_neighbors(violation, max_replacements, expected):
    points, violations = np.repeat([[1.0, 1], [2, 2]], 5, axis=0), np.zeros(10)
    points[7], violations[7] = 0.5, violation
    weights, neighborhoods = build_reference_directions(2, 5), find_neighborhoods(2, 5, 3)
    scores = score_subproblems(points, weights, 0, 0.0)
    survivors = replace_neighbors(
        points, violations, scores, weights, neighborhoods, 0, 0.0, max_replacements, create_rng(1, 0)
    )
    assert survivors[survivors != np.arange(5)].tolist() == [7] * expected
    assert survivors[[0, 4]].tolist() == [0, 4]
