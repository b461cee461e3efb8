"""Interactive evolution, by one user and by a room's votes."""

import re

from playwright.sync_api import expect

from tests.browser.run_page import RunPage
from tests.support.server import wait_until

BIOMORPHS_CONFIG = {"problem": {"kind": "biomorphs"}, "seed": 4}


def get_tile(page, number):
    return page.get_by_role("button", name=re.compile(rf"^#{number}\b"))


def get_ratings(server, path):
    """Return each generation's ratings for the run at `path`, by displayed individual number."""
    edits = server.get(path)["config"]["edits"]
    return [{n: r for n, r in enumerate(edit["ratings"]) if r} for edit in edits if "ratings" in edit]


def expect_awaiting_ratings(run_page, generation):
    expect(run_page.generation).to_have_text(str(generation))
    expect(get_tile(run_page.page, 1)).to_have_attribute("aria-disabled", "false")


def test_pick_rate_stop_and_fork_from_earlier_generation(run_page, page, server):
    run_page.open_run(BIOMORPHS_CONFIG)
    path = run_page.path
    expect_awaiting_ratings(run_page, 0)
    get_tile(page, 3).dblclick()
    expect_awaiting_ratings(run_page, 1)
    for key in ("o", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect_awaiting_ratings(run_page, 2)
    run_page.click_button("Rate several")
    for number in (2, 2, 7):
        get_tile(page, number).click()
    run_page.click_button("Breed")
    expect_awaiting_ratings(run_page, 3)
    run_page.click_button("Stop")
    expect(page.locator("evo-transport .status")).to_have_text("Finished a person said stop")
    assert get_ratings(server, path) == [{3: 1}, {2: 1}, {2: 2, 7: 1}]

    page.keyboard.press("Home")
    expect_awaiting_ratings(run_page, 0)
    get_tile(page, 9).click()
    run_page.click_button("Breed")
    wait_until(lambda: page.wait_for_timeout(20) or run_page.path != path)
    expect_awaiting_ratings(run_page, 1)
    assert get_ratings(server, run_page.path) == [{9: 1}]


def test_guest_votes_become_ratings(page, authenticated_server, mobile_pages, open_room_as_presenter):
    presenter = RunPage(page, authenticated_server)
    presenter.open_run(BIOMORPHS_CONFIG)
    open_room_as_presenter(page, mobile_pages)
    for phone, picks in zip(mobile_pages, [(2, 5), (5,)], strict=True):
        expect(phone.get_by_role("heading", name="Generation 0: who should breed?")).to_be_visible()
        has_pixels_script = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
        phone.wait_for_function(has_pixels_script, arg=get_tile(phone, 11).locator("canvas").element_handle())
        for number in picks:
            get_tile(phone, number).tap()
    expect(get_tile(page, 5)).to_contain_text("2 votes")
    expect(get_tile(page, 2)).to_contain_text("1 vote")

    page.reload()  # Votes are stored in the room, so they persist across a reload.
    expect(get_tile(page, 5)).to_contain_text("2 votes")
    page.keyboard.press("PageDown")
    for phone in mobile_pages:
        expect(phone.get_by_role("heading", name="Generation 1: who should breed?")).to_be_visible()
        expect(get_tile(phone, 5)).to_have_attribute("aria-pressed", "false")
    get_tile(mobile_pages[1], 8).tap()
    expect(get_tile(page, 8)).to_contain_text("1 vote")
    get_tile(page, 1).click()
    presenter.click_button("Breed")
    expect_awaiting_ratings(presenter, 2)
    assert get_ratings(authenticated_server, presenter.path) == [{2: 1, 5: 2}, {1: 1, 8: 1}]

    presenter.click_button("Stop")
    for phone in mobile_pages:
        expect(phone.locator("#poll")).to_be_hidden()
        expect(phone.locator("#run-status")).to_have_text("Finished a person said stop")


def test_lesson_collects_prediction_then_votes(
    page, authenticated_server, mobile_pages, open_room_as_presenter
):
    phone = mobile_pages[0]
    page.goto(f"{authenticated_server.url}/lessons/subjective-fitness")
    open_room_as_presenter(page, [phone])
    phone.get_by_role("button", name="Far from the tree").tap()
    expect(page.locator(".answers")).to_have_text("1 answer from the room")
    page.get_by_role("button", name="Start choosing").click()
    for generation in (0, 1):
        expect(phone.get_by_role("heading", name=f"Generation {generation}: who")).to_be_visible()
        expect(page.locator("#next")).to_have_text("Waiting for votes")
        page.keyboard.press("PageDown")  # Before the first vote, it neither breeds nor stops.
        get_tile(phone, 4).tap()
        expect(page.locator("#next")).to_have_text("Breed")
        expect(page.locator("evo-run-card .progress")).to_have_text(f"Generation {generation}")
        page.keyboard.press("PageDown")
    expect(page.locator("evo-run-card .progress")).to_have_text("Generation 2")
    page.get_by_role("button", name="Stop here").click()
    expect(page.locator("#next")).to_have_text("Reveal")
    page.keyboard.press("PageDown")
    expect(page.locator(".reveal")).to_contain_text("steps from the sapling")
    expect(page.locator(".votes")).to_have_text(["0", "1"])
    expect(phone.locator("#poll-note")).to_contain_text("1 answer")


def test_microscope_shows_ratings_and_replay_repeats_them(run_page, page, server):
    run_page.open_run(BIOMORPHS_CONFIG | {"edits": [{"generation": 1, "ratings": [2] + [0] * 11}]})
    path = run_page.path
    expect_awaiting_ratings(run_page, 1)
    run_page.click_button("Stop")
    run_page.click_button("Replay")
    wait_until(lambda: page.wait_for_timeout(20) or run_page.path != path)
    assert server.wait_until_inactive(run_page.path)["config"] == server.get(path)["config"]
    page.goto(f"{page.url}/microscope#generation=1")
    expect(page.locator(".sentence")).to_contain_text("#0 was rated 2.")
