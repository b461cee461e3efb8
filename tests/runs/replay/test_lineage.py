import numpy as np
import pytest

from app.config import RunConfig
from app.engine.loop import compute_next_state
from app.runs.replay import lineage


@pytest.mark.parametrize("max_trace_bytes", [0, 4000, 2**20])
def test_traces_come_newest_first_under_any_memory_limit(monkeypatch, max_trace_bytes):
    monkeypatch.setattr(lineage, "_MAX_TRACE_BYTES", max_trace_bytes)
    edits = [{"generation": 6, "algorithm": {"population": 8}}]
    problem = {"kind": "onemax", "length": 20}
    config = RunConfig.model_validate({"problem": problem, "algorithm": {"population": 10}, "edits": edits})
    states = [compute_next_state(config, config.get_phase(0), None)]
    for generation in range(1, 14):
        states.append(compute_next_state(config, config.get_phase(generation), states[-1]))
    steps = list(lineage.iter_traces_in_reverse(config, states[2], 13, "first"))
    assert [state.generation for state, _ in steps] == list(range(13, 2, -1))
    for state, trace in steps:
        assert np.array_equal(trace.before.genomes, states[state.generation - 1].population.genomes)
        assert np.array_equal(trace.after.genomes, states[state.generation].population.genomes)
