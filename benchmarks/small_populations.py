"""The classic GA at a lecture's population size through REST, storage included, beside pygmo and evosax.

uv run python -m benchmarks.small_populations
"""

import time
from functools import partial

import numpy as np
import psutil

from benchmarks.harness import format_target_result, print_table, run_temporary_server
from benchmarks.peers import run_peer
from benchmarks.peers.optimizers import measure_pygmo
from benchmarks.peers.small_populations import measure_evosax
from benchmarks.workloads import Workload
from tests.support.server import Server

ROUNDS, SECONDS, PEER_EVALUATIONS = 3, 1.5, 500_000
# The measurement, the one that it is compared with, and the target ratio.
TARGETS = (
    ("Rastrigin 30, population 50", "pygmo, population 50", 4),
    ("Rastrigin 30, population 50", "evosax, population 50", 3),
    ("OneMax 64, population 50", "OneMax 64, population 5,000", 0.25),
)


def read_server_cpu_seconds(server: Server) -> float:
    web_process = psutil.Process(server.process.pid)
    return sum(
        sum(process.cpu_times()[:2]) for process in (web_process, *web_process.children(recursive=True))
    )


def measure_rest_rates(server: Server, workload: Workload, seconds: float = SECONDS) -> tuple[float, float]:
    """Return evaluations per elapsed second, and per processor second of the web process and its worker."""
    config = workload.build_config() | {"stop": {"seconds": seconds}}
    started_cpu, started = read_server_cpu_seconds(server), time.perf_counter()
    evaluations = server.wait_until_inactive(server.submit_run(config))["evaluations"]
    elapsed_seconds = time.perf_counter() - started
    return evaluations / elapsed_seconds, evaluations / (read_server_cpu_seconds(server) - started_cpu)


def compare_with_peers(server: Server) -> None:
    measurements = {}
    for workload in (
        Workload("Rastrigin 30", "benchmark", 30, 50),
        Workload("Rastrigin 30", "benchmark", 30, 1000),
        Workload("OneMax 64", "onemax", 64, 50),
        Workload("OneMax 64", "onemax", 64, 5000),
    ):
        measure_rest_rates(server, workload, 0.1)  # Loads the kernels.
        name = f"{workload.name}, population {workload.population:,}"
        measurements[name] = partial(measure_rest_rates, server, workload)
    generations = PEER_EVALUATIONS // 50
    measurements["pygmo, population 50"] = partial(
        run_peer, measure_pygmo, "sga", {}, "rastrigin", 50, generations
    )
    measurements["evosax, population 50"] = partial(run_peer, measure_evosax, 50, generations)
    # Interleaved, so that drift in machine speed affects all equally.
    rounds = [[measure_rates() for measure_rates in measurements.values()] for _ in range(ROUNDS)]
    rates = dict(zip(measurements, np.median(rounds, axis=0), strict=True))
    print_table(
        ["Thousand evaluations/s", "Elapsed time", "Processor time"],
        ([name, *(f"{rate / 1000:,.0f}" for rate in rates[name])] for name in rates),
    )
    print_table(
        ["Ratio", "Target", "Elapsed time", "Processor time"],
        (
            [
                f"{name} to {baseline}",
                target,
                *(
                    f"{ratio:.2f} {format_target_result(ratio >= target)}"
                    for ratio in rates[name] / rates[baseline]
                ),
            ]
            for name, baseline, target in TARGETS
        ),
    )


if __name__ == "__main__":
    with run_temporary_server(workers=1) as live_server:
        compare_with_peers(live_server)
