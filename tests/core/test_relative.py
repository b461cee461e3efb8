"""Problems whose values are comparable only within a generation."""

import numpy as np
import pytest
from pydantic import ValidationError

from app.config import RunConfig, list_compatible_algorithms
from app.core.population import Population
from app.core.state import StepResult, build_next_state
from app.problems.onemax import OneMax


@pytest.fixture
def relative_onemax(monkeypatch):
    monkeypatch.setattr(OneMax, "relative", True)


def test_latest_best_replaces_higher_earlier_value():
    def build_step_result(*values):
        population = Population(np.array(values)[:, None], np.array(values), np.array(values))
        return StepResult(population, len(values), discarded=Population(*[np.array([99.0])] * 3))

    best = build_next_state(
        build_next_state(None, build_step_result(9.0, 1.0), 1.0, True), build_step_result(2.0, 3.0), 1.0, True
    ).best
    assert (best.genes.tolist(), best.value, best.generation) == ([3.0], 3.0, 1)


def test_best_so_far_searchers_are_incompatible(relative_onemax):
    compatible_kinds = list_compatible_algorithms(OneMax())
    assert "genetic" in compatible_kinds
    assert not {"random_search", "rmhc", "evolution_strategy"} & set(compatible_kinds)


@pytest.mark.parametrize(
    "settings",
    [
        *({"stop": {rule: 5}} for rule in ("target", "stall", "mean", "mean_stall")),
        {"edits": [{"generation": 2, "stop": {"stall": 5}}]},
        {"algorithm": {"islands": {}}},
        {"algorithm": {"catastrophe": {}}},
        {"algorithm": {"local_search": {"kind": "hill_climb"}}},
    ],
    ids=str,
)
def test_cross_generation_settings_are_rejected(relative_onemax, settings):
    base_config = {"problem": {"kind": "onemax"}, "algorithm": {}, "stop": {"generations": 3}}
    RunConfig.model_validate(base_config)
    with pytest.raises(ValidationError, match="values are relative to one generation"):
        RunConfig.model_validate(base_config | settings)
