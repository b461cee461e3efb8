import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.engine import checkpoints
from app.engine.loop import SliceBudget, advance_run
from app.engine.serialization import serialize_frame
from tests.support.optimizers import build_config, iter_explanations, run_to_end

KIND = {"kind": "umda"}
ONEMAX = {"kind": "onemax", "length": 20}


@pytest.mark.parametrize(("goal", "sign"), [("min", 1), ("max", -1)])
def test_explanation_rebuilds_the_model_and_every_child(goal, sign):
    problem = {"kind": "function", "expression": "sqrt(x) - 2", "bits": 10, "goal": goal}
    for explanation in iter_explanations(problem, KIND | {"population": 10}):
        ranked = sorted(
            explanation["adults"], key=lambda one: np.inf if one["value"] is None else sign * one["value"]
        )
        expected = np.mean([parent["genome"] for parent in ranked[:3]], axis=0).clip(0.1, 0.9)
        for child in explanation["children"]:
            plan = child["plan"]["sampling"]
            assert plan["probabilities"] == expected.tolist()
            assert child["genome"] == (plan["draws"] < expected).tolist()


@settings(max_examples=15)
@given(size=st.integers(1, 7), length=st.integers(1, 9), limit=st.integers(1, 30), seed=st.integers(0, 1000))
def test_any_size_holds_the_budget_and_resumes(size, length, limit, seed):
    config = build_config(ONEMAX | {"length": length}, KIND | {"population": size}, seed, evaluations=limit)
    complete, first = advance_run(config, None, SliceBudget()), advance_run(config, None, SliceBudget(2))
    resumed = advance_run(config, checkpoints.from_bytes(checkpoints.to_bytes(first.state)), SliceBudget())
    assert complete.records["evaluations"].tolist() == [*range(size, limit, size), limit]
    assert checkpoints.to_bytes(resumed.state) == checkpoints.to_bytes(complete.state)
    assert complete.state.best.value == complete.state.best.genes.sum()


def test_margins_let_a_lost_allele_return():
    problem, small = ONEMAX | {"length": 60}, KIND | {"population": 10}
    assert run_to_end(problem, small, target=60, generations=1000).stop_reason == "target"
    state = run_to_end(problem, small | {"margins": False}, generations=100).state
    probabilities = serialize_frame(build_config(problem, small).problem, state, 0.0)["add_ons"][
        "probabilities"
    ]
    assert set(probabilities) == {0, 1}
    assert probabilities.sum() == state.statistics.best < 60
