"""The vehicle routing view."""

from playwright.sync_api import expect

from tests.support.server import wait_until

SHORT_RUN = {"preset": "textbook", "algorithm": {"population": 4}, "stop": {"generations": 1}, "seed": 1}


def test_stops_are_placed_and_a_demand_is_typed(run_page, page):
    run_page.open_draft({"problem": {"kind": "vrp", "windows": "wide"}} | SHORT_RUN)
    run_page.click_button("Clear")
    for x, y in [(300, 200), (400, 150), (500, 300), (350, 350), (300, 200), (400, 150)]:
        page.mouse.click(x, y)  # The last two are on the depot, which stays, and on the first customer.
    run_page.click_button("Demands")
    page.mouse.click(350, 350)
    page.get_by_role("spinbutton", name="Demand of customer 2").fill("2.5")
    page.keyboard.press("Enter")
    wait_until(lambda: (run_page.draft["problem"]["demands"] or [])[2:] == [2.5])
    problem = run_page.draft["problem"]
    assert (len(problem["points"]), problem["demands"][0], problem["capacity"]) == (3, 0, 100)
    assert problem["time_windows"] is None


def test_infeasible_routes_are_announced(run_page, page):
    windows = [[0, 99], [5, 5], [5, 5]]  # Both customers are due at the same moment.
    problem = {"kind": "vrp", "points": [[0, 0], [3, 4], [-3, 4]], "time_windows": windows, "vehicles": 1}
    run_page.open_run({"problem": problem} | SHORT_RUN)
    expect(page.get_by_role("img", name="2 routes for a fleet of 1")).to_be_visible()


def test_curve_shows_the_violation_while_no_solution_is_feasible(run_page):
    problem = {"kind": "vrp", "customers": 80, "windows": "narrow", "vehicles": 14}
    run_page.open_run({"problem": problem, "preset": "textbook", "stop": {"generations": 2}, "seed": 1})
    menu = run_page.page.get_by_role("combobox", name="Line on the right axis")
    expect(menu).to_have_value("least_violation")
    menu.select_option("diversity")
    expect(menu).to_have_value("diversity")
