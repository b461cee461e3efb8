"""The examples in docs/guide/clients.md, executed with only the port substituted."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.paths import read_manual_page
from tests.support.server import TIMEOUT_SECONDS

MANUAL = read_manual_page("guide/clients.md")


def extract_examples(language, server):
    blocks = re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)
    return [block.replace("127.0.0.1:8000", f"127.0.0.1:{server.port}") for block in blocks]


def run_command(server, directory, *command, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = (
        os.environ
        | {"PATH": path, "no_proxy": "127.0.0.1", "EVOSCOPE_DATA": str(server.data_directory)}
        | variables
    )
    return subprocess.check_output(
        command, cwd=directory, env=environment, text=True, timeout=TIMEOUT_SECONDS
    )


def test_run_command_example(server, tmp_path):
    run_command(server, tmp_path, "sh", "-ec", extract_examples("sh", server)[0], EVOSCOPE_URL=server.url)
    assert sorted(json.loads((tmp_path / "result.json").read_text())["best"]["solution"]["rows"]) == [
        *range(12)
    ]


def test_comparison_example(server, tmp_path):
    run_command(server, tmp_path, "sh", "-ec", extract_examples("sh", server)[1], EVOSCOPE_URL=server.url)
    assert json.loads((tmp_path / "results.json").read_text())["done"] == 60


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_curl_example(server, tmp_path):
    run_command(server, tmp_path, "sh", "-ec", extract_examples("sh", server)[2])
    run = json.loads((tmp_path / "run.json").read_text())
    assert run["best"]["value"] == 100
    assert len((tmp_path / "history.csv").read_text().splitlines()) == run["generation"] + 2


def test_python_example(server, tmp_path):
    output_lines = run_command(
        server, tmp_path, sys.executable, "-c", "\n".join(extract_examples("python", server))
    ).splitlines()
    assert output_lines[0].startswith("target 100")
    assert output_lines[1].startswith("GA beats")
    assert output_lines[-2].startswith("generation 10 ")
    assert output_lines[-1] == output_lines[0]
