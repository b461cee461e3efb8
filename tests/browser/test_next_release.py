"""The pages on a simulated later release, which has other results and declares metrics."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.run_page import RunPage
from tests.support.next_release import (
    CHANGED_RNG_PATCH,
    METRICS_PATCH,
    NEXT_RESULTS_VERSION_PATCH,
    create_patched_server,
)
from tests.support.server import Server

CONFIG = {
    "problem": {"kind": "onemax", "length": 200},
    "algorithm": {"population": 20, "selection": {"kind": "tournament"}},
    "stop": {"generations": 300},
}


@pytest.fixture(scope="module")
def upgraded_store(tmp_path_factory):
    data_directory = tmp_path_factory.mktemp("upgraded") / "data"
    with Server(data_directory, workers=1) as old_server:
        run = old_server.wait_until_inactive(old_server.submit_run(CONFIG | {"seed": 1}))
        experiment = old_server.request_json(
            "POST", "/api/experiments", {"variants": {"GA": CONFIG}, "repeats": 3, "seed": 1}
        )
        old_server.wait_until_inactive(f"/api/experiments/{experiment['id']}")
    patch = CHANGED_RNG_PATCH + NEXT_RESULTS_VERSION_PATCH + METRICS_PATCH
    with create_patched_server(data_directory, patch, workers=1) as server:
        yield server, run["url"], experiment["url"]


def test_run_page_shows_engine_notice(upgraded_store, page):
    server, run_url, _ = upgraded_store
    run_page = RunPage(page, server)
    page.goto(server.url + run_url)
    expect(page.locator("#engine-notice")).to_contain_text("results version")
    run_page.wait_for_generation(300)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("evo-playback .status")).to_contain_text("No exact replay")


def test_experiment_page_shows_engine_notice_and_rejects_replay(upgraded_store, page, allowed_errors):
    server, _, experiment_url = upgraded_store
    allowed_errors.append("409")
    page.goto(server.url + experiment_url)
    expect(page.locator("#engine-notice")).to_contain_text("results version")
    page.get_by_role("button", name="Watch seed 1").click()
    expect(page.get_by_text("cannot be recomputed exactly")).to_be_visible()


def test_metric_is_selectable_for_right_axis(upgraded_store, page):
    run_page = RunPage(page, upgraded_store[0])
    run_page.open_run(CONFIG | {"seed": 1})
    run_page.wait_for_generation(300)
    expect(page.locator("#engine-notice")).to_be_hidden()
    page.get_by_label("Line on the right axis").select_option("ones")
    run_page.curve_canvas.hover()
    expect(page.locator("evo-curve .tip")).to_contain_text(
        re.compile(r"Ones in the population \(genes\) \d,\d{3}")
    )
