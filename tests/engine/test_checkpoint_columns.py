"""Checkpoints of release 0.1.0, which had no columns, resume with the same results."""

import io

import numpy as np
import pytest

from app.config import RunConfig
from app.engine import checkpoints
from app.engine.loop import SliceBudget, advance_run
from tests.support.optimizers import build_config

ADAPTIVE = {"kind": "genetic", "self_adaptation": {}, "mutation": {"kind": "reorder"}}


@pytest.mark.parametrize(
    ("problem", "algorithm", "old_keys"),
    [
        (
            "onemax",
            ADAPTIVE,
            {
                "gene_order": "add_on.orders",
                "crossover_factor": "add_on.crossover_factors",
                "mutation_factor": "add_on.mutation_factors",
            },
        ),
        ("benchmark", {"kind": "evolution_strategy"}, {"step_size": "strengths"}),
        (
            "onemax",
            {"kind": "messy", "template": "random", "blocks": 50, "population": 20},
            {"chromosome": "messy.chromosomes"},
        ),
        ("maze", {"kind": "genetic", "population": 20}, {}),
    ],
)
def test_checkpoint_without_columns_resumes(problem, algorithm, old_keys):
    config = RunConfig.model_validate(
        {"problem": {"kind": problem}, "algorithm": algorithm, "seed": 1, "stop": {}}
    )
    state = advance_run(config, None, SliceBudget(4)).state
    arrays = np.load(io.BytesIO(checkpoints.to_bytes(state)))
    old_arrays = {key: array for key, array in arrays.items() if not key.startswith(("column.", "version"))}
    for name, key in old_keys.items():
        np.testing.assert_array_equal(old_arrays[f"memory.{key}"], state.population.columns[name])
    buffer = io.BytesIO()
    np.savez(buffer, **old_arrays)

    resumed = advance_run(config, checkpoints.from_bytes(buffer.getvalue()), SliceBudget(3)).state.population
    expected = advance_run(config, state, SliceBudget(3)).state.population
    assert expected.columns
    np.testing.assert_equal(
        (resumed.genomes, resumed.fitness, resumed.columns),
        (expected.genomes, expected.fitness, expected.columns),
    )


def test_only_floats_that_repeat_are_compressed():
    config = build_config({"kind": "benchmark", "dimensions": 30}, {"population": 50})
    for generation_count, is_compressed in ((1, False), (100, True)):
        state = advance_run(config, None, SliceBudget(generation_count)).state
        stored = checkpoints.to_bytes(state)
        assert (len(stored) < state.population.genomes.nbytes) == is_compressed
        np.testing.assert_array_equal(
            checkpoints.from_bytes(stored).population.genomes, state.population.genomes
        )
