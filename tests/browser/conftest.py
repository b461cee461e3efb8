import http.server
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.run_page import RunPage
from tests.support.paths import find_chromium
from tests.support.server import TIMEOUT_SECONDS, Server

LOCAL_URL_PREFIXES = ("http://127.0.0.1:", "https://127.0.0.1:", "data:", "blob:", "file:")

expect.set_options(timeout=TIMEOUT_SECONDS * 1000)


# Module scope: Playwright keeps an event loop running, which would conflict with other tests' loops.
@pytest.fixture(scope="module")
def browser():
    path = find_chromium()
    if path is None:
        pytest.skip("no Chromium or Chrome is on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def allowed_errors():
    """A test that provokes a console error adds some of its text to this list."""
    return []


@pytest.fixture
def page(browser, allowed_errors):
    """A 1280x720 page, signed in to the servers that are running. For a later one, call `server.sign_in(page)`.

    The test fails if the page logs an error or sends a request to another machine.
    """
    context = browser.new_context(viewport={"width": 1280, "height": 720}, ignore_https_errors=True)
    context.set_default_timeout(TIMEOUT_SECONDS * 1000)
    errors, request_urls = [], []
    context.on("console", lambda message: message.type == "error" and errors.append(message.text))
    context.on("weberror", lambda error: errors.append(str(error.error)))
    context.on("request", lambda request: request_urls.append(request.url))
    page = context.new_page()
    for server in Server.instances:
        if server.process.poll() is None:
            server.sign_in(page)
    yield page
    context.close()
    assert [error for error in errors if not any(text in error for text in allowed_errors)] == []
    assert [url for url in request_urls if not url.startswith(LOCAL_URL_PREFIXES)] == []


@pytest.fixture
def run_page(page, server):
    yield RunPage(page, server)
    if "/runs/" in page.url:  # Otherwise the run keeps computing during later tests.
        page.close()  # A command that the page sent after the cancellation would get 409, which is logged.
        server.client.post(f"/api/runs/{page.url.rpartition('/')[2]}/cancel")


@pytest.fixture(scope="module")
def authenticated_server(tmp_path_factory):
    """A module-scoped server with a key, which tests may restart."""
    with Server(tmp_path_factory.mktemp("authenticated_server") / "data", key="lectern", workers=1) as server:
        yield server
    assert "Traceback" not in server.log_path.read_text()


@pytest.fixture
def mobile_pages(browser):
    contexts = [
        browser.new_context(viewport={"width": 390, "height": 780}, has_touch=True, is_mobile=True)
        for _ in range(2)
    ]
    errors = []
    for context in contexts:
        context.set_default_timeout(TIMEOUT_SECONDS * 1000)
        context.on("weberror", lambda error: errors.append(str(error.error)))
    yield [context.new_page() for context in contexts]
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def open_room_as_presenter(page, authenticated_server):
    """Return a function that opens a room in `presenter` and joins it from `mobile_pages`."""

    def open_room(presenter, mobile_pages):
        code = authenticated_server.request_json("POST", "/api/rooms", {})["code"]
        presenter.evaluate(
            "code => import('/static/js/state/room.js').then(({room}) => room.presentRoom(code))", code
        )
        for phone in mobile_pages:
            phone.goto(f"{authenticated_server.url}/join/{code}")

    return open_room


@pytest.fixture
def external_site_url(tmp_path):
    """The URL of a site on another origin, which serves `tmp_path`."""

    def create_handler(*args):
        return http.server.SimpleHTTPRequestHandler(*args, directory=tmp_path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), create_handler) as site:
        threading.Thread(target=site.serve_forever).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()
