"""ITC-2007 timetables in 15 seconds of computing, with the default algorithm, through REST.

uv run python -m benchmarks.timetables [DIRECTORY]

The directory holds `.ctt` files, and `best_known.csv` with the columns `instance` and `best_known_soft_cost`.
"""

import csv
import sys
from pathlib import Path
from statistics import median

from benchmarks.harness import format_target_result, print_table, run_temporary_server
from tests.support.server import Server

SECONDS, SEEDS = 15, 5
DEFAULT_GAP, GAPS = (
    40,
    {"comp01": 0, "comp05": 90, "comp11": 0},
)  # How far above the best known the target lies.


def measure_instance(server: Server, file: Path, best_known: int) -> list[object]:
    imported = server.client.post("/api/problems/timetable/import", content=file.read_bytes()).json()
    # Stopping at the best known cost changes no result short of a new record, and saves time.
    job = {"problem": imported["problem"], "stop": {"seconds": SECONDS, "target": best_known}}
    runs = [
        server.wait_until_inactive(server.submit_run(job | {"seed": seed})) for seed in range(1, SEEDS + 1)
    ]
    solutions = [run["best"]["solution"] for run in runs]
    feasible = sum(solution["hard"] == 0 for solution in solutions)
    costs = sorted(solution["soft"] for solution in solutions)
    target = best_known + GAPS.get(file.stem, DEFAULT_GAP)
    seconds = sum(run["seconds"] for run in runs)
    return [
        file.stem,
        imported["size"],
        f"{feasible} of {SEEDS}",
        ", ".join(map(str, costs)),
        median(costs),
        best_known,
        target,
        f"{median(run['seconds'] for run in runs):.1f}",
        f"{1000 * seconds / sum(run['generation'] for run in runs):.0f}",
        format_target_result(feasible == SEEDS and median(costs) <= target),
    ]


def main(data_directory: Path) -> None:
    if not (data_directory / "best_known.csv").is_file():
        print(f"Skipped: {data_directory} holds no ITC-2007 instances.")
        return
    best_known_rows = csv.DictReader((data_directory / "best_known.csv").read_text().splitlines())
    header = ["Instance", "Lectures", "Feasible", "Soft costs", "Median", "Best known", "Target"]
    with run_temporary_server(workers=1) as server:
        server.wait_until_inactive(
            server.submit_run({"problem": {"kind": "timetable"}, "stop": {"generations": 1}})
        )
        print_table(
            [*header, "Median seconds", "ms a generation", ""],
            (
                measure_instance(
                    server, data_directory / f"{row['instance']}.ctt", int(row["best_known_soft_cost"])
                )
                for row in best_known_rows
            ),
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2] / "shared" / "data" / "timetables")
