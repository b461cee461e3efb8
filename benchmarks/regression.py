"""Genetic programming: recovering polynomials, fitting other curves, and speed beside DEAP and gplearn.

uv run python -m benchmarks.regression [--seeds N] [--only recovery|curves|speed]

A time runs from the request to the finished run's response. A polynomial counts as recovered if the run's
expression agrees with it to nine digits over three times the sampled range's reach, on both sides of zero.
"""

import argparse
from collections.abc import Iterator
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np

from app.core.arrays import Floats
from app.core.problem import Json
from benchmarks.harness import format_target_result, print_table, run_temporary_server
from benchmarks.peers import regression as peers
from benchmarks.peers import run_peer
from tests.support.server import Server

TARGET_SECONDS, TARGET_SUCCESS_RATE, TARGET_SPEEDUP = 10, 0.9, 10
CURVE_EVALUATIONS = 300_000
CURVES = {
    "sin(x) + x/2": (-5, 5),
    "exp(-x**2)": (-3, 3),
    "1/(1 + 25*x**2)": (-1, 1),
    "log(x + 1) + log(x**2 + 1)": (0, 2),
    "tanh(2*x)": (-3, 3),
    "3*exp(-0.37*x)*cos(2.3*x)": (0, 8),
}
ARITHMETIC = ("add", "sub", "mul", "div")
FUNCTIONS: dict[str, tuple[str, ...]] = {
    "arithmetic": ARITHMETIC,
    "koza": (*ARITHMETIC, "sin", "cos", "exp", "log"),
}


def evaluate_expression(expression: str, x: Floats) -> Floats:
    """Evaluate `expression` at `x`. The text is trusted: it comes from this benchmark or its server."""
    with np.errstate(all="ignore"):
        return np.asarray(eval(expression, vars(np) | {"x": x}) + 0 * x)


def time_run(server: Server, x: Floats, y: Floats, problem: Json, **config: Any) -> tuple[Json, float]:
    started = perf_counter()
    problem = {"kind": "regression", "x": x.tolist(), "y": y.tolist()} | problem
    return server.wait_until_inactive(
        server.submit_run({"problem": problem} | config)
    ), perf_counter() - started


def generate_polynomials() -> Iterator[tuple[Floats, Floats]]:
    """Yield coefficients and sample points: two standard cases, then random ones."""
    yield np.array([6.0, 0, -2, -5]), np.linspace(-2, 2, 40)
    yield np.array([1.0, 1, 1, 1, 0]), np.linspace(-1, 1, 20)
    rng = np.random.default_rng(2027)
    for degree in (1, 2, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4):
        coefficients = (
            rng.integers(1, 20, degree + 1) * rng.choice([-1, 1], degree + 1) / rng.choice([1, 4, 10])
        )
        width = rng.choice([1, 2, 6, 20, 100])
        low = width * rng.choice([-1.5, -0.5, -0.25, 0, 1])
        yield coefficients, rng.uniform(low, low + width, rng.choice([15, 30, 200]))


def measure_recovery(server: Server, coefficients: Floats, x: Floats, seeds: int) -> list[object]:
    extrapolation_x = np.linspace(-3, 3, 61) * np.abs(x).max()
    expected, recovered, seconds, generations = np.polyval(coefficients, extrapolation_x), 0, [], []
    for seed in range(seeds):
        run, elapsed_seconds = time_run(server, x, np.polyval(coefficients, x), {}, seed=seed)
        residual = np.abs(
            evaluate_expression(run["best"]["solution"]["expression"], extrapolation_x) - expected
        ).max()
        recovered += residual <= 1e-9 * np.abs(expected).max() and elapsed_seconds < TARGET_SECONDS
        seconds.append(elapsed_seconds)
        generations.append(run["generation"])
    return [
        " ".join(f"{coefficient:g}" for coefficient in coefficients),
        f"{len(x)} in {x.min():.3g} to {x.max():.3g}",
        f"{median(generations):g}",
        f"{1000 * max(seconds):.0f}",
        f"{recovered} of {seeds}",
        format_target_result(recovered >= TARGET_SUCCESS_RATE * seeds),
    ]


def measure_curve_fit(server: Server, expression: str, seeds: int) -> list[object]:
    x, interpolation_x = (np.linspace(*CURVES[expression], count) for count in (50, 997))
    expected, stop = (
        evaluate_expression(expression, interpolation_x),
        {"target": 0, "evaluations": CURVE_EVALUATIONS},
    )
    runs = [
        time_run(server, x, evaluate_expression(expression, x), {}, seed=seed, stop=stop)[0]
        for seed in range(seeds)
    ]
    residuals = [
        evaluate_expression(run["best"]["solution"]["expression"], interpolation_x) - expected for run in runs
    ]
    relative_errors = [np.sqrt(np.mean(residual**2)) / expected.std() for residual in residuals]
    return [expression, f"{median(relative_errors):.1g}", f"{max(relative_errors):.1g}"]


def measure_speed(server: Server, functions: str, seeds: int) -> Iterator[list[object]]:
    x = np.linspace(-2, 2, 40)
    y = 6 * x**3 - 2 * x - 5
    problem = {
        "functions": functions,
        "weighted": False,
        "parsimony": 0,
        "depth": peers.MAX_DEPTH,
        "nodes": 1023,
    }
    algorithm = {
        "population": peers.POPULATION,
        "elites": 0,
        "selection": {"kind": "tournament", "size": peers.TOURNAMENT_SIZE},
        "crossover": {"kind": "subtree", "rate": peers.CROSSOVER_RATE},
        "mutation": {"kind": "subtree", "per_child": peers.MUTATION_RATE},
    }

    def measure_evoscope(seed: int) -> tuple[float, float]:
        stop = {"generations": peers.GENERATIONS}
        run, elapsed_seconds = time_run(server, x, y, problem, algorithm=algorithm, stop=stop, seed=seed)
        trees = server.get(f"/api/runs/{run['id']}/generations/{peers.GENERATIONS}")["genomes"]
        return run["evaluations"] / elapsed_seconds, float(np.mean([len(tree) for tree in trees]))

    measure_evoscope(0)  # Compiles the kernels.
    rate, size = np.median([measure_evoscope(seed) for seed in range(seeds)], axis=0)
    yield [functions, "Evoscope", f"{rate:,.0f}", f"{size:.0f}", "", ""]
    for name, peer in (("DEAP", peers.measure_deap), ("gplearn", peers.measure_gplearn)):
        results = [run_peer(peer, x, y, FUNCTIONS[functions], seed) for seed in range(seeds)]
        peer_rate, size = np.median(results, axis=0)
        ratio = rate / peer_rate
        yield [
            functions,
            name,
            f"{peer_rate:,.0f}",
            f"{size:.0f}",
            f"{ratio:.0f}×",
            format_target_result(ratio >= TARGET_SPEEDUP),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="for recovery; the other parts take a third")
    parser.add_argument("--only", choices=["recovery", "curves", "speed"])
    arguments = parser.parse_args()
    reduced_seed_count = max(1, arguments.seeds // 3)
    with run_temporary_server(workers=1) as server:
        server.wait_until_inactive(
            server.submit_run({"problem": {"kind": "regression"}, "stop": {"generations": 120}})
        )
        if arguments.only in (None, "recovery"):
            print_table(
                ["Coefficients", "Points", "Generations", "Slowest ms", "Recovered within 10 s", "Target"],
                (measure_recovery(server, *case, arguments.seeds) for case in generate_polynomials()),
            )
        if arguments.only in (None, "curves"):
            print_table(
                ["Curve", "Median error between the points, as a share of y's deviation", "Worst"],
                (measure_curve_fit(server, expression, reduced_seed_count) for expression in CURVES),
            )
        if arguments.only in (None, "speed"):
            print_table(
                ["Functions", "Library", "Individuals/s", "Last mean size", "Evoscope's lead", "Target: 10×"],
                (
                    row
                    for functions in FUNCTIONS
                    for row in measure_speed(server, functions, reduced_seed_count)
                ),
            )


if __name__ == "__main__":
    main()
