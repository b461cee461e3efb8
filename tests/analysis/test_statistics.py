from itertools import combinations

import numpy as np
import pytest

from app.analysis.statistics import compute_diversity, count_duplicates
from app.config import RunConfig
from app.core.genomes import Bits
from app.core.population import compute_statistics
from app.engine.loop import SliceBudget, advance_run


def test_summary_matches_numpy_and_ignores_nan():
    values = np.array([3.0, np.nan, -1.0, 8.0])
    assert compute_statistics(values, -1.0) == pytest.approx(
        (2, -1, np.nanmean(values), 8, np.nanstd(values), 1)
    )


def test_diversity_of_a_small_population_is_exact():
    genomes = np.array([[0, 0, 0, 0], [0, 0, 1, 1], [1, 1, 1, 1]], np.uint8)
    assert compute_diversity(genomes, Bits(4)) == pytest.approx((2 + 4 + 2) / 3 / 4)


def test_sampled_diversity_approximates_pairwise_mean():
    config = RunConfig.model_validate({"problem": {"kind": "onemax"}, "algorithm": {}, "seed": 1})
    genomes = advance_run(config, None, SliceBudget(12)).state.population.genomes
    exact = np.mean([(a != b).mean() for a, b in combinations(genomes, 2)])
    assert compute_diversity(genomes, config.problem.genome) == pytest.approx(exact, rel=0.15)


def test_rotated_or_reversed_tour_is_a_clone():
    problem = {"kind": "tsp", "points": [[0, 0], [5, 1], [3, 7], [9, 2], [4, 4]]}
    genome = RunConfig.model_validate({"problem": problem}).problem.genome
    tours = np.array([[0, 1, 2, 3, 4], [2, 3, 4, 0, 1], [4, 3, 2, 1, 0], [0, 2, 1, 3, 4]], np.int32)
    assert (compute_diversity(tours[:3], genome), count_duplicates(tours, genome)) == (0, 2)
    assert compute_diversity(tours[2:], genome) == pytest.approx(2 / 5)
