"""Each study from the literature: its verdict, and whether it ends within a minute on two workers.

uv run python -m benchmarks.literature [NAME ...] [--repeats N]
"""

import argparse
from time import perf_counter

from benchmarks.harness import format_target_result, print_table, run_temporary_server
from tests.support.server import Server

MAX_SECONDS = 60


def run_study(server: Server, name: str, repeats: int | None) -> str:
    experiment = server.request_json("POST", f"/api/literature/{name}", {"repeats": repeats})
    server.wait_until_inactive(path := f"/api/experiments/{experiment['id']}")
    return path


def measure_study(server: Server, name: str, repeats: int | None) -> list[object]:
    run_study(server, name, 2)  # Compiles the kernels.
    started = perf_counter()
    judgement = server.get(f"{run_study(server, name, repeats)}/verdict")["judgement"]
    seconds = perf_counter() - started
    finding_verdicts = ", ".join(finding["verdict"] for finding in judgement["findings"])
    return [
        name,
        judgement["verdict"],
        finding_verdicts,
        f"{seconds:.1f}",
        format_target_result(seconds < MAX_SECONDS),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="The default is every study.")
    parser.add_argument("--repeats", type=int, help="In place of each study's own.")
    options = parser.parse_args()
    with run_temporary_server() as server:
        names = options.names or [study["name"] for study in server.get("/api/literature")]
        rows = (measure_study(server, name, options.repeats) for name in names)
        print_table(["Study", "Verdict", "Its parts", "Seconds", f"Under {MAX_SECONDS} s"], rows)


if __name__ == "__main__":
    main()
