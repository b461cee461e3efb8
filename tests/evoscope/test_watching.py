"""The messages of the widget. tests/browser/test_tutorial.py shows them in a real notebook."""

import json

import pytest

import evoscope as evo
from evoscope import _widget, watching

ONEMAX = {"kind": "onemax", "length": 30}


@pytest.fixture
def widgets(monkeypatch):
    displayed_widgets = []
    monkeypatch.setattr(watching, "is_in_notebook", lambda: True)
    monkeypatch.setattr(_widget, "display", displayed_widgets.append)
    return displayed_widgets


def test_watch_needs_a_notebook():
    with pytest.raises(RuntimeError, match="In a script, use solve"):
        evo.watch(ONEMAX)


def test_replay_is_a_bounded_sample_of_the_run(widgets, monkeypatch):
    monkeypatch.setattr(_widget, "_MAX_FRAME_COUNT", 8)
    monkeypatch.setattr(watching.time, "sleep", lambda _seconds: None)
    settings = {"stop": {"generations": 25}, "seed": 1}
    result = evo.watch(ONEMAX, pace=10, **settings)
    assert result.history["mean"].tolist() == evo.solve(ONEMAX, **settings).history["mean"].tolist()
    snapshot = json.loads(widgets[0].snapshot)
    history, status = snapshot["messages"]
    assert [frame["generation"] for frame in snapshot["frames"]] == [0, 4, 8, 12, 16, 20, 24, 25]
    assert (history["low"]["mean"], status["run"]["status"]) == (result.history["mean"].tolist(), "finished")


def test_last_frame_has_a_picture_of_each_solution(widgets):
    @evo.problem(evo.bits(6), goal=["max", "min"], describe=lambda genes: str(genes.tolist()))
    def conflict(genes):
        return genes.sum(), genes[:3].sum()

    result = evo.watch(conflict, algorithm={"population": 8}, stop={"generations": 2}, seed=1, pace=None)
    sample = json.loads(widgets[0].snapshot)["frames"][-1]["add_ons"]["front"]
    texts = [picture["text"] for picture in sample["pictures"]]
    assert len(texts) == 8
    assert sorted(texts[: len(result.front)]) == sorted(map(str, result.front.genomes.tolist()))


def test_automatic_pace_finishes_a_long_run_quickly(widgets, monkeypatch):
    sleep_durations = []
    monkeypatch.setattr(watching.time, "monotonic", lambda: 0)
    monkeypatch.setattr(watching.time, "sleep", sleep_durations.append)
    evo.watch(ONEMAX, algorithm={"population": 10}, stop={"generations": 500})
    assert sleep_durations[0] == 1 / 8
    assert 8 < sum(sleep_durations) < 12


def test_failure_is_shown_and_raised(widgets):
    @evo.problem(evo.bits(4), goal="max")
    def faulty(genes):
        raise ValueError("no licence")

    with pytest.raises(evo.UserCodeError):
        evo.watch(faulty)
    run = json.loads(widgets[0].snapshot)["messages"][-1]["run"]
    assert run["status"] == "failed"
    assert run["error"].startswith("ValueError: no licence")
