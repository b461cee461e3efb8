import io
from dataclasses import replace

import numpy as np
import pytest

from app.config import RunConfig
from app.engine import serialization
from app.engine.loop import SliceBudget, advance_run
from app.engine.simulated_ratings import add_simulated_ratings
from app.problems import PROBLEMS
from app.runs.archive.reader import ArchiveReader
from app.runs.archive.writer import ArchiveWriter
from app.runs.models import Run
from app.settings import Settings

PRESETS = [(kind, preset.name) for kind, problem in PROBLEMS.kinds.items() for preset in problem.presets]


@pytest.mark.parametrize(("kind", "preset"), PRESETS)
def test_every_preset_imports_and_renders_without_auxiliary_state(kind, preset):
    config = RunConfig.model_validate({"problem": {"kind": kind}, "preset": preset, "seed": 1})
    config = add_simulated_ratings(config, 2)
    result = advance_run(config, None, SliceBudget(generations=2))
    file = io.BytesIO()
    writer = ArchiveWriter(file, config.algorithm)
    writer.add_history(result.records)
    writer.add_snapshot(result.state, result.elapsed_seconds)
    writer.finish_archive(replace(Run.from_config(config), status="finished"))

    reader = ArchiveReader(file, Settings())
    assert np.concatenate(list(reader.read_history())).tobytes() == result.records.tobytes()
    (state,) = reader.read_states()
    assert reader.config.to_json() == config.to_json()
    assert np.array_equal(state.population.genomes, result.state.population.genomes)
    assert serialization.serialize_frame(config.problem, state, 0)[
        "best"
    ] == serialization.serialize_best_value(config.problem, result.state)
