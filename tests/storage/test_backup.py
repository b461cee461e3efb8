import asyncio
import shutil
import sqlite3
from functools import partial
from pathlib import Path
from sqlite3 import Connection

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.runs import repository
from app.storage.database import Database, StorageError
from tests.support.server import Server

CONFIG = {
    "problem": {"kind": "onemax", "length": 400},
    "algorithm": {},
    "seed": 8,
    "stop": {"generations": 300},
}


def invoke_cli(*arguments):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, result.output


def test_live_backup_restores_and_resumes_runs(server, tmp_path):
    running, file, directory = (
        server.submit_run(CONFIG | {"pace": 5}),
        tmp_path / "a #1?.sqlite",
        tmp_path / "data",
    )
    server.wait_for_generation(running, 2)
    token = server.request_json("POST", "/api/tokens", {"names": ["A student"]})["items"][0]["token"]
    assert invoke_cli("backup", file, "--data", server.data_directory)[0] == 0
    assert list(tmp_path.iterdir()) == [file]
    assert "Another Evoscope" in invoke_cli("restore", file, "--data", server.data_directory)[1]
    server.request_json("PATCH", running, {"pace": None})

    # A crashed store, whose journal must not be applied to the backup.
    crashed = Database(tmp_path / "crashed")
    asyncio.run(crashed.run_transaction(Connection.execute, "INSERT INTO problems VALUES ('old', '')"))
    shutil.copytree(tmp_path / "crashed", directory)
    crashed.close()
    assert invoke_cli("restore", file, "--data", directory)[0] == 0
    (replaced_directory,) = directory.glob("replaced-*")
    assert sqlite3.connect(replaced_directory / "runs.sqlite").execute(
        "SELECT hash FROM problems"
    ).fetchall() == [("old",)]

    with Server(directory, workers=1) as restored:
        response = restored.client.get("/api/me", headers={"Authorization": f"Bearer {token}"})
        assert response.json()["name"] == "A student"
        restored.request_json("PATCH", running, {"pace": None})
        assert restored.wait_until_inactive(running)["best"] == server.wait_until_inactive(running)["best"]
        assert restored.get(f"{running}/history") == server.get(f"{running}/history")


def test_invalid_arguments_are_rejected_without_changes(tmp_path):
    directory, notes, backup = tmp_path / "data", tmp_path / "notes.txt", tmp_path / "backup"
    Database(directory).close()
    notes.write_text("Not a backup. " * 100)
    invoke_cli("backup", backup, "--data", directory)
    backup.write_bytes(backup.read_bytes()[:-5000])
    before = (directory / "runs.sqlite").read_bytes()
    for expected_text, *arguments in [
        ("exists already", "backup", notes, "--data", directory),
        ("holds no runs", "backup", tmp_path / "new", "--data", tmp_path),
        ("No such file", "backup", tmp_path / "missing/new", "--data", directory),
        ("not a valid backup", "restore", notes, "--data", directory),
        ("not a valid backup", "restore", backup, "--data", directory),
        ("not a valid backup", "restore", tmp_path / "missing", "--data", directory),
    ]:
        exit_code, output = invoke_cli(*arguments)
        assert (exit_code, expected_text in output) == (1, True), output
    assert (directory / "runs.sqlite").read_bytes() == before
    assert notes.read_text().startswith("Not a backup")


def test_corrupt_database_is_reported_and_unmodified(tmp_path):
    Database(tmp_path).close()
    file = tmp_path / "runs.sqlite"
    valid_bytes = file.read_bytes()
    for corrupt_bytes in (b"Not a store. " * 100, valid_bytes[:5000]):
        file.write_bytes(corrupt_bytes)
        with pytest.raises(StorageError, match=r"damaged.*evoscope restore"):
            Database(tmp_path)
        assert file.read_bytes() == corrupt_bytes

    file.write_bytes(valid_bytes)
    with sqlite3.connect(file) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'runs'").fetchone()
    db.close()
    file.write_bytes(valid_bytes[: (page - 1) * 4096] + b"?" * 4096 + valid_bytes[page * 4096 :])
    database = Database(tmp_path)
    with pytest.raises(StorageError, match="damaged"):
        asyncio.run(database.run_transaction(repository.list_active_ids))
    database.close()


def test_only_non_durable_writes_skip_fsync(tmp_path):
    def get_synchronous_mode(db):
        return db.execute("PRAGMA synchronous").fetchone()[0]

    database, normal, full = Database(tmp_path), 1, 2
    assert asyncio.run(database.transact_non_durable(get_synchronous_mode)) == normal
    assert asyncio.run(database.run_transaction(get_synchronous_mode)) == full
    database.close()


def test_backup_and_restore_accept_network_paths(tmp_path, monkeypatch):
    """On POSIX, //tmp/x is /tmp/x. Here it gets the URI that Windows gives //server/share/x."""
    monkeypatch.setattr(Path, "as_uri", lambda path: f"file:/{path.as_posix()}")
    Database(tmp_path / "data").close()
    backup_file = f"/{tmp_path}/Montag 100% é.sqlite"
    assert invoke_cli("backup", backup_file, "--data", f"/{tmp_path}/data")[0] == 0
    assert invoke_cli("restore", backup_file, "--data", tmp_path / "restored")[0] == 0
    assert (tmp_path / "restored/runs.sqlite").read_bytes().startswith(b"SQLite format 3")


def test_store_and_backup_are_written_with_fullfsync(tmp_path, monkeypatch):
    flags = []

    class RecordingConnection(Connection):
        def backup(self, target):
            flags.append(target.execute("PRAGMA fullfsync").fetchone())
            super().backup(target)

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=RecordingConnection))
    database = Database(tmp_path)
    flags.append(asyncio.run(database.run_transaction(lambda db: db.execute("PRAGMA fullfsync").fetchone())))
    database.close()
    assert invoke_cli("backup", tmp_path / "backup", "--data", tmp_path)[0] == 0
    assert flags == [(1,), (1,)]
