import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.paths import read_manual_page
from tests.support.server import Server

CONFIG = {"problem": {"kind": "onemax", "length": 4}, "algorithm": {"kind": "external"}}
BATCHES = [[[0, 0, 0, 1], [0, 1, 1, 0]], [[1, 1, 1, 0]], [[0, 0, 0, 0], [1, 0, 0, 0], [1, 0, 1, 0]]]


def post_batch(server, path, genomes, **fields):
    return server.client.post(f"{path}/evaluations", json={"genomes": genomes} | fields)


def start_with_batches(server, **stop):
    path = server.submit_run(CONFIG | {"stop": stop})
    return path, [post_batch(server, path, batch).json() for batch in BATCHES]


def test_batches_are_evaluated_counted_and_rewound(server):
    path, replies = start_with_batches(server, target=4)
    assert [(reply["values"], reply["evaluations"], reply["status"]) for reply in replies] == [
        ([1, 2], 2, "paused"),
        ([3], 3, "paused"),
        ([0, 1, 2], 6, "paused"),
    ]
    run = server.get(path)
    assert (run["best"]["genome"], run["waiting_for"]) == ([1, 1, 1, 0], "genomes")
    assert server.get(f"{path}/history")["best"] == [2, 3, 2]
    for generation, batch in enumerate(BATCHES):
        stored = server.get(f"{path}/generations/{generation}")
        assert (sorted(stored["genomes"]), stored["exact"]) == (sorted(batch), True)
    assert post_batch(server, path, [[1, 1, 1, 1]]).json()["stop_reason"] == "target"
    assert server.get(path)["waiting_for"] is None
    assert post_batch(server, path, BATCHES[0]).status_code == 409


def test_rejected_batches_are_not_counted(server):
    path, _ = start_with_batches(server, evaluations=8)
    response = post_batch(server, path, BATCHES[2])
    assert (response.status_code, "Only 2 of the 8" in response.text) == (422, True)
    response = post_batch(server, path, [[0, 0, 0, 0], [0, 2, 0, 0]])
    assert (response.status_code, "genomes.1" in response.text) == (422, True)
    assert post_batch(server, path, []).status_code == 422
    assert post_batch(server, path, BATCHES[0], generation=2).status_code == 409
    assert server.client.post(f"{path}/resume").status_code == 409
    reply = post_batch(server, path, BATCHES[0], generation=3).json()
    assert (reply["evaluations"], reply["status"]) == (8, "finished")


def test_concurrent_batches_do_not_pass_the_budget(server):
    path = server.submit_run(CONFIG | {"stop": {"evaluations": 7}})
    with ThreadPoolExecutor(6) as executor:
        statuses = executor.map(lambda _: post_batch(server, path, BATCHES[0]).status_code, range(6))
        assert sorted(statuses) == [200] * 3 + [422] * 3
    assert server.get(path)["evaluations"] == 6


def test_fork_continue_and_import(server):
    path, _ = start_with_batches(server, evaluations=6)
    fork = server.request_json("POST", f"{path}/forks", {"generation": 1})
    assert post_batch(server, f"/api/runs/{fork['id']}", [[1, 1, 1, 1]]).json()["evaluations"] == 4
    content = server.client.get(f"{path}/run.evoscope").raise_for_status().content
    imported = server.client.post("/api/runs/import", content=content).raise_for_status().json()
    assert server.get(f"/api/runs/{imported['id']}/generations/1")["genomes"] == BATCHES[1]
    server.request_json("POST", f"{path}/continue", {"stop": {"evaluations": 9}})
    assert post_batch(server, path, BATCHES[0]).json()["generation"] == 3


def test_batches_survive_a_crash(tmp_path):
    with Server(tmp_path / "data", workers=1) as server:
        path, _ = start_with_batches(server, generations=9)
        server.kill()
        server.start()
        assert post_batch(server, path, BATCHES[1]).json()["evaluations"] == 7
        assert server.get(f"{path}/generations/1")["genomes"] == BATCHES[1]


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [("/api/experiments", {"variants": {"a": CONFIG}}, 422), ("evaluations", {"genomes": BATCHES[0]}, 409)],
)
def test_only_an_external_run_takes_genomes(server, route, body, status):
    if route == "evaluations":
        route = f"{server.submit_run({'problem': CONFIG['problem'], 'paused': True})}/evaluations"
    response = server.client.post(route, json=body)
    assert (response.status_code, "external" in response.text) == (status, True)


def test_manual_example_reaches_its_target(server, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    namespace = {}
    exec(
        re.search(r"```python\n(.*?)```", read_manual_page("guide/external-algorithms.md"), re.DOTALL)[1],
        namespace,
    )
    random.seed(1)
    run_id = namespace["climb"](server.url, server.key)
    assert server.get(f"/api/runs/{run_id}")["stop_reason"] == "target"
