import numpy as np
import pytest

from app.problems.onemax import OneMax


@pytest.mark.parametrize("length", [1, 127, 128, 129, 256, 1000])
def test_value_equals_count_of_ones(length):
    densities = np.linspace(0, 1, 5)[:, None]
    genomes = (np.random.default_rng(length).random((5, length)) < densities).astype(np.uint8)
    assert OneMax(length=length).evaluate_population(genomes).values.tolist() == genomes.sum(axis=1).tolist()
