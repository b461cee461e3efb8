"""A lesson that is being presented survives a restart of the server."""

from playwright.sync_api import expect

from tests.browser.test_lessons import SLOW_LESSON, play_step
from tests.support.api_client import create_guest_client
from tests.support.server import wait_until


def test_presented_step_plays_after_restart(
    authenticated_server, page, open_room_as_presenter, allowed_errors
):
    allowed_errors += ["WebSocket connection", "ERR_CONNECTION"]
    (authenticated_server.data_directory / "lessons").mkdir(exist_ok=True)
    (authenticated_server.data_directory / "lessons" / "slow.md").write_text(SLOW_LESSON)
    page.goto(f"{authenticated_server.url}/lessons/slow")
    expect(page.locator("evo-run-card")).to_contain_text("Generation 0")
    open_room_as_presenter(page, [])
    expect(page.locator(".answers")).to_have_text("0 answers from the room")
    student = create_guest_client(
        authenticated_server,
        page.evaluate("import('/static/js/state/room.js').then(({room}) => room.state.code)"),
    )

    def get_room():
        return student.request_json("GET", "/api/join")["room"]

    first_run_id = wait_until(lambda: get_room()["showing"]["run"])
    authenticated_server.stop()
    authenticated_server.start()
    assert authenticated_server.client.get(f"/api/runs/{first_run_id}").is_success
    expect(page.get_by_text("Reconnecting")).to_have_count(0)

    play_step(page)
    expect(page.locator(".reveal")).to_have_text("It fell 0 times in 300 generations.")
    wait_until(lambda: (get_room()["poll"] or {}).get("right") == [1])
    assert get_room()["showing"]["run"] == first_run_id
