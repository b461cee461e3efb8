"""Every GET route, the main POSTs and every page, on small and large runs.

A route's time is that of the server and its workers, and a page's that of the browser's main thread.
"""

import re
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import httpx
import psutil
from playwright.sync_api import Browser, sync_playwright

from benchmarks.harness import create_browser_cpu_clock
from benchmarks.survey.timing import Timing
from tests.support.server import Server

_ROUTE_BUDGET_SECONDS, _STALL_BUDGET_SECONDS, _PAGE_BUDGET_SECONDS = 1.0, 0.1, 1.0
_PROBE_INTERVAL_SECONDS = 0.03
_RUNS_BY_ROUTE = {"export": "tour_id", "front": "front_id", "archive": "archive_id"}  # Others take `run_id`.
RUN_PATH = "/api/runs/{run_id}"
QUERIES = {  # The query strings that the pages send.
    f"{RUN_PATH}/generations/{{generation}}": "?count=50&genes=64",
    f"{RUN_PATH}/generations/{{generation}}/explanation": "?count=24&genes=64",
    f"{RUN_PATH}/schema": "?pattern={pattern}&count=20",
    "/api/experiments/{experiment_id}/runs": "?variant=GA",
}
STAGE_SELECTOR = (
    'evo-stage .picture[aria-label*="eneration"]'  # Its description names one once it has a frame.
)
PAGES = {  # Each page's selector matches once its content is rendered.
    "/": "canvas",
    "/runs": ".best",
    "/runs/{run_id}": STAGE_SELECTOR,
    "/runs/{tour_id}": STAGE_SELECTOR,
    "/runs/{front_id}": STAGE_SELECTOR,
    "/runs/{archive_id}": STAGE_SELECTOR,
    "/runs/{run_id}/microscope": "canvas",
    "/compare?runs={run_id},{run_id}": STAGE_SELECTOR,
    "/watch/{secret}": STAGE_SELECTOR,
    "/by-hand": "main input",
    "/labs": "canvas",
    "/lessons": "main a",
    "/lessons/{name}": "main canvas",
    "/experiments": "main a",
    "/experiments/new": "main:not([hidden]) input",
    "/experiments/{experiment_id}": "main table",
    "/tokens": "main form",
    "/join": "#door:not([hidden])",
}


@dataclass(frozen=True)
class WorkloadSize:
    genes: int
    population: int
    generations: int
    cities: int
    repeats: int

    @property
    def run_config(self) -> dict[str, Any]:
        problem, algorithm = {"kind": "onemax", "length": self.genes}, {"population": self.population}
        return {"problem": problem, "preset": "classic", "algorithm": algorithm, "seed": 1}

    @property
    def tour_config(self) -> dict[str, Any]:
        return {"problem": {"kind": "tsp", "cities": self.cities}, "preset": "classic", "seed": 1}

    @property
    def experiment_design(self) -> dict[str, Any]:
        variants = {"GA": {"preset": "classic"}, "RMHC": {"algorithm": {"kind": "rmhc"}}}
        base = {"problem": {"kind": "onemax", "length": 30}, "stop": {"evaluations": 500}}
        return {"base": base, "variants": variants, "repeats": self.repeats, "seed": 1}


SIZES = (WorkloadSize(37, 30, 40, 45, 7), WorkloadSize(1700, 900, 1500, 7000, 600))


def create_resources(server: Server, size: WorkloadSize) -> dict[str, Any]:
    """Create the resources that the routes read, at `size`. Return the path parameter values."""
    population = {"population": size.population}
    paths = {
        "run_id": server.submit_run(size.run_config | {"stop": {"generations": size.generations}}),
        "tour_id": server.submit_run(size.tour_config | {"stop": {"generations": 10}}),
        "front_id": server.submit_run(
            {"problem": {"kind": "multiobjective"}, "algorithm": population, "stop": {"generations": 60}}
        ),
        "archive_id": server.submit_run(
            {
                "problem": {"kind": "maze"},
                "preset": "map_elites",
                "stop": {"evaluations": 30 * size.population},
            }
        ),
        "experiment_id": "/api/experiments/"
        + server.request_json("POST", "/api/experiments", size.experiment_design)["id"],
    }
    link, code = (
        server.request_json("PUT", f"{paths['run_id']}/link"),
        server.request_json("POST", "/api/rooms")["code"],
    )
    return {name: server.wait_until_inactive(path)["id"] for name, path in paths.items()} | {
        "generation": size.generations // 3,
        "pattern": "11".ljust(size.genes, "*"),
        "secret": link["url"].rpartition("/")[2],
        "name": re.findall(r'href="lessons/([^"#]+)', server.client.get("/lessons").text)[0],
        "code": code,
        "kind": "onemax",
        "format": "tour",
        "index": 0,
        "number": 1,
    }


def build_post_bodies(size: WorkloadSize) -> dict[str, object]:
    values = list(range(1, size.population + 1))
    genomes = [[(row * gene) % 3 % 2 for gene in range(size.genes // 4)] for row in values]
    problem = {"kind": "onemax", "length": size.genes // 4}
    return {
        "/api/runs": size.tour_config | {"stop": {"generations": 0}},
        f"{RUN_PATH}/forks": {"generation": size.generations // 2, "paused": True},
        "/api/preview": size.tour_config,
        "/api/evaluate": {"problem": problem, "genomes": genomes},
        "/api/operators/apply": {"problem": problem, "genomes": genomes[:100]},
        "/api/wheel": {"values": values},
        "/api/experiments/preview": size.experiment_design,
        "/api/labs/shares": {"values": values},
        "/api/labs/landscape": {"values": values},
        "/api/labs/takeover": {"values": values},
        "/api/labs/schema": {"pattern": "11".ljust(20, "*"), "runs": size.repeats // 6},
        "/api/labs/positional-bias": {"length": min(size.genes, 120)},
    }


def get_server_cpu_seconds(server: Server) -> float:
    parent = psutil.Process(server.process.pid)
    return sum(sum(process.cpu_times()[:2]) for process in (parent, *parent.children(recursive=True)))


def time_request(
    server: Server, client: httpx.Client, method: str, url: str, body: object
) -> tuple[float, float]:
    """Send `body` to `url` with `client`. Return the processor seconds of `server`, and its longest stall meanwhile."""
    request, stall_seconds = client.build_request(method, url, json=body), 0.0
    start_seconds = get_server_cpu_seconds(server)
    with ThreadPoolExecutor(1) as executor:
        response = executor.submit(client.send, request)
        while wait([response], _PROBE_INTERVAL_SECONDS).not_done:
            probe_time = perf_counter()
            client.get("/healthz")
            stall_seconds = max(stall_seconds, perf_counter() - probe_time)
    response.result().raise_for_status()
    return get_server_cpu_seconds(server) - start_seconds, stall_seconds


def measure_routes(server: Server, cases: list[dict[str, Any]]) -> Iterator[Timing]:
    """Time the first request to each route for each of `cases`, since replies to later ones may be cached."""
    get_paths = [path for path, methods in server.get("/openapi.json")["paths"].items() if "get" in methods]
    bodies = [build_post_bodies(size) for size in SIZES]
    # Unlike `server.client`, it does not validate responses, which would delay the probes.
    with httpx.Client(
        base_url=server.url, headers=server.client.headers, timeout=None, trust_env=False
    ) as client:
        for method, path in [*(("GET", path) for path in get_paths), *(("POST", path) for path in bodies[0])]:
            run = next(
                (run for route, run in _RUNS_BY_ROUTE.items() if f"{RUN_PATH}/{route}" in path), "run_id"
            )
            template = path.replace("run_id", run) + QUERIES.get(path, "")
            try:
                small, large = (
                    time_request(
                        server,
                        client,
                        method,
                        template.format(**names),
                        body[path] if method == "POST" else None,
                    )
                    for names, body in zip(cases, bodies, strict=True)
                )
            except (KeyError, httpx.HTTPStatusError) as error:
                print(f"Not timed: {method} {path}: {error!r:.70}", file=sys.stderr)
                continue
            yield Timing(f"`{method} {path}`", small[0], large[0], _ROUTE_BUDGET_SECONDS)
            yield Timing(f"`{method} {path}`: stall", small[1], large[1], _STALL_BUDGET_SECONDS)


def time_page_load(browser: Browser, server: Server, url: str, content: str) -> float:
    """Return the processor seconds of the page at `url` until it has rendered the selector `content`."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        server.sign_in(page := context.new_page())
        read_clock = create_browser_cpu_clock(page)
        page.goto(url, wait_until="commit")
        page.locator(content).first.wait_for(state="attached")
        page.evaluate("new Promise(requestAnimationFrame)")
        return read_clock()


def measure_pages(server: Server, cases: list[dict[str, Any]]) -> Iterator[Timing]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for path, content in PAGES.items():
            urls = [server.url + path.format(**names) for names in cases]
            seconds = {url: time_page_load(browser, server, url, content) for url in dict.fromkeys(urls)}
            yield Timing(f"Page `{path}`", seconds[urls[0]], seconds[urls[1]], _PAGE_BUDGET_SECONDS)
