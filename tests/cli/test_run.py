"""`evoscope run`, as a shell would start it."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support.server import TIMEOUT_SECONDS, Server, find_free_port, wait_until

RUN_CONFIG = {"problem": {"kind": "onemax", "length": 60}, "seed": 3}
ENDLESS_CONFIG = RUN_CONFIG | {"stop": {"generations": 10**6}, "pace": 20}
PRINTING_PROBLEM_SOURCE = """
from app.own import bits, problem

@problem(bits(4), goal="max")
def print_and_divide(genes, divisor=1):
    print("hello from the fitness")
    return 1 / divisor
"""


@pytest.fixture
def start_command(tmp_path):
    processes = []

    def start_command(config, *options, encoding="utf-8", **variables):
        file = tmp_path / "config.json"
        file.write_text(config if isinstance(config, str) else json.dumps(config), encoding=encoding)
        command = [sys.executable, "-m", "app", "run", str(file), *map(str, options)]
        environment = os.environ | {"no_proxy": "127.0.0.1"} | variables
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        processes.append(subprocess.Popen(command, env=environment, **pipes))
        return processes[-1]

    yield start_command
    for process in processes:
        process.kill()


def wait_for_result(process):
    stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    assert "app/commands" not in stderr
    return process.returncode, json.loads(stdout) if stdout else None, stderr


def test_local_run_matches_server_and_leaves_data_directory_unchanged(start_command, server):
    remote_result = wait_for_result(
        start_command(RUN_CONFIG, "--url", server.url, "--data", server.data_directory, encoding="utf-16")
    )
    newest = server.get("/api/runs?limit=1")["items"][0]
    local_result = wait_for_result(
        start_command(RUN_CONFIG, EVOSCOPE_DATA=str(server.data_directory), EVOSCOPE_PORT=str(server.port))
    )
    for exit_code, run, stderr in (remote_result, local_result):
        assert (exit_code, run["best"], run["config"]) == (0, newest["best"], newest["config"])
        assert "100%" in stderr
    assert remote_result[1]["id"] == newest["id"] == server.get("/api/runs?limit=1")["items"][0]["id"]


def test_failed_trials_exit_with_1_and_print_only_json(start_command, tmp_path):
    (tmp_path / "mine.py").write_text(PRINTING_PROBLEM_SOURCE)
    base = {
        "problem": {"kind": "print_and_divide"},
        "algorithm": {"population": 2},
        "stop": {"generations": 0},
    }
    design = {"base": base, "sweep": [{"setting": "problem.divisor", "values": [1, 0]}], "repeats": 2}
    exit_code, experiment, stderr = wait_for_result(
        start_command(design, "--problems", tmp_path / "mine.py", "--workers", 1)
    )
    assert (exit_code, experiment["done"], experiment["failed"]) == (1, 4, 2)
    assert "hello from the fitness" in stderr
    assert "ZeroDivisionError" in stderr
    assert experiment["comparison"]["notes"][0]["text"] in stderr


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('{"problem": ', "not JSON"),
        ("[]", "must be an object"),
        ({"problem": {"kind": "onemax", "length": 0}}, "problem.length: "),
    ],
)
def test_invalid_config_exits_with_2(start_command, server, config, message):
    exit_code, stdout, stderr = wait_for_result(
        start_command(config, "--url", server.url, "--data", server.data_directory)
    )
    assert (exit_code, stdout) == (2, None)
    assert message in stderr


def test_unreachable_or_unauthorized_server_exits_with_3(start_command, tmp_path):
    assert wait_for_result(start_command(RUN_CONFIG, "--url", f"http://127.0.0.1:{find_free_port()}"))[
        :2
    ] == (3, None)
    with Server(tmp_path / "data", workers=1, key="sesame") as keyed_server:
        exit_code, _, stderr = wait_for_result(start_command(RUN_CONFIG, "--url", keyed_server.url))
        assert exit_code == 3
        assert "--key" in stderr
        assert wait_for_result(
            start_command(RUN_CONFIG, "--quiet", EVOSCOPE_URL=keyed_server.url, EVOSCOPE_KEY="sesame")
        )[::2] == (0, "")


@pytest.mark.parametrize("expected", [130, 4])
def test_cancellation_prints_partial_result(start_command, server, expected):
    name = f"to be cancelled with {expected}"
    process = start_command(
        ENDLESS_CONFIG | {"name": name}, "--url", server.url, "--data", server.data_directory
    )
    path = f"/api/runs/{wait_until(lambda: server.get(f'/api/runs?q={name}')['items'])[0]['id']}"
    server.wait_for_generation(path, 1)
    if expected == 130:
        process.send_signal(signal.SIGINT)
    else:
        server.request_json("POST", f"{path}/cancel")
    exit_code, run, _ = wait_for_result(process)
    assert (exit_code, run["status"], run["best"]) == (expected, "cancelled", server.get(path)["best"])


def test_cli_does_not_import_engine():
    script = "import sys, app.cli.main, app.cli.run; print({'numpy', 'fastapi'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
