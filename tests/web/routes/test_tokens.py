from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosedError

from tests.support.server import Server, wait_until

RUN_CONFIG = {"problem": {"kind": "onemax", "length": 100}, "algorithm": {"population": 10}}
ENDLESS_CONFIG = RUN_CONFIG | {"stop": {}, "pace": 20}


def issue_tokens(server, *names, **quota):
    items = server.request_json("POST", "/api/tokens", {"names": names, "quota": quota})["items"]
    return [(item["id"], {"Authorization": f"Bearer {item['token']}"}) for item in items]


def submit_run(server, headers, config):
    return server.client.post("/api/runs", json=config, headers=headers)


def test_token_holder_sees_only_own_runs(server):
    (first_id, first), (_, second) = issue_tokens(server, "Student 1", "Student 2")
    path = submit_run(server, first, RUN_CONFIG).headers["location"]
    assert server.client.get("/api/me", headers=first).json()["name"] == "Student 1"
    assert [len(server.client.get("/api/runs", headers=h).json()["items"]) for h in (first, second)] == [1, 0]
    assert server.client.get(f"/api/runs?owner={first_id}", headers=second).json()["items"] == []
    assert [run["owner"] for run in server.get(f"/api/runs?owner={first_id}")["items"]] == [first_id]
    assert server.client.get("/api/tokens", headers=first).status_code == 403

    routes = server.get("/openapi.json")["paths"]
    for route in (route for route in routes if route.startswith("/api/runs/{run_id}")):
        url = route.replace("/api/runs/{run_id}", path).format_map(
            dict.fromkeys(("generation", "index", "format"), 0)
        )
        for method in routes[route]:
            response = server.client.request(method, url, headers=second, json={"generation": 0})
            assert response.status_code == 404, (method, route)
    with (
        pytest.raises(ConnectionClosedError, match="4404"),
        server.connect_stream(path, additional_headers=second) as socket,
    ):
        socket.recv()


def test_quota_error_names_exceeded_quota(server):
    ((_, headers),) = issue_tokens(server, "Student", active_runs=1, runs=2, genes=5000)
    assert (
        "your quota of 5,000 genes"
        in submit_run(server, headers, RUN_CONFIG | {"algorithm": {"population": 51}}).text
    )
    path = submit_run(server, headers, ENDLESS_CONFIG).headers["location"]
    assert "quota of 1 queued or running" in submit_run(server, headers, RUN_CONFIG).text
    assert (
        server.client.patch(path, json={"algorithm": {"population": 51}}, headers=headers).status_code == 422
    )
    server.request_json("POST", f"{path}/cancel")
    assert submit_run(server, headers, RUN_CONFIG | {"paused": True}).status_code == 201
    response = submit_run(server, headers, RUN_CONFIG)
    assert (response.status_code, "quota of 2 stored runs" in response.text) == (429, True)


def test_exhausted_time_quota_pauses_run_until_raised(server):
    ((user_id, headers),) = issue_tokens(server, "Student", seconds=0.05)
    path = submit_run(server, headers, RUN_CONFIG | {"stop": {"seconds": 0.6}}).headers["location"]
    run = server.wait_until_inactive(path)
    assert (run["status"], "quota" in run["error"]) == ("paused", True)
    assert server.client.post(f"{path}/resume", headers=headers).status_code == 429
    server.request_json("PATCH", f"/api/tokens/{user_id}", {"quota": {"seconds": 100}})
    server.client.post(f"{path}/resume", headers=headers)
    assert server.wait_until_inactive(path)["stop_reason"] == "seconds"


def test_revocation_ends_access_and_sockets_permanently(tmp_path):
    with Server(tmp_path / "data", workers=1) as server:
        (user_id, revoked), (_, kept) = issue_tokens(server, "Leaver", "Stayer")
        path = submit_run(server, revoked, ENDLESS_CONFIG).headers["location"]
        with server.connect_stream(path, additional_headers=revoked) as socket:
            socket.recv()
            server.request_json("DELETE", f"/api/tokens/{user_id}")
            with pytest.raises(ConnectionClosedError, match="4404"):
                list(socket)
        wait_until(lambda: server.get(path)["status"] == "paused")
        server.stop()
        assert (
            kept["Authorization"].split()[1].encode()
            not in (server.data_directory / "runs.sqlite").read_bytes()
        )
        server.start()
        assert [server.client.get("/api/me", headers=h).status_code for h in (revoked, kept)] == [401, 200]


def post_concurrently(server, headers, requests):
    """Send concurrent POST requests, and return their responses."""
    with ThreadPoolExecutor(len(requests)) as executor:
        return list(executor.map(lambda r: server.client.post(r[0], json=r[1], headers=headers), requests))


def test_concurrent_requests_cannot_exceed_quota(server):
    ((_, headers),) = issue_tokens(server, "Student", active_runs=1, runs=6)
    responses = post_concurrently(server, headers, [("/api/runs", ENDLESS_CONFIG | {"paused": True})] * 12)
    assert sorted(response.status_code for response in responses) == [201] * 6 + [429] * 6

    paths = [response.headers["location"] for response in responses if response.is_success]
    for action, body in (("resume", None), ("continue", {"stop": {}})):
        responses = post_concurrently(server, headers, [(f"{path}/{action}", body) for path in paths])
        for path in paths:
            server.client.post(f"{path}/cancel")
        assert sorted(response.status_code for response in responses) == [200] + [429] * 5
