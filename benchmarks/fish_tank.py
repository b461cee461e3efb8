"""Check that sharks and fish both improve within one minute of the gallery preset.

uv run python -m benchmarks.fish_tank [--seeds N]

Catches are percentages of the school, from the hall of fame's grid. Sharks have improved if they catch twice as
many of the first fish as the first sharks did. Fish have if the last sharks catch half as many of them as of the
first fish. The scripted school is an opponent that no run has met.
"""

import argparse
from statistics import median

from benchmarks.harness import format_target_result, print_table, run_temporary_server
from tests.support.server import Server

PROBLEM = {"kind": "fish_tank"}
GENERATIONS = 60  # The gallery preset's pace is one generation per second.


def measure_catch_rates(server: Server, seed: int) -> list[float]:
    path = server.submit_run({"problem": PROBLEM, "seed": seed, "stop": {"generations": GENERATIONS}})
    run = server.wait_until_inactive(path)
    grid = server.get(f"{path}/generations/{GENERATIONS}/frame")["picture"]["hall"]["grid"]
    best_genomes = [
        server.get(f"{path}/generations/0?sort=value&count=1")["genomes"][0],
        run["best"]["genome"],
    ]
    scripted = server.request_json("POST", "/api/evaluate", {"problem": PROBLEM, "genomes": best_genomes})[
        "values"
    ]
    return [grid[0][0], grid[-1][0], grid[0][-1], grid[-1][-1], *scripted, run["seconds"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    seeds = parser.parse_args().seeds
    with run_temporary_server(workers=1) as server:
        rows = [measure_catch_rates(server, seed) for seed in range(seeds)]
    pairings = [
        f"{sharks} sharks, {fish} fish"
        for fish in ("first", "last", "scripted")
        for sharks in ("First", "Last")
    ]
    labeled_rows = [*enumerate(rows), ("Median", [median(column) for column in zip(*rows, strict=True)])]
    print_table(
        ["Seed", *pairings, "Seconds"], ([name, *(f"{x:.0f}" for x in row)] for name, row in labeled_rows)
    )
    counts = {
        "Sharks improve": sum(row[1] >= 2 * row[0] for row in rows),
        "Fish improve": sum(row[3] <= row[1] / 2 for row in rows),
        "Computed within the minute": sum(row[-1] <= 60 for row in rows),
    }
    print_table(
        ["Claim", "Seeds", "Target"],
        (
            [claim, f"{count} of {seeds}", format_target_result(count >= 0.9 * seeds)]
            for claim, count in counts.items()
        ),
    )


if __name__ == "__main__":
    main()
