import pickle

import numpy as np
import pytest

from app.core.population import Population
from app.core.state import StepResult, build_next_state
from app.workers.tasks import pack_state


@pytest.mark.parametrize(
    ("dtype", "allele_count", "max_bytes_per_gene"),
    [(np.uint8, 2, 0.2), (np.uint8, 3, 1.1), (np.int32, 500, 2.1)],
)
def test_large_population_is_pickled_compactly_and_unchanged(dtype, allele_count, max_bytes_per_gene):
    genomes, values = np.random.default_rng(1).integers(0, allele_count, (301, 499), dtype), np.zeros(301)
    state = build_next_state(None, StepResult(Population(genomes, values, values), 301), 1.0, False)
    data = pickle.dumps(pack_state(state))
    copy = pickle.loads(data).content.population.genomes
    assert len(data) < max_bytes_per_gene * genomes.size
    assert copy.dtype == dtype
    assert np.array_equal(copy, genomes)
