"""The manual's nginx configuration, with TLS, in front of a real server."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.run_page import RunPage
from tests.support.paths import ROOT
from tests.support.server import Server, find_free_port, wait_until

MANUAL_PATH = ROOT / "docs/guide/hosting.md"
KEY = "an+example-key-for-this-test"

pytestmark = pytest.mark.skipif(
    not (shutil.which("nginx") and shutil.which("openssl")), reason="nginx and openssl are not both on PATH"
)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def run_nginx(directory, port, sub_path, server, *, set_headers=True):
    output_options = "-out example.org.crt -keyout example.org.key"
    certificate_command = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost {output_options}"
    subprocess.run(certificate_command.split(), cwd=directory, check=True, capture_output=True)
    site_config = re.search(r"```nginx\n(.*?)```", MANUAL_PATH.read_text(encoding="utf-8"), re.DOTALL)[1]
    for documented, replacement in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl": str(directory),
        "location /evoscope/": f"location {sub_path}/",
        "http://127.0.0.1:8000": server.url,
    }.items():
        assert documented in site_config
        site_config = site_config.replace(documented, replacement)
    if not set_headers:
        site_config = re.sub("proxy_set_header .*", "", site_config)
    temp_path_directives = "".join(
        f"{module}_temp_path {module};" for module in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    config = directory / "nginx.conf"
    config.write_text(
        "daemon off; master_process off; pid pid; events {} "
        f"http {{ access_log off; {temp_path_directives} {site_config} }}"
    )
    with subprocess.Popen(["nginx", "-p", directory, "-c", config, "-e", "stderr"]) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_listening(port))
            yield
        finally:
            process.terminate()


def test_default_server_requires_key_behind_proxy_that_adds_no_header(server, tmp_path):
    port = find_free_port()
    with (
        run_nginx(tmp_path, port, "", server, set_headers=False),
        httpx.Client(base_url=f"https://127.0.0.1:{port}", verify=False, trust_env=False) as client,
    ):
        assert client.get("/api/me").status_code == 401
        assert client.post("/api/tokens", json={"names": ["Anonymous"]}).status_code == 401
        assert client.get("/api/me", headers=server.client.headers).json()["role"] == "host"


@pytest.mark.parametrize("sub_path", ["", "/evoscope"])
def test_sign_in_and_stream_run_through_nginx(page, tmp_path, allowed_errors, sub_path):
    allowed_errors.append("status of 401")
    port = find_free_port()
    base_url = f"https://127.0.0.1:{port}{sub_path}/"
    with (
        Server(tmp_path / "data", workers=1, key=KEY, public_url=base_url) as server,
        run_nginx(tmp_path, port, sub_path, server),
    ):
        request_urls = []
        page.on("request", lambda request: request_urls.append(request.url))
        assert page.goto(f"{base_url}runs").status == 401
        for entered_key, expected_text in (("wrong", "That is not this server's key"), (KEY, "No runs yet")):
            page.get_by_label("Key").fill(entered_key)
            page.get_by_role("button", name="Sign in").click()
            expect(page.get_by_text(expected_text)).to_be_visible()

        page.context.clear_cookies()
        page.goto(f"{base_url}sign-in#key={KEY}")
        expect(page).to_have_url(base_url)
        assert [(c["secure"], c["path"]) for c in page.context.cookies()] == [(True, sub_path or "/")]
        with page.expect_websocket(lambda socket: socket.url.startswith(f"wss{base_url[5:]}api/runs/")):
            page.get_by_role("link", name="OneMax").click()
        RunPage(page, server).wait_for_generation(2)
        for link in ("lessons", "labs", "docs"):
            assert page.goto(base_url + link).ok
        assert [url for url in request_urls if not url.startswith((base_url, "data:"))] == []
        page.goto("about:blank")
    assert KEY not in server.log_path.read_text()
