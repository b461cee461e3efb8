"""API latency and frame rates with many viewers of one run, some of them stalled, on loopback.

uv run python -m benchmarks.viewers [VIEWERS]
"""

import resource
import selectors
import socket
import sys
import threading
from collections.abc import Iterator
from statistics import quantiles
from time import perf_counter, sleep

import psutil

from benchmarks.harness import format_target_result, print_table, run_temporary_server
from tests.support.api_client import POLL_REQUEST, ApiClient
from tests.support.server import Server

SECONDS = 8
STALLED_FRACTION = 0.05
RUNS = {
    "60 cities at 30 generations/s": {
        "problem": {"kind": "tsp"},
        "algorithm": {"population": 100},
        "pace": 30,
    },
    "OneMax flat out": {"problem": {"kind": "onemax"}, "algorithm": {"population": 100}},
}
FRAME_PREFIX = b'{"type":"frame"'


def connect_websocket(server: Server, path: str, cookie: str) -> socket.socket:
    """Open a raw websocket to `path`. A client library's parsing would use more CPU than the server's sending."""
    viewer = socket.create_connection(("127.0.0.1", server.port))
    viewer.sendall(
        f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\nCookie: {cookie}\r\n"
        "Upgrade: websocket\r\nConnection: Upgrade\r\n"
        f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
    )
    return viewer


def count_frames(viewers: list[socket.socket], seconds: float) -> list[int]:
    frames, tails = dict.fromkeys(viewers, 0), dict.fromkeys(viewers, b"")
    with selectors.DefaultSelector() as selector:
        for viewer in viewers:
            selector.register(viewer, selectors.EVENT_READ, viewer)
        end = perf_counter() + seconds
        while perf_counter() < end:
            for key, _ in selector.select(0.1):
                data = tails[key.data] + key.data.recv(2**18)
                frames[key.data] += data.count(FRAME_PREFIX)
                tails[key.data] = data[1 - len(FRAME_PREFIX) :]
            sleep(0.005)
    return list(frames.values())


def time_requests(server: Server, path: str, done: threading.Event, latencies: list[float]) -> None:
    while not done.wait(0.03):
        started = perf_counter()
        server.get(path)
        latencies.append(perf_counter() - started)


def measure_viewers(viewer_count: int) -> Iterator[list[str]]:
    with run_temporary_server(workers=1, max_guests=viewer_count) as server:
        code = server.request_json("POST", "/api/rooms")["code"]
        server.request_json("PUT", f"/api/rooms/{code}/poll", POLL_REQUEST)
        join_client, cookies = ApiClient(server), []
        for _ in range(viewer_count):
            join_client.cookies.clear()
            cookies.append(
                join_client.post("/api/join", json={"code": code}).headers["set-cookie"].partition(";")[0]
            )
        process = psutil.Process(server.process.pid)
        for name, config in RUNS.items():
            path = server.submit_run(config | {"seed": 1, "stop": {}})
            run = server.wait_for_generation(path, 5)["id"]
            server.request_json("PUT", f"/api/rooms/{code}/showing", {"run": run})
            # As on a phone, each guest has a socket for the room and one for the run.
            room_sockets = [
                connect_websocket(server, f"/api/join/{code}/stream", cookie) for cookie in cookies
            ]
            viewers = [
                connect_websocket(server, f"/api/join/runs/{run}/stream", cookie) for cookie in cookies
            ]
            stalled = round(viewer_count * STALLED_FRACTION)
            for viewer in viewers[:stalled]:  # Otherwise the kernel's receive buffer would delay the stall.
                viewer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            active_viewers = viewers[stalled:]
            count_frames(active_viewers, 4)

            done, latencies = threading.Event(), []
            probe_thread = threading.Thread(target=time_requests, args=(server, path, done, latencies))
            memory, cpu_seconds = process.memory_info().rss, sum(process.cpu_times()[:2])
            probe_thread.start()
            slowest = min(count_frames(active_viewers, SECONDS)) / SECONDS
            done.set()
            growth, load = (
                process.memory_info().rss - memory,
                (sum(process.cpu_times()[:2]) - cpu_seconds) / SECONDS,
            )
            probe_thread.join()
            for viewer in room_sockets + viewers:
                viewer.close()
            server.client.delete(path)
            p95_latency = quantiles(latencies, n=20)[-1]
            target_cells = (
                f"{slowest:.1f} {format_target_result(slowest >= 10)}",
                f"{1000 * p95_latency:.0f} {format_target_result(p95_latency < 0.1)}",
            )
            yield [name, *target_cells, f"{load:.0%}", f"{growth / 2**20:+.1f}"]


if __name__ == "__main__":
    viewer_count = int(sys.argv[1]) if sys.argv[1:] else 1000
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft_limit, 2 * viewer_count + 100), hard_limit))
    print_table(
        [
            f"{viewer_count:,} viewers, {STALLED_FRACTION:.0%} stalled",
            "Slowest reader's frames/s (target 10)",
            "API p95, ms (target 100)",
            "Web process, share of a core",
            "Its growth, MB",
        ],
        measure_viewers(viewer_count),
    )
