"""A room's polls and races: their layers while it is open, and their results afterwards."""

import csv
import io

import pytest

from tests.support.api_client import (
    SQUARE_TSP_CONFIG,
    create_guest_client,
    create_member_client,
    open_room,
    present_run,
)
from tests.web.routes.test_rooms import submit_answer, submit_tour

PREDICTION = {"question": "Which wins?", "options": ["Ranks", "The wheel"]}
STEP_DISPLAY = {
    "title": "The wheel",
    "step": {"lesson": "fitness-and-selection", "number": 3},
    "poll": PREDICTION,
    "page": "first",
}
AD_HOC_POLL = {"question": '=1+1, "é"?', "options": ["@yes", "No\nnever", "Unsure"], "picks": 2}


@pytest.fixture
def presenter(server):
    return create_member_client(server)


@pytest.fixture
def room_path(presenter):
    path = open_room(presenter)
    yield path
    presenter.delete(path)


@pytest.fixture
def students(server, room_path):
    return [create_guest_client(server, room_path) for _ in range(2)]


def get_activities(presenter, room_path):
    return presenter.request_json("GET", f"{room_path}/results")["activities"]


def download_csv(presenter, room_path, columns, query=""):
    response = presenter.get(f"{room_path}/results?format=csv{query}").raise_for_status()
    rows = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline=""))
    return [tuple(row[column] for column in columns.split()) for row in rows]


def test_polls_and_race_are_kept_after_closing_and_download_as_csv(server, presenter, room_path, students):
    prediction = presenter.request_json("PUT", f"{room_path}/showing", STEP_DISPLAY)["poll"]
    for student, pick in zip(students, (0, 1), strict=True):
        submit_answer(student, prediction, pick)
    presenter.request_json("PUT", f"{room_path}/showing", STEP_DISPLAY | {"right": [0]})
    submit_answer(students[1], presenter.request_json("PUT", f"{room_path}/poll", AD_HOC_POLL)["poll"], 0, 1)
    run_path = f"/api/runs/{present_run(presenter, room_path, SQUARE_TSP_CONFIG)}"
    server.wait_for_generation(run_path, 0)
    race = presenter.request_json("PUT", f"{room_path}/race")["race"]
    submit_tour(students[0], race, "=cmd()", [0, 2, 1, 3])
    guest_id = submit_tour(students[1], race, "rude", [0, 1, 2, 3]).json()["you"]["id"]
    presenter.request_json("DELETE", f"{room_path}/race/{guest_id}")
    presenter.request_json("DELETE", room_path)

    (summary,) = presenter.request_json("GET", "/api/room-results")["items"]
    assert [summary[key] for key in ("polls", "races", "participants")] == [2, 1, 2]
    assert summary["closed"] >= summary["opened"]
    first_result, _, race_result = get_activities(presenter, room_path)
    assert download_csv(presenter, room_path, "kind question option votes answers right")[:5] == [
        ("prediction", "Which wins?", "Ranks", "1", "2", "1"),
        ("prediction", "Which wins?", "The wheel", "1", "2", "0"),
        ("poll", '\'=1+1, "é"?', "'@yes", "1", "1", ""),
        ("poll", '\'=1+1, "é"?', "No\nnever", "1", "1", ""),
        ("poll", '\'=1+1, "é"?', "Unsure", "0", "1", ""),
    ]
    assert download_csv(
        presenter, room_path, "rank nickname length tour note", f"&activity={race_result['id']}"
    ) == [
        ("1", "'=cmd()", "18.0", "0 2 1 3", ""),
        ("", "rude", "14.0", "0 1 2 3", "removed by the presenter"),
        ("", "", str(server.get(run_path)["best"]["value"]), "", "the GA's best by generation 0"),
    ]
    assert download_csv(presenter, room_path, "guest option right", "&rows=answers") == [
        ("1", "Ranks", "1"),
        ("2", "The wheel", "0"),
        ("2", "'@yes", ""),
        ("2", "No\nnever", ""),
    ]

    presenter.request_json("DELETE", f"{room_path}/results/{first_result['id']}")
    assert [result["kind"] for result in get_activities(presenter, room_path)] == ["poll", "race"]
    presenter.request_json("DELETE", f"{room_path}/results")
    assert presenter.get(f"{room_path}/results").status_code == 404
    assert presenter.request_json("GET", "/api/room-results")["items"] == []


def test_asked_poll_covers_page_poll_until_it_ends(presenter, room_path, students):
    prediction = presenter.request_json("PUT", f"{room_path}/showing", STEP_DISPLAY)["poll"]
    submit_answer(students[0], prediction, 1)
    submit_answer(students[0], presenter.request_json("PUT", f"{room_path}/poll", AD_HOC_POLL)["poll"], 2)
    # The presenter's page reloads.
    assert presenter.request_json("DELETE", f"{room_path}/showing/poll?page=first")["page_poll"] is None
    presenter.request_json("PUT", f"{room_path}/showing", STEP_DISPLAY | {"page": "second"})
    room = presenter.request_json("DELETE", f"{room_path}/showing/poll?page=first")  # A late request.
    assert (room["poll"]["tally"], room["page_poll"]["tally"]) == ([0, 0, 1], [0, 1])

    presenter.request_json("DELETE", f"{room_path}/poll")
    assert students[0].request_json("GET", "/api/join")["you"]["answer"] == {
        "poll": prediction["id"],
        "picks": [1],
    }


def test_answers_after_reopening_leave_revealed_round_unchanged(presenter, room_path, students):
    poll = presenter.request_json("PUT", f"{room_path}/showing", STEP_DISPLAY)["poll"]
    for student in students:
        submit_answer(student, poll, 1)
    presenter.request_json("PUT", f"{room_path}/showing", STEP_DISPLAY | {"right": [0]})
    assert submit_answer(students[0], poll, 0).status_code == 409
    assert presenter.request_json("PUT", f"{room_path}/showing", STEP_DISPLAY)["poll"]["tally"] == [0, 2]
    assert len(get_activities(presenter, room_path)) == 1
    assert submit_answer(students[0], poll, 0).is_success
    rounds = [
        (result["tally"], result["right"], result["active"])
        for result in get_activities(presenter, room_path)
    ]
    assert rounds == [([0, 2], [0], False), ([1, 1], [], True)]


def test_guests_receive_reveal_html_only_after_reveal(presenter, room_path, students):
    def show_step(**fields):
        presenter.request_json("PUT", f"{room_path}/showing", {"step": STEP_DISPLAY["step"] | fields})
        return students[0].request_json("GET", "/api/join")["room"]["showing"]["html"]

    assert show_step()["opening"].startswith("<p>")
    assert show_step()["reveal"] == ""
    assert "<output>" in show_step(outputs=[])["reveal"]
    assert show_step(number=999) is show_step(lesson="missing") is None
    for display in ({"html": {"opening": "<b>"}}, STEP_DISPLAY | {"right": [2]}):
        assert presenter.put(f"{room_path}/showing", json=display).status_code == 422


def test_only_ended_results_of_own_room_can_be_deleted(presenter, room_path):
    presenter.request_json("PUT", f"{room_path}/poll", PREDICTION)
    (result,) = get_activities(presenter, room_path)
    for path in ("results", f"results/{result['id']}"):
        assert presenter.delete(f"{room_path}/{path}").status_code == 409
    other_room_path = open_room(presenter)
    assert presenter.delete(f"{other_room_path}/results/{result['id']}").status_code == 404
    presenter.request_json("DELETE", other_room_path)
    assert presenter.get(f"{other_room_path}/results").status_code == 404  # It had no result to keep.
    presenter.request_json("DELETE", f"{room_path}/poll")
    presenter.request_json("DELETE", f"{room_path}/results/{result['id']}")
    assert get_activities(presenter, room_path) == []


def test_results_count_towards_storage_quota(server, presenter, room_path):
    user_id = presenter.request_json("GET", "/api/me")["id"]
    server.request_json("PATCH", f"/api/tokens/{user_id}", {"quota": {"bytes": 100}})
    presenter.request_json("PUT", f"{room_path}/poll", PREDICTION)
    assert presenter.put(f"{room_path}/poll", json=AD_HOC_POLL).status_code == 429
    assert presenter.request_json("GET", room_path)["poll"]["question"] == PREDICTION["question"]
