"""The classic GA through REST, storage included, beside the NumPy baseline and three libraries.

uv run python -m benchmarks.classic [--no-peers]
"""

import sys
import time
from statistics import median

from benchmarks import numpy_baseline
from benchmarks.harness import format_target_result, print_table, run_temporary_server
from benchmarks.peers import run_peer
from benchmarks.peers.classic import PEERS
from benchmarks.workloads import WORKLOADS, Workload
from tests.support.server import Server

ROUNDS, SECONDS = 5, 1.5


def measure_rest_throughput(server: Server, workload: Workload, with_viewer: bool = False) -> float:
    """Return individuals per second for `workload`, timed from submission to the final response."""
    config = workload.build_config() | {"stop": {"seconds": SECONDS}}
    started = time.perf_counter()
    path = server.submit_run(config)
    if with_viewer:
        with server.connect_stream(path) as socket:
            for _message in socket:
                pass
    return server.wait_until_inactive(path)["evaluations"] / (time.perf_counter() - started)


def measure_workload(server: Server, workload: Workload, peers: list[str]) -> list[str]:
    measure_rest_throughput(server, workload, with_viewer=True)  # Warms up the worker.
    # Interleave the three measurements, so that drift in machine speed affects them equally.
    rounds = [
        (
            numpy_baseline.measure_throughput(workload, SECONDS),
            measure_rest_throughput(server, workload),
            measure_rest_throughput(server, workload, with_viewer=True),
        )
        for _ in range(ROUNDS)
    ]
    baseline_rate, evoscope_rate, watched_rate = map(median, zip(*rounds, strict=True))
    rates = [*(run_peer(PEERS[name], workload, 2 * SECONDS) for name in peers), baseline_rate, evoscope_rate]
    return [
        workload.name,
        *(f"{rate / 1000:,.{1 if rate < 1e4 else 0}f}" for rate in rates),
        f"{evoscope_rate / baseline_rate:.1f}×",
        f"{1 - watched_rate / evoscope_rate:.0%} {format_target_result(watched_rate >= 0.9 * evoscope_rate)}",
    ]


if __name__ == "__main__":
    names = [] if "--no-peers" in sys.argv else list(PEERS)
    header = ["Thousand individuals/s", *names, "Baseline", "Evoscope", "Ratio", "Cost of a viewer"]
    with run_temporary_server(workers=1) as live_server:
        print_table(header, (measure_workload(live_server, workload, names) for workload in WORKLOADS))
