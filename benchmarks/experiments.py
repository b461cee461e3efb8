"""Experiments: their speed on one worker and two, the Royal Road table, 10,000 trials, and a live run beside them.

uv run python -m benchmarks.experiments [--scale 0.1]
"""

import argparse
import json
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise
from statistics import median
from threading import Event
from time import perf_counter, sleep
from typing import Any

import numpy as np

from benchmarks.harness import format_target_result, print_table, run_temporary_server
from tests.support.server import Server

type Json = dict[str, Any]
PUBLISHED_MEANS = {"GA": 61_334, "RMHC": 6_179, "Idealised GA": 696}  # Mitchell, Holland and Forrest (1994).
VARIANTS = {
    "GA": {"preset": "textbook"},
    "RMHC": {"preset": "best"},
    "Idealised GA": {"preset": "idealized"},
}
SHORT_CONFIG = {"problem": {"kind": "onemax"}, "algorithm": {"population": 20}, "stop": {"generations": 30}}
SLOW_CONFIG = {"problem": {"kind": "onemax", "length": 2000}, "algorithm": {"population": 10_000}, "stop": {}}
SLOW_CONFIG["algorithm"] |= {"crossover": {"kind": "uniform"}, "mutation": {"per_gene": 0.2}}
PACE = 20


def build_royal_road_design(repeats: int, *names: str) -> Json:
    variants = {name: VARIANTS[name] for name in names}
    return {"base": {"problem": {"kind": "royal_road"}}, "variants": variants, "repeats": repeats, "seed": 1}


def build_short_trials_design(count: int) -> Json:
    sweep = [{"setting": "algorithm.selection.size", "values": [2, 3, 4, 5]}]
    return {"base": SHORT_CONFIG, "sweep": sweep, "repeats": max(count // 4, 1), "seed": 1}


def start_experiment(server: Server, design: Json) -> str:
    return f"/api/experiments/{server.request_json('POST', '/api/experiments', design)['id']}"


def time_experiment(server: Server, design: Json) -> tuple[float, Json]:
    """Run `design`. Return the seconds from submission to the complete report, and that report."""
    started = perf_counter()
    experiment = server.wait_until_inactive(start_experiment(server, design))
    assert experiment["status"] == "finished", experiment["error"]
    return perf_counter() - started, experiment


def measure_speed(server: Server, repeats: int) -> tuple[float, Json]:
    time_experiment(
        server, build_royal_road_design(min(repeats, 20), *VARIANTS)
    )  # Every worker loads the kernels.
    rounds = [time_experiment(server, build_royal_road_design(repeats, "GA", "RMHC")) for _ in range(3)]
    return median(seconds for seconds, _ in rounds), rounds[0][1]


def get_database_size(server: Server) -> int:
    with closing(sqlite3.connect(f"file:{server.data_directory / 'runs.sqlite'}?mode=ro", uri=True)) as db:
        return db.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ).fetchone()[0]


def poll_experiment(server: Server, path: str, stop_event: Event) -> None:
    """Poll `path` as the experiment page does, until `stop_event` is set."""
    while not stop_event.is_set() and server.get(f"{path}/progress")["status"] in ("queued", "running"):
        # Parsing megabytes of JSON here would hold this process's interpreter lock, and delay the timing of frames.
        server.client.get(f"{path}?brief=true&wait=1").raise_for_status()


def measure_many_trials(server: Server, count: int) -> Iterator[list[object]]:
    time_experiment(server, build_short_trials_design(400))
    before, started, latencies = get_database_size(server), perf_counter(), []
    path = start_experiment(server, build_short_trials_design(count))
    with ThreadPoolExecutor(1) as executor:
        poll_future = executor.submit(poll_experiment, server, path, Event())
        while not poll_future.done():
            request_started = perf_counter()
            server.get("/api/runs")
            latencies.append(1000 * (perf_counter() - request_started))
            sleep(0.02)
        poll_future.result()
    seconds, size, p95 = (
        perf_counter() - started,
        get_database_size(server) - before,
        np.percentile(latencies, 95),
    )
    yield ["Time in all", f"{seconds:.1f} s", "", ""]
    yield [
        "API meanwhile, p95 (worst)",
        f"{p95:.0f} ms ({max(latencies):.0f} ms)",
        "100 ms",
        format_target_result(p95 <= 100),
    ]
    yield ["Stored", f"{size:,} bytes, {size / count:.0f} a trial", "", ""]
    for label, query in (("A page's poll", "?brief=true"), ("Every row", ""), ("CSV", "/export")):
        request_started = perf_counter()
        length = len(server.client.get(path + query).content)
        yield [label, f"{length:,} bytes in {1000 * (perf_counter() - request_started):.0f} ms", "", ""]


def measure_frame_intervals(server: Server, design: Json | None, seconds: float) -> list[object]:
    """Measure a paced run's frame intervals for `seconds`, while the experiment `design` runs and is polled."""
    run = server.submit_run(
        {"problem": {"kind": "onemax"}, "algorithm": {}, "stop": {}, "pace": PACE, "seed": 1}
    )
    times: list[float] = []
    with server.connect_stream(run) as socket, ThreadPoolExecutor(1) as executor:
        frames = (message for message in map(json.loads, socket) if message["type"] == "frame")
        next(frame for frame in frames if frame["generation"] > 5)
        path, stop_event = design and start_experiment(server, design), Event()
        poll_future = path and executor.submit(poll_experiment, server, path, stop_event)
        for _ in frames:
            times.append(perf_counter())
            if times[-1] - times[0] > seconds:
                break
        stop_event.set()
    if poll_future:
        poll_future.result()
        assert server.get(f"{path}/progress")["status"] in ("queued", "running"), "it ended too soon to count"
        server.client.delete(path)
    server.client.delete(run)
    intervals = [1000 * (after - before) for before, after in pairwise(times)]
    return [
        *(f"{interval:.0f}" for interval in np.percentile(intervals, (50, 99, 100))),
        format_target_result(max(intervals) < 2000 / PACE),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="The share of the full work to do.")
    scale = parser.parse_args().scale
    repeats, count = max(round(200 * scale), 2), round(10_000 * scale)
    with run_temporary_server(workers=1) as server:
        one_worker_seconds, first = measure_speed(server, repeats)
    with run_temporary_server(workers=2) as server:
        two_worker_seconds, second = measure_speed(server, repeats)
        variant_results = (
            second["variants"]
            | time_experiment(server, build_royal_road_design(repeats, "Idealised GA"))[1]["variants"]
        )
        is_identical = all(
            first["variants"][name]["curve"] == variant_results[name]["curve"] for name in first["order"]
        )
        print_table(
            [f"Royal Road, {repeats} trials each of GA and RMHC", "Median of 3", "Target", ""],
            [
                [
                    "Two workers",
                    f"{two_worker_seconds:.1f} s",
                    "15 s",
                    format_target_result(two_worker_seconds <= 15 * scale),
                ],
                [
                    f"Against one ({one_worker_seconds:.1f} s)",
                    f"{one_worker_seconds / two_worker_seconds:.2f}×",
                    "1.8×",
                    format_target_result(one_worker_seconds >= 1.8 * two_worker_seconds),
                ],
                [
                    "The same results on both",
                    "yes" if is_identical else "no",
                    "yes",
                    format_target_result(is_identical),
                ],
            ],
        )
        rows = []
        for name, published in PUBLISHED_MEANS.items():
            success = variant_results[name]["success"]
            mean = success["evaluations"]["expected"]
            relative_error = mean / published - 1
            reached = f"{success['reached']} of {success['of']}"
            rows.append(
                [
                    name,
                    reached,
                    f"{mean:,.0f}",
                    f"{published:,}",
                    f"{relative_error:+.1%}",
                    format_target_result(abs(relative_error) <= 0.25),
                ]
            )
        print_table(
            [
                "Evaluations to the optimum",
                "Reached",
                "Mean, misses charged",
                "Published",
                "Target: within 25%",
                "",
            ],
            rows,
        )
        print_table([f"{count:,} short trials", "Measured", "Target", ""], measure_many_trials(server, count))
    with run_temporary_server(
        workers=2
    ) as server:  # A new one, so that the first use of the statistics falls in the time.
        for config in (VARIANTS["GA"] | {"problem": {"kind": "royal_road"}}, SLOW_CONFIG, SHORT_CONFIG):
            server.wait_until_inactive(server.submit_run(config | {"stop": {"generations": 2}}))
        populations = {"setting": "algorithm.population", "values": list(range(10, 210, 10))}
        rates = {"setting": "algorithm.mutation.per_gene", "values": [n / 500 for n in range(1, 21)]}
        loads = {
            "Nothing": None,
            "Royal Road trials": build_royal_road_design(5000, "GA", "RMHC"),
            "Short trials": build_short_trials_design(50_000),
            "A sweep of 400 variants": {
                "base": SHORT_CONFIG,
                "sweep": [populations, rates],
                "repeats": 100,
                "seed": 1,
            },
            "Trials of 20 million genes": {"variants": {"slow": SLOW_CONFIG}, "seed": 1},
        }
        print_table(
            [
                f"Gaps between frames at {PACE} a second, beside",
                "Median, ms",
                "p99",
                "Worst",
                "Target: no frame's time lost",
            ],
            (
                [name, *measure_frame_intervals(server, design, max(4 * scale, 2))]
                for name, design in loads.items()
            ),
        )


if __name__ == "__main__":
    main()
