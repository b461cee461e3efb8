"""`solve` with a slow function and several workers."""

import os
import subprocess
import sys
import threading
import time

import psutil
import pytest

import evoscope as evo
from evoscope._local_run import LocalRun
from tests.support.server import TIMEOUT_SECONDS

SETTINGS = {"algorithm": {"population": 8}, "stop": {"generations": 1}, "seed": 1}
# Like a notebook's cell, it has no file and no `__main__` guard. Its calls wait until both workers have made one.
CELL = """
import os, time
from pathlib import Path
import numpy as np
import evoscope as evo

rng, main_pid, delay = np.random.default_rng(), os.getpid(), 0.03

@evo.problem(evo.reals(3, -1, 1), goal="min", noisy=True)
def simulation(x):
    Path(f"pid-{os.getpid()}").touch()
    if len(list(Path().glob("pid-*"))) < 3:
        time.sleep(delay)
    return x @ x + rng.normal()

settings = {"algorithm": {"population": 2000}, "stop": {"generations": 2}, "seed": 1}
parallel = evo.solve(simulation, workers=2, **settings)
assert len(list(Path().glob("pid-*"))) == 3
serial = evo.solve(simulation, **settings)
assert parallel.history["mean"].tolist() == serial.history["mean"].tolist()
assert parallel.best.value == serial.best.value
"""


def test_two_workers_give_the_serial_result_for_a_function_without_a_file(tmp_path):
    process = subprocess.run(
        [sys.executable, "-c", CELL],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    assert (process.returncode, process.stderr) == (0, "")


def test_error_in_a_worker_has_the_traceback_and_ends_the_workers():
    main_pid, children = os.getpid(), set(psutil.Process().children())

    @evo.problem(evo.reals(3, -1, 1), goal="min")
    def failing(x):
        time.sleep(0.03)
        return 1 / (os.getpid() == main_pid)

    with pytest.raises(evo.UserCodeError, match=r"ZeroDivisionError.*test_evaluator.py, line"):
        evo.solve(failing, workers=2, **SETTINGS | {"algorithm": {"population": 5000}})
    workers = [child for child in set(psutil.Process().children()) - children if is_worker(child)]
    assert not psutil.wait_procs(workers, TIMEOUT_SECONDS)[1]


def is_worker(process):
    try:
        return "resource_tracker" not in " ".join(process.cmdline())
    except psutil.Error:
        return False


def test_function_that_cannot_be_pickled_runs_in_this_process_with_a_warning():
    lock = threading.Lock()

    @evo.problem(evo.reals(3, -1, 1), goal="min")
    def locked(x):
        with lock:
            time.sleep(0.025)
        return x @ x

    with pytest.warns(RuntimeWarning, match="workers=2 has no effect.*locked.*lock"):
        assert evo.solve(locked, workers=2, **SETTINGS).evaluations == 16


def test_progress_is_reported_within_generation_zero():
    @evo.problem(evo.reals(3, -1, 1), goal="min")
    def simulation(x):
        time.sleep(0.11)
        return x @ x

    reports, local_run = [], LocalRun(problem=simulation, **SETTINGS | {"stop": {"evaluations": 1}})
    local_run.compute_result(lambda: None, lambda: reports.append(local_run.run.progress))
    assert reports[0] == {"generation": 0, "evaluated": 0, "total": 8}
    assert {1, 7, 8} <= {report["evaluated"] for report in reports}
    assert local_run.run.progress is None


@pytest.mark.parametrize("workers", [0, 1.5, "2", None])
def test_invalid_worker_count_is_refused(workers):
    with pytest.raises(evo.ConfigError, match="workers must be an integer from 1"):
        evo.solve({"kind": "onemax"}, workers=workers)


def test_each_trial_of_an_experiment_evaluates_a_genome_once():
    calls = []

    @evo.problem(evo.bits(2), goal="max")
    def counted(genes):
        calls.append(genes)
        return genes.sum()

    evo.compare(
        counted, {"ga": {"algorithm": {"population": 50}}}, stop={"generations": 5}, repeats=2, progress=False
    )
    assert len(calls) == 2 * 4
