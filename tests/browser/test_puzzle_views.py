"""Rendering and editing in the puzzle and timetable views."""

import pytest

from tests.support.server import wait_until


def to_page_coordinates(run_page, x_fraction, y_fraction):
    box = run_page.view_canvas.bounding_box()
    return box["x"] + x_fraction * box["width"], box["y"] + y_fraction * box["height"]


def wait_for_field_change(run_page, field, before):
    def get_changed_value():
        run_page.page.wait_for_timeout(1)
        current = run_page.draft["problem"].get(field, before)
        return current != before and current

    return wait_until(get_changed_value)


def test_button_enlarges_board(run_page):
    run_page.open_draft({"problem": {"kind": "queens"}})
    run_page.click_button("Larger board")
    assert wait_for_field_change(run_page, "n", 8) == 9


def test_click_adds_knapsack_item(run_page):
    run_page.open_draft({"problem": {"kind": "knapsack", "items": [[100, 100]], "capacity": 120}})
    run_page.click_button("Edit items")
    run_page.page.mouse.click(*to_page_coordinates(run_page, 0.55, 0.5))
    old, new = wait_for_field_change(run_page, "items", [[100, 100]])
    assert old == [100, 100]
    assert all(1 < amount < 100 for amount in new)


def test_drag_resizes_message(run_page):
    run_page.open_draft({"problem": {"kind": "short_taps", "durations": [2]}})
    run_page.click_button("Resize")
    mouse = run_page.page.mouse
    mouse.move(*to_page_coordinates(run_page, 0.2, 0.3))
    mouse.down()
    mouse.move(*to_page_coordinates(run_page, 0.999, 0.3))
    mouse.up()
    assert wait_for_field_change(run_page, "durations", [2]) == [15]


def test_click_moves_goal(run_page):
    run_page.open_draft({"problem": {"kind": "grid_world"}})
    run_page.click_button("Move goal")
    run_page.page.mouse.click(*to_page_coordinates(run_page, 0.17, 0.27))
    row, column = wait_for_field_change(run_page, "goal", None)
    assert (row, column) != (3, 3)


@pytest.mark.parametrize("tool", ["By teacher", "By room"])
def test_timetable_grouping_can_be_switched(run_page, tool):
    run_page.page.emulate_media(reduced_motion="reduce")
    run_page.open_run({"problem": {"kind": "timetable"}, "preset": "slow", "stop": {"generations": 1}})
    run_page.expect_status("Finished")
    before = run_page.capture_pixels(run_page.view_canvas)
    run_page.click_button(tool)
    wait_until(lambda: run_page.capture_pixels(run_page.view_canvas) != before)
    assert run_page.page.get_by_role("button", name="By curriculum").get_attribute("aria-pressed") == "false"
