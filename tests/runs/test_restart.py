import subprocess

from benchmarks.crashes import get_trial_results, run_crash_test
from tests.support.server import Server, find_free_port, is_alive, wait_until

CONFIG = {
    "problem": {"kind": "onemax", "length": 400},
    "algorithm": {},
    "seed": 8,
    "stop": {"generations": 300},
}


def test_sigkill_preserves_acknowledged_writes():
    acknowledged, error_counts = run_crash_test(kill_count=2, includes_presets=False)
    assert all(
        acknowledged[kind] for kind in ("runs", "choices", "experiments", "submissions", "batches", "polls")
    )
    assert set(error_counts.values()) == {0}, error_counts


def test_runs_resume_after_restart_with_same_history(tmp_path):
    with Server(tmp_path / "data", workers=1) as server:
        running, paused = (
            server.submit_run(CONFIG | {"pace": 5}),
            server.submit_run(CONFIG | {"paused": True}),
        )
        server.wait_for_generation(running, 3)
        server.request_json("PATCH", running, {"algorithm": {"crossover": {"rate": 0.2}}})
        paused_run, workers = server.request_json("POST", f"{paused}/step"), server.get_child_processes()
        server.stop()
        wait_until(lambda: not any(map(is_alive, workers)), 30)

        server.start()
        assert server.get(paused) == paused_run
        server.wait_for_generation(running, server.get(running)["generation"] + 1)
        server.request_json("PATCH", running, {"pace": None})
        run = server.wait_until_inactive(running)
        assert run["current"]["algorithm"]["crossover"]["rate"] == 0.2
        uninterrupted = server.submit_run(run["config"])
        assert server.wait_until_inactive(uninterrupted)["best"] == run["best"]
        assert server.get(f"{uninterrupted}/history") == server.get(f"{running}/history")
    assert "Traceback" not in server.log_path.read_text()
    assert f"Run {run['id']} resumed" in server.log_path.read_text()
    assert server.process.returncode == 0
    assert "Warning" not in server.log_path.read_text()


def test_worker_crash_preserves_results(tmp_path):
    with Server(tmp_path / "data", workers=1) as server:
        path = server.submit_run(CONFIG | {"pace": 5})
        server.wait_for_generation(path, 2)
        (worker,) = (
            process for process in server.get_child_processes() if "popen_loky" in " ".join(process.cmdline())
        )
        design = {"variants": {"only": CONFIG}, "repeats": 40, "seed": 1}
        experiment = f"/api/experiments/{server.request_json('POST', '/api/experiments', design)['id']}"
        wait_until(lambda: server.get(f"{experiment}/progress")["done"])
        worker.kill()
        server.request_json("PATCH", path, {"pace": None})
        reference_path = server.submit_run(CONFIG)
        assert (
            server.wait_until_inactive(path)["status"]
            == server.wait_until_inactive(reference_path)["status"]
            == "finished"
        )
        assert server.get(f"{path}/history") == server.get(f"{reference_path}/history")
        repeated_path = f"/api/experiments/{server.request_json('POST', '/api/experiments', design)['id']}"
        assert get_trial_results(server, experiment) == get_trial_results(server, repeated_path)
    assert "A worker process was lost" in server.log_path.read_text()


def test_second_server_on_same_directory_or_port_fails(server, tmp_path):
    for port, data, expected_text in (
        (find_free_port(), server.data_directory, "Another Evoscope"),
        (server.port, tmp_path, "--port"),
    ):
        arguments = [*server.command, "serve", "--no-browser", "--port", str(port), "--data", str(data)]
        second = subprocess.run(arguments, capture_output=True, text=True, timeout=120)
        assert second.returncode == 1
        assert expected_text in second.stderr
        assert "Traceback" not in second.stderr
