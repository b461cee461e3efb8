"""The continuous optimisers and NSGA-II through REST, storage included, beside pygmo, pycma and pymoo.

uv run python -m benchmarks.optimizers [continuous] [nsga2]
"""

import sys
import time
from statistics import median

from benchmarks.harness import format_target_result, print_table, run_temporary_server
from benchmarks.peers import run_peer
from benchmarks.peers.multiobjective import measure_pymoo_nsga2, run_pygmo_nsga2
from benchmarks.peers.optimizers import count_pycma_evaluations, measure_pygmo
from tests.support.server import Server

ROUNDS, SEED_COUNT, TARGET = 3, 7, 1e-8
_NO_EARLY_STOP = {"ftol": 0.0, "xtol": 0.0}
_CLASSIC = {"kind": "differential_evolution", "strategy": "rand_1", "scale": 0.8, "crossover_rate": 0.9}

# A title, Evoscope's algorithm, pygmo's with its settings, the function, the population and the generations.
WORKLOADS = (
    ("CMA-ES", {"kind": "cma_es", "restarts": False}, ("cmaes", _NO_EARLY_STOP), "rosenbrock", 14, 2500),
    ("DE/rand/1/bin", _CLASSIC, ("de", _NO_EARLY_STOP | {"variant": 7}), "rastrigin", 100, 5000),
    ("DE/rand/1/bin against rand/1/exp", _CLASSIC, ("de", _NO_EARLY_STOP), "rastrigin", 100, 5000),
    ("Adaptive DE", {"kind": "differential_evolution"}, ("sade", _NO_EARLY_STOP), "rastrigin", 100, 5000),
    ("Particle swarm", {"kind": "particle_swarm", "topology": "ring"}, ("pso", {}), "rastrigin", 100, 5000),
)
# The problem, the population, the generations and the target ratio to pygmo.
NSGA2_WORKLOADS = (
    ("zdt1", 100, 2000, 3),
    ("dtlz2", 100, 2000, 3),
    ("zdt1", 1000, 100, 15),
    ("dtlz2", 1000, 100, 15),
)


def run_benchmark_function(server: Server, function: str, algorithm: dict, stop: dict, seed: int = 1) -> dict:
    problem = {"kind": "benchmark", "name": function, "dimensions": 30}
    return server.wait_until_inactive(
        server.submit_run({"problem": problem, "algorithm": algorithm, "stop": stop, "seed": seed})
    )


def measure_rates(server: Server, workload: tuple) -> list[str]:
    """Return the table row of `workload`. Elapsed time runs from submission to the final response."""
    title, algorithm, peer, function, population, generations = workload
    algorithm = algorithm | {"population": population}
    run_benchmark_function(server, function, algorithm, {"generations": 2})
    rounds = []
    for _ in range(ROUNDS):  # Interleaved, so that drift in machine speed affects both equally.
        peer_rates, started = (
            run_peer(measure_pygmo, *peer, function, population, generations),
            time.perf_counter(),
        )
        run = run_benchmark_function(server, function, algorithm, {"generations": generations})
        rounds.append(
            (
                *peer_rates,
                run["evaluations"] / (time.perf_counter() - started),
                run["evaluations"] / run["seconds"],
            )
        )
    peer_rate, peer_cpu_rate, rate, cpu_rate = map(median, zip(*rounds, strict=True))
    return [
        f"{title}, {function.title()} 30, population {population}",
        *(f"{each / 1000:,.0f}" for each in (peer_rate, rate)),
        f"{rate / peer_rate:.1f}× {format_target_result(rate >= 2 * peer_rate)}",
        *(f"{each / 1000:,.0f}" for each in (peer_cpu_rate, cpu_rate)),
        f"{cpu_rate / peer_cpu_rate:.1f}×",
    ]


def measure_evaluations(server: Server) -> list[str]:
    peer_count = median(run_peer(count_pycma_evaluations, SEED_COUNT, TARGET))
    count = median(
        run_benchmark_function(server, "rosenbrock", {"kind": "cma_es"}, {"target": TARGET}, seed)[
            "evaluations"
        ]
        for seed in range(1, SEED_COUNT + 1)
    )
    ratio = f"{count / peer_count:.2f}× {format_target_result(count <= 1.25 * peer_count)}"
    return ["CMA-ES, Rosenbrock 30", f"{peer_count:,}", f"{count:,}", ratio]


def run_nsga2(server: Server, name: str, population: int, generations: int, seed: int = 1) -> dict:
    config = {
        "problem": {"kind": "multiobjective", "name": name},
        "algorithm": {"kind": "nsga2", "population": population},
        "stop": {"generations": generations},
        "seed": seed,
    }
    return server.wait_until_inactive(server.submit_run(config))


def measure_nsga2_rates(
    server: Server, name: str, population: int, generations: int, target: int
) -> list[str]:
    run_nsga2(server, name, population, 2)
    rounds = []
    for _ in range(ROUNDS):
        peer_rates = run_peer(run_pygmo_nsga2, name, population, generations, [1])[0][:2]
        started = time.perf_counter()
        run = run_nsga2(server, name, population, generations)
        evaluations = run["evaluations"] - population
        rounds.append(
            (*peer_rates, evaluations / (time.perf_counter() - started), evaluations / run["seconds"])
        )
    peer_rate, peer_cpu_rate, rate, cpu_rate = map(median, zip(*rounds, strict=True))
    pymoo_rate = run_peer(measure_pymoo_nsga2, name, population, 10_000)
    return [
        f"NSGA-II, {name.upper()}, population {population:,}",
        *(f"{each / 1000:,.0f}" for each in (pymoo_rate, peer_rate, rate)),
        f"{rate / peer_rate:.1f}× of {target}× {format_target_result(rate >= target * peer_rate)}",
        f"{cpu_rate / peer_cpu_rate:.1f}×",
    ]


def measure_hypervolumes(server: Server, name: str) -> list[str]:
    seeds = list(range(1, SEED_COUNT + 1))
    peer_volume = median(volume for _, _, volume in run_peer(run_pygmo_nsga2, name, 100, 250, seeds))
    volume = median(run_nsga2(server, name, 100, 250, seed)["best"]["value"] for seed in seeds)
    ratio = f"{volume / peer_volume:.1%} {format_target_result(volume >= 0.99 * peer_volume)}"
    return [f"NSGA-II, {name.upper()}", f"{peer_volume:.4f}", f"{volume:.4f}", ratio]


def compare_nsga2(server: Server) -> None:
    print_table(
        ["Thousand evaluations/s", "pymoo", "pygmo", "Evoscope", "Ratio to pygmo", "By processor time"],
        (measure_nsga2_rates(server, *workload) for workload in NSGA2_WORKLOADS),
    )
    print_table(
        ["Median hypervolume, 250 generations of 100", "pygmo", "Evoscope", "Target 99%"],
        (measure_hypervolumes(server, name) for name in ("zdt1", "dtlz2")),
    )


def compare_continuous(server: Server) -> None:
    print_table(
        [
            "Thousand evaluations/s",
            "pygmo",
            "Evoscope",
            "Target 2×",
            "pygmo, CPU",
            "Evoscope, CPU",
            "Ratio",
        ],
        (measure_rates(server, workload) for workload in WORKLOADS),
    )
    print_table(
        [f"Median evaluations to {TARGET:g}", "pycma", "Evoscope", "Target 1.25×"],
        [measure_evaluations(server)],
    )


if __name__ == "__main__":
    comparisons = {"continuous": compare_continuous, "nsga2": compare_nsga2}
    with run_temporary_server(workers=1) as live_server:
        for comparison in sys.argv[1:] or comparisons:
            comparisons[comparison](live_server)
