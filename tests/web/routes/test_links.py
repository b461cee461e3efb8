import json
import re

import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus

from tests.support.server import Server

RUN_CONFIG = {
    "problem": {"kind": "onemax", "length": 100},
    "algorithm": {"population": 10},
    "stop": {"generations": 30},
}
ANONYMOUS_HEADERS = {"Authorization": ""}  # Overrides the key that `server.client` sends.


def create_share_link(server, path, headers=None):
    return server.client.put(f"{path}/link", headers=headers).json()["url"]


def test_link_streams_and_rewinds_without_key(server):
    path = server.submit_run(RUN_CONFIG)
    server.wait_until_inactive(path)
    assert server.get(f"{path}/link") == {"url": None}
    link = create_share_link(server, path)
    assert create_share_link(server, path) == link == server.get(f"{path}/link")["url"]
    with server.connect_stream(f"/api{link}", additional_headers=ANONYMOUS_HEADERS) as socket:
        assert [json.loads(message) for message in socket] == server.collect_stream_messages(path)
    frame = server.client.get(f"/api{link}/generations/7/frame", headers=ANONYMOUS_HEADERS).json()
    assert frame == server.get(f"{path}/generations/7/frame")


def test_link_secret_authorizes_no_other_route(server):
    path = server.submit_run(RUN_CONFIG)
    secret = create_share_link(server, path).rpartition("/")[2]
    assert "set-cookie" not in server.client.get(f"/watch/{secret}", headers=ANONYMOUS_HEADERS).headers
    credentials = ANONYMOUS_HEADERS | {"Authorization": f"Bearer {secret}"}
    routes = server.get("/openapi.json")["paths"]
    protected_routes = [
        route for route in routes if not re.match(r"/healthz|/api/(watch/|sign-in|join)", route)
    ]
    assert len(protected_routes) > 30
    for route in protected_routes:
        for name in (path.rpartition("/")[2], secret):
            url = re.sub(r"\{\w+\}", "0", route.replace("{run_id}", name))
            for method in routes[route]:
                assert server.client.request(method, url, headers=credentials).status_code == 401, (
                    method,
                    route,
                )
    for page in ("/", "/runs", "/tokens", "/docs", path.removeprefix("/api")):
        assert server.client.get(page, headers=credentials).status_code == 401
    assert (
        server.client.post("/api/sign-in", json={"key": secret}, headers=ANONYMOUS_HEADERS).status_code == 401
    )
    assert {method for route in routes if route.startswith("/api/watch/") for method in routes[route]} == {
        "get"
    }
    with pytest.raises(InvalidStatus), server.connect_stream(path, additional_headers=credentials):
        pass


def test_only_link_page_allows_framing(server):
    path = server.submit_run(RUN_CONFIG)
    for page in ("/", "/docs", "/sign-in", "/nowhere", path.removeprefix("/api")):
        assert "frame-ancestors 'none'" in server.client.get(page).headers["content-security-policy"]
    policy = server.client.get(create_share_link(server, path)).headers["content-security-policy"]
    assert ("default-src 'self'" in policy, "frame-ancestors" in policy) == (True, False)


def test_link_persists_across_restart_until_revoked_or_deleted(tmp_path):
    with Server(tmp_path / "data", workers=1) as server:
        (credentials,) = server.request_json("POST", "/api/tokens", {"names": ["Student"]})["items"]
        headers = {"Authorization": f"Bearer {credentials['token']}"}
        responses = [
            server.client.post("/api/runs", json=RUN_CONFIG | {"paused": True}, headers=headers)
            for _ in range(3)
        ]
        paths = [response.headers["location"] for response in responses]
        links = [create_share_link(server, path, headers) for path in paths]
        server.stop()
        server.start()
        for link, deletion_path in zip(
            links, (f"{paths[0]}/link", paths[1], f"/api/tokens/{credentials['id']}"), strict=True
        ):
            with server.connect_stream(f"/api{link}", additional_headers=ANONYMOUS_HEADERS) as socket:
                assert json.loads(socket.recv())["type"] == "scene"
                server.client.delete(deletion_path)
                with pytest.raises(ConnectionClosedError, match="4404"):
                    list(socket)
            for url in (link, f"/api{link}", f"/api{link}/generations/0/frame"):
                assert server.client.get(url, headers=ANONYMOUS_HEADERS).status_code == 404
        assert create_share_link(server, paths[0]) != links[0]
