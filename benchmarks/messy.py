"""The loose deceptive function: the messy GA against the simple GA, with and without inversion.

uv run python -m benchmarks.messy [SEEDS]

Each run has 100,000 evaluations, including the template's hill climbing. Reaching 300 later counts as a failure.
"""

import sys
from statistics import mean, median

from app.core.problem import Json
from benchmarks.harness import format_target_result, print_table, run_temporary_server
from tests.support.server import Server

OPTIMUM, BUDGET, MIN_SUCCESS_RATE = 300, 100_000, 0.9
SETUPS: dict[str, Json] = {
    "Messy GA": {"preset": "messy"},
    "with a random template": {"preset": "messy", "algorithm": {"template": "random"}},
    "with no primordial phase": {"preset": "messy", "algorithm": {"rounds": 0}},
    "with blocks of order 2": {"preset": "messy", "algorithm": {"order": 2}},
    "Simple GA": {"preset": "loose"},
    "with `reorder`, 0.2 per child": {"preset": "reorder"},
    "with `reorder`, 1 per child": {"preset": "reorder", "algorithm": {"mutation": {"per_child": 1}}},
    "on tight blocks": {"preset": "tight", "problem": {"kind": "deceptive"}},
    "High mutation, parents compete": {"preset": "best"},
}


def measure_setup(server: Server, name: str, seeds: int) -> list[object]:
    problem, stop = {"kind": "deceptive", "linkage": "loose"}, {"target": OPTIMUM, "evaluations": BUDGET}
    config = {"problem": problem, "stop": stop} | SETUPS[name]
    runs = [server.wait_until_inactive(server.submit_run(config | {"seed": seed})) for seed in range(seeds)]
    costs = [
        run["evaluations"] for run in runs if run["best"]["value"] == OPTIMUM and run["evaluations"] <= BUDGET
    ]
    return [
        name,
        f"{len(costs)} of {seeds}",
        f"{median(costs):,.0f}" if costs else "",
        f"{mean(run['best']['value'] for run in runs):.1f}",
        format_target_result(len(costs) >= MIN_SUCCESS_RATE * seeds) if name == "Messy GA" else "",
    ]


def main() -> None:
    seeds = int(sys.argv[1]) if sys.argv[1:] else 30
    with run_temporary_server(workers=1) as server:
        print_table(
            ["Setup", "Reach 300", "Median evaluations", "Mean best", "Target: 9 in 10"],
            (measure_setup(server, name, seeds) for name in SETUPS),
        )


if __name__ == "__main__":
    main()
