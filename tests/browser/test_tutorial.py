"""examples/tutorial.ipynb, executed in JupyterLab."""

import shutil

from playwright.sync_api import expect

from tests.support.jupyter import run_jupyter_lab
from tests.support.paths import ROOT

_SESSION = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session"


def test_tutorial_runs_in_jupyter_lab(page, tmp_path):
    shutil.copy(ROOT / "examples/tutorial.ipynb", tmp_path)
    with run_jupyter_lab(tmp_path) as get_url:
        page.goto(get_url("tutorial.ipynb"))
        page.wait_for_function(f"{_SESSION}?.kernel?.status === 'idle'")
        page.evaluate("() => { window.execution = jupyterapp.commands.execute('notebook:run-all-cells'); }")

        frame, errors = (
            page.locator("iframe[title='Evoscope run']"),
            page.locator(".jp-OutputArea [data-mime-type$=stderr]"),
        )
        expect(frame.or_(errors).first).to_be_attached()
        assert errors.all_text_contents() == []
        frame.scroll_into_view_if_needed()
        view = frame.content_frame
        expect(view.locator("#outcome")).to_contain_text("Finished generation limit reached (40)")
        page.evaluate("window.execution")
        assert errors.all_text_contents() == []

        expect(page.get_by_text("Mine beats Order crossover.", exact=True)).to_be_attached()
        expect(page.locator(".jp-OutputArea tr", has_text="Mine").locator("td").nth(1)).to_have_text("30")
        expect(page.locator(".jp-RenderedImage img")).to_have_count(2)
        expect(page.locator(".jp-OutputArea progress")).to_have_count(0)

        frame.scroll_into_view_if_needed()
        generation = view.locator("[data-readout=generation] .value")
        expect(generation).to_have_text("40")
        view.locator("#title").click()
        page.keyboard.press("Home")
        expect(generation).to_have_text("0")
        expect(view.locator(".picture canvas").first).to_be_visible()
        page.close()  # Otherwise it logs the loss of the server.
