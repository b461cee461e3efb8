import sqlite3
import time
from contextlib import closing

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.api_client import (
    PAUSED_ONEMAX_CONFIG,
    POLL_REQUEST,
    SQUARE_TSP_CONFIG,
    ApiClient,
    create_guest_client,
    create_host_client,
    create_member_client,
    open_room,
    present_run,
    receive_until,
)
from tests.support.server import Server, wait_until


@pytest.fixture
def presenter(server):
    return create_member_client(server)


@pytest.fixture
def room_path(presenter):
    path = open_room(presenter)
    yield path
    presenter.delete(path)


def get_room_stream_path(room_path):
    return f"/api/join/{room_path.rpartition('/')[2]}/stream"


def receive_close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        receive_until(socket, lambda _: False)
    return closed.value.rcvd.code


def submit_answer(student, poll, *picks):
    return student.put("/api/join/answer", json={"poll": poll["id"], "picks": picks})


def submit_tour(student, race, nickname, tour):
    return student.post("/api/join/tours", json={"race": race["id"], "nickname": nickname, "tour": tour})


def test_join_code_is_normalized_and_wrong_codes_cause_no_lockout(server, presenter, room_path):
    code, student = room_path.rpartition("/")[2], ApiClient(server)
    assert {student.post("/api/join", json={"code": f"AAA-AAA-{n}"}).status_code for n in range(30)} == {404}
    for entered_code in (f" {code.lower().replace('-', ' ')} ", code.replace("-", "")):
        assert student.request_json("POST", "/api/join", {"code": entered_code}) == {"code": code}
    assert presenter.request_json("GET", room_path)["guests"] == 1


def test_guests_vote_separately_and_see_tally_after_reveal(server, presenter, room_path):
    students = [create_guest_client(server, room_path) for _ in range(3)]
    poll = presenter.request_json("PUT", f"{room_path}/poll", POLL_REQUEST)["poll"]
    for student, pick in zip([*students, students[0]], [2, 1, 1, 0], strict=True):
        assert submit_answer(student, poll, pick).json()["you"]["answer"]["picks"] == [pick]
    with (
        presenter.connect_websocket(f"{room_path}/stream") as presenter_socket,
        students[0].connect_websocket(get_room_stream_path(room_path)) as guest_socket,
    ):
        assert receive_until(presenter_socket, lambda message: message["present"] == 1)["poll"]["tally"] == [
            1,
            2,
            0,
        ]
        assert "tally" not in receive_until(guest_socket, lambda message: message["type"] == "room")["poll"]
        presenter.request_json("POST", f"{room_path}/poll/reveal", {"right": [1]})
        shown = receive_until(guest_socket, lambda message: message["type"] == "room")["poll"]
    assert (shown["tally"], shown["answers"], shown["right"]) == ([1, 2, 0], 3, [1])
    assert submit_answer(students[0], poll, 1).status_code == 409


def test_repeated_poll_keeps_answers_unless_key_differs(server, presenter, room_path):
    student = create_guest_client(server, room_path)
    first = presenter.request_json("PUT", f"{room_path}/poll", POLL_REQUEST | {"picks": 2})["poll"]
    assert [submit_answer(student, first, *picks).status_code for picks in ([3], [-1], [0, 1, 2])] == [
        422
    ] * 3
    submit_answer(student, first, 2, 0, 2)
    new_poll = presenter.request_json(
        "PUT", f"{room_path}/poll", POLL_REQUEST | {"picks": 2, "key": "again"}
    )["poll"]
    assert new_poll["tally"] == [0, 0, 0]
    assert submit_answer(student, first, 1).status_code == 409
    assert presenter.request_json("PUT", f"{room_path}/poll", POLL_REQUEST | {"picks": 2})["poll"][
        "tally"
    ] == [
        1,
        0,
        1,
    ]


def test_server_evaluates_and_ranks_tours(server, presenter, room_path):
    present_run(presenter, room_path, PAUSED_ONEMAX_CONFIG)
    assert presenter.put(f"{room_path}/race").status_code == 409
    present_run(presenter, room_path, SQUARE_TSP_CONFIG)
    race = presenter.request_json("PUT", f"{room_path}/race")["race"]
    first, second, third = (create_guest_client(server, room_path) for _ in range(3))
    for tour in ([0, 1, 2], [0, 1, 2, 2], [0, 1, 2, 4], [0, 1, 2, -1], [0, 1, 2, 10**400]):
        assert submit_tour(first, race, "one", tour).status_code == 422
    for nickname in (" ", "x" * 25, "two\nlines"):
        assert submit_tour(first, race, nickname, [0, 1, 2, 3]).status_code == 422

    assert submit_tour(first, race, "crossed", [0, 2, 1, 3]).json()["value"] == 18
    submit_tour(second, race, "<b>round</b>", [0, 1, 2, 3])
    submit_tour(third, race, "backwards", [2, 1, 0, 3])
    assert submit_tour(third, race, "backwards", [0, 2, 1, 3]).json()["you"]["place"]["value"] == 14
    leaders = presenter.request_json("GET", room_path)["race"]["leaders"]
    assert [(entry["rank"], entry["nickname"]) for entry in leaders] == [
        (1, "<b>round</b>"),
        (1, "backwards"),
        (3, "crossed"),
    ]

    after = presenter.request_json("DELETE", f"{room_path}/race/{leaders[0]['guest']}")["race"]["leaders"]
    assert [(entry["rank"], entry["nickname"]) for entry in after] == [(1, "backwards"), (2, "crossed")]
    assert submit_tour(second, race, "again", [0, 1, 2, 3]).status_code == 409


def test_race_is_suspended_while_another_instance_is_shown(server, presenter, room_path):
    student = create_guest_client(server, room_path)
    present_run(presenter, room_path, SQUARE_TSP_CONFIG)
    race = presenter.request_json("PUT", f"{room_path}/race")["race"]
    submit_tour(student, race, "one", [0, 1, 2, 3])
    present_run(presenter, room_path, SQUARE_TSP_CONFIG | {"problem": {"kind": "tsp", "cities": 4}})
    assert submit_tour(student, race, "one", [0, 1, 2, 3]).status_code == 409
    present_run(presenter, room_path, SQUARE_TSP_CONFIG | {"seed": 2})
    assert student.request_json("GET", "/api/join")["you"]["place"]["value"] == 14


def test_guests_stream_only_presented_run(server, presenter, room_path):
    student, first = (
        create_guest_client(server, room_path),
        present_run(presenter, room_path, PAUSED_ONEMAX_CONFIG),
    )
    with student.connect_websocket(f"/api/join/runs/{first}/stream") as guest_socket:
        presenter.request_json("POST", f"/api/runs/{first}/step")
        receive_until(guest_socket, lambda message: message.get("generation") == 1)
        present_run(presenter, room_path, PAUSED_ONEMAX_CONFIG)
        assert receive_close_code(guest_socket) == 4404
    with student.connect_websocket(f"/api/join/runs/{first}/stream") as guest_socket:
        assert receive_close_code(guest_socket) == 4404
    host_run_id = server.request_json("POST", "/api/runs", PAUSED_ONEMAX_CONFIG)["id"]
    assert presenter.put(f"{room_path}/showing", json={"run": host_run_id}).status_code == 404


def test_rooms_belong_to_token_and_close_on_revocation(server, presenter, room_path):
    other = create_member_client(server)
    rooms = [open_room(other) for _ in range(5)]
    assert other.post("/api/rooms").status_code == 429
    assert [
        f"/api/rooms/{item['code']}" for item in presenter.request_json("GET", "/api/rooms")["items"]
    ] == [room_path]
    assert {room_path, *rooms} <= {f"/api/rooms/{item['code']}" for item in server.get("/api/rooms")["items"]}
    student = create_guest_client(server, rooms[0])
    with student.connect_websocket(get_room_stream_path(room_path)) as other_room_socket:
        assert receive_close_code(other_room_socket) == 4404
    with student.connect_websocket(get_room_stream_path(rooms[0])) as guest_socket:
        server.request_json("DELETE", f"/api/tokens/{other.request_json('GET', '/api/me')['id']}")
        assert receive_close_code(guest_socket) == 4404
    assert presenter.get(room_path).is_success


def test_token_holder_can_join_as_guest(server, room_path):
    student = create_member_client(server)
    student.request_json("POST", "/api/join", {"code": room_path.rpartition("/")[2]})
    assert (
        student.request_json("GET", "/api/join")["you"]["id"] != student.request_json("GET", "/api/me")["id"]
    )
    assert student.request_json("GET", "/api/me")["role"] == "member"


def test_guest_runs_are_limited_and_charged_to_presenter(server, presenter, room_path):
    student = create_guest_client(server, room_path)
    assert student.post("/api/runs", json=PAUSED_ONEMAX_CONFIG).status_code == 403
    presenter.request_json("PATCH", room_path, {"guest_runs": True})
    assert (
        student.post("/api/runs", json=PAUSED_ONEMAX_CONFIG | {"algorithm": {"population": 5000}}).status_code
        == 422
    )
    assert student.post("/api/runs", json=PAUSED_ONEMAX_CONFIG | {"name": "x" * 300_000}).status_code == 413
    run = student.request_json(
        "POST", "/api/runs", PAUSED_ONEMAX_CONFIG | {"paused": False, "stop": {"generations": 20}}
    )["id"]
    seconds = server.wait_until_inactive(f"/api/runs/{run}")["seconds"]
    presenter_seconds, guest_seconds = (
        c.request_json("GET", "/api/me")["spent"] for c in (presenter, student)
    )
    # `spent` covers whole worker tasks, whereas the run's `seconds` covers only its generations.
    assert presenter_seconds == pytest.approx(guest_seconds)
    assert presenter_seconds >= seconds > 0
    server.request_json(
        "PATCH", f"/api/tokens/{presenter.request_json('GET', '/api/me')['id']}", {"quota": {"seconds": 0}}
    )
    assert student.post("/api/runs", json=PAUSED_ONEMAX_CONFIG).status_code == 429
    presenter.request_json("PATCH", room_path, {"guest_runs": False})
    assert server.client.get(f"/api/runs/{run}").status_code == 404


def test_closing_room_ends_guest_sockets_and_runs(server, presenter):
    room_path = open_room(presenter, guest_runs=True)
    student, shown = (
        create_guest_client(server, room_path),
        present_run(presenter, room_path, PAUSED_ONEMAX_CONFIG),
    )
    guest_run_id = student.request_json(
        "POST", "/api/runs", PAUSED_ONEMAX_CONFIG | {"paused": False, "pace": 2}
    )["id"]
    with (
        student.connect_websocket(get_room_stream_path(room_path)) as room_socket,
        student.connect_websocket(f"/api/join/runs/{shown}/stream") as presented_run_socket,
        student.connect_websocket(f"/api/runs/{guest_run_id}/stream") as guest_run_socket,
    ):
        presenter.request_json("DELETE", room_path)
        assert [
            receive_close_code(socket) for socket in (room_socket, presented_run_socket, guest_run_socket)
        ] == [4404] * 3
    assert {
        student.get(path).status_code for path in ("/api/join", "/api/me", f"/api/runs/{guest_run_id}")
    } == {401}
    assert student.post("/api/join", json={"code": room_path.rpartition("/")[2]}).status_code == 404
    assert server.client.get(f"/api/runs/{guest_run_id}").status_code == 404
    assert presenter.get(f"/api/runs/{shown}").is_success


def test_room_persists_after_crash_and_expires_when_idle(tmp_path):
    with Server(tmp_path / "data", workers=1, max_guests=1, max_rooms=1, max_active_runs=2) as server:
        presenter = create_host_client(server)
        room_path = open_room(presenter, guest_runs=True)
        student = create_guest_client(server, room_path)
        shown = present_run(presenter, room_path, SQUARE_TSP_CONFIG)
        server.wait_for_generation(f"/api/runs/{shown}", 0)
        presenter.request_json("PUT", f"{room_path}/showing", {"run": shown, "generation": 0})
        submit_answer(student, presenter.request_json("PUT", f"{room_path}/poll", POLL_REQUEST)["poll"], 1)
        submit_tour(student, presenter.request_json("PUT", f"{room_path}/race")["race"], "one", [0, 1, 2, 3])
        paced_config = PAUSED_ONEMAX_CONFIG | {"paused": False, "pace": 2}
        guest_run_id = student.request_json("POST", "/api/runs", paced_config)["id"]
        before = presenter.request_json("GET", room_path), student.request_json("GET", "/api/join")["you"]
        server.kill()
        server.start()
        assert (
            presenter.request_json("GET", room_path),
            student.request_json("GET", "/api/join")["you"],
        ) == before
        assert wait_until(lambda: student.request_json("GET", "/api/join")["room"]["past"])["generation"] == 0
        wait_until(lambda: student.request_json("GET", f"/api/runs/{guest_run_id}")["generation"] > 0)

        assert "EVOSCOPE_MAX_ROOMS" in presenter.post("/api/rooms").text
        assert (
            "EVOSCOPE_MAX_GUESTS"
            in ApiClient(server).post("/api/join", json={"code": before[0]["code"]}).text
        )
        assert student.post("/api/runs", json=paced_config).status_code == 429
        assert presenter.post("/api/runs", json=paced_config).status_code == 201

        server.kill()
        with closing(sqlite3.connect(server.data_directory / "runs.sqlite")) as db, db:
            db.execute(
                "UPDATE rooms SET state = json_set(CAST(state AS TEXT), '$.touched', ?)",
                [time.time() - 86_401],
            )
        server.start()
        assert [presenter.get(path).status_code for path in (room_path, f"/api/runs/{guest_run_id}")] == [
            404,
            404,
        ]
        assert student.get("/api/join").status_code == 401
    assert "Traceback" not in server.log_path.read_text()


def test_guests_stream_rival_run_and_poll_ends_with_its_run(server):
    presenter = create_member_client(server)
    room_path = open_room(presenter)
    student, rival, run = (
        create_guest_client(server, room_path),
        present_run(presenter, room_path, PAUSED_ONEMAX_CONFIG),
        present_run(presenter, room_path, PAUSED_ONEMAX_CONFIG),
    )
    foreign_run_id = server.submit_run(PAUSED_ONEMAX_CONFIG).rpartition("/")[2]
    assert (
        presenter.put(f"{room_path}/showing", json={"run": run, "rival": foreign_run_id}).status_code == 404
    )
    assert presenter.put(f"{room_path}/showing", json={"figure": {"reply": "x" * 2**18}}).status_code == 422

    presenter.request_json("PUT", f"{room_path}/poll", POLL_REQUEST | {"run": run})
    assert presenter.request_json("PUT", f"{room_path}/showing", {"run": run, "rival": rival})["poll"]
    with student.connect_websocket(f"/api/join/runs/{rival}/stream") as socket:
        assert receive_until(socket, lambda message: message["type"] == "status")["run"]["id"] == rival
        presenter.request_json("PUT", f"{room_path}/showing", {"run": run})
        with pytest.raises(ConnectionClosed):
            receive_until(socket, lambda message: False)
    assert presenter.request_json("PUT", f"{room_path}/showing", {"run": rival})["poll"] is None
