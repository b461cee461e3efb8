from playwright.sync_api import expect

from tests.support.server import wait_until

SMALL_ALGORITHM = {"kind": "coevolution", "population": 6, "opponents": 1, "rivals": {"population": 5}}


def test_fish_tank_shows_match_against_initial_fish(run_page):
    run_page.page.emulate_media(reduced_motion="reduce")
    run_page.open_run(
        {"problem": {"kind": "fish_tank"}, "algorithm": SMALL_ALGORITHM, "stop": {"generations": 2}}
    )
    run_page.expect_status("Finished")
    before = run_page.capture_pixels(run_page.view_canvas)
    run_page.click_button("First fish")
    wait_until(lambda: run_page.capture_pixels(run_page.view_canvas) != before)
    run_page.click_button("First sharks")
    expect(run_page.page.get_by_role("button", name="First fish")).to_have_attribute("aria-pressed", "false")


def test_microscope_switches_to_rival_population(run_page):
    run_page.open_run(
        {"problem": {"kind": "sorting_network"}, "algorithm": SMALL_ALGORITHM, "stop": {"generations": 2}}
    )
    run_page.expect_status("Finished")
    page = run_page.page
    kinds = run_page.get_field_row("algorithm.rivals.mutation").locator("option")
    assert "Bit flip" in kinds.all_text_contents()
    page.goto(f"{page.url}/microscope")
    expect(page.locator(".sentence")).to_contain_text("Of 6 individuals")
    page.get_by_role("combobox", name="Population").select_option("Parasites")
    expect(page.locator(".sentence")).to_contain_text("Of 5 individuals")
    expect(page.locator(".sentence")).to_contain_text("beaten")
