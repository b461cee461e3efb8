"""Authorization of every route and websocket for each role. A new route must reject guests or be listed here."""

import json
import re

import pytest
from fastapi.routing import iter_route_contexts
from starlette.routing import Mount
from websockets.exceptions import ConnectionClosed, InvalidStatus

from app.main import app
from tests.support.api_client import (
    PAUSED_ONEMAX_CONFIG,
    ApiClient,
    create_guest_client,
    create_host_client,
    create_member_client,
    open_room,
    present_run,
)
from tests.support.assignments import post_assignment, submit_algorithm
from tests.support.server import TIMEOUT_SECONDS

ROUTES = [
    f"{method} {route.path}"
    for route in iter_route_contexts(app.routes)
    if not isinstance(route.original_route, Mount)
    for method in route.methods or ["WS"]
]
# Destructive routes come last, since the other routes need their resources.
ROUTES.sort(key=lambda route: (route.startswith("DELETE"), -len(route)))

PUBLIC_ROUTES = {
    "GET /healthz",
    "GET /api/key-proof",
    "GET /sign-in",
    "POST /api/sign-in",
    "DELETE /api/sign-in",
    "GET /join",
    "GET /join/{code}",
    "POST /api/join",
    "GET /watch/{secret}",
    "GET /watch/experiments/{secret}",
    "GET /api/watch/experiments/{secret}",
    "GET /api/watch/experiments/{secret}/runs",
    "GET /api/watch/{secret}",
    "GET /api/watch/{secret}/generations/{generation}/frame",
    # These answer 404 without an embed's secret; tests/web/routes/test_embeds.py checks what one allows.
    *(route for route in ROUTES if " /embed/{secret}" in route and not route.startswith("WS")),
}
LINK_ONLY_ROUTES = {
    "WS /api/watch/{secret}/stream",
    "WS /embed/{secret}/api/runs/{run_id}/stream",
}  # No client here has a link's secret.
GUEST_ONLY_ROUTES = {
    "GET /api/join",
    "PUT /api/join/answer",
    "POST /api/join/tours",
    "WS /api/join/{code}/stream",
    "WS /api/join/runs/{run_id}/stream",
}
GUEST_ROUTES = PUBLIC_ROUTES | GUEST_ONLY_ROUTES | {"GET /api/me", "GET /lesson-images/{key}"}
RUN_CREATION_ROUTES = {
    *(f"GET {page}" for page in ("/", "/new", "/runs", "/compare")),
    *(f"GET /api/{path}" for path in ("schema", "problems", "problems/{kind}/poster", "runs")),
    "POST /api/preview",
    "POST /api/runs",
}
GUEST_OWN_RUN_ROUTES = {
    "GET /runs/{run_id}",
    "WS /api/runs/{run_id}/stream",
    *(f"{method} /api/runs/{{run_id}}" for method in ("GET", "PATCH", "DELETE")),
    *(
        f"GET /api/runs/{{run_id}}/{path}"
        for path in (
            "history",
            "front",
            "diagnosis",
            "export/{format}",
            "generations/{generation}",
            "generations/{generation}/frame",
            "generations/{generation}/individuals/{index}",
        )
    ),
    *(
        f"POST /api/runs/{{run_id}}/{action}"
        for action in ("pause", "resume", "step", "cancel", "continue", "forks", "forks/preview")
    ),
    *(f"POST /api/runs/{{run_id}}/{action}" for action in ("choices", "evaluations", "stop")),
}
HOST_ONLY_ROUTES = {route for route in ROUTES if "/tokens" in route}
OWNER_ONLY_ROUTES = (
    {route for route in ROUTES if re.search("{run_id}|{experiment_id}|/rooms/{code}", route)}
    - PUBLIC_ROUTES
    - LINK_ONLY_ROUTES
)


def is_authorized(client, route, run, room, experiment):
    method, template = route.split()
    values = {"run_id": run, "experiment_id": experiment, "code": room.rpartition("/")[2], "kind": "onemax"}
    path = re.sub(r"{(\w+)[^}]*}", lambda name: values.get(name[1], "9999999"), template)
    if method == "WS":
        try:
            with client.connect_websocket(path) as socket:
                return "type" in json.loads(socket.recv(TIMEOUT_SECONDS))
        except InvalidStatus, ConnectionClosed:
            return False
    response = client.request(method, path)
    assert response.status_code < 500, route
    # Another user's resource gets the same response as a nonexistent one.
    is_hidden = (
        re.search("no (run|experiment) with this id|No (open )?room|<html", response.text)
        and route in OWNER_ONLY_ROUTES | HOST_ONLY_ROUTES
    )
    return not (response.status_code in (401, 403) or (response.status_code == 404 and is_hidden))


def get_authorized_routes(client, run, room, experiment):
    return {route for route in ROUTES if is_authorized(client, route, run, room, experiment)}


@pytest.fixture
def presenter_resources(server):
    """Create a token holder with a displayed run, a room and an experiment."""
    presenter = create_member_client(server)
    room = open_room(presenter)
    run = present_run(presenter, room, PAUSED_ONEMAX_CONFIG | {"pace": 1})
    design = {
        "variants": {"a": {"problem": PAUSED_ONEMAX_CONFIG["problem"], "stop": {"generations": 1}}},
        "repeats": 1,
    }
    experiment = presenter.request_json("POST", "/api/experiments", design)["id"]
    yield presenter, run, room, experiment
    presenter.delete(room)
    presenter.delete(f"/api/runs/{run}")


def test_host_is_authorized_for_all_routes(server, presenter_resources):
    assert (
        get_authorized_routes(create_host_client(server), *presenter_resources[1:])
        == set(ROUTES) - GUEST_ONLY_ROUTES - LINK_ONLY_ROUTES
    )


def test_token_holder_accesses_only_own_resources(server, presenter_resources):
    allowed = set(ROUTES) - GUEST_ONLY_ROUTES - LINK_ONLY_ROUTES - HOST_ONLY_ROUTES
    assert (
        get_authorized_routes(create_member_client(server), *presenter_resources[1:])
        == allowed - OWNER_ONLY_ROUTES
    )
    assert get_authorized_routes(*presenter_resources) == allowed


def test_token_holder_cannot_reference_foreign_resources(server, presenter_resources):
    presenter, run, _, _ = presenter_resources
    other, owner = create_member_client(server), presenter.request_json("GET", "/api/me")["id"]
    for collection in ("runs", "experiments", "rooms", "room-results"):
        assert other.request_json("GET", f"/api/{collection}?owner={owner}")["items"] == []
    room = open_room(other)
    own_run_id = present_run(other, room, PAUSED_ONEMAX_CONFIG)
    for showing in ({"run": run}, {"run": own_run_id, "rival": run}):
        assert other.put(f"{room}/showing", json=showing).status_code == 404
    other.delete(room)


def test_anonymous_client_accesses_only_public_routes(server, presenter_resources):
    assert get_authorized_routes(ApiClient(server), *presenter_resources[1:]) == PUBLIC_ROUTES


def test_guest_access_follows_room_settings_until_closed(server, presenter_resources):
    presenter, run, room, experiment = presenter_resources
    student = create_guest_client(server, room)
    before = presenter.request_json("GET", f"/api/runs/{run}")
    assert get_authorized_routes(student, run, room, experiment) == GUEST_ROUTES
    presenter.request_json("PATCH", room, {"guest_runs": True})
    assert get_authorized_routes(student, run, room, experiment) == GUEST_ROUTES | RUN_CREATION_ROUTES
    assert presenter.request_json("GET", f"/api/runs/{run}") == before

    own_run_id = student.request_json("POST", "/api/runs", PAUSED_ONEMAX_CONFIG | {"pace": 1})["id"]
    expected = GUEST_ROUTES | RUN_CREATION_ROUTES | GUEST_OWN_RUN_ROUTES
    assert get_authorized_routes(student, own_run_id, room, experiment) == expected - {
        "WS /api/join/runs/{run_id}/stream"
    }
    presenter.request_json("DELETE", room)
    assert get_authorized_routes(student, run, room, experiment) == PUBLIC_ROUTES


def test_assignment_routes_separate_owner_author_and_other_students(server):
    lecturer, author, other = (create_member_client(server) for _ in range(3))
    path = post_assignment(lecturer)
    submission_id = submit_algorithm(author, path, {"population": 20})["id"]
    routes = [route for route in ROUTES if "{assignment_id}" in route]
    owner_routes = {route for route in routes if route.startswith(("PATCH", "DELETE")) or "/results" in route}
    author_routes = {route for route in routes if "{submission_id}" in route}

    def list_permitted_routes(client):
        permitted_routes = set()
        for route in routes:
            method, template = route.split()
            url = template.format(assignment_id=path.rpartition("/")[2], submission_id=submission_id)
            if client.request(method, url).status_code in (200, 204, 422):
                permitted_routes.add(route)
        return permitted_routes

    assert list_permitted_routes(ApiClient(server)) == set()
    assert list_permitted_routes(other) == set(routes) - owner_routes - author_routes
    assert list_permitted_routes(author) == set(routes) - owner_routes
    assert list_permitted_routes(lecturer) == set(routes)
