"""A problem of the user's own, from the gallery to its traceback."""

from playwright.sync_api import expect

from tests.browser.run_page import RunPage
from tests.support.paths import ROOT
from tests.support.server import Server, wait_until

SOURCE = """
from app.own import permutation, problem

@problem(permutation(["a", "b", "c"]), goal="min", describe=lambda order: f"<b>first</b> is {order[0]}")
def mine(order, divisor=1):
    return int(order[0]) / divisor
"""


def test_custom_problem_renders_shows_traceback_and_reloads(page, tmp_path):
    (file := tmp_path / "mine.py").write_text(SOURCE)
    with Server(tmp_path / "data", workers=1, problems=file) as server:
        wait_until(lambda: server.get("/healthz")["problems"] == "loaded")
        server.sign_in(page)
        run_page = RunPage(page, server)
        page.goto(server.url)
        page.locator("[data-kind=mine]").click()
        expect(page.get_by_role("img", name="<b>first</b> is 0")).to_be_visible()

        divisor = run_page.get_field_row("problem.divisor").locator("input").last
        divisor.fill("0")
        divisor.press("Enter")
        run_page.expect_status("Ready")
        run_page.click_button("Play")
        expect(page.locator(".traceback pre")).to_contain_text("return int(order[0]) / divisor")

        file.write_text(SOURCE.replace("/ divisor", "/ (1 + divisor)"))
        request = {"problem": {"kind": "mine", "divisor": 0}, "genomes": [[1, 0, 2]]}
        wait_until(lambda: server.client.post("/api/evaluate", json=request).is_success)
        page.reload()
        run_page.click_button("Use the file as it is now")
        run_page.expect_status("Ready")
        run_page.click_button("Play")
        run_page.wait_for_generation(1)
        expect(page.locator(".traceback")).to_be_hidden()
        page.goto("about:blank")


def test_design_is_drawn_and_infeasibility_is_labelled(page, tmp_path):
    with Server(tmp_path / "data", workers=1, problems=ROOT / "examples" / "designs.py") as server:
        wait_until(lambda: server.get("/healthz")["problems"] == "loaded")
        server.sign_in(page)
        run_page = RunPage(page, server)
        overloaded = {"kind": "truss_bridge", "load": 9000}
        algorithm = {"population": 10, "constraint_handling": {"kind": "repair"}}
        run_page.open_run({"problem": overloaded, "algorithm": algorithm, "stop": {"generations": 2}})
        run_page.expect_status("Finished")
        expect(page.locator("[data-readout=best]")).to_contain_text("kg (infeasible)")
        expect(page.get_by_role("img", name="but is infeasible. material = ")).to_be_visible()
        expect(run_page.get_field_row("algorithm.constraint_handling")).to_be_visible()
        drawing = run_page.capture_pixels(run_page.view_canvas)
        run_page.click_button("Genes")
        wait_until(lambda: run_page.capture_pixels(run_page.view_canvas) != drawing)

        page.goto(f"{page.url}/microscope#tab=individuals")
        expect(page.locator("evo-population td.value", has_text="(infeasible)")).to_have_count(10)
        expect(page.locator(".portrait h2")).to_contain_text("(infeasible)")
        page.goto(f"{server.url}/runs")
        expect(page.get_by_text("kg (infeasible)")).to_be_visible()

        run_page.open_draft({"problem": {"kind": "moving_target"}})
        expect(run_page.get_field_row("algorithm.mutation")).to_be_visible()
        expect(run_page.get_field_row("algorithm.constraint_handling")).to_have_count(0)
        page.goto("about:blank")
