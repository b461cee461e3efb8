"""Signing in and out."""

import pytest
from playwright.sync_api import expect

from tests.support.paths import find_chromium
from tests.support.server import TIMEOUT_SECONDS, Server

RUN_CONFIG = {"problem": {"kind": "onemax"}, "name": "A private run", "paused": True}


def sign_out(page):
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("button", name="Sign out").click()
    expect_sign_in_page(page)


def expect_sign_in_page(page):
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


@pytest.fixture(params=["http_cache", "back_forward_cache"])
def caching_page(request, browser, server):
    """A page of a browser with its caches on. Playwright disables the back/forward cache by default."""
    ignored_arguments = ["--disable-back-forward-cache"] if request.param == "back_forward_cache" else []
    caching_browser = browser.browser_type.launch(
        executable_path=find_chromium(allow_headless_shell=False), ignore_default_args=ignored_arguments
    )
    page = caching_browser.new_page()
    page.set_default_timeout(TIMEOUT_SECONDS * 1000)
    server.sign_in(page)
    yield page
    caching_browser.close()


def test_back_after_sign_out_shows_sign_in_page(server, caching_page):
    page = caching_page
    server.submit_run(RUN_CONFIG)
    server.request_json("POST", "/api/tokens", {"names": ["A listed student"]})
    history = {"/runs": RUN_CONFIG["name"], "/tokens": "A listed student"}
    for path, text in history.items():
        page.goto(server.url + path)
        expect(page.get_by_label(text).first).to_be_visible()
    sign_out(page)
    for path, text in reversed(history.items()):
        page.evaluate("history.back()")
        expect(page).to_have_url(server.url + path)
        expect_sign_in_page(page)
        expect(page.get_by_label(text)).to_have_count(0)


def test_page_restored_from_memory_is_revalidated(server, page, allowed_errors):
    """Simulate Safari, which can restore a page despite no-store."""
    allowed_errors.append("status of 401")
    restore_script = """() => {
        dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }));
        return document.body.checkVisibility();
    }"""
    page.goto(f"{server.url}/tokens")
    assert page.evaluate(restore_script) is False
    expect(page.get_by_role("heading", name="Tokens", exact=True)).to_be_visible()
    page.context.clear_cookies()
    assert page.evaluate(restore_script) is False
    expect_sign_in_page(page)


def test_sign_out_reaches_other_tabs_but_not_other_ports(server, page, tmp_path, allowed_errors):
    allowed_errors.append("status of 401")
    with Server(tmp_path / "data", workers=1, key=server.key) as other_server:
        other_server.sign_in(page)
        other_tab = page.context.new_page()
        for tab in (other_tab, page):
            tab.goto(f"{server.url}/tokens")
        sign_out(page)
        expect_sign_in_page(other_tab)
        assert page.request.get(f"{other_server.url}/api/me").json()["role"] == "host"
