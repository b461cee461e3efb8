"""Server limits and user quotas: each rejection names its limit, and loses no data."""

import io
import re
import sqlite3
import zipfile
from contextlib import ExitStack, closing

import pytest
from fastapi.routing import APIRoute, iter_route_contexts
from websockets.exceptions import ConnectionClosed

from app.main import app
from app.settings import Settings
from app.web.request_parsing import ThreadedRoute
from tests.support.api_client import ApiClient, create_host_client, create_member_client
from tests.support.paths import ROOT
from tests.support.server import TIMEOUT_SECONDS, Server, wait_until

RUN_CONFIG = {"problem": {"kind": "onemax", "length": 100}, "algorithm": {"population": 10}, "seed": 1}
SHORT_CONFIG = RUN_CONFIG | {"stop": {"generations": 50}}
EXPERIMENT = {"variants": {"a": SHORT_CONFIG}, "repeats": 2}
LIMITS = {
    "max_disk_bytes": 2**20,
    "max_body_bytes": 2**19,
    "max_unpacked_bytes": 2**20,
    "max_genome_length": 500,
    "max_formula_length": 20,
    "max_sockets": 3,
    "max_sockets_each": 2,
}


@pytest.fixture(scope="module")
def limited_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("small") / "data", workers=1, **LIMITS) as server:
        yield server
    assert "Traceback" not in server.log_path.read_text()


def create_zip(size, member_name="sheet.xml"):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member_name, bytes(size))
    return data.getvalue()


def test_manual_lists_every_limit():
    table = (ROOT / "docs/guide/hosting.md").read_text("utf-8").partition("## Limits")[2]
    limits = {name for name in Settings.model_fields if re.match("max_|limit|retention|code_", name)}
    assert {name.lower() for name in re.findall(r"`EVOSCOPE_(\w+)`", table)} == limits


@pytest.mark.parametrize(
    ("path", "body", "status", "limit"),
    [
        ("runs", {"problem": {"kind": "onemax", "length": 501}}, 422, "GENOME_LENGTH"),
        ("evaluate", {"problem": {"kind": "onemax", "length": 501}, "genomes": []}, 422, "GENOME_LENGTH"),
        ("experiments", {"variants": {"a": {"problem": {"kind": "queens", "n": 501}}}}, 422, "GENOME_LENGTH"),
        ("runs", {"problem": {"kind": "function", "expression": "x+" * 10 + "x"}}, 422, "FORMULA_LENGTH"),
        ("preview", {"problem": {"kind": "regression", "target": "x+" * 10 + "x"}}, 422, "FORMULA_LENGTH"),
        ("runs", {"edits": [[]] * 40_000}, 413, "BODY_BYTES"),
        ("problems/tsp/import", create_zip(2**20 + 1), 422, "UNPACKED_BYTES"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_rejection_names_limit(limited_server, path, body, status, limit):
    response = limited_server.client.post(
        f"/api/{path}", **{"content" if isinstance(body, bytes) else "json": body}
    )
    assert (response.status_code, f"EVOSCOPE_MAX_{limit}" in response.text) == (status, True)


def test_run_file_manifest_size_is_limited(limited_server):
    max_bytes = 4 * LIMITS["max_body_bytes"]
    response = limited_server.client.post("/api/runs/import", content=create_zip(max_bytes + 1, "run.json"))
    assert (response.status_code, f"the limit is {max_bytes:,}" in response.text) == (422, True)


def test_large_runs_shorten_page_without_loss(limited_server):
    problem = {"kind": "tsp", "cities": 500, "names": ["é" * 200] * 500}
    config = {"problem": problem, "algorithm": {"population": 2}, "paused": True}
    paths = [limited_server.submit_run(config) for _ in range(4)]
    first = limited_server.get("/api/runs?problem=tsp")
    second = limited_server.get(f"/api/runs?problem=tsp&cursor={first['next']}")
    assert (len(first["items"]), second["next"]) == (3, None)
    assert [f"/api/runs/{run['id']}" for run in first["items"] + second["items"]] == paths[::-1]
    for path in paths:
        limited_server.client.delete(path)


def test_socket_limits_apply_per_user_and_globally_except_to_host(limited_server):
    first, second = create_member_client(limited_server), create_member_client(limited_server)
    runs = {
        client: client.request_json("POST", "/api/runs", RUN_CONFIG | {"paused": True})["id"]
        for client in (first, second)
    }
    link = first.request_json("PUT", f"/api/runs/{runs[first]}/link")["url"]

    def get_close_reason(sockets, client, path=None):
        socket = sockets.enter_context(
            client.connect_websocket(path or f"/api/runs/{runs.get(client, runs[first])}/stream")
        )
        try:
            socket.recv(TIMEOUT_SECONDS)
        except ConnectionClosed as closed:
            return closed.rcvd.code, re.search(r"EVOSCOPE_\w+", closed.rcvd.reason)[0]

    with ExitStack() as sockets:
        assert [get_close_reason(sockets, first) for _ in range(3)] == [
            None,
            None,
            (1013, "EVOSCOPE_MAX_SOCKETS_EACH"),
        ]
        assert [get_close_reason(sockets, second) for _ in range(2)] == [None, (1013, "EVOSCOPE_MAX_SOCKETS")]
        assert get_close_reason(sockets, ApiClient(limited_server), f"/api{link}/stream") == (
            1013,
            "EVOSCOPE_MAX_SOCKETS",
        )
        assert get_close_reason(sockets, create_host_client(limited_server)) is None
    with ExitStack() as sockets:
        wait_until(lambda: get_close_reason(sockets, first) is None)


def test_disk_limit_blocks_work_until_deletion(limited_server):
    finished_path, paced_path = (
        limited_server.submit_run(SHORT_CONFIG),
        limited_server.submit_run(RUN_CONFIG | {"stop": {}, "pace": 20}),
    )
    before = limited_server.wait_until_inactive(finished_path)
    endless_design = {"variants": {"a": RUN_CONFIG | {"stop": {"generations": 10**7}}}, "repeats": 1}
    experiment = (
        f"/api/experiments/{limited_server.request_json('POST', '/api/experiments', endless_design)['id']}"
    )
    unbounded_path = limited_server.submit_run(RUN_CONFIG | {"stop": {}})
    for path in (unbounded_path, paced_path, experiment):
        paused_job = limited_server.wait_until_inactive(path)
        assert (paused_job["status"], "EVOSCOPE_MAX_DISK_BYTES" in paused_job["error"]) == ("paused", True)

    file = limited_server.client.get(f"{finished_path}/run.evoscope").content
    responses = [
        limited_server.client.post("/api/runs", json=RUN_CONFIG | {"paused": True}),
        limited_server.client.post("/api/runs/import", content=file),
        limited_server.client.post("/api/experiments", json=EXPERIMENT),
        limited_server.client.post(f"{finished_path}/forks", json={"generation": 3}),
        *map(
            limited_server.client.post,
            (
                f"{finished_path}/continue",
                f"{unbounded_path}/resume",
                f"{unbounded_path}/step",
                f"{experiment}/resume",
            ),
        ),
    ]
    assert {(r.status_code, "EVOSCOPE_MAX_DISK_BYTES" in r.text) for r in responses} == {(429, True)}
    assert limited_server.get(finished_path) == before
    assert len(limited_server.get(f"{finished_path}/generations/7")["genomes"]) == 10

    assert limited_server.client.delete(unbounded_path).status_code == 204
    limited_server.wait_for_generation(
        paced_path, limited_server.request_json("POST", f"{paced_path}/resume")["generation"] + 2
    )
    limited_server.request_json("POST", f"{paced_path}/cancel")


def test_retention_deletes_only_old_idle_jobs(tmp_path):
    with Server(tmp_path / "data", workers=1) as server:
        old, renamed, active = map(
            server.submit_run, (SHORT_CONFIG, SHORT_CONFIG, RUN_CONFIG | {"stop": {}, "pace": 0.01})
        )
        experiment = f"/api/experiments/{server.request_json('POST', '/api/experiments', EXPERIMENT)['id']}"
        for path in (old, renamed, experiment):
            server.wait_until_inactive(path)
        server.wait_for_generation(active, 0)
        with closing(sqlite3.connect(server.data_directory / "runs.sqlite")) as db, db:
            for table in ("runs", "experiments"):
                db.execute(f"UPDATE {table} SET changed = changed - 31")
        server.request_json("PATCH", renamed, {"name": "Renamed"})
    assert Settings().retention_days is None
    with Server(tmp_path / "data", workers=1, retention_days=30) as server:
        wait_until(lambda: server.client.get(experiment).status_code == 404)
        assert [server.client.get(path).status_code for path in (old, renamed, active)] == [404, 200, 200]
        assert old.removeprefix("/api/") in server.log_path.read_text()


def test_replays_and_labs_charge_requesting_user(server):
    student = create_member_client(server)
    path = f"/api/runs/{student.request_json('POST', '/api/runs', SHORT_CONFIG)['id']}"
    server.wait_until_inactive(path)
    requests = [
        ("GET", f"{path}/generations/20/explanation", None),
        ("GET", f"{path}/schema?pattern=11&count=5", None),
        ("POST", "/api/evaluate", {"problem": RUN_CONFIG["problem"], "genomes": [[0] * 100]}),
        ("POST", "/api/wheel", {"values": [1, 2]}),
        ("POST", "/api/labs/shares", {"values": [1, 2], "selections": [{"kind": "roulette"}]}),
        ("POST", "/api/operators/apply", {"genomes": [[0, 1]]}),
    ]
    for request in requests:
        before = student.request_json("GET", "/api/me")["spent"]
        server.request_json(*request)
        assert student.request_json("GET", "/api/me")["spent"] == before
        student.request_json(*request)
        assert student.request_json("GET", "/api/me")["spent"] > before, request

    server.request_json(
        "PATCH", f"/api/tokens/{student.request_json('GET', '/api/me')['id']}", {"quota": {"seconds": 0}}
    )
    for method, url, body in [*requests, ("GET", f"{path}/generations/41", None)]:
        response = student.request(method, url, json=body)
        assert (response.status_code, "quota" in response.text) == (429, True), url
        server.request_json(method, url, body)
    for stored in ("", "/history", "/generations/50", "/run.evoscope", "/replay.html"):
        assert student.get(path + stored).status_code == 200


def test_json_bodies_are_validated_off_event_loop():
    routes = [context.original_route for context in iter_route_contexts(app.routes)]
    with_bodies = [route for route in routes if isinstance(route, APIRoute) and route.body_field]
    assert [route.path for route in with_bodies if not isinstance(route, ThreadedRoute)] == []


@pytest.mark.parametrize(
    ("problem", "field", "expected_text"),
    [
        ({"kind": "short_taps", "durations": []}, "problem.durations", "at least 1"),
        ({"kind": "regression", "x": [], "y": []}, "problem.x", "at least 2"),
    ],
)
def test_empty_instance_error_names_field(server, problem, field, expected_text):
    (error,) = server.client.post("/api/runs", json={"problem": problem}).json()["detail"]
    assert (error["field"], expected_text in error["msg"]) == (field, True)
