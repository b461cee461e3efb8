"""Chromium's frame rate and memory growth on the largest lecture scenes.

uv run python -m benchmarks.drawing [SECONDS]    # 600 for the target on memory
"""

import shutil
import sys
from collections.abc import Iterator
from statistics import quantiles
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import (
    create_browser_cpu_clock,
    format_target_result,
    print_table,
    run_temporary_server,
)
from tests.support.server import Server

SCENES: dict[str, tuple[dict[str, Any], int]] = {  # A run, and the generation at which the timing starts.
    "1,000 cities": ({"problem": {"kind": "tsp", "cities": 1000}, "preset": "classic", "pace": 15}, 1),
    "500 marchers": ({"problem": {"kind": "maze"}, "algorithm": {"population": 500}, "pace": 1}, 1),
    "A curve of a million generations": (
        {"problem": {"kind": "onemax"}, "algorithm": {"population": 20}},
        10**6,
    ),
}
FRAME_INTERVALS_SCRIPT = """seconds => new Promise(done => {
    const times = [];
    const tick = now => times.push(now) && now - times[0] < 1000 * seconds
        ? requestAnimationFrame(tick)
        : done(times.slice(1).map((time, index) => time - times[index]));
    requestAnimationFrame(tick);
})"""


def measure_memory(page: Page) -> tuple[float, int]:
    """Return the JavaScript heap size of `page` in megabytes, and its DOM node count."""
    cdp_session = page.context.new_cdp_session(page)
    cdp_session.send("HeapProfiler.collectGarbage")
    return cdp_session.send("Runtime.getHeapUsage")["usedSize"] / 2**20, cdp_session.send(
        "Memory.getDOMCounters"
    )["nodes"]


def measure_scenes(server: Server, page: Page, seconds: float) -> Iterator[list[str]]:
    for name, (config, start) in SCENES.items():
        path = server.submit_run(config | {"seed": 1, "stop": {}})
        server.wait_for_generation(path, start)
        server.request_json("PATCH", path, {"pace": config.get("pace", 1000)})
        server.sign_in(page)
        page.goto(server.url + path.removeprefix("/api"))
        page.wait_for_timeout(3000)
        before, clock = measure_memory(page), create_browser_cpu_clock(page)
        started, intervals = clock(), page.evaluate(FRAME_INTERVALS_SCRIPT, seconds)
        cpu_seconds, after = clock() - started, measure_memory(page)
        server.client.delete(path)
        rate = 1000 * len(intervals) / sum(intervals)
        yield [
            name,
            f"{rate:.1f} {format_target_result(round(rate) >= 60)}",
            f"{quantiles(intervals, n=100)[-1]:.0f}",
            f"{1000 * cpu_seconds / len(intervals):.1f}",
            f"{before[0]:.1f} to {after[0]:.1f}",
            f"{before[1]} to {after[1]}",
        ]


if __name__ == "__main__":
    with run_temporary_server(workers=1) as live_server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print_table(
            [
                "At 1280×720",
                "Frames/s (target 60)",
                "99th percentile gap, ms",
                "CPU a frame, ms",
                "Heap, MB",
                "Nodes",
            ],
            measure_scenes(
                live_server,
                browser.new_page(viewport={"width": 1280, "height": 720}),
                float(sys.argv[1]) if sys.argv[1:] else 10,
            ),
        )
