import re

from playwright.sync_api import expect

from tests.support.server import wait_until

TINY_CONFIG = {"problem": {"kind": "onemax", "length": 8}, "stop": {"generations": 1}}


def test_gallery_shows_every_problem_and_click_starts_run(run_page, page, server):
    problems = sorted(server.get("/api/problems"), key=lambda problem: not problem["featured"])
    page.goto(server.url)
    expect(page.locator("evo-problem-card h2")).to_have_text([problem["title"] for problem in problems])
    for card in page.locator("evo-problem-card").all():
        card.scroll_into_view_if_needed()
        expect(card.locator("canvas").first).to_be_visible()
    page.get_by_role("link", name="OneMax").click()
    run_page.wait_for_generation(2)
    assert server.get(run_page.path)["kind"] == "onemax"


def test_gallery_search_survives_back_and_starts_the_algorithm_found(run_page, page, server):
    page.goto(f"{server.url}/?q=nichng")
    expect(page.locator("evo-problem-card h2").first).to_have_text("Many peaks")
    page.get_by_role("searchbox").fill("zebra")
    expect(page.get_by_text("No problem matches “zebra”.")).to_be_visible()
    page.get_by_role("searchbox").fill("onemax simulated anealing")
    page.get_by_role("link", name="Algorithm: Simulated annealing").click()
    run_page.wait_for_generation(1)
    assert server.get(run_page.path)["config"]["algorithm"]["kind"] == "annealing"
    page.go_back()
    expect(page.locator("evo-problem-card h2")).to_have_text(["OneMax"])


def test_every_problem_has_view_and_form(run_page, page, server):
    for problem in server.get("/api/problems"):
        page.goto("about:blank")
        run_page.open_draft(problem["showcase"])
        expect(page.get_by_role("heading", level=1)).to_have_text(problem["title"])
        wait_until(
            lambda: run_page.view_canvas.evaluate(
                "canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"
            )
        )


def test_runs_are_filtered_paginated_renamed_and_deleted(page, server):
    unmatched_path = server.submit_run(TINY_CONFIG | {"name": "not listed here"})
    paths = [server.submit_run(TINY_CONFIG | {"name": f"<b>batch</b> {index}"}) for index in range(52)]
    page.goto(f"{server.url}/runs")
    rows = page.locator("tbody tr")
    with page.expect_response(re.compile("q=batch")):
        page.get_by_role("searchbox").fill("batch")
    page.get_by_role("button", name="Show older runs").click()
    expect(rows).to_have_count(52)

    name = rows.first.get_by_role("textbox")
    expect(name).to_have_value("<b>batch</b> 51")
    name.fill("batch renamed")
    name.press("Enter")
    wait_until(lambda: server.get(paths[-1])["name"] == "batch renamed")

    page.get_by_label("Select all shown").check()
    rows.first.get_by_role("checkbox").uncheck()
    page.get_by_role("button", name="Delete 51 runs").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(rows).to_have_count(1)
    assert [server.client.get(path).status_code for path in (paths[0], paths[-1], unmatched_path)] == [
        404,
        200,
        200,
    ]

    page.get_by_label("Status").select_option("failed")
    expect(page.get_by_text("No run matches")).to_be_visible()


def test_not_found_page_links_to_gallery(page, server, allowed_errors):
    allowed_errors.append("status of 404")
    for path in ("/nowhere/at/all", "/runs/nosuchrun"):
        assert page.goto(server.url + path).status == 404
        expect(page.get_by_role("link", name="Go to the gallery")).to_be_visible()


def test_theme_persists_and_applies_to_canvas(run_page, page):
    run_page.open_run(TINY_CONFIG)
    run_page.expect_status("Finished")
    light_pixels = run_page.capture_pixels(run_page.view_canvas)
    run_page.click_button("Menu")
    run_page.click_button("Light or dark")
    wait_until(lambda: run_page.capture_pixels(run_page.view_canvas) != light_pixels)
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_old_browser_is_told_so(page, server):
    page.add_init_script("delete HTMLScriptElement.supports")
    page.goto(f"{server.url}/join")
    expect(page.get_by_text("This browser is too old for Evoscope")).to_be_visible()
