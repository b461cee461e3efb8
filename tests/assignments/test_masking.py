from itertools import permutations, product

import numpy as np
import pytest

from app.assignments.masking import mask_genomes
from app.core.genomes import Bits, Integers, Permutation, Reals


@pytest.mark.parametrize(
    ("genome", "rows"),
    [
        (Bits(6), list(product((0, 1), repeat=6))),
        (Integers(3, -2, 2), list(product(range(-2, 3), repeat=3))),
        (Permutation(5), list(permutations(range(5)))),
    ],
)
def test_mask_is_a_bijection_that_differs_between_trials(genome, rows):
    first, second = (mask_genomes(genome, genome.from_json(rows), 2**40 + 1, index) for index in (0, 1))
    assert first.dtype == genome.dtype
    assert sorted(map(tuple, first.tolist())) == rows
    assert (first != second).any()


def test_reals_stay_in_bounds_and_keep_their_cyclic_differences():
    genome = Reals(3, np.array([[-5.0, 0, 2], [5, 1, 2]]))
    genomes = np.linspace(*genome.bounds, 11)
    masked = mask_genomes(genome, genomes, 7, 0)
    assert [genome.get_validation_error(genes) for genes in masked] == [None] * 11
    assert np.diff(masked[:, 0]) % 10 == pytest.approx(1)
    assert (masked[:, :2] != genomes[:, :2]).all()
