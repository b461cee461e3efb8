import asyncio
import stat
import sys

import httpx
import pytest
from websockets.exceptions import InvalidStatus

from app.main import create_app
from app.settings import Settings
from tests.support.api_client import ApiClient
from tests.support.server import Server

RUN_CONFIG = {"problem": {"kind": "onemax"}}


def test_remote_client_requires_key(tmp_path):
    app = create_app(Settings(data=tmp_path, workers=1, warm_up=False))
    transport = httpx.ASGITransport(app, client=("192.0.2.7", 5000))

    async def send_requests():
        async with (
            app.router.lifespan_context(app),
            httpx.AsyncClient(transport=transport, base_url="http://localhost") as client,
        ):
            key = (tmp_path / "key").read_text()
            assert (await client.get("/healthz")).json()["status"] == "ok"
            assert (await client.get("/static/css/tokens.css")).status_code == 200
            assert (await client.post("/api/runs", json=RUN_CONFIG)).status_code == 401
            page = await client.get("/runs")
            assert (page.status_code, "EVOSCOPE_KEY" in page.text, key in page.text) == (401, True, False)
            for token, status in (("wrong", 401), (key, 200)):
                response = await client.get("/api/runs", headers={"Authorization": f"Bearer {token}"})
                assert response.status_code == status
            assert (await client.post("/api/sign-in", json={"key": "wrong"})).status_code == 401
            cookie = (await client.post("/api/sign-in", json={"key": key})).headers["set-cookie"]
            assert "HttpOnly" in cookie
            assert key not in cookie
            assert (await client.get("/api/runs")).status_code == 200

    asyncio.run(send_requests())


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_client_without_key_gets_401(server, host):
    path = server.submit_run(RUN_CONFIG)
    with ApiClient(server) as client:
        client.headers["Host"] = f"{host}:{server.port}"
        assert client.get("/api/me").status_code == 401
        assert client.post("/api/tokens", json={"names": ["Anonymous"]}).status_code == 401
        assert client.delete(path).status_code == 401
        assert "evoscope key" in client.get(path).json()["detail"]
    assert server.client.get(path).status_code == 200


def test_cross_origin_writes_and_websockets_are_rejected(server):
    path = server.submit_run(RUN_CONFIG)
    for origin in ("http://example.org", "null", "http://127.0.0.1:1"):
        assert server.client.post("/api/runs", json=RUN_CONFIG, headers={"Origin": origin}).status_code == 403
        with pytest.raises(InvalidStatus, match="403"):
            server.connect_stream(path, origin=origin).__enter__()
    assert server.client.post("/api/runs", json=RUN_CONFIG, headers={"Origin": server.url}).status_code == 201
    with pytest.raises(InvalidStatus, match="401"):
        server.connect_stream(path, additional_headers={}).__enter__()


def test_key_file_is_private_and_key_is_logged_only_in_fragment(server):
    assert server.log_path.read_text().count(server.key) == 1
    assert f"/sign-in#key={server.key}" in server.log_path.read_text()
    assert sys.platform == "win32" or stat.S_IMODE((server.data_directory / "key").stat().st_mode) == 0o600


def test_hosted_server_enforces_authentication_sub_path_and_limits(tmp_path):
    limits = {"limit": 7, "max_body_bytes": 2000, "max_active_runs": 1}
    with Server(
        tmp_path / "data", key="sesame", public_url="https://example.org/evo", workers=1, **limits
    ) as hosted_server:
        assert hosted_server.client.get("/evo/api/runs", headers={"Authorization": ""}).status_code == 401
        hosted_server.client.headers.update(
            {"Authorization": "Bearer sesame", "Origin": "https://example.org"}
        )
        for prefix in ("/evo", ""):  # A proxy may strip the sub-path or leave it.
            assert hosted_server.client.get(f"{prefix}/static/css/tokens.css").status_code == 200
            assert '"/evo/' in hosted_server.client.get(f"{prefix}/").text
        docs = hosted_server.client.get("/evo/docs").text
        assert "/evo/openapi.json" in docs
        assert "https://" not in docs

        run = hosted_server.wait_until_inactive(hosted_server.submit_run(RUN_CONFIG | {"stop": {}}))
        assert (run["url"], run["stop_reason"], run["generation"]) == (f"/evo/runs/{run['id']}", "limit", 7)
        for body in (b" " * 2001, iter([b" " * 1500] * 2)):
            response = hosted_server.client.post("/api/runs", content=body)
            assert (response.status_code, "2,000 bytes" in response.json()["detail"]) == (413, True)
        hosted_server.submit_run(RUN_CONFIG | {"stop": {}, "pace": 0.01})
        response = hosted_server.client.post("/api/runs", json=RUN_CONFIG)
        assert (response.status_code, "EVOSCOPE_MAX_ACTIVE_RUNS" in response.text) == (429, True)
        assert "sesame" not in hosted_server.log_path.read_text()
