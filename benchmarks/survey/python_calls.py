"""The calls of the Python API, by the processor time of the calling process."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import evoscope as evo
from benchmarks.survey.timing import Timing, time_call
from tests.support.server import Server

SIZES = (230, 23_000)  # Generations, rows of a file, or ten times the trials.
_BUDGET_SECONDS = 1.0


def build_calls(client: evo.Client, directory: Path, size: int) -> dict[str, Callable[[], object]]:
    """Return calls of `client` and of `evoscope` by name, for inputs of `size`. Files go in `directory`."""
    numbers = np.random.default_rng(size).uniform(1, 90, (size, 8))
    for name, header in {"regression": "a,b,c,d,e,f,g,y", "tsp": "x,y", "knapsack": "weight,value"}.items():
        rows = numbers[: size // 3 if name == "knapsack" else size, : header.count(",") + 1]
        np.savetxt(directory / f"{name}.csv", rows, "%.6f", ",", header=header, comments="")
    problem = {"kind": "onemax", "length": 57}
    config = {"preset": "classic", "stop": {"generations": size}, "seed": 1}
    solve = partial(evo.solve, problem, progress=False, **config)  # type: ignore[arg-type]
    variants = {"GA": {"preset": "classic"}, "RMHC": {"algorithm": {"kind": "rmhc"}}}
    design = {"repeats": size // 100 + 2, "stop": {"evaluations": 300}, "progress": False}
    compare = partial(evo.compare, problem, variants, **design)  # type: ignore[arg-type]
    result, comparison, job = solve(), compare(), client.submit(problem, **config)
    client.wait(job, progress=False)
    tour = evo.solve(
        {"kind": "tsp", "cities": size}, preset="classic", stop={"generations": 0}, progress=False
    )
    return {
        "solve": solve,
        "solve, a front": lambda: evo.solve(
            {"kind": "multiobjective"},
            algorithm={"population": size // 10},
            stop={"generations": 10},
            progress=False,
        ),
        "solve, an archive": lambda: evo.solve(
            {"kind": "maze"}, preset="map_elites", stop={"evaluations": size}, progress=False
        ),
        "compare": compare,
        "Result.to_dataframe": result.to_dataframe,
        "Result.plot": result.plot,
        "Result.export": partial(tour.export, directory / "best.csv"),
        "ExperimentResult.to_dataframe": comparison.to_dataframe,
        "ExperimentResult.plot": comparison.plot,
        "Client.wait": partial(client.wait, job, progress=False),
        "Client.stream": lambda: list(client.stream(job)),
        "Client.compare": partial(client.compare, problem, variants, **design),  # type: ignore[arg-type]
    } | {
        f"read_problem, {kind}": partial(evo.read_problem, kind, directory / f"{kind}.csv", notes=False)
        for kind in ("regression", "tsp", "knapsack")
    }


def measure_python_calls(server: Server) -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as root, evo.Client(server.url, server.key) as client:
        small, large = (build_calls(client, Path(tempfile.mkdtemp(dir=root)), size) for size in SIZES)
        for name in small:
            small[name]()  # Imports modules and loads kernels.
            small_seconds, large_seconds = time_call(small[name])[0], time_call(large[name])[0]
            yield Timing(f"`{name}`", small_seconds, large_seconds, _BUDGET_SECONDS, SIZES[1] / SIZES[0])
