import json
import struct
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.browser.run_page import click_by_role

SMALL_CONFIG = {"problem": {"kind": "onemax", "length": 30}, "algorithm": {"population": 20}}
MARKUP_NAME = "<b>Frozen</b> & \x07 co"
COMPARISON_DESIGN = {
    "base": SMALL_CONFIG | {"stop": {"target": 30, "evaluations": 1500}},
    "variants": {
        "Plain": {},
        MARKUP_NAME: {"algorithm": {"mutation": {"kind": "none"}, "crossover": {"kind": "none"}}},
    },
    "repeats": 12,
    "seed": 1,
}


def fill_field(scope, field, text):
    field_input = scope.locator(f'[data-field="{field}"] input:not([type=range])').first
    field_input.fill(text)
    field_input.press("Enter")


def get_figure(page, name):
    return page.locator(f'[data-figure="{name}"]')


def download_bytes(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def open_results(page, server, design):
    experiment = server.request_json("POST", "/api/experiments", design)
    page.goto(server.url + experiment["url"])
    return f"/api/experiments/{experiment['id']}"


def start_experiment(page, server):
    """Click Start and return the finished experiment."""
    click_by_role(page, "Start")
    expect(page.locator("#experiment .status")).to_contain_text("Finished")
    return server.get(f"/api/experiments/{page.url.rpartition('/')[2]}")


def get_displayed_request(page):
    return json.loads(page.locator("#request pre").inner_text())


def test_run_is_converted_to_comparison_design(page, server, allowed_errors):
    allowed_errors.append("422")
    run = server.wait_until_inactive(
        server.submit_run(SMALL_CONFIG | {"stop": {"generations": 5, "target": 30}})
    )
    page.goto(server.url + run["url"])
    click_by_role(page, "Compare over many seeds", "link")
    cards = page.locator("evo-variant")
    click_by_role(cards.nth(1), "Remove this variant")
    expect(cards).to_have_count(1)
    click_by_role(cards, "Copy")
    expect(cards.nth(1)).to_contain_text("The same as “These settings”")

    fill_field(cards.nth(1), "algorithm.population", "1")
    expect(cards.nth(1).locator('[data-field="algorithm.population"] .error')).to_contain_text("2")
    click_by_role(page, "Start")
    expect(page.locator("#plan .error")).to_contain_text("Put this right first")
    fill_field(cards.nth(1), "algorithm.population", "8")
    expect(cards.nth(0).locator(".marked")).to_have_attribute("data-field", "algorithm.population")

    cards.nth(1).get_by_label("Name of this variant").fill("These settings")
    fill_field(page, "repeats", "0")
    expect(cards.nth(0)).to_contain_text("Two variants have this name")
    cards.nth(1).get_by_label("Name of this variant").fill("")
    fill_field(page, "stop.evaluations", "")
    expect(page.locator('[data-field="stop.evaluations"] .error')).to_contain_text("Give a budget")
    fill_field(page, "stop.evaluations", "400")
    expect(page.locator('[data-field="repeats"] .error')).to_contain_text("1")
    fill_field(page, "repeats", "3")
    expect(page.locator("#plan")).to_have_text("2 variants × 3 seeds = 6 runs, each of up to 400 evaluations")

    request = get_displayed_request(page)
    assert request["variants"] == {
        "These settings": {"algorithm": {"population": 20}},
        "Population 8": {"algorithm": {"population": 8}},
    }
    variants = start_experiment(page, server)["variants"]
    assert variants["These settings"]["config"]["algorithm"] == run["config"]["algorithm"]
    resolved = server.request_json("POST", "/api/experiments/preview", request)["variants"]
    assert {name: variant["config"] for name, variant in variants.items()} == resolved

    page.go_back()
    expect(cards).to_have_count(2)
    assert get_displayed_request(page) == request


def test_two_way_sweep_shows_heat_map_and_is_copyable(page, server, allowed_errors):
    allowed_errors.append("422")
    page.goto(f"{server.url}/runs")
    click_by_role(page, "Experiments", "link")
    click_by_role(page, "Design an experiment", "link")
    fill_field(page.locator("evo-common"), "problem.length", "20")
    expect(page.locator('[data-field="stop.target"] input')).to_have_value("20")
    fill_field(page, "stop.evaluations", "200")
    fill_field(page, "repeats", "2")
    click_by_role(page, "Sweep a setting")
    first, second = (page.get_by_role("group", name=f"{ordinal} setting") for ordinal in ("First", "Second"))
    for values, error in [("10, 1", "Value 2"), ("10, 1,000", "“1000” or"), ("10, 20, 40", "")]:
        first.get_by_role("textbox").fill(values)
        first.get_by_role("textbox").press("Enter")
        expect(first.locator(".error")).to_contain_text(error)
    second.get_by_label("And vary").select_option("algorithm.crossover")
    expect(page.locator("#plan")).to_contain_text("12 variants")
    request = get_displayed_request(page)
    assert {kind.get("rate") for kind in request["sweep"][1]["values"] if kind["kind"] != "none"} == {1}

    grid = start_experiment(page, server)["grid"]
    assert "population 10, crossover Uniform" in grid["names"][0]
    cells = get_figure(page, "value-map").locator("[data-variant]")
    assert cells.all_text_contents() == [
        f"{name}: {value:g}"
        for row in zip(grid["names"], grid["value"], strict=True)
        for name, value in zip(*row, strict=True)
    ]
    cells.last.click()
    expect(page.locator("evo-trials select")).to_have_value(grid["names"][-1][-1])

    click_by_role(page, "Edit a copy", "link")
    expect(page.locator("#plan")).to_contain_text("12 variants")
    previews = [
        server.request_json("POST", "/api/experiments/preview", body)
        for body in (request, get_displayed_request(page))
    ]
    assert previews[0] == previews[1]


def test_default_design_of_every_problem_is_valid_or_shows_error(page, server, allowed_errors):
    allowed_errors.append("422")
    page.goto(f"{server.url}/experiments/new")
    for problem in server.get("/api/problems"):
        if problem["kind"] == "onemax":
            continue
        with page.expect_response(
            lambda response, kind=problem["kind"]: (
                response.url.endswith("experiments/preview")
                and response.request.post_data_json["base"]["problem"]["kind"] == kind
            )
        ) as response:
            page.locator("evo-common .choice select").select_option(problem["kind"])
        if not response.value.ok:  # A subjective problem requires ratings.
            assert response.value.json()["detail"][0]["field"] == "base.problem"
            expect(page.locator("evo-common > .error")).not_to_be_empty()


def test_results_count_unsuccessful_trials_and_open_runs(page, server):
    experiment = server.wait_until_inactive(open_results(page, server, COMPARISON_DESIGN))
    expect(page.locator("evo-results h2").first).to_contain_text("Plain beats <b>Frozen</b>")
    expect(page.locator(".tests li")).to_have_text(experiment["comparison"]["tests"][0]["sentence"])
    expect(page.locator(".summary tbody tr").last).to_contain_text("0 of 120% to 24%over budget–")
    expect(get_figure(page, "effort")).to_contain_text("0 of 12")
    page.get_by_label("Plot Plain").uncheck()
    expect(get_figure(page, "best-so-far")).not_to_contain_text("Plain")

    click_by_role(page, "Next runs")
    click_by_role(page, "Watch seed 12")
    page.wait_for_url("**/runs/*")
    path = f"/api/runs/{page.url.rpartition('/')[2]}"
    server.client.patch(path, json={"pace": None})
    run, trial = server.wait_until_inactive(path), experiment["variants"]["Plain"]["runs"][-1]
    assert (run["config"]["seed"], run["evaluations"]) == (12, trial["evaluations"])


def test_exported_figures_are_standalone_with_white_background(page, server):
    page.emulate_media(color_scheme="dark")
    open_results(page, server, COMPARISON_DESIGN)
    expect(page.locator(".status")).to_contain_text("Finished")
    progress = get_figure(page, "best-so-far")
    svg = download_bytes(page, progress.get_by_role("button", name="SVG"))
    root = ElementTree.fromstring(svg)
    svg_text = " ".join(root.itertext())
    assert all(
        part in svg_text for part in ("OneMax: best so far", "12 runs each", "Evaluations", "<b>Frozen</b>")
    )
    assert (root[0].get("fill"), root.get("font-family").split(",")[0]) == ("rgb(255, 255, 255)", "Arial")
    assert not any(part in svg for part in (b"var(", b"class=", b"href", b"NaN"))

    png = download_bytes(page, progress.get_by_role("button", name="PNG"))
    assert struct.unpack(">II", png[16:24]) == (3 * int(root.get("width")), 3 * int(root.get("height")))
    assert len(download_bytes(page, page.get_by_role("link", name="CSV")).splitlines()) == 25
    assert json.loads(download_bytes(page, page.get_by_role("link", name="JSON")))["done"] == 24


def test_large_experiment_updates_and_supports_pause_cancel_delete(page, server):
    design = COMPARISON_DESIGN | {
        "name": "Ten thousand",
        "repeats": 5000,
        "base": SMALL_CONFIG | {"stop": {"evaluations": 20_000}},
    }
    path = open_results(page, server, design)
    expect(get_figure(page, "final-values")).to_contain_text("Plain")
    expect(page.locator(".notes")).to_contain_text("of 10,000")
    click_by_role(page, "Pause")
    expect(page.locator(".status")).to_contain_text("Paused")
    click_by_role(page, "Resume")
    click_by_role(page, "Cancel")
    expect(page.locator(".status")).to_contain_text("Cancelled")
    expect(page.locator(".status")).to_contain_text(
        f"{server.get(f'{path}/progress')['done']:,} of 10,000 runs"
    )
    assert page.locator("*").count() < 1500

    click_by_role(page, "Experiments", "link")
    click_by_role(page, "Ten thousand", "link")
    click_by_role(page, "Delete this experiment")
    click_by_role(page, "Delete")
    page.wait_for_url("**/experiments")
    assert server.client.get(path).status_code == 404


def test_failed_claim_is_shown_on_mobile(page, server):
    page.set_viewport_size({"width": 390, "height": 844})
    # Fewer seeds are enough to refute this one.
    page.route("**/api/literature/*", lambda route: route.continue_(post_data='{"repeats": 8}'))
    page.goto(f"{server.url}/lessons/crossover-and-mutation#99")
    page.locator('a[href="experiments#one-operator"]').click()
    expect(page.locator("[data-study=one-operator] button")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".study > header .badge")).to_have_text("Fails")
    expect(page.locator(".study li .badge")).to_have_text(["Holds", "Holds", "Not shown", "Fails"])
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_trials_without_value_are_counted(page, server):
    problem = {"kind": "function", "expression": "sqrt(x)", "bounds": [[-3, 1]]}
    config = {"problem": problem, "algorithm": {"population": 2}, "stop": {"generations": 0}}
    experiment = server.wait_until_inactive(
        open_results(page, server, {"variants": {"Root": config}, "repeats": 20, "seed": 1})
    )
    defined_count = sum(run["value"] is not None for run in experiment["variants"]["Root"]["runs"])
    assert 0 < defined_count < 20
    expect(get_figure(page, "final-values")).to_contain_text(f"({defined_count} of 20)")
    expect(page.locator(".summary")).to_contain_text(f"{20 - defined_count} with no value")
