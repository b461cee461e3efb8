"""Win rates of a run's best robot team against its generation 0 and against the scripted team.

uv run python -m benchmarks.robots [--seconds 60 | --generations N] [--runs 1]

Run i has seed i and the i-th maze from the default on. The teams come through REST, and play matches from starts that
no run has drawn, each from both sides.
"""

import argparse

from app.core.problem import Json
from app.core.random import create_rng
from app.problems.robots import Robots
from app.problems.robots.match import OUTCOME
from benchmarks.harness import format_target_result, print_table, run_temporary_server
from tests.support.server import Server

MATCH_COUNT, TARGET_WIN_RATE = 1000, 0.8


def measure_run(server: Server, seed: int, stop: Json) -> list[object]:
    settings = {"kind": "robots", "maze": Robots().maze + seed}
    path = server.submit_run({"problem": settings, "seed": seed, "stop": stop})
    while (run := server.get(f"{path}?wait=10"))["status"] in ("queued", "running"):
        pass
    problem = Robots.model_validate(run["config"]["problem"])
    best_genome = problem.genome.parse_rows([run["best"]["genome"]], "best")
    founders = problem.genome.parse_rows(server.get(f"{path}/generations/0")["genomes"], "genomes")
    starts = problem.game.sample_mirrored_starts(MATCH_COUNT, create_rng(-2, seed))
    first, script = (
        problem.game.play_matches(best_genome, rivals, starts)[0, :, OUTCOME] for rivals in (founders, None)
    )
    return [
        problem.maze,
        run["generation"],
        *(
            " / ".join(f"{(outcomes == outcome).mean():.0%}" for outcome in (1, 0, -1))
            for outcomes in (first, script)
        ),
        format_target_result((first > 0).mean() >= TARGET_WIN_RATE),
        format_target_result(script.sum() > 0),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--generations", type=int)
    parser.add_argument("--runs", type=int, default=1)
    options = parser.parse_args()
    stop = {"generations": options.generations} if options.generations else {"seconds": options.seconds}
    with run_temporary_server(workers=1) as server:
        print_table(
            [
                "Maze",
                "Generations",
                "Won / drawn / lost against generation 0",
                "Against the script",
                f"Target: wins {TARGET_WIN_RATE:.0%}",
                "Aim: beats the script",
            ],
            (measure_run(server, seed, stop) for seed in range(options.runs)),
        )


if __name__ == "__main__":
    main()
