"""The default tour search through REST: time to the optimum beside LKH, and 13,509 cities in 30 seconds.

uv run python -m benchmarks.tours [--parts targets others large] [--seeds 7] [--data DIRECTORY]

The directory holds TSPLIB's files, and an `optima.csv` with the columns `name` and `optimum`.
"""

import argparse
import csv
import math
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, median

from app.core.problem import Json
from app.problems.tsp import Tsp
from benchmarks.harness import format_target_result, print_table, run_temporary_server
from benchmarks.peers import run_peer
from benchmarks.peers.tours import time_lkh
from tests.support.server import Server

# Half the time of the C++ GA-EAX, as a fraction of the time of one LKH run.
TARGET_RATIOS = {"pcb442": 0.07, "rat783": 0.17, "pr1002": 0.32, "pr2392": 0.064}
HOLDOUT_INSTANCES = (
    "si175",
    "brg180",
    "qa194",
    "a280",
    "gr666",
    "dsj1000",
)  # No setting was chosen on these.
TIMEOUT_SECONDS = 10  # A run that has not reached the optimum by then counts as a failure.


def load_instance(data_directory: Path, name: str) -> tuple[Json, int]:
    with (data_directory / "optima.csv").open() as file:
        optimum = next(int(row["optimum"]) for row in csv.DictReader(file) if row["name"] == name)
    return {"kind": "tsp"} | Tsp.read_file(
        (data_directory / f"{name}.tsp").read_bytes(), name, {}
    ).problem, optimum


def solve_instance(server: Server, problem: Json, stop: Json, seed: int = 0) -> tuple[float, float]:
    """Run `problem` until `stop`. Return the seconds from submission to the result, and the tour length."""
    started = time.perf_counter()
    run = server.wait_until_inactive(server.submit_run({"problem": problem, "stop": stop, "seed": seed}))
    return time.perf_counter() - started, run["best"]["value"]


def measure_times_to_optimum(server: Server, problem: Json, optimum: int, seeds: int) -> list[float]:
    runs = [
        solve_instance(server, problem, {"target": optimum, "seconds": TIMEOUT_SECONDS}, seed)
        for seed in range(seeds)
    ]
    return [seconds if length <= optimum else math.inf for seconds, length in runs]


def format_success_count(times: list[float]) -> str:
    return f"{sum(map(math.isfinite, times))} of {len(times)}"


def measure_target_instances(server: Server, data_directory: Path, seeds: int) -> Iterator[list[object]]:
    yield ["Instance", "Optimum found", "Median, s", "LKH, s", "Ratio", "Target"]
    ratios = []
    for name, target in TARGET_RATIOS.items():
        problem, optimum = load_instance(data_directory, name)
        times, lkh = (
            measure_times_to_optimum(server, problem, optimum, seeds),
            run_peer(time_lkh, problem["points"]),
        )
        ratios.append(ratio := median(times) / lkh)
        cells = f"{median(times):.2f}", f"{lkh:.2f}", f"{ratio:.3f}"
        yield [name, format_success_count(times), *cells, f"{target} {format_target_result(ratio <= target)}"]
    ratio, target = geometric_mean(ratios), geometric_mean(TARGET_RATIOS.values())
    yield [
        "Geometric mean",
        "",
        "",
        "",
        f"{ratio:.3f}",
        f"{target:.3f} {format_target_result(ratio <= target)}",
    ]


def measure_holdout_instances(server: Server, data_directory: Path, seeds: int) -> Iterator[list[object]]:
    yield ["Instance", "Optimum found", "Median, s"]
    for name in HOLDOUT_INSTANCES:
        times = measure_times_to_optimum(server, *load_instance(data_directory, name), seeds)
        yield [name, format_success_count(times), f"{median(times):.2f}"]


def measure_large_instance(server: Server, data_directory: Path, seeds: int) -> Iterator[list[object]]:
    yield ["Instance", "Seconds to 5%", "Gap after 20 s of computing", "Peak MB", "Target: 30 s, 1 GB"]
    problem, optimum = load_instance(data_directory, "usa13509")
    seconds, length = solve_instance(server, problem, {"target": 1.05 * optimum, "seconds": 30})
    seconds = seconds if length <= 1.05 * optimum else math.inf
    gap = solve_instance(server, problem, {"seconds": 20})[1] / optimum - 1
    memory = get_peak_megabytes(server.process.pid)
    yield [
        "usa13509",
        f"{seconds:.1f}",
        f"{gap:.2%}",
        f"{memory:.0f}",
        format_target_result(seconds <= 30 and memory < 1000),
    ]


def get_peak_megabytes(pid: int) -> float:
    """Return the summed peak memory of process `pid` and its descendants. Linux only."""
    process = Path("/proc", str(pid))
    if not process.exists():
        return math.nan
    kibibytes = int((process / "status").read_text().split("VmHWM:")[1].split()[0])
    children = [int(child) for file in process.glob("task/*/children") for child in file.read_text().split()]
    return kibibytes * 1024 / 1e6 + sum(map(get_peak_megabytes, children))


SECTIONS = {
    "targets": measure_target_instances,
    "others": measure_holdout_instances,
    "large": measure_large_instance,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--seeds", type=int, default=7)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data" / "tsplib")
    options = parser.parse_args()
    if not (options.data / "optima.csv").exists():
        parser.exit(message=f"Skipped: there are no TSPLIB files in {options.data}\n")
    with run_temporary_server(workers=1) as live_server:
        solve_instance(
            live_server, {"kind": "tsp", "cities": 300}, {"generations": 2}
        )  # Warms up the worker.
        for section in options.parts:
            table = SECTIONS[section](live_server, options.data, options.seeds)
            print_table(next(table), table)
