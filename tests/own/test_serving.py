"""Custom problems on a real server."""

import re
from io import BytesIO
from zipfile import ZipFile

import pytest

from tests.support.paths import read_manual_page
from tests.support.server import Server, wait_until

MANUAL = read_manual_page("guide/own-problems.md")
RUCKSACK_SOURCE = re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1]
FAULTY_SOURCE = """
import os
from pathlib import Path

with Path(__file__).with_name("loaders").open("a") as loaders:
    print(os.getpid(), file=loaders)

@problem(bits(4), goal="max")
def broken(genes):
    return {}["missing"]

@problem(bits(4), goal="max")
def endless(genes):
    Path(__file__).with_name("looping").touch()
    while True:
        pass
"""
RUN_REQUEST = {"problem": {"kind": "rucksack"}, "seed": 1, "stop": {"generations": 20}}


@pytest.fixture(scope="module")
def problem_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "mine.py"
    path.write_text(RUCKSACK_SOURCE + FAULTY_SOURCE, encoding="utf-8-sig", newline="\r\n")
    return path


@pytest.fixture(scope="module")
def own_problem_server(problem_file):
    with Server(
        problem_file.with_name("data"), workers=1, problems=problem_file, code_seconds=2
    ) as running_server:
        wait_until(lambda: get_load_status(running_server) == "loaded")
        yield running_server


def get_load_status(server):
    return server.get("/healthz")["problems"]


def get_problem_version(server):
    response = server.client.post("/api/preview", json=RUN_REQUEST)
    return response.is_success and response.json()["config"]["problem"]["version"]


def save_and_wait_for_reload(file, server, source):
    before = get_problem_version(server)
    file.write_text(source, encoding="utf-8")
    wait_until(lambda: get_problem_version(server) not in (before, False))


def test_manual_example_is_listed_and_solved(own_problem_server, problem_file):
    entry = own_problem_server.get("/api/problems")[0]
    assert (entry["kind"], entry["group"], entry["goal"]) == ("rucksack", "Your own", "max")
    assert entry["schema"]["properties"]["capacity"]["default"] == 20
    assert entry["schema"] in own_problem_server.get("/api/schema")["properties"]["problem"]["oneOf"]
    assert "rucksack" in own_problem_server.client.get("/openapi.json").text
    path = own_problem_server.submit_run(RUN_REQUEST)
    best = own_problem_server.wait_until_inactive(path)["best"]
    assert best["text"] == "74 points"
    assert best["solution"]["genes"] in ([1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 1, 1, 1])
    assert len(own_problem_server.get(f"{path}/generations/3/explanation")["children"]) > 1
    assert own_problem_server.client.get(f"{path}/replay.html").is_success

    low_capacity_problem, genomes = {"kind": "rucksack", "capacity": 8}, [[1] + [0] * 7, [0] * 8]
    assert own_problem_server.request_json(
        "POST", "/api/evaluate", {"problem": low_capacity_problem, "genomes": genomes}
    )["values"] == [20, 0]
    exercise = {
        "problem": low_capacity_problem,
        "genomes": genomes,
        "crossover": {"kind": "none"},
        "mutation": {"kind": "none"},
    }
    children = own_problem_server.request_json("POST", "/api/operators/apply", exercise)["children"]
    assert sorted(child["value"] for child in children) == [0, 20]
    assert str(own_problem_server.process.pid) not in problem_file.with_name("loaders").read_text().split()


def test_error_fails_run_with_user_traceback(own_problem_server):
    run = own_problem_server.wait_until_inactive(
        own_problem_server.submit_run({"problem": {"kind": "broken"}})
    )
    assert run["status"] == "failed"
    assert run["error"].startswith("KeyError: 'missing' (mine.py, line ")
    assert 'return {}["missing"]' in run["error"]
    assert "app/own" not in run["error"]
    response = own_problem_server.client.post(
        "/api/evaluate", json={"problem": {"kind": "broken"}, "genomes": [[0] * 4]}
    )
    assert (response.status_code, response.json()["detail"]) == (424, run["error"])


def test_experiment_sweeps_a_setting_and_counts_failures(own_problem_server):
    sweep = [{"setting": "problem.capacity", "values": [0, 32]}]
    for design, best in [
        ({"base": RUN_REQUEST, "sweep": sweep}, [0, 106]),
        ({"variants": {"sound": RUN_REQUEST, "broken": {"problem": {"kind": "broken"}}}}, [74, None]),
    ]:
        started = own_problem_server.request_json(
            "POST", "/api/experiments", design | {"repeats": 2, "seed": 1}
        )
        experiment = own_problem_server.wait_until_inactive(f"/api/experiments/{started['id']}")
        assert [experiment["variants"][name]["runs"][0]["value"] for name in experiment["order"]] == best
    assert "KeyError: 'missing'" in experiment["variants"]["broken"]["errors"][0]["error"]


def test_infinite_loop_releases_worker(own_problem_server, problem_file):
    path = own_problem_server.submit_run({"problem": {"kind": "endless"}})
    wait_until(problem_file.with_name("looping").exists)
    assert own_problem_server.request_json("POST", f"{path}/cancel")["status"] == "cancelled"
    response = own_problem_server.client.post(
        "/api/evaluate", json={"problem": {"kind": "endless"}, "genomes": [[0] * 4]}
    )
    assert response.status_code == 424
    assert "stopped after 2 s" in response.json()["detail"]
    assert (
        own_problem_server.wait_until_inactive(own_problem_server.submit_run(RUN_REQUEST))["status"]
        == "finished"
    )


@pytest.mark.parametrize(
    ("problem", "field"),
    [
        ({"kind": "rucksack", "source": "print(1)"}, "problem.source"),
        ({"kind": "rucksack", "file": {"source": "print(1)"}}, "problem.file"),
        ({"kind": "rucksack", "version": "print(1)"}, "problem.version"),
        ({"kind": "rucksack", "version": []}, "problem.version"),
        ({"kind": "rucksack", "capacity": "print(1)"}, "problem.capacity"),
        ({"kind": "backpack"}, "problem.kind"),
    ],
)
def test_config_cannot_contain_code(own_problem_server, problem, field):
    response = own_problem_server.client.post("/api/runs", json={"problem": problem})
    assert (response.status_code, response.json()["detail"][0]["field"]) == (422, field)


def test_export_omits_source(own_problem_server):
    own_problem_server.wait_until_inactive(path := own_problem_server.submit_run(RUN_REQUEST))
    exported = own_problem_server.client.get(f"{path}/run.evoscope").content
    with ZipFile(BytesIO(exported)) as members:
        assert not any(b"WEIGHTS" in members.read(name) for name in members.namelist())
    imported = own_problem_server.client.post("/api/runs/import", content=exported).raise_for_status().json()
    assert own_problem_server.get(f"/api/runs/{imported['id']}/generations/7")["exact"]


def test_load_timeout_is_reported_until_file_is_fixed(own_problem_server, problem_file):
    problem_file.write_text("while True: pass")
    wait_until(lambda: get_load_status(own_problem_server) == "failed")
    assert "mine.py could not be loaded" in own_problem_server.client.post("/api/runs", json=RUN_REQUEST).text
    assert "mine.py could not be loaded" in own_problem_server.client.get("/").text
    save_and_wait_for_reload(problem_file, own_problem_server, RUCKSACK_SOURCE)
    assert (
        own_problem_server.wait_until_inactive(own_problem_server.submit_run(RUN_REQUEST))["best"]["value"]
        == 74
    )


def test_stored_run_keeps_source_after_file_change_or_deletion(own_problem_server, problem_file):
    original_run = own_problem_server.wait_until_inactive(path := own_problem_server.submit_run(RUN_REQUEST))
    save_and_wait_for_reload(
        problem_file, own_problem_server, RUCKSACK_SOURCE.replace("return genes", "return 1000 + genes")
    )
    assert (
        own_problem_server.wait_until_inactive(own_problem_server.submit_run(RUN_REQUEST))["best"]["value"]
        == 1074
    )
    assert (
        own_problem_server.wait_until_inactive(own_problem_server.submit_run(original_run["config"]))["best"]
        == original_run["best"]
    )
    assert own_problem_server.collect_stream_messages(path)[0]["picture"]["edition"] == "earlier"

    own_problem_server.stop()
    problem_file.unlink()
    del own_problem_server.environment["EVOSCOPE_PROBLEMS"]
    own_problem_server.start()
    assert "rucksack" not in [problem["kind"] for problem in own_problem_server.get("/api/problems")]
    assert {"scene", "frame", "history"} <= {
        message["type"] for message in own_problem_server.collect_stream_messages(path)
    }
    assert own_problem_server.get(f"{path}/generations/7")["exact"]
    fork = own_problem_server.request_json("POST", f"{path}/forks", {"generation": 5})
    assert own_problem_server.wait_until_inactive(f"/api/runs/{fork['id']}")["best"] == original_run["best"]
