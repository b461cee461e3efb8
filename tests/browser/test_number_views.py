"""Editing the number problems in a real browser."""

import pytest
from playwright.sync_api import expect


def test_formula_error_is_marked_and_correction_is_rendered(run_page, allowed_errors):
    allowed_errors.append("422")
    run_page.open_draft({"problem": {"kind": "function"}, "preset": "textbook"})
    run_page.fill_field("problem.expression", "2 + sinn(x)")
    expect(run_page.get_field_row("problem.expression")).to_contain_text("2 + »sinn«(x)")
    run_page.fill_field("problem.expression", "sin(x) y")
    expect(run_page.page.get_by_label("The landscape of sin(x) y")).to_be_visible()


def test_dragging_narrows_bounds(run_page):
    run_page.open_draft({"problem": {"kind": "function", "bounds": [[0, 100]]}})
    run_page.click_button("Narrow the bounds")
    box, mouse = run_page.view_canvas.bounding_box(), run_page.page.mouse
    mouse.move(box["x"] + 0.2 * box["width"], box["y"] + 150)
    mouse.down()
    mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 150)
    mouse.up()
    expect(run_page.get_field_input("problem.bounds")).not_to_have_value("0, 100")
    low, high = map(float, run_page.get_field_input("problem.bounds").input_value().split(","))
    assert 0 < low < high < 100


@pytest.mark.parametrize("dimensions", [1, 2, 5])
def test_landscape_renders_in_any_dimension(run_page, dimensions):
    run_page.open_run(
        {"problem": {"kind": "benchmark", "dimensions": dimensions}, "stop": {"generations": 2}}
    )
    expect(run_page.page.get_by_label("Generation 2 on Rastrigin")).to_be_visible()
