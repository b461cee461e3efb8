"""A real server in its own process, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from typing import ClassVar

import httpx
import psutil
from websockets.sync.client import connect

from tests.support.response_validation import ValidatingConnection, validate_response

TIMEOUT_SECONDS = 180  # A cold kernel cache on a busy machine is slow.


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(predicate, timeout_seconds=TIMEOUT_SECONDS):
    deadline = time.monotonic() + timeout_seconds
    while not (result := predicate()):
        assert time.monotonic() < deadline, f"predicate was still false after {timeout_seconds} s"
        time.sleep(0.02)
    return result


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Server:
    """A server process. `client` and `connect_stream` send the host's key."""

    instances: ClassVar[set[Server]] = set()

    def __init__(self, data_directory, command=(sys.executable, "-m", "app"), cwd=None, **settings):
        self.data_directory, self.command, self.cwd = data_directory, command, cwd
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log_path = data_directory.with_name(f"{data_directory.name}.log")
        settings = {"no_browser": "true", "warm_up": "false", "workers": 2} | settings
        self.environment = {f"EVOSCOPE_{name.upper()}": str(value) for name, value in settings.items()}
        self.client = httpx.Client(
            base_url=self.url,
            timeout=TIMEOUT_SECONDS,
            trust_env=False,
            event_hooks={"response": [validate_response]},
        )

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        self.client.close()

    def start(self):
        inherited_environment = {
            k: v for k, v in os.environ.items() if not k.startswith("EVOSCOPE_") or k == "EVOSCOPE_CACHE"
        }
        arguments = [
            *self.command,
            "serve",
            "--port",
            str(self.port),
            "--data",
            str(self.data_directory),
        ]
        with self.log_path.open("a") as log_file:
            self.process = subprocess.Popen(
                arguments, env=inherited_environment | self.environment, stderr=log_file, cwd=self.cwd
            )
        wait_until(self._is_healthy)
        self.key = self.environment.get("EVOSCOPE_KEY") or (self.data_directory / "key").read_text()
        self.client.headers["Authorization"] = f"Bearer {self.key}"
        Server.instances.add(self)
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait(30)

    def sign_in(self, page):
        """Sign the browser context of `page` in as the host."""
        assert page.request.post(f"{self.url}/api/sign-in", data={"key": self.key}).ok

    def get_child_processes(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def _is_healthy(self):
        assert self.process.poll() is None, self.log_path.read_text()
        try:
            return self.client.get("/healthz").is_success
        except httpx.TransportError:
            return False

    def request_json(self, method, path, body=None):
        response = self.client.request(method, path, json=body)
        assert response.is_success, response.text
        return response.json()

    def submit_run(self, config):
        """Start a run with `config`, and return its API path."""
        return f"/api/runs/{self.request_json('POST', '/api/runs', config)['id']}"

    def get(self, path):
        return self.request_json("GET", path)

    def wait_until_inactive(self, path):
        """Return the job at `path` once it is neither queued nor running."""
        return wait_until(
            lambda: (run := self.get(f"{path}?wait=30"))["status"] not in ("queued", "running") and run
        )

    def wait_for_generation(self, path, generation):
        return wait_until(lambda: (run := self.get(path))["best"] and run["generation"] >= generation and run)

    def connect_stream(self, path, **options):
        options.setdefault("additional_headers", {"Authorization": f"Bearer {self.key}"})
        return connect(
            f"ws://127.0.0.1:{self.port}{path}/stream",
            proxy=None,
            create_connection=ValidatingConnection,
            max_size=None,
            **options,
        )

    def collect_stream_messages(self, path):
        """Return every stream message of the run at `path`, up to its final status."""
        with self.connect_stream(path) as socket:
            return [json.loads(message) for message in socket]
