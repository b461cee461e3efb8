"""A real Dask scheduler and two workers, on loopback."""

import asyncio
import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from app.settings import Settings
from app.workers import dask_pool, dask_tasks
from app.workers.dask_pool import Cluster
from app.workers.environment import HASH_SEED
from app.workers.pool import Pool
from tests.support.api_client import create_member_client
from tests.support.server import TIMEOUT_SECONDS, Server, find_free_port, wait_until

LOOPBACK_OPTIONS = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
RUN_CONFIG = {"problem": {"kind": "onemax", "length": 400}, "seed": 5, "stop": {"generations": 60}}
EXPERIMENT = {"variants": {"only": RUN_CONFIG}, "repeats": 6, "seed": 1}
PROBLEM_SOURCE = """
import multiprocessing, os, random, time
from pathlib import Path
from app.own import bits, problem

@problem(bits(30), goal="max", vectorised=True)
def gated(population):
    '''OneMax, which waits in its worker while a gate is shut.'''
    directory = Path(__file__).parent
    while (directory / "shut").exists():
        (directory / f"waiting-{os.getpid()}").touch()
        time.sleep(0.02)
    return population.sum(axis=1)

@problem(bits(30), goal="max", noisy=True)
def slow(genes, seconds=0.03):
    (Path(__file__).parent / f"caller-{os.getpid()}").touch()
    time.sleep(seconds)
    return genes.sum() + random.random()

@problem(bits(30), goal="max", vectorised=True)
def pooled(population):
    with multiprocessing.Pool(1) as pool:
        return pool.map(sum, population)
"""
BLOCKING_CONFIG = {"problem": {"kind": "gated"}, "seed": 2, "stop": {"generations": 30}, "pace": 30}


class LocalDaskCluster:
    def __init__(self, directory):
        self.directory, self.port, self.processes = directory, find_free_port(), []
        self.address = f"tcp://127.0.0.1:{self.port}"

    def start(self, *options):
        self._launch_process("dask_scheduler", "--port", str(self.port))
        self._launch_process("dask_worker", self.address, "--nthreads", "1", *options)

    def kill(self):
        """Kill the scheduler first, then the workers."""
        while self.processes:
            process = self.processes.pop(0)
            with suppress(psutil.NoSuchProcess):
                for descendant in [process, *process.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        descendant.kill()
            process.wait(30)

    def _launch_process(self, program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.{program}", *arguments, *LOOPBACK_OPTIONS]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.directory)}
        with (self.directory / "dask.log").open("a") as log:
            self.processes.append(
                psutil.Popen(command, env=environment, stderr=log, stdout=subprocess.DEVNULL)
            )


@pytest.fixture(scope="module")
def dask_cluster(tmp_path_factory):
    cluster = LocalDaskCluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.start("--nworkers", "2")
        yield cluster
    finally:
        cluster.kill()


@pytest.fixture(scope="module")
def cluster_server(dask_cluster):
    (dask_cluster.directory / "mine.py").write_text(PROBLEM_SOURCE)
    with Server(
        dask_cluster.directory / "data",
        scheduler=dask_cluster.address,
        problems=dask_cluster.directory / "mine.py",
    ) as running:
        wait_until(
            lambda: (
                get_cluster_status(running)["workers"] == 2
                and running.get("/healthz")["problems"] == "loaded"
            )
        )
        yield running
    assert "Traceback" not in running.log_path.read_text()


def get_cluster_status(cluster_server):
    return cluster_server.get("/healthz")["cluster"]


def wait_for_history(server, path):
    assert server.wait_until_inactive(path)["status"] == "finished"
    return server.get(f"{path}/history")


def wait_for_trials(server, experiment):
    result = server.wait_until_inactive(f"/api/experiments/{experiment['id']}")
    assert (result["status"], result["failed"]) == ("finished", 0)
    return [(run["seed"], run["value"], run["evaluations"]) for run in result["variants"]["only"]["runs"]]


def start_blocked_run(dask_cluster, cluster_server):
    """Return a run that blocks after some generations, and the worker process that computes it."""
    path = cluster_server.submit_run(BLOCKING_CONFIG | {"paused": True})
    for _ in range(3):
        cluster_server.request_json("POST", f"{path}/step")
    for marker_file in dask_cluster.directory.glob("waiting-*"):
        marker_file.unlink()
    (dask_cluster.directory / "shut").touch()
    cluster_server.request_json("POST", f"{path}/resume")
    marker_file = wait_until(lambda: next(dask_cluster.directory.glob("waiting-*"), None))
    worker = psutil.Process(int(marker_file.name.removeprefix("waiting-")))
    assert worker in dask_cluster.processes[1].children(recursive=True)
    return path, worker


def test_slow_run_uses_both_workers_with_the_serial_result(dask_cluster, cluster_server):
    config = {"algorithm": {"population": 12}, "seed": 1, "stop": {"generations": 1}}
    slow_history = wait_for_history(
        cluster_server, cluster_server.submit_run(config | {"problem": {"kind": "slow"}})
    )
    assert len(list(dask_cluster.directory.glob("caller-*"))) == 2
    fast_path = cluster_server.submit_run(config | {"problem": {"kind": "slow", "seconds": 0.0}})
    assert wait_for_history(cluster_server, fast_path) == slow_history


def test_process_pool_fails_with_the_cause(cluster_server):
    body = {"problem": {"kind": "pooled"}, "genomes": [[0] * 30]}
    response = cluster_server.client.post("/api/evaluate", json=body)
    assert response.status_code == 424
    assert "not allowed to have children" in response.text


def test_cluster_results_equal_local_results(cluster_server, server):
    remote_path, local_path = cluster_server.submit_run(RUN_CONFIG), server.submit_run(RUN_CONFIG)
    assert wait_for_history(cluster_server, remote_path) == wait_for_history(server, local_path)
    assert cluster_server.get(f"{remote_path}/generations/9/explanation") == server.get(
        f"{local_path}/generations/9/explanation"
    )


@pytest.mark.usefixtures("cluster_server")
@pytest.mark.parametrize(
    ("module", "constant", "reason"),
    [
        (dask_tasks, "SOURCE_HASH", "lacks this release"),
        (dask_pool, "HASH_SEED", f"PYTHONHASHSEED must be another, got {HASH_SEED}"),
    ],
)
def test_incompatible_workers_are_rejected(dask_cluster, monkeypatch, caplog, module, constant, reason):
    monkeypatch.setattr(module, constant, "another")

    async def poll_cluster_status():
        incompatible_cluster = Cluster(dask_cluster.address, Pool(0))
        monitor_task = asyncio.create_task(incompatible_cluster.run_connection_loop())
        while caplog.text.count("is rejected") < 2 and not incompatible_cluster.get_status()["workers"]:
            await asyncio.sleep(0.05)
        status = incompatible_cluster.get_status()
        monitor_task.cancel()
        await asyncio.wait([monitor_task])
        return status["state"], status["workers"]

    assert asyncio.run(asyncio.wait_for(poll_cluster_status(), TIMEOUT_SECONDS)) == ("no_workers", 0)
    assert reason in caplog.text


def test_killed_worker_preserves_results(dask_cluster, cluster_server):
    path, worker = start_blocked_run(dask_cluster, cluster_server)
    worker.kill()
    (dask_cluster.directory / "shut").unlink()
    assert wait_for_history(cluster_server, path) == wait_for_history(
        cluster_server, cluster_server.submit_run(BLOCKING_CONFIG | {"pace": None})
    )


def test_cancelling_stuck_run_replaces_worker(dask_cluster, cluster_server):
    path, worker = start_blocked_run(dask_cluster, cluster_server)
    assert cluster_server.request_json("POST", f"{path}/cancel")["status"] == "cancelled"
    wait_until(lambda: not worker.is_running())
    (dask_cluster.directory / "shut").unlink()
    wait_until(lambda: get_cluster_status(cluster_server)["workers"] == 2)


def test_long_tasks_do_not_block_other_users(dask_cluster, cluster_server):
    for marker_file in dask_cluster.directory.glob("waiting-*"):
        marker_file.unlink()
    (dask_cluster.directory / "shut").touch()
    paths = [cluster_server.submit_run(BLOCKING_CONFIG | {"pace": None}) for _ in range(2)]
    wait_until(lambda: len(list(dask_cluster.directory.glob("waiting-*"))) == 2)
    run_id = create_member_client(cluster_server).request_json("POST", "/api/runs", RUN_CONFIG)["id"]
    assert cluster_server.wait_until_inactive(f"/api/runs/{run_id}")["status"] == "finished"
    (dask_cluster.directory / "shut").unlink()
    assert wait_for_history(cluster_server, paths[0]) == wait_for_history(cluster_server, paths[1])


def test_scheduler_outage_is_reported_and_runs_resume(dask_cluster, cluster_server, server, monkeypatch):
    expected = wait_for_history(cluster_server, cluster_server.submit_run(BLOCKING_CONFIG | {"pace": None}))
    path, _ = start_blocked_run(dask_cluster, cluster_server)
    dask_cluster.kill()
    (dask_cluster.directory / "shut").unlink()
    wait_until(lambda: get_cluster_status(cluster_server)["state"] == "unreachable")
    run = cluster_server.get(path)
    assert (run["status"], run["waiting"]) == ("running", get_cluster_status(cluster_server)["message"])
    assert "scheduler cannot be reached" in run["waiting"]
    assert run["waiting"] in cluster_server.log_path.read_text()
    request = {"problem": {"kind": "onemax", "length": 1}, "genomes": [[1]]}
    assert cluster_server.client.post("/api/evaluate", json=request).status_code == 503

    experiment = cluster_server.request_json("POST", "/api/experiments", EXPERIMENT)

    monkeypatch.setenv("PYTHONHASHSEED", HASH_SEED)
    dask_cluster.start("--no-nanny")
    assert wait_for_history(cluster_server, path) == expected
    assert wait_for_trials(cluster_server, experiment) == wait_for_trials(
        server, server.request_json("POST", "/api/experiments", EXPERIMENT)
    )
    assert get_cluster_status(cluster_server) == {"state": "connected", "workers": 1, "message": None}


def test_connection_loop_ends_when_client_suppresses_cancellation(monkeypatch):
    is_closing = asyncio.Event()

    class UnreachableClient:
        def __await__(self):
            raise ConnectionError

        async def close(self):
            is_closing.set()
            with suppress(asyncio.CancelledError):  # As `distributed.Client.close` does.
                await asyncio.sleep(0.1)

    async def cancel_during_close():
        task = asyncio.create_task(Cluster("tcp://127.0.0.1:8786", Pool(0)).run_connection_loop())
        await is_closing.wait()
        task.cancel()
        return bool((await asyncio.wait([task], timeout=10))[0])

    monkeypatch.setattr(dask_pool, "_create_client", lambda _address: UnreachableClient())
    assert asyncio.run(cancel_during_close())


def test_missing_extra_is_reported(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ValueError, match="uv sync --extra cluster"):
        Settings(scheduler="tcp://127.0.0.1:8786")
