import pytest
from playwright.sync_api import expect

from tests.browser.run_page import click_by_role
from tests.browser.test_lessons import SLOW_LESSON

# Chromium does this in a frame when third-party cookies are blocked.
DENY_STORAGE_SCRIPT = """for (const name of ["localStorage", "sessionStorage"])
    Object.defineProperty(window, name, { get() { throw new DOMException("Denied", "SecurityError"); } });"""


@pytest.fixture
def course_page(browser):
    """A page with no cookies and no storage."""
    context = browser.new_context(viewport={"width": 1000, "height": 700})
    context.add_init_script(DENY_STORAGE_SCRIPT)
    errors = []
    context.on("weberror", lambda error: errors.append(str(error.error)))
    yield context.new_page()
    assert (errors, context.cookies()) == ([], [])
    context.close()


def test_reader_plays_embedded_step_until_revoked(page, server, course_page, tmp_path, external_site_url):
    (directory := server.data_directory / "lessons").mkdir(exist_ok=True)
    (directory / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    (directory / "framed.md").write_text(SLOW_LESSON.replace("Keep the best.", "$x^2$ ![A dot](dot.svg)"))
    page.goto(f"{server.url}/lessons/framed")
    for name in ("Embed", "Make a link"):
        click_by_role(page, name)
    (tmp_path / "index.html").write_text(page.get_by_label("For a course page").input_value())

    course_page.goto(external_site_url)
    frame = course_page.get_by_title("One elite").content_frame
    expect(frame.locator("evo-run-card")).to_contain_text("Generation 0")
    expect(frame.locator("math msup")).to_be_visible()
    expect(frame.get_by_alt_text("A dot")).to_have_js_property("naturalWidth", 9)
    expect(frame.get_by_role("link", name="Explore")).to_have_count(0)
    frame.locator('[data-field="algorithm.elites"]').get_by_role("textbox").fill("0")
    for name in ("Play", "Skip to the end", "Reveal"):
        click_by_role(frame.locator("footer"), name)
    expect(frame.locator(".remark")).to_contain_text("did not go the usual way")

    click_by_role(page, "Revoke")
    expect(page.get_by_role("button", name="Make a link")).to_be_visible()
    click_by_role(frame, "Start again")
    expect(frame.get_by_text("This link has been revoked")).to_be_visible()
