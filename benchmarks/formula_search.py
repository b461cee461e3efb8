"""Symbolic regression with several inputs, beside Operon with twice the processor time.

uv run python -m benchmarks.formula_search [--seeds N]

Both get the same 500 rows, and Evoscope runs with its defaults, so it holds a fifth of them out. An error is the
RMS on 2,000 other rows over the deviation of y, and the median of the seeds. The two run at once, a core each.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from statistics import geometric_mean, median

from benchmarks.harness import format_target_result, print_table, run_temporary_server
from benchmarks.peers import formula_search as peers
from benchmarks.peers import run_peer
from tests.support.server import Server

SECONDS, PEER_SECONDS, MIN_ERROR = 5, 10, 1e-6


def measure_evoscope(server: Server, formula: str, seed: int) -> tuple[float, float]:
    """Return the relative test error of a run on `formula` with `seed`, and the run's processor seconds."""
    (inputs, y), (test_inputs, test_y) = peers.sample_rows(formula, seed)
    columns = {name: values.tolist() for name, values in inputs.items()}
    problem = {"kind": "regression", "inputs": columns, "y": y.tolist()}
    config = {"problem": problem, "seed": seed, "stop": {"target": 0, "seconds": SECONDS}}
    run = server.wait_until_inactive(server.submit_run(config))
    predictions = peers.evaluate_expression(run["best"]["solution"]["expression"], test_inputs)
    return peers.compute_relative_error(predictions, test_y), run["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="each takes two minutes")
    seeds = range(parser.parse_args().seeds)
    with run_temporary_server(workers=1) as server, ThreadPoolExecutor(1) as executor:
        peer_future = executor.submit(run_peer, peers.measure_operon_on_all, seeds, PEER_SECONDS)
        results = [[measure_evoscope(server, formula, seed) for seed in seeds] for formula in peers.FORMULAS]
        peer_errors = list(map(median, peer_future.result()))
    errors, seconds = ([median(run[index] for run in runs) for runs in results] for index in (0, 1))
    print_table(
        ["Formula", f"Evoscope, at most {SECONDS} s", "Its seconds", f"Operon, {PEER_SECONDS} s"],
        (
            [f"`{formula}`", f"{error:.1e}", f"{run_seconds:.1f}", f"{peer_error:.1e}"]
            for formula, error, run_seconds, peer_error in zip(
                peers.FORMULAS, errors, seconds, peer_errors, strict=True
            )
        ),
    )
    mean, peer_mean = (
        geometric_mean(max(error, MIN_ERROR) for error in column) for column in (errors, peer_errors)
    )
    print(
        f"Geometric mean, floored at {MIN_ERROR:g}: {mean:.1e} against {peer_mean:.1e}:",
        format_target_result(mean <= peer_mean),
    )


if __name__ == "__main__":
    main()
