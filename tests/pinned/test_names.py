"""Public and stored names may be added, but none that a release had may disappear."""

import io
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from app.own.file import inspect_problem_file
from tests.pinned import names

ROOT = Path(__file__).parents[2]
PINNED = names.read_pinned_names()
ONEMAX = {"problem": {"kind": "onemax"}, "seed": 1}


def find_missing(group, current_names):
    return sorted(set(PINNED[group]) - set(current_names))


@pytest.mark.parametrize("group", ["settings", "commands", "variables", "declarations"])
def test_declared_names_remain(group):
    assert not find_missing(group, getattr(names, f"list_{group}")())


def test_routes_remain_in_the_documented_application(monkeypatch, tmp_path):
    monkeypatch.setenv("EVOSCOPE_DATA", str(tmp_path))
    from app.main import app

    assert not find_missing("routes", names.list_routes(app.openapi()))


def test_warmup_module_remains_executable():
    assert 'if __name__ == "__main__":' in (ROOT / "app/runs/warmup.py").read_text(encoding="utf-8")


def test_database_columns_remain(server):
    with closing(sqlite3.connect(server.data_directory / "runs.sqlite")) as connection:
        assert not find_missing("columns", names.list_columns(connection))


def test_problem_file_keeps_its_version():
    source = Path(__file__).with_name("problems.py.txt").read_text(encoding="utf-8")
    assert inspect_problem_file("problems.py", source).version == "e4af60f1b16e231b"


@pytest.mark.parametrize(
    ("reason", "limit"),
    [
        ("target", 1),
        ("mean", 1),
        ("deviation", 100),
        ("generations", 1),
        ("evaluations", 1),
        ("stall", 1),
        ("mean_stall", 1),
        ("seconds", 0.001),
    ],
)
def test_stop_reason_keeps_its_name(server, reason, limit):
    assert (
        server.wait_until_inactive(server.submit_run(ONEMAX | {"stop": {reason: limit}}))["stop_reason"]
        == reason
    )


def test_run_file_members_remain(server):
    path = server.submit_run(ONEMAX | {"stop": {"generations": 6}})
    server.wait_until_inactive(path)
    exported = ZipFile(io.BytesIO(server.client.get(f"{path}/run.evoscope").raise_for_status().content))
    with ZipFile(ROOT / "tests/releases/0.1.0/edited.evoscope") as released:
        assert set(released.namelist()) <= set(exported.namelist())
