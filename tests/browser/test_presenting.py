from playwright.sync_api import expect

from tests.support.server import wait_until

PAUSED_CONFIG = {"problem": {"kind": "onemax", "length": 200}, "paused": True, "seed": 1}


def test_page_down_steps_from_focused_field_and_keys_blank_screen(run_page, page):
    run_page.open_run(PAUSED_CONFIG)
    run_page.get_field_input("seed").focus()
    page.keyboard.press("PageDown")
    expect(run_page.generation).to_have_text("1")
    page.keyboard.press("Escape")
    for key in ("b", "."):
        page.keyboard.press(key)
        overlay = page.get_by_role("dialog", name="blank")
        assert overlay.bounding_box() == {"x": 0, "y": 0, "width": 1280, "height": 720}
        page.keyboard.press("PageDown")
        expect(overlay).to_have_count(0)
    page.keyboard.press("PageDown")
    expect(run_page.generation).to_have_text("2")


def test_fullscreen_enlarges_font_and_keeps_shortcut_help(run_page, page):
    def get_font_size():
        return run_page.generation.evaluate("value => parseFloat(getComputedStyle(value).fontSize)")

    run_page.open_run(PAUSED_CONFIG)
    baseline = get_font_size()
    page.keyboard.press("f")
    expect(run_page.get_field_row("seed")).to_be_hidden()
    assert get_font_size() > 1.2 * baseline
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    page.keyboard.press("s")
    expect(run_page.get_field_row("seed")).to_be_visible()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Restart with a new seed")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_page_down_restores_fullscreen_after_navigation(run_page, page):
    run_page.open_run(PAUSED_CONFIG)
    page.keyboard.press("f")
    expect(page.locator(":fullscreen")).to_have_count(1)
    page.keyboard.press("m")
    expect(page.locator("evo-microscope")).to_be_visible()
    page.keyboard.press("PageDown")
    expect(page.locator(":fullscreen")).to_have_count(1)


def test_high_contrast_applies_to_canvas_and_persists(run_page, page, server):
    run_page.open_run(PAUSED_CONFIG)
    page.emulate_media(reduced_motion="reduce")
    baseline = run_page.capture_pixels(run_page.curve_canvas)
    page.keyboard.press("c")
    wait_until(lambda: run_page.capture_pixels(run_page.curve_canvas) != baseline)
    page.goto(f"{server.url}/runs")
    expect(page.locator("html")).to_have_css("color", "rgb(0, 0, 0)")
    page.keyboard.press("?")
    shortcuts_dialog = page.get_by_role("dialog", name="Keys")
    expect(shortcuts_dialog).to_contain_text("Blank the screen")
    expect(shortcuts_dialog).not_to_contain_text("Restart")


def test_mobile_layout_shows_title_and_navigation_menu(run_page, page):
    page.set_viewport_size({"width": 360, "height": 740})
    run_page.open_draft({"problem": {"kind": "tsp"}})
    assert page.get_by_role("heading", level=1).bounding_box()["width"] > 100
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    run_page.click_button("Menu")
    page.get_by_role("link", name="Past runs").click()
    expect(page.get_by_role("heading", name="Past runs")).to_be_visible()


def test_api_docs_load_under_content_security_policy(page, server):
    page.goto(f"{server.url}/docs")
    expect(page.get_by_text("/api/runs/{run_id}/pause").first).to_be_visible()
