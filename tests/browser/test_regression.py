"""Sketching data points and applying tree operators manually, in a browser."""

from playwright.sync_api import expect

from tests.browser.test_file_import import drop_file
from tests.support.server import wait_until


def test_sketch_sets_data_points(run_page):
    run_page.open_draft({"problem": {"kind": "regression"}, "preset": "wave"})
    run_page.click_button("Clear")
    box, mouse = run_page.view_canvas.bounding_box(), run_page.page.mouse
    mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 0.8 * box["height"])
    mouse.down()
    mouse.move(box["x"] + 0.7 * box["width"], box["y"] + 0.3 * box["height"], steps=5)
    mouse.up()
    expect(run_page.get_field_row("problem.target")).to_be_hidden()
    wait_until(lambda: run_page.draft["problem"].get("x"))
    problem = run_page.draft["problem"]
    assert len(problem["x"]) > 10
    assert (problem["x"], problem["y"]) == (sorted(problem["x"]), sorted(problem["y"]))
    run_page.click_button("Typed target")
    expect(run_page.get_field_row("problem.target")).to_be_visible()


def test_subtree_crossover_and_mutation_in_manual_mode(page, server):
    page.goto(f"{server.url}/by-hand")
    page.get_by_role("button", name="Subtrees").click()
    walkthrough = page.locator("evo-walkthrough")
    walkthrough.get_by_role("button", name="Crossover").click()
    expect(walkthrough).to_contain_text("Child 1 is #1 with “∗ + x 1 x” replaced by “− 2 3” from #2")
    page.get_by_role("textbox", name="Mutations").fill("1 2 sin x")
    walkthrough.get_by_role("button", name="Mutation").click()
    expect(walkthrough).to_contain_text("“− 2 3” gives way to a random subtree: “sin x”")


def test_table_of_several_inputs_gives_formulas_to_pick_from(run_page, page):
    run_page.open_draft({"problem": {"kind": "regression"}})
    rows = [f"{a},{b},{a * b + a % 3 / 100},{a * a % 7}" for a in range(1, 7) for b in range(1, 6)]
    drop_file(page, "\n".join(["width (m),height,area,age", *rows]))
    wait_until(lambda: list(run_page.draft["problem"].get("inputs") or ()) == ["width (m)", "height", "area"])
    page.get_by_label("Role of column 3").select_option("y")
    wait_until(lambda: list(run_page.draft["problem"]["inputs"]) == ["width (m)", "height", "age"])
    page.get_by_label("Role of column 4").select_option("")
    wait_until(lambda: list(run_page.draft["problem"]["inputs"]) == ["width (m)", "height"])
    assert run_page.draft["problem"]["holdout"] == 0.2
    assert run_page.draft["algorithm"]["local_search"]["kind"] == "levenberg_marquardt"

    run_page.click_button("Step")
    run_page.wait_for_generation(0)
    run_page.expect_status("Paused")
    run_page.click_button("Formulas")
    row = page.get_by_role("dialog").get_by_role("row").nth(1)
    formula = row.get_by_role("button").first.inner_text()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    row.get_by_role("button", name="Python").click()
    expect(row).to_contain_text("Copied")
    smallest = run_page.server.get(f"{run_page.path}/front")["solutions"][0]
    assert (formula, page.evaluate("navigator.clipboard.readText()")) == (
        smallest["formula"],
        smallest["expression"],
    )
    row.get_by_role("button").first.click()
    summary = page.locator("evo-stage").evaluate("stage => stage.view.getSummary()")
    assert summary.endswith(f"y = {formula}")
