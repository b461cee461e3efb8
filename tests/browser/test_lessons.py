import re

import pytest
from playwright.sync_api import expect

from tests.support.api_client import create_guest_client
from tests.support.server import wait_until

# This run lasts minutes, so that the test controls when it ends.
SLOW_LESSON = """\
# Slow

## One elite

Keep the best.

```scene
run:
  problem: {kind: onemax, length: 48}
  algorithm: {population: 20, elites: 1, selection: {size: 2}, mutation: {per_gene: 0.1}}
  stop: {generations: 300}
  pace: 1
controls: [algorithm.elites]
question: Does the best fall?
options: [Yes, No]
answer: B
claim: drops == 0
```

It fell {drops} times in {generations} generations.

## The end

That is all.
"""


@pytest.fixture
def started_run_paths(page, server):
    """Open the slow lesson, and collect the API paths of the runs that the page starts."""
    (server.data_directory / "lessons").mkdir(exist_ok=True)
    (server.data_directory / "lessons" / "slow.md").write_text(SLOW_LESSON)
    paths = []
    page.on(
        "response", lambda response: response.status == 201 and paths.append(response.headers.get("location"))
    )
    page.goto(f"{server.url}/lessons/slow")
    expect(page.locator("evo-run-card")).to_contain_text("Generation 0")
    return paths


def advance_lesson(page, label):
    """Wait until the next button has the given label, then send the clicker's key."""
    expect(page.locator("#next")).to_have_text(label)
    page.keyboard.press("PageDown")


def play_step(page):
    for label in ("Play", "Skip to the end", "Reveal"):
        advance_lesson(page, label)


def test_keyboard_advances_step_and_deletes_scratch_runs(page, server, started_run_paths):
    expect(page.locator(".reveal")).to_be_hidden()
    play_step(page)
    expect(page.locator(".reveal")).to_have_text("It fell 0 times in 300 generations.")
    expect(page.locator("evo-question .right")).to_contain_text("No")
    assert started_run_paths[0].rpartition("/")[2] not in [
        run["id"] for run in server.get("/api/runs")["items"]
    ]

    page.keyboard.press("PageUp")
    expect(page.locator(".reveal")).to_be_hidden()
    advance_lesson(page, "Play")
    expect(page.locator("#next")).to_have_text("Skip to the end")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("heading", name="The end")).to_be_visible()
    expect(page).to_have_url(re.compile("#2$"))
    assert len(started_run_paths) == 2
    wait_until(lambda: all(server.client.get(path).status_code == 404 for path in started_run_paths))


def test_closing_page_deletes_scratch_run(page, server, started_run_paths):
    page.goto(f"{server.url}/lessons")
    wait_until(lambda: server.client.get(started_run_paths[0]).status_code == 404)


def test_control_changes_run_and_reveal_reports_failed_claim(page, started_run_paths):
    page.get_by_label("Elites", exact=True).fill("0")
    page.keyboard.press("Enter")
    play_step(page)  # While the edit is still being applied.
    expect(page.locator(".remark")).to_contain_text("did not go the usual way")
    expect(page.locator(".reveal")).to_have_text(re.compile(r"It fell [1-9]\d+ times"))
    expect(page.locator("evo-question .right")).to_have_count(0)


def test_rejected_scene_shows_error_and_allows_advancing(page, server, started_run_paths, allowed_errors):
    allowed_errors.append("422")
    oversized_lesson = SLOW_LESSON.replace("length: 48", "length: 10000").replace(
        "population: 20", "population: 10000"
    )
    (server.data_directory / "lessons" / "slow.md").write_text(oversized_lesson)
    page.reload()
    expect(page.locator(".exhibit > .error")).to_contain_text("EVOSCOPE_MAX_GENES")
    advance_lesson(page, "Next")
    expect(page.get_by_role("heading", name="The end")).to_be_visible()


def test_prediction_becomes_poll_in_open_room(page, server, started_run_paths):
    page.evaluate("import('/static/js/state/room.js').then(({room}) => room.open())")
    expect(page.locator(".answers")).to_have_text("0 answers from the room")
    room = f"/api/rooms/{page.evaluate('''import('/static/js/state/room.js').then(({room}) => room.state.code)''')}"
    student = create_guest_client(server, room)
    room_state = student.request_json("GET", "/api/join")["room"]
    shown = [room_state["showing"][part] for part in ("run", "title", "caption")]
    assert shown == [started_run_paths[0].rpartition("/")[2], "One elite", "Keep the best."]
    student.request_json("PUT", "/api/join/answer", {"poll": room_state["poll"]["id"], "picks": [1]})
    expect(page.locator(".answers")).to_have_text("1 answer from the room")
    expect(page.locator(".votes")).to_have_text(["", ""])

    play_step(page)
    expect(page.locator(".votes")).to_have_text(["0", "1"])
    expect(page.locator(".reveal")).to_be_visible()
    wait_until(lambda: student.request_json("GET", "/api/join")["room"]["poll"]["right"] == [1])
    page.goto("about:blank")
    server.client.delete(room)


@pytest.mark.parametrize(
    ("lesson_path", "actions", "expected_text"),
    [
        (
            "representation-and-the-loop#2",
            ["Selection", "Pairing", "Crossover", "Mutation", "Evaluation", "Survivor selection"],
            "from 38.1",
        ),
        ("fitness-and-selection#3", [], "35.3%"),
        ("permutations-and-tours#3", ["Crossover"], "goes to 1"),
    ],
)
def test_figures_advance_by_keyboard_and_fit_viewport(page, server, lesson_path, actions, expected_text):
    page.goto(f"{server.url}/lessons/{lesson_path}")
    for label in [*actions, "Reveal"]:
        advance_lesson(page, label)
    expect(page.locator(".reveal")).to_contain_text(expected_text)
    expect(page.locator(".remark")).to_be_hidden()
    elements_script = "[document.documentElement, document.querySelector('.words')]"
    assert page.evaluate(f"{elements_script}.every(part => part.scrollHeight <= part.clientHeight)")
