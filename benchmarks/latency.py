"""Latency of the first frame, the controls and seeking.

uv run python -m benchmarks.latency
"""

import json
import random
from collections.abc import Iterator
from statistics import median
from time import perf_counter, sleep

from benchmarks.harness import format_target_result, print_table, run_temporary_server
from tests.support.server import Server, wait_until

type Row = tuple[str, list[float], float]  # The label, the measured seconds and the target.
LECTURE_KINDS = ("tsp", "maze", "onemax", "word")
LONG_RUN_GENERATIONS, SEEK_COUNT = 100_000, 20


def get_gallery_config(server: Server, kind: str) -> dict[str, object]:
    return next(problem["showcase"] for problem in server.get("/api/problems") if problem["kind"] == kind)


def iter_frame_generations(socket: Iterator[str]) -> Iterator[int]:
    return (message["generation"] for message in map(json.loads, socket) if message["type"] == "frame")


def measure_first_frames(server: Server) -> Iterator[Row]:
    for problem in server.get("/api/problems"):
        seconds = []
        for _ in range(3):
            started = perf_counter()
            path = server.submit_run(problem["showcase"])
            with server.connect_stream(path) as socket:
                next(iter_frame_generations(socket))
                seconds.append(perf_counter() - started)
            server.client.delete(path)
        yield f"Submit to first frame: {problem['kind']}", seconds, 0.2


def measure_controls(server: Server) -> Iterator[Row]:
    times: dict[str, list[float]] = {"Submit": [], "Step": [], "Edit and step": [], "Pause": []}
    for config in [get_gallery_config(server, kind) | {"stop": {}} for kind in LECTURE_KINDS] * 5:
        started = perf_counter()
        path = server.submit_run(config)
        with server.connect_stream(path) as socket:
            stream = iter_frame_generations(socket)
            displayed_generation = next(stream)
            times["Submit"].append(perf_counter() - started)
            server.request_json("PATCH", path, {"pace": None})
            sleep(0.15)
            for name in ("Pause", "Step", "Edit and step"):
                started = perf_counter()
                if name == "Edit and step":
                    server.request_json("PATCH", path, {"algorithm": {"population": 90}})
                generation = server.request_json("POST", f"{path}/{'pause' if name == 'Pause' else 'step'}")[
                    "generation"
                ]
                while displayed_generation < generation:
                    displayed_generation = next(stream)
                times[name].append(perf_counter() - started)
        server.client.delete(path)
    for name, seconds in times.items():
        yield f"{name} to its frame", seconds, 0.2 if name == "Submit" else 0.1


def measure_cancellation(server: Server) -> Iterator[Row]:
    largest = {"problem": {"kind": "onemax", "length": 2000}, "algorithm": {"population": 10_000}}
    seconds = []
    for config in (largest, {"problem": {"kind": "tsp", "cities": 50_000}}) * 2:
        path = server.submit_run(config | {"stop": {}})
        sleep(1.5)
        started = perf_counter()
        server.request_json("POST", f"{path}/cancel")
        seconds.append(perf_counter() - started)
    yield "Cancel, at 20 million genes or 50,000 cities", seconds, 1


def measure_seeks(server: Server, kinds: tuple[str, ...] = LECTURE_KINDS) -> Iterator[Row]:
    """Time seeks in a run of each of `kinds`. Each route gets distinct, scattered generations to miss the cache."""
    rng = random.Random(1)
    for kind in kinds:
        path = server.submit_run(
            get_gallery_config(server, kind) | {"stop": {"generations": LONG_RUN_GENERATIONS}, "pace": None}
        )
        while server.get(f"{path}?wait=30")["status"] in ("queued", "running"):
            pass
        for name, route in (("Seek", "frame"), ("Explain", "explanation?count=24&genes=64")):
            seconds = []
            for generation in rng.sample(range(1, LONG_RUN_GENERATIONS + 1), SEEK_COUNT):
                started = perf_counter()
                server.get(f"{path}/generations/{generation}/{route}")
                seconds.append(perf_counter() - started)
            yield f"{name} in {LONG_RUN_GENERATIONS:,} generations of {kind}", seconds, 0.25
        server.client.delete(path)


def measure_latencies() -> Iterator[Row]:
    with run_temporary_server(warm_up="true") as server:
        wait_until(lambda: sleep(1) or server.get("/healthz")["warm"], 1200)
        yield from measure_first_frames(server)
        yield from measure_controls(server)
        yield from measure_cancellation(server)
        yield from measure_seeks(server)


if __name__ == "__main__":
    print_table(
        ["Wait, ms", "Median", "Longest", "Target"],
        (
            [
                name,
                f"{1000 * median(durations):,.0f}",
                f"{1000 * max(durations):,.0f}",
                f"{1000 * target:,.0f} {format_target_result(max(durations) <= target)}",
            ]
            for name, durations, target in measure_latencies()
        ),
    )
