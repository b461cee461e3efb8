"""The tutorial's code runs, and gives what its text says."""

import re
import shlex
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from tests.support.paths import read_manual_page
from tests.support.server import TIMEOUT_SECONDS


def extract_python_blocks(page):
    return re.findall(r"```python\n(.*?)```", read_manual_page(f"tutorial/{page}"), re.DOTALL)


def test_first_lecture_claim_holds(tmp_path, monkeypatch):
    page = read_manual_page("tutorial/first-lecture.md")
    arguments = shlex.split(re.search(r"uv run evoscope (rehearse .*)", page)[1])
    lesson_path = tmp_path / arguments[1]
    lesson_path.parent.mkdir()
    lesson_path.write_text(re.search(r"````markdown\n(.*?)````", page, re.DOTALL)[1], encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(cli, arguments)
    assert result.exit_code == 0, result.output
    assert "5 of 5" in result.output


def test_first_assignment_is_marked(server, monkeypatch):
    monkeypatch.setenv("EVOSCOPE_URL", server.url)
    monkeypatch.setenv("EVOSCOPE_DATA", str(server.data_directory))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (holder,) = server.request_json("POST", "/api/tokens", {"names": ["Tutorial student"]})["items"]
    namespace = {"SERVER_URL": server.url, "TOKEN": holder["token"]}
    exec("\n".join(extract_python_blocks("first-assignment.md")), namespace)
    namespace["student"].close()
    namespace["lecturer"].close()
    mark = namespace["mark"]
    assert (mark["name"], mark["rank"], mark["submissions"]) == ("Tutorial student", 1, 2)
    assert mark["score"] >= namespace["submission"]["score"]


def test_first_problem_reaches_analytic_optimum(tmp_path):
    declaration, *script_blocks = extract_python_blocks("first-problem.md")
    (tmp_path / "can.py").write_text(declaration, encoding="utf-8")
    (tmp_path / "solve_can.py").write_text("\n".join(script_blocks), encoding="utf-8")
    output = subprocess.check_output(
        [sys.executable, "-X", "utf8", "solve_can.py"],
        cwd=tmp_path,
        encoding="utf-8",
        timeout=TIMEOUT_SECONDS,
    )
    assert re.match(r"True 6\.64\d* cents .*'aluminium'", output)
    assert float(re.search(r"'radius': ([\d.]+)", output)[1]) == pytest.approx(5.42, abs=0.005)
    assert "Default beats Random search" in output
