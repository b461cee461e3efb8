"""How small the default setup's sorting networks get in a given time, and whether parasites help.

uv run python -m benchmarks.networks [--seeds N]

The size is only the stop rule. A time runs from the request to the finished run's response, and every network is
checked again here on all its zero-one inputs.
"""

import argparse
from math import comb
from statistics import median
from time import perf_counter

import numpy as np

from app.core.problem import Json
from app.problems.sorting_network.problem import BEST_KNOWN_SIZES
from benchmarks.harness import format_target_result, print_table, run_temporary_server
from tests.support.server import Server

# Inputs, the size to reach, and the seconds allowed.
TARGETS = [
    *((inputs, BEST_KNOWN_SIZES[inputs], 1) for inputs in range(4, 10)),
    *((inputs, BEST_KNOWN_SIZES[inputs] + 1, 5) for inputs in range(10, 13)),
    (16, 62, 30),
]
COEVOLUTION_INPUTS, EVALUATIONS = 14, 120_000


def is_sorting_network(comparators: list[list[int]], inputs: int) -> bool:
    wires = np.arange(2**inputs) >> np.arange(inputs)[:, None] & 1
    for pair in comparators:
        wires[pair] = np.sort(wires[pair], axis=0)
    return bool((wires[:-1] <= wires[1:]).all())


def run_to_completion(server: Server, config: Json, **problem: object) -> Json:
    run: Json = server.wait_until_inactive(
        server.submit_run(config | {"problem": {"kind": "sorting_network"} | problem})
    )
    return run


def measure_target(
    server: Server, seeds: int, inputs: int, size: int, timeout_seconds: float
) -> list[object]:
    times, sizes, success_count = [], [], 0
    for seed in range(seeds):
        started = perf_counter()
        run = run_to_completion(
            server, {"seed": seed, "stop": {"target": size, "seconds": timeout_seconds}}, inputs=inputs
        )
        times.append(perf_counter() - started)
        solution = run["best"]["solution"]
        sizes.append(len(solution["comparators"]))
        success_count += (
            times[-1] <= timeout_seconds
            and sizes[-1] <= size
            and is_sorting_network(solution["comparators"], inputs)
        )
    return [
        f"{inputs}, after a fixed {solution['fixed']}" if solution["fixed"] else inputs,
        f"{size} in {timeout_seconds} s",
        max(sizes),
        *(f"{aggregate(times):.2f}" for aggregate in (median, max)),
        f"{success_count} of {seeds}",
        format_target_result(success_count >= 0.9 * seeds),
    ]


def measure_preset(server: Server, seeds: int, preset: str, prefer_smaller: bool) -> list[object]:
    stop = {"target": comb(COEVOLUTION_INPUTS, 2), "evaluations": EVALUATIONS}  # Any correct network will do.
    runs = [
        run_to_completion(server, {"preset": preset, "seed": seed, "stop": stop}, thrift=prefer_smaller)
        for seed in range(seeds)
    ]
    correct = [is_sorting_network(run["best"]["solution"]["comparators"], COEVOLUTION_INPUTS) for run in runs]
    medians = [
        median(run[count] if is_correct else np.inf for run, is_correct in zip(runs, correct, strict=True))
        for count in ("evaluations", "generation")
    ]
    formatted = [f"{value:,.0f}" if np.isfinite(value) else "-" for value in medians]
    return [preset, "yes" if prefer_smaller else "no", f"{sum(correct)} of {seeds}", *formatted]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    seeds = parser.parse_args().seeds
    with run_temporary_server(workers=1) as server:
        for preset in ("smallest", "parasites"):  # Compiles the kernels.
            run_to_completion(server, {"preset": preset, "stop": {"generations": 2}})
        print_table(
            ["Inputs", "Comparators", "Largest found", "Median s", "Slowest s", "In time", "Target"],
            (measure_target(server, seeds, *target) for target in TARGETS),
        )
        print_table(
            [
                "Preset",
                "Prefer smaller",
                f"Correct within {EVALUATIONS:,}",
                "Median evaluations",
                "Median generations",
            ],
            (
                measure_preset(server, seeds, preset, prefer_smaller)
                for prefer_smaller in (True, False)
                for preset in ("parasites", "no_parasites")
            ),
        )


if __name__ == "__main__":
    main()
