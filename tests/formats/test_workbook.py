import shlex
import sys

import pytest

from app.formats import workbook
from tests.problems.test_tsp_files import build_workbook


@pytest.fixture(autouse=True)
def interpreter_launcher(tmp_path, monkeypatch):
    """Replace `sys.executable` with a small process whose child is the interpreter, as in a Windows venv."""
    if sys.platform != "win32":
        launcher = tmp_path / "python"
        launcher.write_text(f'#!/bin/sh\n{shlex.quote(sys.executable)} "$@"\nexit $?\n')
        launcher.chmod(0o700)
        monkeypatch.setattr(sys, "executable", str(launcher))


def test_workbook_is_read_through_a_launcher():
    with workbook.open_workbook(build_workbook("x,y\n1,2"), "") as messages:
        assert [next(messages), next(messages)] == [{"Stops": True}, [[1, ["x", "y"]], [2, [1, 2]]]]


def test_memory_limit_applies_to_the_interpreter_not_its_launcher(monkeypatch):
    monkeypatch.setattr(workbook, "_MAX_MEMORY_BYTES", 8 * 2**20)  # More than a shell uses, less than Python.
    with (
        pytest.raises(workbook.WorkbookError, match="damaged, or too large"),
        workbook.open_workbook(build_workbook("1,2\n" * 50_000), "") as messages,
    ):
        [next(messages), next(messages)]
