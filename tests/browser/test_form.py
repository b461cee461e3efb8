import pytest
from playwright.sync_api import expect

from tests.support.server import wait_until

CONFIG = {
    "problem": {"kind": "onemax", "length": 50},
    "algorithm": {"mutation": {"kind": "bit_flip", "per_gene": 0.01}},
    "seed": 3,
    "pace": 5,
}


def test_draft_is_stored_in_url_and_creates_no_run(run_page, page, server):
    newest = server.get("/api/runs?limit=1&brief=true")["items"]
    run_page.open_draft(CONFIG)
    run_page.get_field_row("algorithm.selection").get_by_role("combobox").select_option("roulette")
    wait_until(lambda: run_page.draft["algorithm"]["selection"]["kind"] == "roulette")
    page.reload()
    expect(run_page.get_field_row("algorithm.selection").get_by_role("combobox")).to_have_value("roulette")
    assert [run["id"] for run in server.get("/api/runs?limit=1")["items"]] == [run["id"] for run in newest]


def test_problem_change_cancels_run_updates_defaults_and_keeps_overrides(run_page, page, server):
    path = run_page.open_run({"problem": {"kind": "onemax", "length": 50}, "paused": True})
    run_page.fill_field("algorithm.population", "37")
    run_page.fill_field("problem.length", "200")
    run_page.expect_status("Ready")
    assert server.get(path)["status"] == "cancelled"
    draft = run_page.draft
    assert (draft["stop"]["target"], draft["algorithm"]["mutation"]["per_gene"]) == (200, 1 / 200)
    assert draft["algorithm"]["population"] == 37
    page.go_back()
    run_page.expect_status("Cancelled")


def test_preset_keeps_problem_and_edit_selects_custom(run_page, page):
    run_page.open_draft(CONFIG)
    presets = page.get_by_role("combobox", name="Preset")
    presets.select_option("textbook")
    expect(run_page.get_field_row("algorithm.selection").get_by_role("combobox")).to_have_value("roulette")
    expect(run_page.get_field_input("problem.length")).to_have_value("50")
    run_page.fill_field("algorithm.population", "37")
    expect(presets.locator("option:checked")).to_have_text("Custom")


def test_view_edit_creates_draft(run_page, server):
    path = run_page.open_run({"problem": {"kind": "maze"}, "paused": True})
    run_page.click_button("New maze")
    run_page.expect_status("Ready")
    old = server.get(path)
    assert old["status"] == "cancelled"
    assert run_page.draft["problem"] != old["config"]["problem"]


def test_only_compatible_operators_are_listed(run_page):
    run_page.open_draft(CONFIG)
    options = run_page.get_field_row("algorithm.crossover").locator("option")
    option_values = options.evaluate_all("options => options.map(option => option.value)")
    assert "uniform" in option_values
    assert "order" not in option_values


def test_rate_unit_switch_preserves_expected_mutations(run_page, server):
    path = run_page.open_run(CONFIG | {"paused": True})
    per_gene = run_page.get_field_row("algorithm.mutation.per_gene")
    expect(per_gene).to_contain_text("0.5 changes per child")
    per_gene.get_by_role("combobox").select_option("per_child")
    expect(run_page.get_field_input("algorithm.mutation.per_child")).to_have_value("0.5")
    run_page.get_field_row("algorithm.mutation.per_child").get_by_role("slider").press("ArrowRight")
    wait_until(lambda: server.get(path)["current"]["algorithm"]["mutation"]["per_child"] == 0.6)


@pytest.mark.parametrize(
    ("field", "text", "message"),
    [
        ("algorithm.mutation.per_gene", "7", "1"),
        ("algorithm.population", "1.000", "“1000” or “1”"),
        ("problem.length", "0", "1"),
    ],
)
def test_field_error_is_shown_inline_and_leaves_run_unchanged(
    run_page, server, allowed_errors, field, text, message
):
    allowed_errors.append("status of 422")
    path = run_page.open_run(CONFIG | {"paused": True})
    run_page.fill_field(field, text)
    expect(run_page.get_field_row(field).get_by_role("alert")).to_contain_text(message)
    run = server.get(path)
    assert (run["status"], run["config"]["edits"]) == ("paused", [])

    run_page.fill_field(field, "0.02" if "per_gene" in field else "60")
    if field.startswith("problem"):
        wait_until(lambda: server.get(path)["status"] == "cancelled")
    else:
        wait_until(lambda: server.get(path)["config"]["edits"])
    expect(run_page.get_field_row(field).get_by_role("alert")).to_be_hidden()
    expect(run_page.get_field_input(field)).to_have_value("0.02" if "per_gene" in field else "60")


@pytest.mark.parametrize(
    ("fragment", "message"), [("%7B%22prob", "cut short"), ('{"problem":{}}', "problem")]
)
def test_malformed_link_shows_error(page, server, allowed_errors, fragment, message):
    allowed_errors.append("status of 422")
    page.goto(f"{server.url}/new#{fragment}")
    expect(page.get_by_role("alert")).to_contain_text(message)


def test_add_on_is_toggled_during_run(run_page, page, server):
    path = run_page.open_run(CONFIG | {"paused": True})
    page.get_by_role("group", name="Algorithm").get_by_role("button", name="More").click()
    run_page.get_field_row("algorithm.catastrophe").get_by_role("checkbox").check()
    run_page.fill_field("algorithm.catastrophe.stall", "7")
    wait_until(lambda: server.get(path)["current"]["algorithm"]["catastrophe"]["stall"] == 7)
    run_page.get_field_row("algorithm.catastrophe").get_by_role("checkbox").uncheck()
    wait_until(lambda: server.get(path)["current"]["algorithm"]["catastrophe"] is None)
    expect(run_page.get_field_row("algorithm.catastrophe.stall")).to_have_count(0)


def test_list_field_parses_numbers(run_page):
    run_page.open_draft({"problem": {"kind": "diophantine"}})
    run_page.fill_field("problem.coefficients", "3, 5 7")
    wait_until(lambda: run_page.draft["problem"]["coefficients"] == [3, 5, 7])


@pytest.mark.parametrize(("kind", "row_count"), [("onemax", 0), ("diophantine", 1)])
def test_fitness_transform_is_shown_only_for_minimization(run_page, kind, row_count):
    run_page.open_draft({"problem": {"kind": kind}, "algorithm": {"selection": {"kind": "roulette"}}})
    expect(run_page.get_field_row("algorithm.selection.transform")).to_have_count(row_count)


def test_selection_without_pressure_sets_and_resets_survival_default(run_page):
    run_page.open_draft({"problem": {"kind": "onemax"}, "algorithm": {}})
    for selection, survival in [("nietzsche", "mixing"), ("rank", "generational")]:
        run_page.get_field_row("algorithm.selection").get_by_role("combobox").select_option(selection)
        wait_until(lambda selection=selection: run_page.draft["algorithm"]["selection"]["kind"] == selection)
        assert run_page.draft["algorithm"]["survival"]["kind"] == survival
