"""Suites, searches, links and imports, through the pages."""

from playwright.sync_api import expect

from tests.browser.run_page import click_by_role
from tests.browser.test_experiments import fill_field, get_displayed_request, get_figure, start_experiment


def open_small_design(page, server):
    page.goto(f"{server.url}/experiments/new")
    common_card = page.locator("evo-common")
    fill_field(common_card, "stop.evaluations", "400")
    fill_field(common_card, "repeats", "5")
    return common_card


def test_suite_is_designed_linked_and_imported(page, server):
    common_card = open_small_design(page, server)
    fill_field(common_card, "problem.length", "30")
    click_by_role(page, "Keep this problem in a suite")
    fill_field(common_card, "problem.length", "50")
    expect(page.locator("#plan")).to_contain_text("2 variants × 2 problems × 5 seeds = 20 runs")
    suite = get_displayed_request(page)["suite"]
    assert [entry["problem"]["length"] for entry in suite.values()] == [30, 50]
    experiment = start_experiment(page, server)
    configs = [variant["config"] for variant in experiment["variants"].values()]
    rates = {
        (config["problem"]["length"], config["algorithm"].get("mutation", {}).get("per_gene"))
        for config in configs
    }
    assert rates >= {(30, 1 / 30), (50, 1 / 50)}
    expect(get_figure(page, "mean-ranks")).to_contain_text("Friedman test")
    page.get_by_role("combobox", name="Problem").select_option(index=2)
    expect(get_figure(page, "by-generation")).to_contain_text(list(suite)[1])
    click_by_role(page, "Best genome of seed 1")
    expect(page.get_by_role("textbox", name="Best genome")).not_to_be_empty()
    click_by_role(page, "Close")

    with page.expect_download() as download:
        page.get_by_role("link", name=".evoscope").click()
    page.goto(f"{server.url}/experiments")
    page.locator("#file").set_input_files(download.value.path())
    expect(page.locator("#experiment > header .status")).to_contain_text("imported")
    page.get_by_role("link", name="Edit a copy").click()
    expect(page.locator("#plan")).to_contain_text("= 20 runs")
    assert get_displayed_request(page)["suite"] == suite

    page.go_back()
    click_by_role(page, "Link")
    click_by_role(page, "Make a link")
    url = page.get_by_role("textbox", name="Link").input_value()
    page.context.clear_cookies()
    page.goto(url)
    expect(page.get_by_role("heading", name=experiment["comparison"]["verdict"])).to_be_visible()
    expect(page.locator("evo-trials tbody tr")).to_have_count(5)
    expect(page.get_by_role("button", name="Watch")).to_have_count(0)


def test_search_is_designed_and_confirmed(page, server):
    open_small_design(page, server)
    click_by_role(page, "Tune settings")
    values_input = page.get_by_role("textbox", name="From, to").first
    values_input.fill("10, 100")
    values_input.press("Enter")
    fill_field(page, "candidates", "4")
    fill_field(page, "confirmation_repeats", "6")
    expect(page.locator("#plan")).to_contain_text("6 fresh seeds")
    search = get_displayed_request(page)["search"]
    assert search["settings"][0].items() >= {"low": 10, "high": 100, "log": True}.items()
    winner = start_experiment(page, server)["search"]["winner"]
    expect(page.get_by_role("region", name="Search").get_by_role("row", name="Winner")).to_contain_text(
        winner
    )
    expect(get_figure(page, "final-values")).to_contain_text("6 runs each")
    page.get_by_role("link", name="Edit a copy").click()
    expect(page.locator("#plan")).to_contain_text("4 candidates")
    assert get_displayed_request(page)["search"] == search
