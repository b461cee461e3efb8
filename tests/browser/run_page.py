"""The page object for the run page."""

import json
import re
from urllib.parse import quote, unquote

from playwright.sync_api import expect

_CELL_TO_SCREEN_SCRIPT = """([column, row]) => {
    const { view } = document.querySelector("evo-stage");
    const [{ x, y, scale }, { left, top }] = [view.area, view.canvas.getBoundingClientRect()];
    return [left + x + column * scale, top + y + row * scale];
}"""


class RunPage:
    def __init__(self, page, server):
        self.page, self.server = page, server
        self.status = page.locator("evo-transport .status")
        self.generation = page.locator("[data-readout=generation] .value")
        self.view_canvas = page.locator("evo-stage canvas").first
        self.curve_canvas = page.locator("evo-curve canvas")

    def open_draft(self, config):
        self.page.goto(f"{self.server.url}/new#{quote(json.dumps(config))}")
        self.expect_status("Ready")
        expect(self.get_field_row("seed")).to_be_visible()

    def open_run(self, config):
        """Submit `config` by REST, open its page and return its REST path."""
        path = self.server.submit_run(config)
        self.page.goto(self.server.url + path.removeprefix("/api"))
        self.wait_for_generation(0)
        expect(self.get_field_row("seed")).to_be_visible()
        return path

    @property
    def path(self):
        """The REST path of the displayed run."""
        expect(self.page).to_have_url(re.compile("/runs/"))
        return f"/api/runs/{self.page.url.rpartition('/')[2]}"

    @property
    def draft(self):
        """The config in the URL fragment, or None if the page shows no draft."""
        fragment = self.page.evaluate("location.hash")[1:]
        return json.loads(unquote(fragment)) if fragment else None

    def click_button(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def get_field_row(self, field):
        return self.page.locator(f'[data-field="{field}"]')

    def get_field_input(self, field):
        return self.get_field_row(field).get_by_role("textbox")

    def fill_field(self, field, text):
        self.get_field_input(field).fill(text)
        self.get_field_input(field).press("Enter")

    def drag_playhead(self, *fractions):
        """Drag along the curve, through `fractions` of its width."""
        bounds = self.curve_canvas.bounding_box()
        for index, fraction in enumerate(fractions):
            self.page.mouse.move(bounds["x"] + fraction * bounds["width"], bounds["y"] + bounds["height"] / 2)
            if not index:
                self.page.mouse.down()
        self.page.mouse.up()

    def locate_maze_point(self, point):
        """Return the screen position of `point`, a column and a row in cells."""
        return self.page.evaluate(_CELL_TO_SCREEN_SCRIPT, point)

    def expect_status(self, text):
        expect(self.status).to_contain_text(text)

    def wait_for_generation(self, generation):
        self.page.wait_for_function(
            """minimum => document.querySelector('[data-readout=generation] .value')
                ?.textContent.replaceAll(',', '').match(/\\d+/)?.[0] >= minimum""",
            arg=generation,
        )

    @staticmethod
    def capture_pixels(canvas):
        return canvas.evaluate("canvas => canvas.toDataURL()")


def click_by_role(scope, name, role="button"):
    scope.get_by_role(role, name=name, exact=True).click()
