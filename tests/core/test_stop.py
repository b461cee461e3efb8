import math

import numpy as np
import pytest

from app.config import RunConfig
from app.core.population import Population
from app.core.state import StepResult, build_next_state
from app.core.stop import StopCriteria
from app.engine.loop import SliceBudget, advance_run


def find_stop_point(stop, generations, sign=1.0):
    """Return the generation and reason at which `stop` ends a run of `generations`, at 1 s per generation."""
    state = None
    for values in np.array(generations, float):
        population = Population(np.zeros((len(values), 1)), values, values)
        state = build_next_state(state, StepResult(population, len(values)), sign)
        if reason := StopCriteria(**stop).get_stop_reason(state, sign, state.generation):
            return state.generation, reason
    return None


RISING_VALUES = [[0, 2], [1, 5], [4, 4], [3, 5], [4, 9], [8, 8]]


@pytest.mark.parametrize(
    ("stop", "expected"),
    [
        ({}, None),
        ({"generations": 0}, (0, "generations")),
        ({"generations": 1}, (1, "generations")),
        ({"evaluations": 6}, (2, "evaluations")),
        ({"evaluations": 7}, (3, "evaluations")),
        ({"seconds": 2.5}, (3, "seconds")),
        ({"target": 5}, (1, "target")),
        ({"target": 6}, (4, "target")),
        ({"target": 6, "tolerance": 1}, (1, "target")),
        ({"mean": 4}, (2, "mean")),
        ({"deviation": 0.5}, (2, "deviation")),
        ({"stall": 2}, (3, "stall")),
        ({"stall": 3}, None),
        ({"mean_stall": 1}, (3, "mean_stall")),
        ({"target": 9, "generations": 2}, (2, "generations")),
        ({"target": 9, "generations": 4}, (4, "target")),
    ],
)
@pytest.mark.parametrize("sign", [1.0, -1.0])
def test_each_rule_stops_run_for_both_goals(stop, expected, sign):
    stop = {name: sign * value if name in ("target", "mean") else value for name, value in stop.items()}
    assert find_stop_point(stop, sign * np.array(RISING_VALUES), sign) == expected


def test_mean_stall_detects_noise_but_not_trend():
    means = [50, 40, 30, 20, 30, 40, 40.5, 39.5, 40.2, 40]
    assert find_stop_point({"mean_stall": 3}, [[mean - 1, mean + 1] for mean in means]) == (8, "mean_stall")


def test_mean_stall_ignores_slow_increase():
    assert find_stop_point({"mean_stall": 2}, [[0, 100 + step] for step in range(9)]) is None


def test_nan_values_do_not_reach_target():
    generations = [[math.nan, math.nan], [math.nan, 1]]
    assert find_stop_point({"target": 0}, generations) == (1, "target")
    assert find_stop_point({"mean": 0}, generations) == (1, "mean")


def run_until_stop(stop):
    config = {"problem": {"kind": "onemax"}, "algorithm": {}, "seed": 1, "stop": stop}
    return advance_run(RunConfig.model_validate(config), None, SliceBudget(3000))


@pytest.mark.parametrize("limit", [0, 1, 2])
def test_generation_limit_is_exact(limit):
    assert list(run_until_stop({"generations": limit}).records["generation"]) == list(range(limit + 1))


def test_target_generation_is_last_record():
    best = run_until_stop({"target": 80}).records["best"]
    assert best[-1] >= 80 > best[:-1].max()


def test_mean_stall_stops_converged_run_despite_mutation_noise():
    result = run_until_stop({"mean_stall": 100})
    assert (result.stop_reason, result.state.best.value) == ("mean_stall", 96)
    assert result.records["mean"][-100:].std() > 0
