"""The first launch and a later one: the gallery's pictures, each card's first frame, and the cost when idle.

uv run python -m benchmarks.starting [KIND... | all]    # The cards to start cold. The default is the slowest four.
"""

import sys
import tempfile
from collections.abc import Iterator
from time import perf_counter, sleep

import psutil
from playwright.sync_api import sync_playwright

from app.problems import PROBLEMS
from benchmarks.harness import format_target_result, print_table, run_temporary_server
from benchmarks.latency import get_gallery_config, iter_frame_generations
from tests.support.paths import find_chromium
from tests.support.server import Server, wait_until

type Row = tuple[str, float, float | None]  # The label, the measured figure and any target.
SLOWEST_KINDS = ("regression", "tsp", "vrp", "maze")
# Resolves once every card has a view with a frame, and the browser has drawn again.
_ALL_PICTURES = """() => {
    const stages = [...document.querySelectorAll("evo-problem-card evo-stage")];
    return stages.length && stages.every((stage) => stage.view?.frame) && new Promise(requestAnimationFrame);
}"""


def measure_gallery() -> Iterator[Row]:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as cache:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page(viewport={"width": 1280, "height": 3200})  # Every card is in view.
        launch_time = perf_counter()
        with run_temporary_server(cache=cache, warm_up="true") as server:
            server.sign_in(page)
            request_time = perf_counter()
            page.goto(server.url, wait_until="commit")
            page.wait_for_function(_ALL_PICTURES)
            yield "Every gallery picture, s from the page's request", perf_counter() - request_time, 2
            yield "Every gallery picture, s from the launch", perf_counter() - launch_time, 2


def measure_first_frame(kind: str) -> Iterator[Row]:
    """Start the card `kind` as soon as a server with an empty cache answers, before its workers have started."""
    with tempfile.TemporaryDirectory() as cache:
        launch_time = perf_counter()
        with run_temporary_server(cache=cache, warm_up="true") as server:
            config = get_gallery_config(server, kind)
            click_time = perf_counter()
            with server.connect_stream(server.submit_run(config)) as socket:
                generations = iter_frame_generations(socket)
                next(generations)
                yield f"{kind}: first frame, s from the click", perf_counter() - click_time, 5
                yield f"{kind}: first frame, s from the launch", perf_counter() - launch_time, 5
                if not PROBLEMS.kinds[kind].subjective:  # It would wait for ratings.
                    next(generation for generation in generations if generation > 0)
                    yield f"{kind}: generation 1, s from the click", perf_counter() - click_time, None


def wait_until_warm(server: Server) -> None:
    wait_until(lambda: sleep(0.2) or server.get("/healthz")["warm"], 1200)


def measure_later_launch() -> Iterator[Row]:
    with run_temporary_server(warm_up="true") as server:  # This fills the usual cache, if it is incomplete.
        wait_until_warm(server)
    with run_temporary_server(warm_up="true", workers=2) as server:
        wait_until_warm(server)
        processes = [psutil.Process(server.process.pid), *server.get_child_processes()]
        # The times of children that have ended are included.
        yield "A later launch, processor s until idle", sum(sum(p.cpu_times()[:4]) for p in processes), 8
        memory = [process.memory_full_info() for process in processes]
        yield "Idle with two workers, resident MB", sum(item.rss for item in memory) / 1e6, 500
        if sys.platform == "linux":
            yield "The same, with shared pages counted once", sum(item.pss for item in memory) / 1e6, None


def measure_starts(kinds: list[str]) -> Iterator[Row]:
    yield from measure_later_launch()
    yield from measure_gallery()
    for kind in PROBLEMS.built_in if kinds == ["all"] else kinds or SLOWEST_KINDS:
        yield from measure_first_frame(kind)


if __name__ == "__main__":
    print_table(
        ["Starting", "Measured", "Target"],
        (
            [label, f"{figure:.1f}", f"{target} {format_target_result(figure <= target)}" if target else ""]
            for label, figure, target in measure_starts(sys.argv[1:])
        ),
    )
