"""`evoscope.solve` beside three libraries, all calling the same Python fitness function.

uv run python -m benchmarks.python_api
"""

import time
from statistics import median
from unittest.mock import patch

import evoscope as evo
from app.own.calls import Calls
from benchmarks.fitness_functions import FUNCTION_WORKLOADS, FunctionWorkload
from benchmarks.harness import format_target_result, print_table
from benchmarks.peers import run_peer
from benchmarks.peers.classic import PEERS
from benchmarks.workloads import BOUND

TARGET_RATIO = 2  # Times the fastest peer.
ROUNDS, SECONDS = 3, 0.5


def measure_solve(case: FunctionWorkload, seconds: float) -> float:
    """Return individuals per second of processor time for one call of `solve` on `case` that takes `seconds`."""
    workload = case.workload
    genome = {
        "onemax": evo.bits(workload.length),
        "benchmark": evo.reals(workload.length, -BOUND, BOUND),
        "tsp": evo.permutation(workload.length),
    }[workload.kind]
    problem = evo.problem(genome, goal="min")(case.function)
    config = workload.build_config() | {"problem": problem, "stop": {"seconds": seconds}}
    started = time.process_time()
    return evo.solve(**config, progress=False).evaluations / (time.process_time() - started)


def measure_uncached_solve(case: FunctionWorkload, seconds: float) -> float:
    """Like `measure_solve`, but no genome is found in the cache, as if the population never converged."""
    with patch.object(Calls, "select_missing", lambda calls, _results: calls):
        return measure_solve(case, seconds)


def measure_case(case: FunctionWorkload) -> list[str]:
    measure_solve(case, 0.05)  # Loads the kernels.
    # Interleaved, so that drift in machine speed affects all equally.
    rounds = [
        [run_peer(peer, case.workload, SECONDS, case.function) for peer in PEERS.values()]
        + [measure_solve(case, SECONDS), measure_uncached_solve(case, SECONDS)]
        for _ in range(ROUNDS)
    ]
    rates = [median(column) for column in zip(*rounds, strict=True)]
    ratio, target = rates[-1] / max(rates[: len(PEERS)]), TARGET_RATIO
    cells = (f"{rate / 1000:,.0f}" for rate in rates)
    return [case.workload.name, *cells, f"{ratio:.1f}×", f"{target}× {format_target_result(ratio >= target)}"]


if __name__ == "__main__":
    header = ["Thousand individuals/s", *PEERS, "Evoscope", "With no repeats", "Times the fastest", "Target"]
    print_table(header, map(measure_case, FUNCTION_WORKLOADS))
