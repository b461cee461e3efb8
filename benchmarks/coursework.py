"""200 students submit within a minute while a run is being watched. The server is then killed and restarted.

uv run python -m benchmarks.coursework [SECONDS [SEEDS]]    # The period over which they submit; the trials of each
"""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise
from time import perf_counter, sleep

import httpx
import numpy as np

from app.assignments.examples import EXAMPLES
from benchmarks.harness import format_target_result, print_table, run_temporary_server
from tests.support.server import TIMEOUT_SECONDS, Server

STUDENT_COUNT, BASELINE_SECONDS, MAX_FRAME_GAP_SECONDS = 200, 5, 0.5
LIVE_CONFIG = {"problem": {"kind": "onemax", "length": 200}, "algorithm": {}, "stop": {}, "pace": 20}


def record_frame_times(server: Server, run_path: str, frame_times: list[float]) -> None:
    with server.connect_stream(run_path) as socket:
        frame_times.extend(perf_counter() for message in socket if json.loads(message)["type"] == "frame")


def submit_and_wait(
    client: httpx.Client, path: str, token: str, population: int, start_time: float
) -> tuple[float, float, float]:
    """Submit `population` at `start_time`. Return the score, and the seconds until the receipt and until the mark."""
    sleep(max(start_time - perf_counter(), 0))
    headers, body = {"Authorization": f"Bearer {token}"}, {"algorithm": {"population": population}}
    response = client.post(f"{path}/submissions", json=body, headers=headers).raise_for_status()
    submission, receipt_seconds = response.json(), perf_counter() - start_time
    while submission["status"] in ("queued", "running"):
        submission = (
            client.get(f"{response.headers['Location']}?wait=30", headers=headers).raise_for_status().json()
        )
    return submission["score"], receipt_seconds, perf_counter() - start_time


def format_durations(label: str, seconds: list[float]) -> list[str]:
    return [label, *(f"{1000 * value:,.0f}" for value in np.percentile(seconds, [50, 99, 100]))]


def main(period_seconds: int = 60, seed_count: int = 15) -> None:
    request = EXAMPLES["tuning"] | {"seeds": list(range(seed_count))}
    with run_temporary_server() as server:
        path = f"/api/assignments/{server.request_json('POST', '/api/assignments', request)['id']}"
        names = [f"Student {index}" for index in range(STUDENT_COUNT)]
        tokens = [
            item["token"] for item in server.request_json("POST", "/api/tokens", {"names": names})["items"]
        ]
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        client = httpx.Client(base_url=server.url, timeout=TIMEOUT_SECONDS, trust_env=False, limits=limits)
        submit_and_wait(
            client, path, server.key, 50, 0
        )  # Loads the kernels. The owner's submission is not listed.
        run_path, frame_times = server.submit_run(LIVE_CONFIG), list[float]()
        server.wait_for_generation(run_path, 20)
        viewer = threading.Thread(target=record_frame_times, args=(server, run_path, frame_times))
        viewer.start()
        start_time = perf_counter() + BASELINE_SECONDS
        with closing(client), ThreadPoolExecutor(STUDENT_COUNT) as executor:
            futures = [
                executor.submit(
                    submit_and_wait,
                    client,
                    path,
                    token,
                    20 + index,
                    start_time + period_seconds * index / STUDENT_COUNT,
                )
                for index, token in enumerate(tokens)
            ]
            scores, receipt_seconds, mark_seconds = map(
                list, zip(*(f.result() for f in futures), strict=True)
            )
        server.request_json("POST", f"{run_path}/cancel")
        viewer.join()
        server.kill()
        stored_scores = {
            item["name"]: item["score"] for item in server.start().get(f"{path}/results")["items"]
        }
    gaps = [(end > start_time, end - start) for start, end in pairwise(frame_times)]
    loaded_gaps = [gap for is_loaded, gap in gaps if is_loaded]
    print_table(
        ["Wait, ms", "Median", "99th percentile", "Longest"],
        [
            format_durations("Submission to its receipt", receipt_seconds),
            format_durations("Submission to its mark", mark_seconds),
            format_durations("Between frames, before", [gap for is_loaded, gap in gaps if not is_loaded]),
            format_durations("Between frames, meanwhile", loaded_gaps),
        ],
    )
    kept_count = sum(
        score is not None and stored_scores.get(n) == score for n, score in zip(names, scores, strict=True)
    )
    print(
        f"Marks after a SIGKILL: {kept_count} of {STUDENT_COUNT}, {format_target_result(kept_count == STUDENT_COUNT)}"
    )
    is_smooth = max(loaded_gaps) <= MAX_FRAME_GAP_SECONDS
    print(f"No gap between frames over {MAX_FRAME_GAP_SECONDS} s: {format_target_result(is_smooth)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
