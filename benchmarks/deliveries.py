"""The default vehicle routing search beside PyVRP, by the gap to the best known solution at equal processor time.

uv run python -m benchmarks.deliveries [--parts capacities windows population] [--seeds 1] [--data DIRECTORY]

The directory holds instances of CVRPLIB with their `.sol` files. No setting was chosen on them.
"""

import argparse
import math
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

import evoscope
from app.core.problem import Json
from app.problems.vrp import Vrp
from benchmarks.harness import format_target_result, print_table
from benchmarks.peers import run_peer
from benchmarks.peers.deliveries import solve_with_pyvrp
from tests.support.paths import SHARED_DATA

CAPACITATED_FILES = ("X-n101-k25.vrp", "X-n200-k36.vrp", "X-n502-k39.vrp", "X-n1001-k43.vrp")
SOLOMON_FILES = ("C101.txt", "R101.txt", "RC201.txt")
SECONDS, PEER_SECONDS = 5, 10
# The same coolings, each of which starts from the best solution so far.
SINGLE_CHAIN = {
    "kind": "route_memetic",
    "population": 2,
    "selection": {"kind": "truncation"},
    "crossover": {"kind": "none"},
}

type Solver = Callable[[Json, int], float]


def solve_with_evoscope(problem: Json, seed: int, algorithm: Json | None = None) -> float:
    best = evoscope.solve(problem, algorithm=algorithm, stop={"seconds": SECONDS}, seed=seed).best
    return float(best.value) if best.feasible else math.inf


def solve_with_peer(problem: Json, seed: int) -> float:
    instance = Vrp.model_validate(problem).instance
    assert instance.points is not None
    assert instance.capacity is not None
    scale = 10 if instance.rounding == "one_decimal" else 1  # PyVRP computes with integers.
    arrays = {
        "points": instance.points,
        "distances": instance.arrays.distances * scale / instance.distance_scale,
        "demands": instance.demands,
        "service_times": instance.service_times * scale,
    } | ({} if instance.time_windows is None else {"windows": instance.time_windows * scale})
    arrays = {name: np.rint(array).astype(np.int64) for name, array in arrays.items()}
    vehicles = instance.arrays.vehicles
    return run_peer(solve_with_pyvrp, arrays, int(instance.capacity), vehicles, PEER_SECONDS, seed) / scale


def measure_gap(solver: Solver, path: Path, seeds: int) -> float:
    """Return the mean gap of `solver` on the instance at `path` over `seeds` seeds, in percent."""
    problem = evoscope.read_problem("vrp", path, notes=False)
    best_known = float(re.findall(r"Cost:? +([\d.]+)", path.with_suffix(".sol").read_text())[0])
    return 100 * (fmean(solver(problem, seed) for seed in range(1, seeds + 1)) / best_known - 1)


def compare_solvers(solvers: dict[str, Solver], paths: list[Path], seeds: int) -> list[float]:
    """Print the gaps of `solvers` on `paths`, and return each solver's mean."""
    gaps = np.array([[measure_gap(solver, path, seeds) for solver in solvers.values()] for path in paths]).T
    print_table(
        ["Gap, %", *(path.stem for path in paths), "Mean"],
        (
            [name, *(f"{gap:z.2f}" for gap in (*row, row.mean()))]
            for name, row in zip(solvers, gaps, strict=True)
        ),
    )
    return [float(row.mean()) for row in gaps]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=["capacities", "windows", "population"],
        default=["capacities", "windows"],
    )
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--data", type=Path, default=SHARED_DATA / "vrp")
    arguments = parser.parse_args()
    capacitated, solomon = (
        [arguments.data / name for name in names] for names in (CAPACITATED_FILES, SOLOMON_FILES)
    )
    own: dict[str, Solver] = {f"Evoscope, {SECONDS} s": solve_with_evoscope}
    peer: dict[str, Solver] = {f"PyVRP, {PEER_SECONDS} s": solve_with_peer}
    if "capacities" in arguments.parts:
        gap, peer_gap = compare_solvers(own | peer, capacitated, arguments.seeds)
        print(f"At most half of PyVRP's mean gap: {format_target_result(gap <= peer_gap / 2)}\n")
    if "windows" in arguments.parts:
        gap, _ = compare_solvers(own | peer, solomon, arguments.seeds)
        print(f"Feasible, with a mean gap of at most 1%: {format_target_result(gap <= 1)}\n")
    if "population" in arguments.parts:
        chain: dict[str, Solver] = {
            f"One chain, {SECONDS} s": partial(solve_with_evoscope, algorithm=SINGLE_CHAIN)
        }
        compare_solvers(chain, capacitated + solomon, arguments.seeds)


if __name__ == "__main__":
    main()
