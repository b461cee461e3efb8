import csv
import io

import numpy as np
import pytest

from app.config import RunConfig
from app.core.metrics import Metric
from app.engine.metrics import describe_metrics
from app.problems.onemax import OneMax
from tests.support.next_release import METRICS_PATCH, create_patched_server

CONFIG = {
    "problem": {"kind": "onemax", "length": 50},
    "algorithm": {"population": 10, "elites": 0},
    "seed": 1,
    "stop": {"generations": 40},
}


@pytest.fixture(scope="module")
def metric_server(tmp_path_factory):
    with create_patched_server(
        tmp_path_factory.mktemp("metrics") / "data", METRICS_PATCH, workers=1
    ) as server:
        yield server
    assert "Traceback" not in server.log_path.read_text()


@pytest.fixture(scope="module")
def run_path(metric_server):
    """A run whose algorithm declares its metric from generation 11 on."""
    run_path = metric_server.submit_run(CONFIG | {"stop": {"generations": 10}})
    metric_server.wait_until_inactive(run_path)
    metric_server.request_json(
        "POST", f"{run_path}/continue", {"algorithm": {"elites": 2}, "stop": CONFIG["stop"]}
    )
    metric_server.wait_until_inactive(run_path)
    return run_path


def test_run_describes_its_metrics(metric_server, run_path):
    assert metric_server.get(run_path)["metrics"] == [
        {"name": "ones", "title": "Ones in the population", "unit": "genes"},
        {"name": "elite_count", "title": "Elites", "unit": ""},
    ]


def test_metrics_are_columns_of_json_and_csv_history(metric_server, run_path):
    history = metric_server.get(f"{run_path}/history")
    np.testing.assert_allclose(history["ones"], 10 * np.array(history["mean"]))
    assert history["elite_count"] == [None] * 11 + [2] * 30
    rows = list(csv.DictReader(io.StringIO(metric_server.client.get(f"{run_path}/history?format=csv").text)))
    assert list(rows[0]) == list(history)
    assert ([float(row["ones"]) for row in rows], rows[0]["elite_count"]) == (history["ones"], "")
    assert max(metric_server.get(f"{run_path}/history?points=20")["ones"]) == max(history["ones"])


def test_metrics_are_in_frames_and_in_the_streamed_curve(metric_server, run_path):
    ones = metric_server.get(f"{run_path}/history")["ones"]
    for generation in (20, 21):  # A stored generation, and a recomputed one.
        frame = metric_server.get(f"{run_path}/generations/{generation}/frame")
        assert frame["metrics"] == {"ones": ones[generation], "elite_count": 2}
    (curve,) = (
        message for message in metric_server.collect_stream_messages(run_path) if message["type"] == "history"
    )
    assert curve["high"]["ones"] == ones


def test_metrics_persist_through_fork_export_and_import(metric_server, run_path):
    fork = f"/api/runs/{metric_server.request_json('POST', f'{run_path}/forks', {'generation': 15})['id']}"
    metric_server.wait_until_inactive(fork)
    file = metric_server.client.get(f"{fork}/run.evoscope").content
    imported = (
        metric_server.client.post("/api/runs/import", content=file).raise_for_status().headers["location"]
    )
    assert metric_server.get(f"{imported}/history") == metric_server.get(f"{run_path}/history")


@pytest.mark.parametrize("names", [["mean"], ["a,b"], ["twice", "twice"]])
def test_metric_name_must_be_unique_identifier(monkeypatch, names):
    monkeypatch.setattr(OneMax, "get_metrics", lambda _: tuple(Metric(name, "Title", len) for name in names))
    with pytest.raises(ValueError, match=names[0]):
        describe_metrics(RunConfig.model_validate(CONFIG))
