"""The redirect file with which `evoscope serve` opens the browser."""

import queue
import re
import stat
import sys
from pathlib import Path

import pytest

from app.cli import browser
from app.settings import Settings
from app.web.launch_token import LaunchToken
from tests.support.api_client import ApiClient
from tests.support.server import TIMEOUT_SECONDS, wait_until
from tests.support.smoke_checks import start_server_with_browser

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The tests use HOME and POSIX file modes.")


@pytest.fixture
def opened_urls(monkeypatch, tmp_path):
    urls = queue.Queue()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(browser.webbrowser, "open", lambda url: urls.put(url) or True)
    return urls


def test_redirect_file_is_private_and_signs_in_once(tmp_path):
    with start_server_with_browser(tmp_path, [sys.executable, "-m", "app"]) as (server, browser_url):
        path = Path.from_uri(browser_url)
        assert path == tmp_path / "my home" / f"evoscope-sign-in-{server.port}.html"  # Not hidden, for Snap.
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert server.key not in path.read_text()
        token = re.search(r"#key=(\w+)", path.read_text())[1]
        assert token not in browser_url + server.log_path.read_text()
        assert ApiClient(server, token).get("/api/me").status_code == 401

        client = ApiClient(server)
        client.request_json("POST", "/api/sign-in", {"key": token})
        assert client.request_json("GET", "/api/me")["role"] == "host"
        assert ApiClient(server).post("/api/sign-in", json={"key": token}).status_code == 401
        wait_until(lambda: not path.exists())


def test_stale_file_is_replaced_and_deleted_on_exit(opened_urls, tmp_path):
    path, token = tmp_path / "evoscope-sign-in-8000.html", LaunchToken()
    path.write_text("Left by a crash")
    with browser.open_browser(Settings(share=True), token):
        assert opened_urls.get(timeout=TIMEOUT_SECONDS) == path.as_uri()
        assert f"http://127.0.0.1:8000/sign-in#key={token.value}" in path.read_text()
    assert not path.exists()


@pytest.mark.parametrize("cause", ["timeout", "no_browser"])
def test_unused_token_expires(opened_urls, monkeypatch, tmp_path, cause):
    if cause == "timeout":
        monkeypatch.setattr(browser, "_TOKEN_LIFETIME_SECONDS", 0)
    else:
        monkeypatch.setattr(browser.webbrowser, "open", lambda url: False)
    with browser.open_browser(Settings(), token := LaunchToken()):
        wait_until(lambda: not list(tmp_path.iterdir()))
        assert not token.redeem(token.value)
        if cause == "timeout":
            opened_urls.get(timeout=TIMEOUT_SECONDS)


def test_data_directory_is_used_if_home_is_not_writable(opened_urls, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "missing"))
    with browser.open_browser(Settings(data=tmp_path), LaunchToken()):
        assert Path.from_uri(opened_urls.get(timeout=TIMEOUT_SECONDS)).parent == tmp_path
