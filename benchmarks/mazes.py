"""The exact shortest route through contest mazes, by the default setup, which knows no walking distances.

uv run python -m benchmarks.mazes [FILE ...]

Give micromouse, ASCII or Moving AI files; generated mazes of the two contest sizes are always timed.
The route's length is only the stop rule. A time runs from the request to the finished run's response.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

from app.core.problem import Json
from benchmarks.harness import format_target_result, print_table, run_temporary_server
from tests.support.server import Server

SEED_COUNT, MIN_SUCCESS_COUNT, TARGET_SECONDS = 10, 9, 1.0


def load_mazes(server: Server, files: list[Path]) -> Iterator[tuple[str, Json]]:
    for file in files:
        response = server.client.post("/api/problems/maze/import", content=file.read_bytes())
        yield file.name, response.raise_for_status().json()["problem"]
    for size in (16, 32):
        for style in ("loops", "winding"):
            yield f"{style}, {size}×{size}", {"kind": "maze", "style": style, "rows": size, "columns": size}


def run_trial(server: Server, problem: Json, steps: int, seed: int) -> tuple[float, int, bool]:
    """Run `problem` with `seed`. Return the seconds, the generation count and whether the route has `steps` steps."""
    started = perf_counter()
    run = server.wait_until_inactive(
        server.submit_run({"problem": problem, "seed": seed, "stop": {"target": steps, "seconds": 5}})
    )
    solution = run["best"]["solution"]
    return (
        perf_counter() - started,
        run["generation"],
        solution["reached"] and len(solution["path"]) == steps + 1,
    )


def measure_maze(server: Server, name: str, problem: Json) -> list[object]:
    route = server.request_json("POST", "/api/preview", {"problem": problem})["scene"]["picture"]["route"]
    if route is None:
        return [name, "no route", *[""] * 5]
    seconds, generations, exact = zip(
        *(run_trial(server, problem, len(route), seed) for seed in range(SEED_COUNT)), strict=True
    )
    success_count = sum(
        is_exact and elapsed_seconds <= TARGET_SECONDS
        for elapsed_seconds, is_exact in zip(seconds, exact, strict=True)
    )
    times = [f"{aggregate(seconds) * 1000:.0f}" for aggregate in (median, max)]
    return [
        name,
        len(route),
        f"{median(generations):.0f}",
        *times,
        f"{success_count} of {SEED_COUNT}",
        format_target_result(success_count >= MIN_SUCCESS_COUNT),
    ]


def main() -> None:
    with run_temporary_server(workers=1) as server:
        server.wait_until_inactive(server.submit_run({"problem": {"kind": "maze"}}))  # Compiles the kernels.
        print_table(
            [
                "Maze",
                "Shortest route",
                "Generations",
                "Median ms",
                "Slowest ms",
                "Exact within 1 s",
                "Target",
            ],
            (measure_maze(server, *maze) for maze in load_mazes(server, list(map(Path, sys.argv[1:])))),
        )


if __name__ == "__main__":
    main()
