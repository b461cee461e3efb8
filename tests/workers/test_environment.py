"""A worker's interpreter does not depend on the server's hash seed or working directory."""

import os
import sys
from pathlib import Path

import pytest

from app.workers.environment import enable_safe_path
from tests.support.server import Server, wait_until

PROBLEM_SOURCE = """
import os
from app.own import bits, problem

assert "PYTHONSAFEPATH" not in os.environ
WORTH = {f"item {index}": (-2) ** index for index in range(24)}
ITEMS = list(set(WORTH))

@problem(bits(24), goal="max")
def basket(genes):
    return sum(WORTH[item] for item, gene in zip(ITEMS, genes) if gene)
"""


def test_set_order_survives_restart_and_working_directory_shadows_nothing(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(PROBLEM_SOURCE)
    marker_file = tmp_path / "shadowed"
    for module_name in ("random", "signal", "pickle", "threading", "numpy", "typer", "uvloop"):
        (tmp_path / f"{module_name}.py").write_text(f"open({str(marker_file)!r}, 'a').write(__name__)")
    commands = [(sys.executable, "-m", "app"), (Path(sys.executable).with_name("evoscope"),)]
    request = {"problem": {"kind": "basket"}, "genomes": [[1, 0] * 12, [1] * 12 + [0] * 12]}
    responses = []
    for hash_seed, command in enumerate(commands, 1):
        monkeypatch.setenv("PYTHONHASHSEED", str(hash_seed))
        with Server(tmp_path / "data", command, tmp_path, workers=1, problems=tmp_path / "mine.py") as server:
            wait_until(lambda: server.get("/healthz")["problems"] != "loading")
            assert not marker_file.exists(), marker_file.read_text()
            responses.append(server.request_json("POST", "/api/evaluate", request))
    assert responses[0] == responses[1]


@pytest.mark.parametrize("value", [None, "1"])
def test_enable_safe_path_restores_the_variable(monkeypatch, value):
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    if value:
        monkeypatch.setenv("PYTHONSAFEPATH", value)
    with enable_safe_path():
        assert os.environ["PYTHONSAFEPATH"]
    assert os.environ.get("PYTHONSAFEPATH") == value
