"""Soak test: mixed jobs beside a watched run. Check for lost jobs, memory growth and frame delays.

uv run python -m benchmarks.soak [MINUTES]
"""

import json
import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from statistics import median, quantiles
from time import perf_counter, sleep

import httpx
import psutil

from benchmarks.harness import print_table, run_temporary_server
from benchmarks.job_mix import DESIGNS, Json, create_assignment, list_preset_configs
from tests.support.server import Server, wait_until

CLIENT_COUNT, DEMO_PACE = 30, 15


def complete_job(client: httpx.Client, collection_path: str, body: Json) -> Json:
    """Post `body` to `collection_path`, and return the job once it has ended."""
    job = client.post(collection_path, json=body).raise_for_status().json()
    while job["status"] in ("queued", "running"):
        job = client.get(f"{collection_path}/{job['id']}?wait=60").raise_for_status().json()
    return job


def complete_run(client: httpx.Client, config: Json) -> str:
    """Run `config`, and return its final status."""
    run = complete_job(client, "/api/runs", config)
    history = client.get(f"/api/runs/{run['id']}/history?points=50").raise_for_status().json()
    return run["status"] if history["generation"][-1] == run["generation"] else "history cut short"


def simulate_client(
    server: Server, token: str, seed: int, configs: list[Json], submissions_path: str, minutes: int
) -> list[str]:
    """Submit one job at a random time in each minute, and report the type and final status of each."""
    rng, started, outcomes = random.Random(seed), perf_counter(), []
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=server.url, headers=headers, timeout=90, trust_env=False) as client:
        for minute in range(minutes):
            sleep(max(0, started + 60 * (minute + rng.random()) - perf_counter()))
            (job_type,) = rng.choices(("run", "experiment", "submission"), (4, 1, 1))
            if job_type == "run":
                status = complete_run(
                    client, rng.choice(configs) | {"stop": {"seconds": rng.uniform(0.5, 4)}}
                )
            elif job_type == "experiment":
                status = complete_job(client, "/api/experiments", rng.choice(DESIGNS))["status"]
            else:
                algorithm = {"kind": "genetic", "population": rng.randint(10, 60)}
                status = complete_job(client, submissions_path, {"algorithm": algorithm})["status"]
            outcomes.append(f"{job_type}: {status}")
    return outcomes


def measure_memory_megabytes(server: Server) -> tuple[float, float]:
    """Return the megabytes used by the web process of `server`, and by its workers."""
    web = psutil.Process(server.process.pid)
    return web.memory_info().rss / 2**20, sum(child.memory_info().rss for child in web.children()) / 2**20


def run_soak_test(server: Server, minutes: int) -> None:
    wait_until(lambda: sleep(1) or server.get("/healthz")["warm"], 1200)
    configs, submissions_path = list_preset_configs(server), create_assignment(server)
    users = server.request_json(
        "POST", "/api/tokens", {"names": [f"Student {n}" for n in range(CLIENT_COUNT)]}
    )["items"]
    demo = server.submit_run({"problem": {"kind": "tsp"}, "preset": "classic", "pace": DEMO_PACE, "stop": {}})
    frames, memory = [], [[] for _ in range(minutes)]
    with ThreadPoolExecutor(CLIENT_COUNT) as pool, server.connect_stream(demo) as socket:
        started = perf_counter()
        futures = [
            pool.submit(simulate_client, server, user["token"], seed, configs, submissions_path, minutes)
            for seed, user in enumerate(users)
        ]
        while not all(future.done() for future in futures):
            if json.loads(socket.recv())["type"] == "frame":
                frames.append(perf_counter())
                if len(frames) % (5 * DEMO_PACE) == 0:
                    memory[min(int((frames[-1] - started) / 60), minutes - 1)].append(
                        measure_memory_megabytes(server)
                    )
    print_table(
        ["Jobs", "Count"], Counter(outcome for future in futures for outcome in future.result()).items()
    )
    intervals = [1000 * (later - earlier) for earlier, later in pairwise(frames)]
    print_table(
        [f"Demo at {DEMO_PACE} generations/s: frames/s", "Median gap, ms", "99th percentile", "Longest"],
        [
            [
                f"{x:.1f}"
                for x in (
                    1000 * len(intervals) / sum(intervals),
                    median(intervals),
                    quantiles(intervals, n=100)[-1],
                    max(intervals),
                )
            ]
        ],
    )
    print_table(
        ["Minute", "Web process, MB", "Workers, MB"],
        (
            [minute, *(f"{median(column):.0f}" for column in zip(*samples, strict=True))]
            for minute, samples in enumerate(memory, 1)
        ),
    )


if __name__ == "__main__":
    with run_temporary_server(warm_up="true") as live_server:
        run_soak_test(live_server, int(sys.argv[1]) if sys.argv[1:] else 10)
