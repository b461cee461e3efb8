"""A temporary server and table formatting for benchmarks."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from playwright.sync_api import Page

from tests.support.server import Server


@contextmanager
def run_temporary_server(**settings: object) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as directory, Server(Path(directory, "data"), **settings) as server:
        yield server


def create_browser_cpu_clock(page: Page) -> Callable[[], float]:
    """Return a function that reads the CPU seconds of tasks on the main thread of `page`."""
    cdp_session = page.context.new_cdp_session(page)
    cdp_session.send("Performance.enable", {"timeDomain": "threadTicks"})
    return lambda: next(
        metric["value"]
        for metric in cdp_session.send("Performance.getMetrics")["metrics"]
        if metric["name"] == "TaskDuration"
    )


def print_table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    header = list(header)
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def format_target_result(is_met: bool) -> str:
    return "met" if is_met else "**missed**"
