"""A lecture, with a presenter and two phones."""

import math
import re

from playwright.sync_api import expect

from tests.browser.run_page import RunPage, click_by_role

HEXAGON = [[100 * math.cos(k * math.pi / 3), 100 * math.sin(k * math.pi / 3)] for k in range(6)]
MARKUP = "<img src=x>"


def get_city_coordinates(phone):
    """Where the hexagon's cities are on the pad, which fits them inside a margin."""
    pad = phone.locator(".pad")
    pad.scroll_into_view_if_needed()
    box = pad.bounding_box()
    scale = min((box["width"] - 42) / 200, (box["height"] - 42) / (2 * HEXAGON[1][1]))
    center = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    return [{"x": center[0] + x * scale, "y": center[1] - y * scale} for x, y in HEXAGON]


def swipe_through_points(phone, points):
    cdp_session = phone.context.new_cdp_session(phone)
    for index, point in enumerate(points):
        cdp_session.send(
            "Input.dispatchTouchEvent",
            {"type": "touchMove" if index else "touchStart", "touchPoints": [point]},
        )
    cdp_session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def submit_tour(phone, nickname):
    phone.get_by_label("Nickname").fill(nickname)
    click_by_role(phone, "Send tour")


def test_presenter_and_guests_end_to_end(page, authenticated_server, mobile_pages, allowed_errors):
    allowed_errors.append("WebSocket connection")
    first, second = mobile_pages
    page.goto(f"{authenticated_server.url}/sign-in#key=lectern")
    page.wait_for_url(f"{authenticated_server.url}/")
    presenter, board = RunPage(page, authenticated_server), page.locator("evo-board")
    config = {"problem": {"kind": "tsp", "points": HEXAGON}, "algorithm": {"population": 4}, "seed": 1}
    run = presenter.open_run(config | {"stop": {}, "paused": True})

    # A server on loopback shows no code until it is told how phones reach it.
    click_by_role(page, "Class")
    click_by_role(page, "Open a room")
    expect(page.get_by_role("alert").filter(has_text="--share")).to_be_visible()
    expect(page.locator("evo-invitation img")).to_have_count(0)
    page.get_by_label("Address for phones").fill("https://hall.example")
    click_by_role(page, "Use this address")
    code = page.locator("evo-invitation .code").inner_text()
    expect(page.get_by_alt_text(f"QR code for https://hall.example/join/{code}")).to_be_visible()

    # One scans, the other types.
    first.goto(f"{authenticated_server.url}/join/{code}")
    second.goto(f"{authenticated_server.url}/join")
    for entered_code in ("WRONG", code.lower().replace("-", " ")):
        second.get_by_label("The code").fill(entered_code)
        click_by_role(second, "Join")
        expect(second.locator("#error")).to_have_text("No open room has this code.")
    expect(page.get_by_text("2 phones here")).to_be_visible()
    for phone in mobile_pages:
        expect(RunPage(phone, authenticated_server).generation).to_have_text("0")

    # A guest cannot control the run.
    expect(first.locator("evo-transport")).to_have_count(0)
    post_script = "path => fetch(path, {method: 'POST'}).then(response => response.status)"
    assert first.evaluate(post_script, f"{run}/resume") == 403
    assert authenticated_server.get(run)["status"] == "paused"

    # One answers the poll without Wi-Fi, and catches up when it returns.
    click_by_role(page, "Ask a poll")
    page.get_by_label("Question").fill("Will the GA win?")
    click_by_role(page, "Ask")
    click_by_role(first, "Yes")
    expect(second.get_by_text("Will the GA win?")).to_be_visible()
    second.context.set_offline(True)
    expect(second.get_by_text("Reconnecting")).to_be_visible()
    click_by_role(second, "No")
    presenter.click_button("Step")
    expect(RunPage(first, authenticated_server).generation).to_have_text("1")
    expect(board.locator(".share")).to_have_text(["1 · 100%", "0 · 0%"])
    second.context.set_offline(False)
    expect(RunPage(second, authenticated_server).generation).to_have_text("1")
    expect(board.locator(".share")).to_have_text(["1 · 50%", "1 · 50%"])
    first.reload()
    expect(first.get_by_role("button", name="Yes")).to_have_attribute("aria-pressed", "true")
    board.get_by_label("The right answer").select_option("No")
    click_by_role(page, "Reveal")
    expect(first.locator("#poll-note")).to_have_text("2 answers. Not this time.")
    expect(second.locator("#poll-note")).to_have_text("2 answers. You were right.")
    click_by_role(page, "End poll")

    # The phones rewind with the presenter.
    for key, generation in (("Home", "0"), ("End", "1")):
        page.keyboard.press(key)
        expect(RunPage(first, authenticated_server).generation).to_have_text(generation)

    # One swipes round the hexagon; the other taps a crossed tour, with a reload halfway.
    page.locator("#class").click()
    click_by_role(page, "Race the GA")
    for phone in mobile_pages:
        expect(phone.locator("#poll")).to_be_hidden()
    swipe_through_points(first, get_city_coordinates(first))
    submit_tour(first, "Round")
    for city in (0, 3, 1):
        second.touchscreen.tap(**get_city_coordinates(second)[city])
    expect(second.get_by_text("3 cities to go")).to_be_visible()
    second.reload()
    for city in (4, 2, 5):
        second.touchscreen.tap(**get_city_coordinates(second)[city])
    submit_tour(second, MARKUP)
    crossed_length = 600 + 100 + 200 * math.sqrt(3)  # Three diameters, a side and two short diagonals.
    for screen in (page, first):
        rows = screen.locator("evo-leaderboard li:not(.rival)")
        expect(rows).to_have_text(["1Round600 units", f"2{MARKUP}{crossed_length:,.0f} units"])
        expect(screen.locator("evo-leaderboard .rival")).to_contain_text(
            authenticated_server.get(run)["best"]["text"]
        )
    click_by_role(page, f"Remove {MARKUP}")
    expect(first.locator("evo-leaderboard li:not(.rival)")).to_have_text(["1Round600 units"])

    # The server crashes and comes back, and the phones follow the presenter to a new run.
    authenticated_server.kill()
    expect(first.get_by_text("Reconnecting")).to_be_visible()
    authenticated_server.start()
    expect(first.locator("#link")).to_have_text(code)
    presenter.click_button("Restart")
    for phone in mobile_pages:
        expect(RunPage(phone, authenticated_server).generation).to_have_text("0")
    expect(first.locator("evo-leaderboard .own")).to_have_text("1Round600 units")

    # A guest who may start runs gets the run page, until the room ends.
    page.locator("#class").click()
    page.get_by_label("Guests may start").check()
    expect(second.get_by_role("link", name="Start a run of your own")).to_be_visible()
    student = RunPage(second, authenticated_server)
    student.open_draft(config)
    student.click_button("Step")
    expect(student.generation).to_have_text("0")
    guest_run_path = student.path
    click_by_role(page, "End the room")
    click_by_role(page, "End the room")
    expect(first.get_by_text("This room has closed")).to_be_visible()
    expect(first.locator("#room")).to_be_hidden()
    student.expect_status("Access has ended")
    assert second.evaluate(post_script, f"{guest_run_path}/step") == 401
    expect(page.locator("#class")).to_have_text(re.compile("^Class$"))


def test_guests_follow_lesson_figures_and_both_runs(
    page, authenticated_server, mobile_pages, open_room_as_presenter
):
    phone, figure = mobile_pages[0], mobile_pages[0].locator("#figure")
    page.goto(f"{authenticated_server.url}/lessons/fitness-and-selection#3")
    open_room_as_presenter(page, [phone])
    expect(figure.locator(".veiled evo-chart").first).to_be_visible()
    expect(figure.locator(".caption")).to_be_hidden()
    page.keyboard.press("2")  # A key, and its option's label on both screens, agree.
    expect(page.locator("evo-question [aria-pressed=true] b")).to_have_text("2")
    page.keyboard.press("PageDown")
    expect(figure.locator(".caption")).to_be_visible()
    expect(figure.locator(".caption")).to_have_text(page.locator(".caption").text_content())

    page.goto(f"{authenticated_server.url}/lessons/representation-and-the-loop#2")
    for action in ("Selection", "Pairing"):
        expect(page.locator("#next")).to_have_text(action)
        page.keyboard.press("PageDown")
    expect(page.locator("#next")).to_have_text("Crossover")
    expect(figure.locator(".sentence")).to_have_text(page.locator(".sentence").text_content())

    page.goto(f"{authenticated_server.url}/lessons/exploration-and-exploitation#1")
    click_by_role(page, "Try both arms")
    expect(figure.locator(".caption")).to_contain_text("80 pulls left")
    page.keyboard.press("ArrowDown")
    expect(phone.locator("#watch h3")).to_have_text(["Tournament of 2", "Tournament of 40"])
    expect(phone.locator("[data-readout=generation] .value")).to_have_text(["0", "0"])
    expect(figure).to_be_hidden()
