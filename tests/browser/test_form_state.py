"""What a form shows is what runs, also with latency and failed requests."""

import re
from functools import reduce

import pytest
from playwright.sync_api import expect

from tests.browser.network import Network
from tests.browser.run_page import click_by_role
from tests.support.server import wait_until

DEMONSTRATION = {"problem": {"kind": "function"}, "preset": "peaks", "seed": 1}
ONEMAX = {"problem": {"kind": "onemax", "length": 200}, "algorithm": {"population": 20}, "seed": 1}
RATE_FIELD = "algorithm.crossover.rate"
_READ_FORM_SCRIPT = """rows => rows.map(row => {
    const input = row.querySelector("[id^=field-]");
    return [row.dataset.field, row.dataset.type, input.value];
})"""


@pytest.fixture
def network(page, allowed_errors):
    allowed_errors.append("status of 422")
    return Network(page)


def assert_form_shows(page, config):
    rows = page.locator("evo-settings [data-field]").evaluate_all(_READ_FORM_SCRIPT)
    assert len(rows) > 10
    for field, field_type, text in rows:
        value = reduce(dict.get, field.split("."), config)
        if field_type in ("number", "rate") and value is not None:
            assert float(text) == pytest.approx(value, rel=1e-3), field
        elif field_type in ("number", "text", "enum", "part"):
            assert text == str((value["kind"] if isinstance(value, dict) else value) or ""), field


def open_builder(page, server):
    page.goto(f"{server.url}/experiments/new")
    expect(page.locator("#plan")).to_contain_text("2 variants")


def test_refused_text_stays_and_blocks_start(run_page, page, network):
    run_page.open_draft(DEMONSTRATION)
    network.set_conditions(latency_ms=50)
    for field, text, message in [
        ("problem.expression", "(x-3)^2+(y+1^2", r"\S"),
        ("problem.bounds", "-5 to 5", "pairs"),
    ]:
        row = run_page.get_field_row(field)
        run_page.get_field_input(field).fill(text)
        run_page.click_button("Play")
        expect(page.locator("evo-settings > .error")).to_contain_text("Not started")
        run_page.fill_field("seed", str(len(text)))
        wait_until(lambda text=text: run_page.draft["seed"] == len(text))
        expect(row.get_by_role("alert")).to_contain_text(re.compile(message))
        expect(run_page.get_field_input(field)).to_have_value(text)
        click_by_role(row, "Revert")
        run_page.expect_status("Ready")
    expect(run_page.get_field_input("problem.bounds")).to_have_value("-1, 2")
    assert network.get_bodies("/api/runs") == []


def test_bounds_and_formula_apply_together_and_get_strongest_setup(run_page, page, server, network):
    run_page.open_draft(DEMONSTRATION)
    run_page.fill_field("problem.bounds", "0, 10; -4, 4")
    expect(run_page.get_field_row("problem.bounds")).to_have_attribute("data-state", "refused")
    network.set_conditions(latency_ms=100)
    run_page.get_field_row("problem.goal").get_by_role("combobox").select_option("min")
    run_page.get_field_input("problem.expression").fill("(1-x)^2 + 100(y-x^2)^2")
    page.get_by_role("button", name="Play", exact=True).dblclick()
    path = run_page.path
    (config,) = network.get_bodies("/api/runs")
    assert_form_shows(page, config)
    assert (config["preset"], config["problem"]["encoding"]) == ("strongest", "real")
    assert config["problem"]["bounds"] == [[0, 10], [-4, 4]]
    assert server.wait_until_inactive(path)["best"]["value"] < 1e-6


def test_chosen_preset_keeps_typed_formula_and_stop_rule(run_page, page):
    run_page.open_draft(DEMONSTRATION)
    run_page.fill_field("problem.expression", "sin(x)")
    run_page.fill_field("problem.bounds", "-pi, pi")
    run_page.fill_field("stop.generations", "33")
    for preset in ("hills", "peaks"):
        page.get_by_role("combobox", name="Preset").select_option(preset)
        wait_until(lambda preset=preset: run_page.draft["preset"] == preset)
        assert (run_page.draft["problem"]["expression"], run_page.draft["stop"]["generations"]) == (
            "sin(x)",
            33,
        )
    expect(run_page.get_field_input("problem.bounds")).to_have_value("-pi, pi")
    run_page.fill_field("problem.expression", "cos(x)")
    wait_until(lambda: run_page.draft["problem"]["expression"] == "cos(x)")
    assert run_page.draft["preset"] == "peaks"


def test_failed_edit_is_marked_and_retried(run_page, page, server, network):
    path = run_page.open_run(ONEMAX | {"pace": 1})
    network.set_conditions(failure_pattern=".")
    run_page.fill_field(RATE_FIELD, "0,3")
    expect(run_page.get_field_row(RATE_FIELD).get_by_role("alert")).to_contain_text("Not applied yet")
    network.set_conditions()
    run_page.click_button("Pause")
    run_page.expect_status("Paused")
    expect(run_page.get_field_row(RATE_FIELD)).to_have_attribute("data-state", "applied")
    run = server.get(path)
    assert run["current"]["algorithm"]["crossover"]["rate"] == 0.3
    assert_form_shows(page, run["config"] | run["current"])


def test_failed_preset_blocks_start_and_lost_response_starts_one_run(run_page, page, server, network):
    run_page.open_draft(ONEMAX | {"seed": 987_654})
    network.set_conditions(failure_pattern="preview")
    page.get_by_role("combobox", name="Preset").select_option("textbook")
    run_page.click_button("Play")
    run_page.expect_status("Not applied yet")
    network.set_conditions(lost_response_pattern="runs$")
    run_page.click_button("Play")
    expect(page.locator("evo-settings > .error")).to_have_text(re.compile("^The server does not answer"))
    network.set_conditions()
    run_page.click_button("Play")
    assert server.get(run_page.path)["config"]["preset"] == "textbook"
    assert [run["config"]["seed"] for run in server.get("/api/runs?limit=2")["items"]].count(987_654) == 1
    assert_form_shows(page, network.get_bodies("/api/runs")[-1])


def test_fork_takes_typed_rate_once_or_shows_its_error(run_page, page, server, network):
    run_page.open_run(ONEMAX | {"stop": {"generations": 20}})
    run_page.wait_for_generation(20)
    page.keyboard.press("Home")
    network.set_conditions(latency_ms=100)
    row = page.locator(f'evo-fork [data-field="{RATE_FIELD}"]')
    row.get_by_role("textbox").fill("2")
    run_page.click_button("Fork and compare")
    expect(page.locator("evo-fork footer")).to_contain_text("Not forked")
    expect(row.get_by_role("alert")).to_have_text("rate must be at most 1, got 2")
    row.get_by_role("textbox").fill("0,6")
    page.get_by_role("button", name="Fork and compare").dblclick()
    page.wait_for_url("**/compare*")
    (fork,) = network.get_bodies("/forks")
    assert fork["algorithm"]["crossover"]["rate"] == 0.6


def test_replay_repeats_live_edits(run_page, server):
    edits = [{"generation": 4, "algorithm": {"population": 30}}]
    path = run_page.open_run(ONEMAX | {"stop": {"generations": 10}, "edits": edits})
    run_page.click_button("Replay")
    wait_until(lambda: run_page.path != path)
    server.wait_until_inactive(run_page.path)
    assert server.get(f"{run_page.path}/history")["mean"] == server.get(f"{path}/history")["mean"]


def test_problem_change_after_continue_gets_its_own_stop_rules(run_page, server):
    run_page.open_run({"problem": {"kind": "onemax", "length": 10}, "seed": 1})
    run_page.click_button("Continue")
    run_page.wait_for_generation(100)
    run_page.fill_field("problem.length", "40")
    run_page.expect_status("Ready")
    preview = server.request_json("POST", "/api/preview", {"problem": {"kind": "onemax", "length": 40}})
    assert run_page.draft["stop"] == preview["config"]["stop"]


def test_walls_survive_latency_and_failure_and_clear_is_undone(run_page, page, network):
    run_page.open_draft({"problem": {"kind": "maze", "text": "S.......\n........\n.......G"}, "seed": 1})
    run_page.click_button("Draw walls")
    for column in range(1, 7):
        network.set_conditions(latency_ms=200, failure_pattern="." if column == 3 else None)
        page.mouse.click(*run_page.locate_maze_point((column + 0.5, 1.5)), delay=100)
    expected_text = "S.......\n.######.\n.......G"
    wait_until(lambda: run_page.draft["problem"]["text"] == expected_text)
    network.set_conditions(latency_ms=50)
    run_page.click_button("Clear")
    wait_until(lambda: "#" not in run_page.draft["problem"]["text"])
    page.keyboard.press("Control+z")
    run_page.click_button("Play")
    assert run_page.path
    assert network.get_bodies("/api/runs")[0]["problem"]["text"] == expected_text


def test_cleared_map_has_no_numbers_blocks_start_and_is_undone(run_page, page, network):
    run_page.open_run({"problem": {"kind": "tsp", "cities": 12}, "preset": "classic", "paused": True})
    network.set_conditions(latency_ms=100)
    run_page.click_button("Clear")
    expect(run_page.generation).to_have_text("–")
    run_page.click_button("Play")
    expect(page.locator("evo-settings > .error")).to_contain_text("at least 3 cities")
    for x, y in [(400, 200), (700, 200), (700, 350), (400, 350), (550, 250)]:
        page.mouse.click(x, y, delay=60)
    wait_until(lambda: len(run_page.draft["problem"]["points"] or []) == 5)
    assert run_page.draft["preset"] == "best"
    for _ in range(3):
        run_page.click_button("Undo")
    expect(page.get_by_role("img", name="12 cities")).to_be_visible()
    assert network.get_bodies("/api/runs") == []


def test_knapsack_items_survive_latency(run_page, page, network):
    run_page.open_draft({"problem": {"kind": "knapsack", "items": [[90, 90], [95, 95]]}})
    run_page.click_button("Edit items")
    network.set_conditions(latency_ms=200)
    for x in (540, 590, 640):
        page.mouse.click(x, 330)
    wait_until(lambda: len(run_page.draft["problem"]["items"]) == 5)


def test_sweep_typo_blocks_start_and_sweep_survives_preset(page, server, network):
    open_builder(page, server)
    network.set_conditions(latency_ms=30)
    click_by_role(page, "Sweep a setting")
    axis = page.get_by_role("group", name="First setting")
    axis.get_by_label("Vary").select_option("algorithm.selection.size")
    expect(page.locator("#request pre")).to_contain_text("algorithm.selection.size")
    axis.get_by_role("textbox").fill("2, 3O, 4")
    page.locator('[data-field="repeats"] input').fill("1")
    page.locator('[data-field="stop.evaluations"] input').fill("200")
    click_by_role(page, "Start")
    expect(page.locator("#plan .error")).to_contain_text("“3O” is not a number")
    axis.get_by_role("textbox").fill("2, 3, 4")
    preset_select = page.locator("evo-variant").get_by_label("Preset")
    original_preset = preset_select.input_value()
    preset_select.select_option("textbook")
    click_by_role(page, "Start")
    expect(page.locator("#plan .error")).to_contain_text("no longer has this setting")
    assert network.get_bodies("/api/experiments") == []
    preset_select.select_option(original_preset)
    page.get_by_role("button", name="Start", exact=True).dblclick()
    page.get_by_role("button", name="Watch seed 1").wait_for()
    (design,) = network.get_bodies("/api/experiments")
    assert (design["repeats"], design["sweep"]) == (
        1,
        [{"setting": "algorithm.selection.size", "values": [2, 3, 4], "label": "selection size"}],
    )

    network.set_conditions(latency_ms=100)
    page.get_by_role("button", name="Watch seed 1").dblclick()
    page.wait_for_url("**/runs/*")
    assert len(network.get_bodies("/runs")) == 1


def test_builder_cards_show_problem_that_runs(page, server):
    open_builder(page, server)
    page.locator("evo-common .choice select").select_option("knapsack")
    overweight_select = page.locator('evo-common [data-field="problem.overweight"] select')
    click_by_role(page, "Sweep a setting")
    expect(page.locator("evo-variant")).to_have_count(1)
    preset_select = page.locator("evo-variant").get_by_label("Preset")
    preset_select.select_option("penalty")
    expect(overweight_select).to_have_value("penalty")
    overweight_select.select_option("repair")
    expect(preset_select.locator("option:checked")).to_have_text("Custom")
    expect(page.locator("#request pre")).to_contain_text(re.compile('"overweight": ?"repair"'))


def test_double_click_joins_once(page, server, network):
    code = server.request_json("POST", "/api/rooms", {})["code"]
    page.goto(f"{server.url}/join")
    network.set_conditions(latency_ms=200)
    page.locator("#code").fill(code)
    page.locator("#door button").dblclick()
    expect(page.locator("#room")).to_be_visible()
    assert len(network.get_bodies("/api/join")) == 1
    page.goto("about:blank")
    server.client.delete(f"/api/rooms/{code}")


def test_lab_reads_decimal_commas_and_keeps_input_on_reload(page, server, network):
    page.goto(f"{server.url}/labs")
    expect(page.locator(".panels section").first).to_be_visible()
    page.get_by_label("Fitness values").fill("1,5 2,5")
    click_by_role(page, "Minimise")
    page.reload()
    expect(page.get_by_label("Fitness values")).to_have_value("1,5 2,5")
    expect(page.locator(".panels section").first).to_be_visible()
    request = network.get_bodies("")[-1]
    assert (request["values"], request["goal"]) == ([1.5, 2.5], "min")


def test_typed_sheet_is_retried_and_returns_after_example(page, server, network):
    page.goto(f"{server.url}/by-hand")
    spins_input = page.get_by_label("Spins or parents")
    expect(spins_input).not_to_have_value("")
    network.set_conditions(failure_pattern="apply")
    spins_input.fill("0.201 0.284 0.099 0.822")
    expect(page.get_by_role("alert")).to_contain_text("Not applied yet")
    network.set_conditions()
    expect(page.get_by_role("alert")).to_be_hidden()
    assert network.get_bodies("/apply")[-1]["plan"]["spins"] == [0.201, 0.284, 0.099, 0.822]
    click_by_role(page, "Equation")
    page.go_back()
    expect(spins_input).to_have_value("0.201 0.284 0.099 0.822")
