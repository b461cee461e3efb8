"""The robots view."""

from playwright.sync_api import expect

from tests.support.server import wait_until


def test_match_animates_after_run_and_opponent_is_selectable(run_page):
    page = run_page.page
    run_page.open_run({"problem": {"kind": "robots"}, "seed": 1, "stop": {"generations": 2}})
    run_page.expect_status("Finished")
    expect(page.locator("[data-readout=best] dt")).to_have_text("Champion")
    expect(page.get_by_role("button", name="Best ever")).to_be_hidden()
    snapshots = set()
    wait_until(lambda: snapshots.add(run_page.capture_pixels(run_page.view_canvas)) or len(snapshots) > 3)

    run_page.click_button("Scripted team")
    expect(page.get_by_role("button", name="Runner-up")).to_have_attribute("aria-pressed", "false")
    expect(page.get_by_label("The champion of generation 2")).to_have_attribute(
        "aria-label", "The champion of generation 2 loses to the scripted team."
    )
