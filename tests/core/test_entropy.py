import numpy as np
import pytest

from app.core.entropy import compute_entropy
from app.core.genomes import Bits, Integers, Reals
from app.core.random import create_rng
from app.representations.cities import Cities
from app.representations.tour import Tour
from tests.support.operator_cases import get_genome_specs

TOUR = Tour(4, Cities.from_matrix(1 - np.eye(4)))


@pytest.mark.parametrize(
    ("genome", "rows", "expected"),
    [
        (Bits(3), [[0, 0, 1], [1, 0, 1], [0, 0, 1], [1, 0, 0]], 1 + 0 + 0.811278),
        (Integers(1, -(10**9), 10**9), [[-(10**9)], [0], [10**9], [10**9]], 1.5),
        (Reals(2, np.array([[0.0, 2], [32, 2]])), [[0, 2], [0.9, 2], [31.5, 2], [32, 2]], 1),
        (TOUR, [[0, 1, 2, 3], [2, 1, 0, 3]], 0),
    ],
)
def test_entropy_matches_worked_values(genome, rows, expected):
    assert compute_entropy(genome, genome.from_json(rows)) == pytest.approx(expected, abs=1e-6)


def test_distances_are_symmetric_fractions_and_clones_have_no_entropy():
    pairs = np.array(list(np.ndindex(5, 5)))
    for genome in get_genome_specs():
        genomes = genome.sample_genomes(5, create_rng(1, 0))
        distances = genome.compute_distances(genomes, pairs).reshape(5, 5)
        np.testing.assert_allclose(distances, distances.T)
        assert not distances.diagonal().any()
        assert 0 <= distances.min() <= distances.max() <= 1
        assert (compute_entropy(genome, genomes) > 0) == distances.any()
        assert compute_entropy(genome, genomes[[0, 0, 0]]) == 0
