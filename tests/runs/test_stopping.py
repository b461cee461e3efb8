"""Shutdown and its log, when SIGINT or SIGTERM is sent to the process group, as by a terminal or systemd."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest

from app.storage.key_file import read_key
from tests.support.server import TIMEOUT_SECONDS, find_free_port, is_alive, wait_until
from tests.test_logging_config import LOG_PREFIX_PATTERN

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups.")

COMMANDS = {"evoscope": ["app", "serve", "--no-browser"], "uvicorn": ["uvicorn", "app.main:app"]}
CONFIG = {"problem": {"kind": "onemax", "length": 400}, "algorithm": {}, "stop": {"generations": 3}}


@contextmanager
def start_server(command, directory, **settings):
    port, log = find_free_port(), directory / "log"
    settings = {"data": directory / "data", "workers": 1, "warm_up": False} | settings
    environment = os.environ | {f"EVOSCOPE_{name.upper()}": str(value) for name, value in settings.items()}
    with log.open("w") as file:
        arguments = [sys.executable, "-m", *COMMANDS[command], "--port", str(port)]
        process = psutil.Popen(
            arguments, env=environment, stdout=file, stderr=subprocess.STDOUT, start_new_session=True
        )
    try:
        yield process, port, log
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def create_client(port, data_directory):
    headers = {"Authorization": f"Bearer {wait_until(lambda: read_key(data_directory))}"}
    return httpx.Client(
        base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=TIMEOUT_SECONDS, trust_env=False
    )


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def stop_server(process, log, signal_number):
    children = process.children(recursive=True)
    os.killpg(process.pid, signal_number)
    process.wait(TIMEOUT_SECONDS)
    wait_until(lambda: not any(map(is_alive, children)), 30)
    text = log.read_text()
    assert "Stopped" in text
    assert not re.search("Traceback|Warning", text), text
    return text


@pytest.mark.parametrize("startup_phase", ["imports", "workers"])
def test_sigint_during_startup_exits_cleanly(tmp_path, startup_phase):
    with start_server("evoscope", tmp_path, warm_up=True) as (process, port, log):
        wait_until(lambda: is_listening(port) if startup_phase == "imports" else len(process.children()) >= 4)
        stop_server(process, log, signal.SIGINT)


def test_sigterm_responds_to_long_polls(tmp_path):
    with start_server("evoscope", tmp_path) as (process, port, log):
        wait_until(lambda: is_listening(port))
        with (
            create_client(port, tmp_path / "data") as client,
            socket.create_connection(("127.0.0.1", port)) as waiter,
        ):
            run = client.post("/api/runs", json=CONFIG | {"stop": {}, "pace": 1}).json()["id"]
            headers = f"Host: localhost\r\nAuthorization: {client.headers['Authorization']}"
            waiter.sendall(f"GET /api/runs/{run}?wait=60 HTTP/1.1\r\n{headers}\r\n\r\n".encode())
            client.get("/healthz")
            stop_server(process, log, signal.SIGTERM)
            assert b"is stopping" in waiter.makefile("rb").read()


def test_uvicorn_log_records_events_without_secrets(tmp_path):
    with start_server("uvicorn", tmp_path, max_genes=100_000) as (process, port, log):
        wait_until(lambda: is_listening(port))
        with create_client(port, tmp_path / "data") as client:
            issued_token = client.post("/api/tokens", json={"names": ["A\nstudent"]}).json()["items"][0]
            bearer = {"Authorization": f"Bearer {issued_token['token']}"}
            run = client.post("/api/runs", json=CONFIG, headers=bearer).json()["id"]
            wait_until(lambda: client.get(f"/api/runs/{run}?wait=30").json()["status"] == "finished")
            secret = re.search(r"/watch/(\w+)", client.put(f"/api/runs/{run}/link").text)[1]
            assert client.get(f"/api/watch/{secret}?key={issued_token['token']}").is_success
            client.post("/api/runs", json=CONFIG | {"algorithm": {"population": 1000}})
            client.delete(f"/api/tokens/{issued_token['id']}")
        (tmp_path / "second").mkdir()
        with start_server("uvicorn", tmp_path / "second", data=tmp_path / "data") as (second, _, second_log):
            assert second.wait(TIMEOUT_SECONDS) != 0
            assert "Another Evoscope" in second_log.read_text()
            assert "Traceback" not in second_log.read_text()
        text = stop_server(process, log, signal.SIGINT)
    for event in (
        r"Evoscope \S+ started",
        r"Token issued to 'A\\nstudent'",
        rf"Run {run} \(onemax\) submitted by .*{issued_token['id']}",
        rf"Run {run} finished at generation 3 on the rule 'generations'",
        r"Refused POST /api/runs from the host with 422: .*EVOSCOPE_MAX_GENES",
        r"Token of .* revoked",
    ):
        assert re.search(f"^{LOG_PREFIX_PATTERN}{event}", text, re.MULTILINE), text
    key = (tmp_path / "data/key").read_text()
    assert [text.count(secret_value) for secret_value in (key, issued_token["token"], secret)] == [1, 0, 0]
