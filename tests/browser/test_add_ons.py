import re

from playwright.sync_api import expect


def test_islands_and_adapted_rates_are_shown_when_enabled(run_page, page, server):
    algorithm = {"self_adaptation": {}, "islands": {"count": 3}}
    path = run_page.open_run({"problem": {"kind": "onemax"}, "algorithm": algorithm, "stop": {}, "pace": 10})
    islands = page.get_by_role("img", name=re.compile(r"each island: \d+; \d+; \d+$"))
    expect(islands.locator("canvas")).to_be_visible()
    expect(page.locator("evo-add-ons .rates")).to_contain_text("mutation ×")

    run_page.get_field_row("algorithm.islands").get_by_role("checkbox").uncheck()
    expect(islands).to_be_hidden()
    assert server.get(path)["current"]["algorithm"]["islands"] is None


def test_initial_population_can_be_entered(run_page, page):
    initializer = {"kind": "given"}
    run_page.open_draft(
        {"problem": {"kind": "onemax", "length": 3}, "algorithm": {"first_population": initializer}}
    )
    page.get_by_role("group", name="Algorithm").get_by_role("button", name="More").click()
    run_page.get_field_input("algorithm.first_population.genomes").fill("1 0 1\n\n0, 0, 1")
    page.keyboard.press("Tab")
    page.wait_for_url(lambda url: "%5B1%2C0%2C1%5D" in url)
    assert run_page.draft["algorithm"]["first_population"]["genomes"] == [[1, 0, 1], [0, 0, 1]]
