"""Maze editing in the maze view."""

from playwright.sync_api import expect

from app.problems.maze import Maze
from app.problems.maze.shortest_path import find_shortest_path
from tests.support.server import wait_until


def drag_through_cells(run_page, *points):
    """Drag through `points`, in cell coordinates, and return the resulting maze."""
    page, before = run_page.page, run_page.draft
    page.mouse.move(*run_page.locate_maze_point(points[0]))
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*run_page.locate_maze_point(point), steps=3)
    page.mouse.up()
    return Maze(**wait_until(lambda: (draft := run_page.draft) != before and draft)["problem"])


def test_thin_walls_are_edited_and_unreachable_goal_is_reported(run_page):
    run_page.open_draft({"problem": {"kind": "maze", "style": "empty", "rows": 3, "columns": 6}, "seed": 1})
    run_page.click_button("Draw walls")
    assert find_shortest_path(drag_through_cells(run_page, (3.1, 0.1), (2.8, 1.5), (3.1, 2.9)).layout) is None
    expect(run_page.page.get_by_role("img", name="The goal is unreachable")).to_be_visible()

    assert len(find_shortest_path(drag_through_cells(run_page, (3.05, 0.5)).layout)) == 7
    run_page.click_button("Play")
    expect(run_page.page.locator("[data-readout=best] .value")).to_have_text("7 steps")


def test_blocks_are_drawn_and_goal_is_moved(run_page):
    run_page.open_draft({"problem": {"kind": "maze", "text": "S....\n.....\n....G"}, "seed": 1})
    run_page.click_button("Draw walls")
    assert drag_through_cells(run_page, (1.5, 0.5), (1.5, 1.5)).text == "S#...\n.#...\n....G"

    run_page.click_button("Move start or goal")
    assert drag_through_cells(run_page, (4.5, 2.5), (2.5, 0.5), (1.5, 0.5)).layout.goals == (
        (0, 2),
    )  # The goal cannot move onto a wall.
    run_page.click_button("Play")
    expect(run_page.page.locator("[data-readout=best] .value")).to_have_text("6 steps")


def test_best_program_is_evaluated_on_new_mazes(run_page, server):
    page = run_page.page
    page.emulate_media(reduced_motion="reduce")
    path = run_page.open_run({"problem": {"kind": "maze_rules"}, "preset": "route", "seed": 1})
    genome = server.wait_until_inactive(path)["best"]["genome"]
    solved_count = server.request_json("POST", "/api/problems/maze_rules/trial", {"genome": genome})["solved"]
    run_page.expect_status("Finished")
    expect(page.get_by_label(f"It solves {solved_count} of 20 new mazes")).to_be_visible()
    before = run_page.capture_pixels(run_page.view_canvas)
    run_page.click_button("Try it in new mazes")
    wait_until(lambda: run_page.capture_pixels(run_page.view_canvas) != before)
