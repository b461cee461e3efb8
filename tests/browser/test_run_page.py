import json
import shlex

import pytest
from playwright.sync_api import expect

from tests.browser.run_page import RunPage
from tests.support.server import Server, wait_until

ENDLESS_STOP_RULES = {"generations": 1_000_000}
ONEMAX = {"problem": {"kind": "onemax", "length": 50}, "seed": 3, "stop": ENDLESS_STOP_RULES, "pace": 20}


@pytest.mark.parametrize("kind", ["tsp", "maze"])
def test_watch_pause_step_edit_and_reload(run_page, page, server, kind):
    showcase = next(problem for problem in server.get("/api/problems") if problem["kind"] == kind)["showcase"]
    run_page.open_draft(showcase | {"seed": 1, "stop": ENDLESS_STOP_RULES, "pace": 12})
    run_page.click_button("Play")
    run_page.wait_for_generation(1)
    picture, curve = (
        run_page.capture_pixels(run_page.view_canvas),
        run_page.capture_pixels(run_page.curve_canvas),
    )
    wait_until(lambda: run_page.capture_pixels(run_page.view_canvas) != picture)
    wait_until(lambda: run_page.capture_pixels(run_page.curve_canvas) != curve)

    run_page.click_button("Pause")
    run_page.expect_status("Paused")
    paused_generation = server.get(run_page.path)["generation"]
    expect(run_page.generation).to_have_text(f"{paused_generation:,}")
    run_page.click_button("Step")
    expect(run_page.generation).to_have_text(f"{paused_generation + 1:,}")

    field = page.locator("[data-type=rate]").get_attribute("data-field")
    run_page.fill_field(field, "0.125")
    (edit,) = wait_until(lambda: server.get(run_page.path)["config"]["edits"])
    assert edit["generation"] == paused_generation + 2
    assert edit["algorithm"]["mutation"][field.rpartition(".")[2]] == 0.125
    run_page.click_button("Step")
    expect(run_page.generation).to_have_text(f"{paused_generation + 2:,}")

    page.reload()
    run_page.expect_status("Paused")
    expect(run_page.generation).to_have_text(f"{paused_generation + 2:,}")
    expect(run_page.get_field_input(field)).to_have_value("0.125")
    page.locator("evo-curve .plot").press("End")
    expect(page.locator("evo-curve .tip")).to_contain_text("→ 0.125")
    assert page.evaluate("document.documentElement.scrollHeight") == 720


def test_keys_step_play_and_change_speed(run_page, page, server):
    run_page.open_draft(ONEMAX)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(run_page.generation).to_have_text("2")
    page.keyboard.press("+")
    wait_until(lambda: server.get(run_page.path)["current"]["pace"] == 30)
    run_page.click_button("Step")  # Space must not press this again.
    page.keyboard.press("Space")
    run_page.expect_status("Running")


def test_curve_tooltip_and_stop_reason_are_shown(run_page, page, server):
    path = run_page.open_run(ONEMAX | {"stop": {"generations": 5}, "pace": None})
    run_page.expect_status("Finished generation limit reached (5)")
    history = server.get(f"{path}/history")
    run_page.curve_canvas.hover(position={"x": 1, "y": 50})
    tooltip = page.locator("evo-curve .tip")
    expect(tooltip).to_contain_text("Generation 0")
    expect(tooltip).to_contain_text(f"Worst {history['worst'][0]:g}")
    for toggle in ("Worst", "Log scale"):
        page.mouse.move(0, 0)
        page.evaluate("new Promise(requestAnimationFrame)")
        before = run_page.capture_pixels(run_page.curve_canvas)
        run_page.click_button(toggle)
        wait_until(lambda before=before: run_page.capture_pixels(run_page.curve_canvas) != before)


@pytest.mark.parametrize(("button", "same_seed"), [("Restart", True), ("Restart with a new seed", False)])
def test_restart_cancels_previous_run(run_page, server, button, same_seed):
    seed = 2**53 - 1
    old = run_page.open_run(ONEMAX | {"seed": seed})
    run_page.click_button(button)
    wait_until(lambda: run_page.path != old)
    assert server.get(old)["status"] == "cancelled"
    assert (server.get(run_page.path)["config"]["seed"] == seed) == same_seed


def test_copied_link_and_command_reproduce_run(run_page, page, server):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    path = run_page.open_run({"problem": {"kind": "word", "target": "IT'S 100% $HOME #1 É"}})
    original = server.wait_until_inactive(path)

    def copy_to_clipboard(label):
        page.evaluate("navigator.clipboard.writeText('')")
        run_page.click_button(label)
        return wait_until(lambda: page.evaluate("navigator.clipboard.readText()"))

    program, url, *options = shlex.split(copy_to_clipboard("Copy curl").replace("\\\n", ""))
    assert (program, url) == ("curl", f"{server.url}/api/runs")
    assert options[:5] == [
        "--oauth2-bearer",
        "$EVOSCOPE_KEY",
        "-H",
        "Content-Type: application/json",
        "-d",
    ]
    curl_run_path = server.submit_run(json.loads(options[5]))

    page.goto(copy_to_clipboard("Copy link"))
    run_page.click_button("Play")
    for repeated_path in (curl_run_path, run_page.path):
        assert repeated_path != path
        assert server.wait_until_inactive(repeated_path)["best"] == original["best"]
        assert server.get(f"{repeated_path}/history")["mean"] == server.get(f"{path}/history")["mean"]


def test_page_reconnects_after_server_restart(page, tmp_path, allowed_errors):
    allowed_errors += ["WebSocket connection", "ERR_CONNECTION"]
    with Server(tmp_path / "data", workers=1) as server:
        server.sign_in(page)
        run_page = RunPage(page, server)
        path = run_page.open_run(ONEMAX)
        server.stop()
        run_page.expect_status("Reconnecting")
        server.start()
        run_page.expect_status("Running")
        run_page.wait_for_generation(server.get(path)["generation"] + 2)
        server.client.delete(path)
        run_page.expect_status("Deleted")


def test_mobile_layout_has_no_horizontal_scroll(run_page, page):
    page.set_viewport_size({"width": 360, "height": 740})
    run_page.open_run(ONEMAX | {"paused": True})
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
