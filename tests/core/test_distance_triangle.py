import numpy as np
import pytest

from app.core.distance_triangle import get_triangle_pairs
from app.core.genomes import Reals
from app.core.random import create_rng


def test_pairs_join_each_row_with_every_lower_one():
    assert get_triangle_pairs(2, 4).tolist() == [[2, 0], [2, 1], [3, 0], [3, 1], [3, 2]]


@pytest.mark.parametrize("length", [1, 2, 13])
@pytest.mark.parametrize(("start", "stop"), [(1, 2), (1, 40), (17, 31)])
def test_real_triangle_equals_the_pairwise_distances_exactly(length, start, stop):
    genome = Reals(length, np.array([np.full(length, -1.0), np.arange(length) * 3.7]))
    genomes = genome.sample_genomes(40, create_rng(1, 0))
    expected = genome.compute_distances(genomes, get_triangle_pairs(start, stop))
    assert np.array_equal(genome.compute_triangle_distances(genomes, start, stop), expected)
