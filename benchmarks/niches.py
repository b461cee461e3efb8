"""The niching methods on Himmelblau's function through REST, storage and metrics included, beside pymoo.

uv run python -m benchmarks.niches
"""

import time
from collections.abc import Iterator
from statistics import median

import numpy as np

from app.problems.multimodal import Multimodal
from benchmarks.harness import print_table, run_temporary_server
from benchmarks.peers import run_peer
from benchmarks.peers.niches import measure_pymoo
from tests.support.server import Server

PROBLEM = Multimodal(name="himmelblau")
SEEDS = (1, 2, 3)
GENERATIONS = {100: 150, 1000: 5}  # By population, for the peer and for the count of peaks.
TIMED_EVALUATIONS = 150_000
PRESETS = ("crowding", "sharing", "cellular")


def measure_preset(server: Server, preset: str, population: int, seed: int) -> tuple[float, float, float]:
    """Return evaluations per elapsed second and per processor second, and the peaks found after `GENERATIONS`."""
    config = {
        "problem": PROBLEM.model_dump(),
        "preset": preset,
        "algorithm": {"population": population},
        "seed": seed,
    }
    path = server.submit_run(config | {"stop": {"generations": GENERATIONS[population]}})
    server.wait_until_inactive(path)
    peak_count, started = server.get(f"{path}/history")["peaks_found"][-1], time.perf_counter()
    run = server.wait_until_inactive(server.submit_run(config | {"stop": {"evaluations": TIMED_EVALUATIONS}}))
    return (
        run["evaluations"] / (time.perf_counter() - started),
        run["evaluations"] / run["seconds"],
        peak_count,
    )


def measure_population(server: Server, population: int) -> Iterator[list[object]]:
    rounds: dict[str, list[tuple[float, float, float]]] = {name: [] for name in ("pymoo NicheGA", *PRESETS)}
    for seed in SEEDS:  # Interleaved, so that drift in machine speed affects all equally.
        rate, cpu_rate, genomes = run_peer(measure_pymoo, population, GENERATIONS[population], seed)
        peak_count = PROBLEM.find_peaks(PROBLEM.evaluate_population(np.array(genomes))).sum()
        rounds["pymoo NicheGA"].append((rate, cpu_rate, peak_count))
        for preset in PRESETS:
            rounds[preset].append(measure_preset(server, preset, population, seed))
    for name, results in rounds.items():
        rate, cpu_rate, peak_count = map(median, zip(*results, strict=True))
        peaks = f"{peak_count:.0f} after {GENERATIONS[population]}"
        yield [name, population, f"{rate / 1000:,.1f}", f"{cpu_rate / 1000:,.1f}", peaks]


if __name__ == "__main__":
    with run_temporary_server(workers=1) as live_server:
        print_table(
            ["Method", "Population", "Thousand evaluations/s", "By CPU time", "Peaks, after generations"],
            (row for size in GENERATIONS for row in measure_population(live_server, size)),
        )
