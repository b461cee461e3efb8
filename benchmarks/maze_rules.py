"""How often the best evolved program generalises to unseen mazes.

uv run python -m benchmarks.maze_rules [SEEDS]

Each seed has its own training mazes. A program generalises if it solves at least 90 of 100 unseen mazes.
"""

import sys
from statistics import mean

from app.core.problem import Json
from benchmarks.harness import print_table, run_temporary_server
from tests.support.server import Server

TEST_MAZE_COUNT, MIN_SOLVED_COUNT = 100, 90
SETUPS: dict[str, Json] = {
    "`route`: 1": {"mazes": 1},
    "2": {"mazes": 2},
    "4": {"mazes": 4},
    "`rule`: 8": {"mazes": 8},
    "16": {"mazes": 16},
}


def evaluate_best_program(server: Server, problem: Json, seed: int) -> tuple[bool, int]:
    """Run `problem` with `seed`. Return whether all training mazes are solved, and the unseen solved count."""
    config = {"problem": {"kind": "maze_rules", "seed": 100 * seed} | problem, "preset": "rule", "seed": seed}
    best = server.wait_until_inactive(server.submit_run(config))["best"]
    trial = {"genome": best["genome"], "mazes": TEST_MAZE_COUNT, "seed": 1}
    solved = server.request_json("POST", "/api/problems/maze_rules/trial", trial)["solved"]
    return best["solution"]["training_solved"] == problem["mazes"], solved


def measure_setup(server: Server, name: str, seeds: int) -> list[object]:
    trained, solved = zip(
        *(evaluate_best_program(server, SETUPS[name], seed) for seed in range(seeds)), strict=True
    )
    generalized_count = sum(count >= MIN_SOLVED_COUNT for count in solved)
    return [
        name,
        f"{sum(trained)} of {seeds}",
        f"{mean(solved) / TEST_MAZE_COUNT:.0%}",
        f"{generalized_count} of {seeds}",
    ]


def main() -> None:
    seeds = int(sys.argv[1]) if sys.argv[1:] else 30
    with run_temporary_server(workers=1) as server:
        print_table(
            ["Training mazes", "Solve them all", "New mazes solved, mean", "Learnt a rule"],
            (measure_setup(server, name, seeds) for name in SETUPS),
        )


if __name__ == "__main__":
    main()
