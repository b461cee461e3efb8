"""A full disk: each write fails with an error message, no data is lost, and jobs resume afterwards."""

import asyncio
import os
import subprocess
import sys
from contextlib import suppress
from sqlite3 import Connection

import psutil
import pytest

from app.storage.database import Database, StorageError
from app.storage.key_file import read_or_create_key
from tests.support.server import Server, wait_until

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="It limits another process, and mounts a disk."
)

CONFIG = {
    "problem": {"kind": "onemax", "length": 400},
    "algorithm": {},
    "seed": 8,
    "stop": {"generations": 300},
}
ENDLESS_DESIGN = {"variants": {"only": CONFIG}, "repeats": 20_000}


def limit_file_size(server, size):
    psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))


def test_write_failure_is_reported_and_jobs_resume(tmp_path):
    with Server(tmp_path / "data", workers=1, max_active_runs=3) as server:
        running, paused = (
            server.submit_run(CONFIG | {"pace": 5}),
            server.submit_run(CONFIG | {"paused": True}),
        )
        experiment = (
            f"/api/experiments/{server.request_json('POST', '/api/experiments', ENDLESS_DESIGN)['id']}"
        )
        room = f"/api/rooms/{server.request_json('POST', '/api/rooms')['code']}"
        server.wait_for_generation(running, 2)
        unchanged_paths = [paused, "/api/rooms", "/api/tokens"]
        before = [server.get(path) for path in unchanged_paths]

        limit_file_size(server, 1)
        for path in (running, f"{experiment}/progress"):
            paused_job = server.wait_until_inactive(path)
            assert (paused_job["status"], "full" in paused_job["error"]) == ("paused", True)
        for method, path, body in [
            *[("POST", "/api/runs", CONFIG)] * 4,  # Those that fail do not count as active.
            ("PATCH", paused, {"algorithm": {"elites": 3}}),
            ("POST", f"{paused}/forks", {"generation": 0}),
            ("POST", f"{paused}/resume", None),
            ("POST", "/api/experiments", ENDLESS_DESIGN),
            ("POST", "/api/tokens", {"names": ["A student"]}),
            ("POST", "/api/rooms", None),
            ("PATCH", room, {"guest_runs": True}),
        ]:
            response = server.client.request(method, path, json=body)
            assert (response.status_code, "free disk space" in response.text) == (507, True), path
        after = [server.get(path) for path in unchanged_paths]
        after[1]["items"][0]["showing"]["turn"] -= 1
        assert after == before

        limit_file_size(server, psutil.RLIM_INFINITY)
        done_count = server.request_json("POST", f"{experiment}/resume")["done"]
        wait_until(lambda: server.get(f"{experiment}/progress")["done"] > done_count)
        server.request_json("POST", f"{experiment}/cancel")
        server.request_json("PATCH", running, {"pace": None})
        server.request_json("POST", f"{running}/resume")
        reference_path = server.submit_run(CONFIG)
        assert (
            server.wait_until_inactive(running)["best"] == server.wait_until_inactive(reference_path)["best"]
        )
        assert server.get(f"{running}/history") == server.get(f"{reference_path}/history")


@pytest.fixture
def tmpfs_directory(tmp_path):
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", tmp_path], capture_output=True
    ).returncode:
        pytest.skip("Mounting a disk needs root.")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill_disk(tmpfs_directory):
    with suppress(OSError), (tmpfs_directory / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(2**16))


def get_free_bytes(tmpfs_directory):
    return psutil.disk_usage(str(tmpfs_directory)).free


@pytest.mark.parametrize("restart", [False, True])
def test_deletion_frees_space_on_full_disk(tmpfs_directory, restart):
    async def execute_statement(statement, *values):
        await database.run_transaction(Connection.execute, statement, values)

    async def insert_row(number):
        await execute_statement("INSERT INTO problems VALUES (?, ?)", number, os.urandom(2**20))

    async def run_scenario():
        nonlocal database
        results = await asyncio.gather(*map(insert_row, range(32)), return_exceptions=True)
        stored_count = results.count(None)
        assert stored_count > 15
        assert "disk is full" in str(results[-1])
        if restart:
            database.close()
            os.truncate(tmpfs_directory / "data/reserve", 2 * 2**20)  # Another program has taken most of it.
        fill_disk(tmpfs_directory)
        if restart:
            database = Database(tmpfs_directory / "data")
            fill_disk(tmpfs_directory)
        await execute_statement(
            "DELETE FROM problems WHERE hash + 0 < 12"
        )  # The first, so that the rest must move down.
        assert get_free_bytes(tmpfs_directory) > 4 * 2**20
        assert (tmpfs_directory / "data/reserve").stat().st_size >= 8 * 2**20
        await insert_row(99)
        count = await database.run_transaction(
            lambda db: db.execute("SELECT count(*) FROM problems").fetchone()
        )
        assert count == (stored_count - 12 + 1,)

    database = Database(tmpfs_directory / "data")
    try:
        asyncio.run(run_scenario())
    finally:
        database.close()


def test_first_start_reports_full_or_read_only_disk(tmpfs_directory):
    fill_disk(tmpfs_directory)
    with pytest.raises(StorageError, match="disk is full"):
        Database(tmpfs_directory / "data")
    with pytest.raises(StorageError, match=r"key.*disk is full"):
        read_or_create_key(tmpfs_directory / "data")
    assert not (tmpfs_directory / "data/key").exists()
    subprocess.run(["mount", "-o", "remount,ro", tmpfs_directory], check=True)
    with pytest.raises(StorageError, match="read-only"):
        Database(tmpfs_directory / "data")
