"""Computing time and storage as a server charges them, with one worker."""

import sqlite3
import time
from contextlib import closing

import pytest

from tests.support.api_client import create_host_client, create_member_client
from tests.support.server import Server, wait_until

SHORT_CONFIG = {"problem": {"kind": "onemax"}, "algorithm": {"population": 10}, "stop": {"generations": 3}}
LOCAL_SEARCH = {"kind": "hill_climb", "tries": 10_000}
# Its generation 1 takes minutes, inside one kernel.
SLOW_CONFIG = {
    "problem": {"kind": "queens", "n": 1000},
    "stop": {"seconds": 2},
    "algorithm": {"population": 1000, "local_search": LOCAL_SEARCH},
}
LARGE_CONFIG = {
    "problem": {"kind": "benchmark", "dimensions": 500},
    "algorithm": {"kind": "genetic", "population": 500},
    "stop": {"generations": 0},
}


@pytest.fixture(scope="module")
def single_worker_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("single") / "data", workers=1) as server:
        yield server
    assert "Traceback" not in server.log_path.read_text()
    assert "ERROR" not in server.log_path.read_text()


def submit_run(user, config):
    return f"/api/runs/{user.request_json('POST', '/api/runs', config)['id']}"


def get_used_seconds(user):
    return user.request_json("GET", "/api/me")["spent"]


def get_token_path(user):
    return f"/api/tokens/{user.request_json('GET', '/api/me')['id']}"


def test_slow_generation_is_charged_and_stopped_at_quota(single_worker_server):
    student = create_member_client(single_worker_server, seconds=1.5)
    run = single_worker_server.wait_until_inactive(submit_run(student, SLOW_CONFIG))
    assert (run["status"], run["generation"]) == ("paused", 0)
    assert "quota of 1.5 s" in run["error"]
    assert 1.5 <= get_used_seconds(student) < 3


def test_slow_generation_does_not_block_others_and_ends_on_revocation(single_worker_server):
    student = create_member_client(single_worker_server)
    path = submit_run(student, SLOW_CONFIG)
    wait_until(lambda: get_used_seconds(student) > 0.5)
    workers = [
        process
        for process in single_worker_server.get_child_processes()
        if "popen_loky" in " ".join(process.cmdline())
    ]
    for user in (create_member_client(single_worker_server), create_host_client(single_worker_server)):
        assert (
            single_worker_server.wait_until_inactive(submit_run(user, SHORT_CONFIG))["status"] == "finished"
        )
    assert single_worker_server.get(path)["status"] == "running"

    single_worker_server.request_json("DELETE", get_token_path(student))
    assert "revoked" in single_worker_server.wait_until_inactive(path)["error"]
    wait_until(lambda: not any(worker.is_running() for worker in workers))


def test_slow_evaluation_is_charged_and_stopped_at_quota(single_worker_server):
    student = create_member_client(single_worker_server, seconds=0.5, genes=10**7)
    problem = {"kind": "robots"}
    path = submit_run(create_host_client(single_worker_server), {"problem": problem, "paused": True})
    single_worker_server.wait_for_generation(path, 0)
    (genome,) = single_worker_server.get(f"{path}/generations/0?count=1")["genomes"]
    genomes = [[round(gene, 1) for gene in genome]] * 10_000
    response = student.post("/api/evaluate", json={"problem": problem, "genomes": genomes})
    assert (response.status_code, "quota of 0.5 s" in response.text) == (429, True)
    assert 0.5 <= get_used_seconds(student) < 3


def test_suspended_time_is_not_charged(single_worker_server):
    student = create_member_client(single_worker_server)
    path = submit_run(
        student, SHORT_CONFIG | {"problem": {"kind": "onemax", "length": 2000}, "stop": {"seconds": 0.8}}
    )
    single_worker_server.wait_for_generation(path, 1)
    processes = single_worker_server.get_child_processes()
    for process in processes:
        process.suspend()
    try:
        time.sleep(1.5)
    finally:
        for process in processes:
            process.resume()
    run = single_worker_server.wait_until_inactive(path)
    assert run["stop_reason"] == "seconds"
    assert 0.8 <= run["seconds"] < 0.9
    assert get_used_seconds(student) < 1.5


def test_deletion_frees_storage_quota(single_worker_server):
    student = create_member_client(single_worker_server, bytes=3_000_000)
    paths = []
    for _ in range(2):  # 2 MB each.
        paths.append(submit_run(student, LARGE_CONFIG))
        assert single_worker_server.wait_until_inactive(paths[-1])["status"] == "finished"
    responses = [
        student.post("/api/runs", json=SHORT_CONFIG),
        student.post("/api/experiments", json={"variants": {"a": SHORT_CONFIG}, "repeats": 1}),
        student.post(f"{paths[0]}/forks", json={"generation": 0}),
        student.post(f"{paths[0]}/continue"),
        student.post("/api/runs/import", content=student.get(f"{paths[0]}/run.evoscope").content),
    ]
    assert {(r.status_code, "3,000,000 stored bytes" in r.text) for r in responses} == {(429, True)}
    assert 3_000_000 < student.request_json("GET", "/api/me")["stored_bytes"] < 4_500_000
    assert (
        single_worker_server.wait_until_inactive(single_worker_server.submit_run(SHORT_CONFIG))["status"]
        == "finished"
    )

    student.request_json("DELETE", paths[0])
    assert single_worker_server.wait_until_inactive(submit_run(student, SHORT_CONFIG))["status"] == "finished"


def test_run_pauses_at_storage_quota(single_worker_server):
    run = single_worker_server.wait_until_inactive(
        submit_run(create_member_client(single_worker_server, bytes=200_000), SHORT_CONFIG | {"stop": {}})
    )
    assert (run["status"], "200,000 stored bytes" in run["error"]) == ("paused", True)


def test_step_counts_as_active_run(single_worker_server):
    student = create_member_client(single_worker_server, active_runs=0)
    path = submit_run(student, SHORT_CONFIG | {"paused": True})
    response = student.post(f"{path}/step")
    assert (response.status_code, "quota of 0 queued" in response.text) == (429, True)
    single_worker_server.request_json("PATCH", get_token_path(student), {"quota": {"active_runs": 1}})
    assert student.request_json("POST", f"{path}/step")["generation"] == 1


def test_uploads_are_charged_and_rejected_over_quota(single_worker_server):
    student = create_member_client(single_worker_server)
    run_file = student.get(f"{submit_run(student, SHORT_CONFIG | {'paused': True})}/run.evoscope").content
    large_body = {"problem": {"kind": "onemax", "length": 1000}, "genomes": [[0] * 1000] * 200}
    uploads = [
        ("/api/problems/tsp/import", {"content": b"0 0\n3 0\n3 4\n0 4\n"}),
        ("/api/evaluate", {"json": large_body}),
        ("/api/runs/import", {"content": run_file}),
    ]
    for path, body in uploads:
        before = get_used_seconds(student)
        assert student.post(path, **body).is_success
        assert get_used_seconds(student) > before, path
    single_worker_server.request_json("PATCH", get_token_path(student), {"quota": {"seconds": 0}})
    for path, body in uploads:
        response = student.post(path, **body)
        assert (response.status_code, "quota of 0 s" in response.text) == (429, True), path


def test_response_gene_count_is_limited(single_worker_server):
    path = single_worker_server.submit_run(
        {"problem": {"kind": "onemax", "length": 3000}, "algorithm": {"population": 1000}, "paused": True}
    )
    response = single_worker_server.client.get(f"{path}/generations/0")
    assert (response.status_code, "count=666" in response.text) == (422, True)
    assert len(single_worker_server.get(f"{path}/generations/0?first=990")["genomes"]) == 10
    assert len(single_worker_server.get(f"{path}/generations/0?genes=2")["genomes"]) == 1000


def test_usage_persists_across_restart_and_old_quota_gets_default_bytes(tmp_path):
    with Server(tmp_path / "data", workers=1) as server:
        student = create_member_client(server, runs=7)
        student.request_json(
            "POST", "/api/evaluate", {"problem": {"kind": "onemax", "length": 1}, "genomes": [[1]]}
        )
        used_seconds = get_used_seconds(student)
        server.stop()
        with closing(sqlite3.connect(server.data_directory / "runs.sqlite")) as db, db:
            db.execute("UPDATE people SET quota = json_remove(quota, '$.bytes')")  # As 0.1.0 stored it.
        server.start()
        user = student.request_json("GET", "/api/me")
        assert user["spent"] == used_seconds > 0
        assert (user["quota"]["runs"], user["quota"]["bytes"]) == (7, 500_000_000)
