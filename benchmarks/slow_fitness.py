"""One run of a fitness function of 50 ms a call, on one worker and on two: `python -m benchmarks.slow_fitness`.

The function sleeps, so the ratio shows the cost of distribution even on a machine without two idle cores.
"""

import runpy
import tempfile
from pathlib import Path
from time import perf_counter

import evoscope as evo
from benchmarks.harness import format_target_result, print_table, run_temporary_server
from tests.support.server import wait_until

_TARGET_RATIO = 1.8
_SOURCE = """
import time
from app.own import problem, reals

@problem(reals(10, -5, 5), goal="min")
def simulation(x, seconds=0.05):
    time.sleep(seconds)
    return x @ x
"""
_CONFIG = {"algorithm": {"population": 40}, "stop": {"generations": 9}, "seed": 1}

type Measurement = tuple[float, list[float]]  # The elapsed seconds, and each generation's mean value.


def measure_rest(path: Path, worker_count: int) -> Measurement:
    with run_temporary_server(workers=worker_count, problems=path) as server:
        wait_until(lambda: server.get("/healthz")["problems"] == "loaded")
        # The first run loads the kernels into the workers.
        for seconds in (0.005, 0.05):
            start = perf_counter()
            run_path = server.submit_run(_CONFIG | {"problem": {"kind": "simulation", "seconds": seconds}})
            server.wait_until_inactive(run_path)
        return perf_counter() - start, server.get(f"{run_path}/history")["mean"]


def measure_solve(path: Path, worker_count: int) -> Measurement:
    """The time includes starting the worker processes."""
    simulation = runpy.run_path(str(path))["simulation"]
    evo.solve({"kind": "benchmark"}, **_CONFIG, progress=False)  # Loads the engine.
    start = perf_counter()
    result = evo.solve(simulation, **_CONFIG, workers=worker_count, progress=False)
    return perf_counter() - start, result.history["mean"].tolist()


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "simulation.py")).write_text(_SOURCE)
        for interface, measure in (("REST", measure_rest), ("`solve`", measure_solve)):
            (serial_seconds, serial_means), (seconds, means) = measure(path, 1), measure(path, 2)
            ratio, is_same = serial_seconds / seconds, means == serial_means
            verdict = format_target_result(is_same and ratio >= _TARGET_RATIO)
            rows.append(
                [interface, f"{serial_seconds:.1f} s", f"{seconds:.1f} s", f"{ratio:.2f}", is_same, verdict]
            )
    print_table(
        ["Interface", "One worker", "Two workers", "Ratio", "Same result", f"Target {_TARGET_RATIO}"], rows
    )


if __name__ == "__main__":
    main()
