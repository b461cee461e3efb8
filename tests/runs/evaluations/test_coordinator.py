"""A slow custom fitness function on a real server with two workers."""

import sqlite3
from contextlib import closing

import pytest

from app.config import RunConfig
from app.engine.loop import SliceBudget, advance_run
from app.own.adapter import create_problem_class
from app.own.file import inspect_problem_file
from tests.support.api_client import create_member_client, receive_until
from tests.support.server import Server, wait_until
from tests.support.slow_problems import SOURCE, take_calls

CONFIG = {"problem": {"kind": "slow"}, "algorithm": {"population": 16}, "stop": {"generations": 3}, "seed": 1}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    path = tmp_path_factory.mktemp("slow")
    (path / "mine.py").write_text(SOURCE)
    return path


@pytest.fixture(scope="module")
def slow_server(directory):
    with Server(directory / "data", problems=directory / "mine.py") as running_server:
        wait_until(lambda: running_server.get("/healthz")["problems"] == "loaded")
        yield running_server


@pytest.fixture(autouse=True)
def _reset_files(directory):
    take_calls(directory)
    yield
    (directory / "gate").unlink(missing_ok=True)


def finish_run(server, config):
    run = server.wait_until_inactive(path := server.submit_run(config))
    assert run["status"] == "finished", run["error"]
    return path, run


def compute_serial_means(directory, config):
    """Return the mean values of `config` from the engine alone, with no cache and no other process."""
    file = inspect_problem_file(str(directory / "mine.py"), SOURCE)
    problem = create_problem_class(file, config["problem"]["kind"])(**config["problem"])
    result = advance_run(RunConfig.model_validate(config | {"problem": problem}), None, SliceBudget())
    return result.records["mean"].tolist()


def test_two_workers_evaluate_each_genome_once_with_the_serial_result(slow_server, directory):
    wait_until(
        lambda: finish_run(slow_server, CONFIG) and len({pid for pid, _ in take_calls(directory)}) == 2
    )
    path, run = finish_run(slow_server, CONFIG)
    pids, genomes = zip(*take_calls(directory), strict=True)
    assert len(set(pids)) == 2
    assert len(set(genomes)) == len(genomes) < run["evaluations"]
    assert run["progress"] is None
    assert slow_server.get(f"{path}/history")["mean"] == compute_serial_means(directory, CONFIG)


def test_noisy_problem_is_called_for_every_evaluation_with_the_serial_result(slow_server, directory):
    config = CONFIG | {"problem": {"kind": "slow_noisy"}}
    path, run = finish_run(slow_server, config)
    assert len(take_calls(directory)) == run["evaluations"]
    assert slow_server.get(f"{path}/history")["mean"] == compute_serial_means(directory, config)


def test_generation_zero_reports_progress_and_a_pause_keeps_its_results(slow_server, directory):
    (directory / "gate").write_text("5")
    path = slow_server.submit_run(
        CONFIG | {"problem": {"kind": "slow", "seconds": 0.16}, "stop": {"evaluations": 1}}
    )
    expected = {"generation": 0, "evaluated": 4, "total": 16}
    with slow_server.connect_stream(path) as socket:
        status = receive_until(
            socket, lambda m: m["type"] == "status" and (m["run"]["progress"] or {}).get("evaluated", 0) >= 4
        )
    assert status["run"]["progress"] in (expected, expected | {"evaluated": 5})
    run = slow_server.get(path)
    assert (run["status"], run["best"], run["progress"]["total"]) == ("running", None, 16)
    assert slow_server.get("/api/runs")["items"][0]["status"] == "running"
    slow_server.request_json("POST", f"{path}/pause")
    (directory / "gate").unlink()
    slow_server.wait_for_generation(path, 0)
    assert len(take_calls(directory)) <= 16 + 2  # Only the calls that were running are repeated.


def test_every_call_is_charged_and_counts_towards_the_run(slow_server, directory):
    with create_member_client(slow_server, seconds=100) as member:
        config = CONFIG | {"problem": {"kind": "slow", "seconds": 0.1}, "stop": {"evaluations": 1}}
        path = f"/api/runs/{member.request_json('POST', '/api/runs', config)['id']}"
        run = slow_server.wait_until_inactive(path)
        sleep_seconds = 0.1 * len(take_calls(directory))
        assert run["seconds"] > 0.6 * sleep_seconds  # One worker's part is half.
        assert member.request_json("GET", "/api/me")["spent"] > 0.6 * sleep_seconds


def test_spent_quota_pauses_the_run_within_a_generation(slow_server, directory):
    with create_member_client(slow_server, seconds=0.3) as member:
        config = CONFIG | {"problem": {"kind": "slow", "seconds": 0.1}, "algorithm": {"population": 200}}
        run = slow_server.wait_until_inactive(
            f"/api/runs/{member.request_json('POST', '/api/runs', config)['id']}"
        )
    assert (run["status"], run["progress"]) == ("paused", None)
    assert "quota" in run["error"]
    assert len(take_calls(directory)) < 30


def test_another_run_finishes_during_a_slow_generation(slow_server):
    path = slow_server.submit_run(
        CONFIG | {"problem": {"kind": "slow", "seconds": 0.2}, "algorithm": {"population": 4000}}
    )
    wait_until(lambda: (slow_server.get(path)["progress"] or {}).get("evaluated"))
    finish_run(slow_server, {"problem": {"kind": "onemax"}, "stop": {"generations": 2}})
    assert slow_server.request_json("POST", f"{path}/cancel")["best"] is None
    finish_run(slow_server, CONFIG | {"stop": {"evaluations": 1}})  # Until the cancelled calls have ended.


def test_long_calls_on_every_worker_do_not_block_their_own_user(slow_server, directory):
    (directory / "gate").write_text("1")
    with create_member_client(slow_server, seconds=1000) as member:
        config = CONFIG | {"problem": {"kind": "slow", "seconds": 0.05}}
        path = f"/api/runs/{member.request_json('POST', '/api/runs', config)['id']}"
        wait_until(lambda: len((directory / "calls").read_text().splitlines()) == 3)
        request = {"problem": {"kind": "onemax", "length": 4}, "genomes": [[1, 0, 1, 1]]}
        assert member.request_json("POST", "/api/evaluate", request)["values"] == [3]
    (directory / "gate").unlink()
    assert slow_server.wait_until_inactive(path)["status"] == "finished"


@pytest.mark.parametrize("method", ["default", "executor"])
def test_process_pool_works_in_a_vectorised_function(slow_server, method):
    _, run = finish_run(
        slow_server, CONFIG | {"problem": {"kind": "pooled", "method": method}, "stop": {"evaluations": 1}}
    )
    assert run["best"]["value"] == sum(index * gene for index, gene in enumerate(run["best"]["genome"], 1))


def test_past_generations_are_shown_without_calls_after_a_restart(slow_server, directory):
    configs = [
        CONFIG,
        CONFIG | {"problem": {"kind": "slow_noisy"}, "algorithm": {"kind": "rmhc", "block": 8}},
    ]
    paths = [finish_run(slow_server, config)[0] for config in configs]
    fork = slow_server.request_json("POST", f"{paths[0]}/forks", {"generation": 2})
    slow_server.wait_until_inactive(fork_path := f"/api/runs/{fork['id']}")
    slow_server.stop()
    with closing(sqlite3.connect(directory / "data" / "runs.sqlite")) as db, db:
        db.execute("DELETE FROM checkpoints WHERE generation < 3")  # As the pruning of a long run does.
    take_calls(directory)
    slow_server.start()
    for path in (*paths, fork_path):
        assert slow_server.get(f"{path}/generations/1")["exact"]
        assert slow_server.get(f"{path}/generations/2/explanation")["children"]
        slow_server.get(f"{path}/diagnosis")
    slow_server.get(f"{paths[0]}/generations/3/individuals/0/ancestry")
    assert slow_server.client.get(f"{paths[0]}/replay.html").is_success
    wait_until(lambda: slow_server.get("/healthz")["problems"] == "loaded")
    assert slow_server.get("/api/problems/slow/poster")["frame"]["generation"] == 3
    assert not take_calls(directory)


def test_saving_the_file_calls_no_function(slow_server, directory):
    (directory / "mine.py").write_text(SOURCE.replace("slow_noisy", "renamed"))
    wait_until(lambda: slow_server.client.get("/api/problems/renamed/poster").is_success)
    assert slow_server.get("/api/problems/slow/poster")["frame"] is None
    assert not take_calls(directory)
