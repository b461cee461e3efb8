import re

import pytest
from playwright.sync_api import expect

from tests.support.server import wait_until

CONFIG = {"problem": {"kind": "onemax", "length": 300}, "algorithm": {"population": 20}, "seed": 3}
FINISHED_CONFIG = CONFIG | {"stop": {"generations": 60}}
LIVE_CONFIG = CONFIG | {"stop": {"generations": 1_000_000}, "pace": 30}


@pytest.fixture
def finished_run_path(run_page):
    path = run_page.open_run(FINISHED_CONFIG)
    run_page.expect_status("Finished")
    return path


def get_displayed_generation(run_page):
    """Return the displayed generation once it matches the playhead."""
    expected = run_page.page.get_by_role("slider", name="Fitness curve").get_attribute("aria-valuenow")
    expect(run_page.generation).to_have_text(expected)
    return int(expected)


def get_compared_paths(page):
    expect(page).to_have_url(re.compile(r"compare\?runs=\w+,\w+$"))
    return [f"/api/runs/{run_id}" for run_id in page.url.rpartition("=")[2].split(",")]


def test_drag_and_keys_seek_through_history(run_page, page, server, finished_run_path):
    best = server.get(f"{finished_run_path}/history")["best_ever"]
    initial_pixels = run_page.capture_pixels(run_page.view_canvas)
    run_page.drag_playhead(0.8, 0.5, 0.3)
    generation = get_displayed_generation(run_page)
    assert 10 < generation < 25
    expect(page.locator("[data-readout=best] .value")).to_have_text(f"{best[generation]:g} ones")
    wait_until(lambda: run_page.capture_pixels(run_page.view_canvas) != initial_pixels)
    assert page.evaluate("document.documentElement.scrollHeight") == 720
    for key, expected in (("ArrowLeft", generation - 1), ("Home", 0), ("ArrowRight", 1), ("End", 60)):
        page.keyboard.press(key)
        expect(run_page.generation).to_have_text(str(expected))
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    expect(run_page.generation).to_have_text("58")
    run_page.click_button("Play")
    expect(run_page.status).to_be_visible()
    expect(run_page.generation).to_have_text("60")
    assert run_page.path == finished_run_path


def test_touch_rewinds_live_run_without_pausing(run_page, page, server):
    path = run_page.open_run(LIVE_CONFIG)
    run_page.wait_for_generation(20)
    box, touch = run_page.curve_canvas.bounding_box(), page.context.new_cdp_session(page)
    for kind, fraction in (("touchStart", 0.6), ("touchMove", 0.5), ("touchMove", 0.3), ("touchEnd", None)):
        points = [{"x": box["x"] + fraction * box["width"], "y": box["y"] + 40}] if fraction else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator("evo-playback")).to_be_visible()
    generation = get_displayed_generation(run_page)
    later_generation = server.wait_for_generation(path, server.get(path)["generation"] + 5)["generation"]
    expect(run_page.generation).to_have_text(str(generation))
    run_page.click_button("Back to now")
    run_page.wait_for_generation(later_generation)


def test_seek_shows_progress_and_inexact_notice(run_page, page, server, finished_run_path):
    response = {"status": 202, "json": {"progress": 0.4}}
    page.route("**/frame?*", lambda route: route.fulfill(**response))
    page.keyboard.press("Home")
    expect(page.locator("evo-playback .status")).to_contain_text("Seeking 40%")
    response.update(
        status=200, json=server.get(f"{finished_run_path}/generations/7/frame") | {"exact": False}
    )
    expect(page.locator("evo-playback .status")).to_contain_text(re.compile("No exact replay.*, 7"))
    expect(run_page.generation).to_have_text("7")


def test_fork_and_parent_play_in_sync(run_page, page, server, finished_run_path, allowed_errors):
    allowed_errors.append("422")
    run_page.drag_playhead(0.5)
    generation = get_displayed_generation(run_page)
    population = page.locator('evo-fork [data-field="algorithm.population"]')
    population.get_by_role("textbox").fill("1")
    page.keyboard.press("Enter")
    expect(population.get_by_role("alert")).to_contain_text("2")
    population.get_by_role("textbox").fill("80")
    page.keyboard.press("Enter")
    run_page.click_button("Fork and compare")

    parent, fork = get_compared_paths(page)
    assert parent == finished_run_path
    assert server.wait_until_inactive(fork)["config"]["edits"] == [
        {"generation": generation + 1, "algorithm": {"population": 80}}
    ]
    expect(page.locator("#differences")).to_have_text(
        f"The same up to generation {generation}, thenpopulation 20 against 80"
    )
    page.wait_for_function(
        "minimum => document.querySelector('.lane .value').textContent > minimum", arg=generation
    )
    run_page.click_button("Pause")
    assert len(set(run_page.generation.all_text_contents())) == 1
    expect(page.locator(".lane .status")).to_contain_text(["Finished", "Finished"])
    page.keyboard.press("End")
    expect(run_page.generation).to_have_text(["60", "60"])

    run_page.click_button("By evaluations")
    run_page.drag_playhead(0.3)
    evaluation_count = int(page.get_by_role("slider", name="Fitness curve").get_attribute("aria-valuenow"))
    histories = [server.get(f"{path}/history")["evaluations"] for path in (parent, fork)]
    expected = [
        str(sum(cumulative_count <= evaluation_count for cumulative_count in evaluations) - 1)
        for evaluations in histories
    ]
    assert expected[0] != expected[1]
    expect(run_page.generation).to_have_text(expected)
    assert page.evaluate("document.documentElement.scrollHeight") == 720


def test_selected_runs_share_playback_controls(run_page, page, server):
    paths = [server.submit_run(LIVE_CONFIG | {"paused": True, "seed": seed}) for seed in (1, 2)]
    page.goto(f"{server.url}/runs")
    for path in paths:
        page.locator(f'[value="{path.rpartition("/")[2]}"]').check()
    run_page.click_button("Compare")
    assert get_compared_paths(page) == paths
    expect(page.locator("#differences")).to_contain_text("seed 1 against 2")
    run_page.wait_for_generation(3)
    run_page.click_button("Pause")
    expect(page.locator(".lane .status")).to_contain_text(["Paused", "Paused"])
    common_generation = min(server.get(path)["generation"] for path in paths)
    wait_until(
        lambda: (
            page.keyboard.press("End")
            or run_page.generation.all_text_contents() == [str(common_generation)] * 2
        )
    )
    run_page.click_button("One generation on")
    expect(run_page.generation).to_have_text([str(common_generation + 1)] * 2)


def test_comparison_with_missing_run_shows_error(page, server, finished_run_path):
    page.goto(f"{server.url}/compare?runs={finished_run_path.rpartition('/')[2]},nothing")
    expect(page.get_by_role("alert")).to_contain_text("There is no run nothing")


def test_run_list_updates_live(page, server):
    path = server.submit_run(LIVE_CONFIG)
    page.goto(f"{server.url}/runs")
    row = page.locator(f'[data-id="{path.rpartition("/")[2]}"]')
    row.get_by_role("checkbox").check()
    last = server.request_json("POST", f"{path}/cancel")["generation"]
    expect(row).to_contain_text("Cancelled")
    expect(row.locator(".generation")).to_have_text(f"{last:,}")
    expect(row.get_by_role("checkbox")).to_be_checked()


def test_finished_run_continues_with_same_target(run_page, server):
    path = run_page.open_run(CONFIG | {"stop": {"generations": 10, "target": 300}})
    run_page.click_button("Continue")
    run_page.expect_status("generation limit reached (110)")
    expect(run_page.generation).to_have_text("110")
    assert (run_page.path, server.get(path)["current"]["stop"]["target"]) == (path, 300)


def test_diagnosis_remedy_opens_comparison(run_page, page, server):
    run_page.open_run(FINISHED_CONFIG | {"algorithm": {"population": 20, "mutation": {"kind": "none"}}})
    expect(page.locator("evo-diagnosis")).to_contain_text(
        "Alleles have been lost. Everyone has the same value in"
    )
    run_page.click_button("Try one mutation per child →")
    original_value, remedied_value = (
        server.wait_until_inactive(path)["best"]["value"] for path in get_compared_paths(page)
    )
    assert remedied_value > original_value
    expect(page.locator("#differences")).to_contain_text("mutation none against bit flip")
