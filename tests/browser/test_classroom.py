"""The presenter's page and a guest's agree through polls, reloads, lost requests and steps back."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.run_page import RunPage, click_by_role
from tests.browser.test_lessons import advance_lesson, play_step
from tests.support.api_client import create_guest_client, create_member_client
from tests.web.routes.test_rooms import submit_tour

LESSON = r"""# Rehearsal

## One elite

| Setting | Value |
|---|---|
| Elites | $e = 1$ |

- The best is copied.
- The rest are bred.

```scene
run:
  problem: {kind: onemax, length: 48}
  algorithm: {population: 20, elites: 1, selection: {size: 2}, mutation: {per_gene: 0.1}}
  stop: {generations: 300}
  pace: 1
controls: [algorithm.elites]
question: How often does the best fall?
options: [0 times, 8 times]
answer: 1
claim: drops == 0
```

It **never** fell: {drops} times.

## Out of reach

```scene
run:
  problem: {kind: onemax, length: 8}
  stop: {target: 9}
```

It stopped at {best}.

## Every scheme

```scene
figure:
  kind: shares
  values: [1, 2, 3, 4, 9]
```
"""
LONG_OPTION = "W" * 50
FITS_SCRIPT = """parent => [...parent.querySelectorAll('.share, li > span, .actions button')].every(child => {
    const [inner, outer] = [child, parent].map(element => element.getBoundingClientRect());
    return inner.right <= outer.right && outer.right <= innerWidth && inner.bottom <= innerHeight;
})"""


@pytest.fixture
def lesson_url(server):
    (server.data_directory / "lessons").mkdir(exist_ok=True)
    (server.data_directory / "lessons" / "rehearsal.md").write_text(LESSON)
    return f"{server.url}/lessons/rehearsal"


def open_room_by_double_click(page, server):
    """Open a room from the Class dialog, and return its code."""
    room_count = len(server.get("/api/rooms")["items"])
    click_by_role(page, "Class")
    page.get_by_role("button", name="Open a room").dblclick()
    expect(page.get_by_role("dialog", name="Join the class")).to_be_visible()
    (room,) = server.get("/api/rooms")["items"][room_count:]
    return room["code"]


def assert_board_is_beside_picture(page):
    board, picture = (page.locator(name).bounding_box() for name in ("evo-board", "evo-stage"))
    left, right = sorted((board, picture), key=lambda box: box["x"])
    assert left["x"] + left["width"] <= right["x"]
    assert page.locator("evo-board").evaluate(FITS_SCRIPT)


def test_lesson_agrees_on_both_screens_and_results_are_kept(
    page, server, lesson_url, mobile_pages, allowed_errors
):
    allowed_errors.append("ERR_FAILED")
    phone, board = mobile_pages[0], page.locator("evo-board")
    page.goto(lesson_url)
    code = open_room_by_double_click(page, server)
    phone.goto(f"{server.url}/join/{code}")
    expect(phone.locator(".opening td math")).to_be_visible()
    assert phone.locator(".opening").inner_html() == page.locator(".opening").inner_html()
    expect(page.locator("evo-question b")).to_have_text(["A", "B"])
    expect(phone.locator("evo-poll b")).to_have_text(["A", "B"])
    phone.route("**/answer", lambda route: route.abort(), times=1)
    phone.get_by_role("button", name="8 times").tap()
    expect(page.locator(".answers")).to_have_text("1 answer from the room")

    click_by_role(page, "Ask a poll")
    page.get_by_label("Options").fill(f"{LONG_OPTION}\nNo")
    page.get_by_role("button", name="Ask", exact=True).dblclick()
    phone.get_by_role("button", name=LONG_OPTION).tap()
    page.reload()
    expect(page.locator("evo-run-card")).to_contain_text("Generation 0")
    expect(board.locator(".share")).to_have_text(["1 · 100%", "0 · 0%"])
    assert_board_is_beside_picture(page)
    click_by_role(page, "End poll")
    expect(phone.get_by_role("button", name="8 times")).to_have_attribute("aria-pressed", "true")

    page.get_by_label("Elites", exact=True).fill("0")
    page.keyboard.press("Enter")
    play_step(page)
    expect(page.locator(".remark")).to_contain_text("did not go the usual way")
    for selector in (".remark", ".reveal"):
        expect(phone.locator(selector)).to_have_text(page.locator(selector).text_content())
    expect(phone.get_by_role("button", name="0 times")).to_be_disabled()

    page.route("**/showing", lambda route: route.abort(), times=1)
    page.keyboard.press("PageUp")
    phone.get_by_role("button", name="0 times").tap()
    expect(phone.locator("#poll-note")).to_contain_text("Your answer is in")
    expect(phone.locator(".reveal")).to_be_hidden()

    page.locator("#class").click()
    page.keyboard.press("Escape")
    expect(page.locator("#next")).to_have_text("Play")
    page.keyboard.press("Space")
    expect(page.locator(".votes")).to_have_text(["1", "0"])
    expect(page.get_by_role("dialog")).to_have_count(0)

    server.client.delete(f"/api/rooms/{code}")
    page.goto(f"{server.url}/rooms")
    expect(page.get_by_role("row").filter(has_text=code)).to_contain_text("3 polls")
    page.get_by_role("row").filter(has_text=code).get_by_role("link").click()
    expect(page.locator(".share")).to_have_text(["0 · 0%", "1 · 100%", *["1 · 100%", "0 · 0%"] * 2])
    with page.expect_download() as download:
        click_by_role(page, "Totals (.csv)", "link")
    assert LONG_OPTION in download.value.path().read_text("utf-8-sig")
    click_by_role(page.get_by_role("article").first, "Delete")
    click_by_role(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_role("article")).to_have_count(2)
    click_by_role(page, "Delete all")
    click_by_role(page.get_by_role("dialog"), "Delete")
    expect(page).to_have_url(re.compile("/rooms$"))
    assert server.client.get(f"/api/rooms/{code}/results").status_code == 404


def test_clicker_stops_unreachable_target_and_figure_fits(page, lesson_url):
    page.goto(f"{lesson_url}#2")
    for label in ("Play", "Skip to the end", "Stop here", "Reveal", "Next"):
        advance_lesson(page, label)
    expect(page.locator(".panels evo-chart").nth(6)).to_be_visible()
    assert page.locator(".panels").evaluate("panels => panels.scrollHeight <= panels.clientHeight")


def test_race_board_leaves_map_visible_and_map_change_asks_first(run_page, page, server):
    run_page.open_run({"problem": {"kind": "tsp", "cities": 6}, "seed": 1, "paused": True})
    code = open_room_by_double_click(page, server)
    page.get_by_role("button", name="Race the GA").dblclick()
    expect(page.get_by_text("0 tours")).to_be_visible()
    race = server.get(f"/api/rooms/{code}")["race"]
    for _ in range(10):
        submit_tour(create_guest_client(server, code), race, "W" * 24, [*range(6)])
    rows = page.locator("evo-leaderboard li")
    expect(rows).to_have_count(11)
    click_by_role(page, "Full screen")
    expect(page.locator("#panel")).to_be_hidden()
    assert_board_is_beside_picture(page)
    assert page.locator("evo-transport .status").bounding_box()["width"] >= 190

    run_path = run_page.path
    run_page.click_button("Edit cities")
    page.mouse.click(450, 280)
    expect(page.get_by_role("dialog")).to_contain_text("10 tours")
    click_by_role(page, "Keep racing")
    expect(page.get_by_text("left unchanged")).to_be_attached()
    assert server.get(run_path)["status"] == "paused"
    page.mouse.click(450, 280)
    click_by_role(page, "Change the map")
    expect(page.get_by_text("Waiting for a run of its map, with 10 tours")).to_be_visible()
    assert len(run_page.draft["problem"]["points"]) == 7
    server.client.delete(f"/api/rooms/{code}")
    page.goto(f"{server.url}/rooms/{code}")
    expect(rows).to_have_count(11)


@pytest.mark.parametrize("is_offline", [False, True])
def test_revoked_token_is_told_that_access_has_ended(page, server, allowed_errors, is_offline):
    allowed_errors.append("ERR_INTERNET_DISCONNECTED")
    member = create_member_client(server)
    run_id = member.request_json("POST", "/api/runs", {"problem": {"kind": "onemax"}, "paused": True})["id"]
    token = member.headers["Authorization"].removeprefix("Bearer ")
    page.request.post(f"{server.url}/api/sign-in", data={"key": token})
    page.goto(f"{server.url}/runs/{run_id}")
    run_page = RunPage(page, server)
    expect(run_page.get_field_row("seed")).to_be_visible()
    run_page.expect_status("Paused")
    page.context.set_offline(is_offline)
    run_page.expect_status("Reconnecting…" if is_offline else "Paused")
    server.request_json("DELETE", f"/api/tokens/{member.request_json('GET', '/api/me')['id']}")
    page.context.set_offline(False)
    run_page.expect_status("Access has ended")
