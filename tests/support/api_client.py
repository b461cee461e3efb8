"""Presenters and guests for tests, each with their own cookies."""

import json

import httpx
from websockets.sync.client import connect

from tests.support.response_validation import ValidatingConnection, validate_response
from tests.support.server import TIMEOUT_SECONDS

SQUARE_TSP_CONFIG = {
    "problem": {"kind": "tsp", "points": [[0, 0], [3, 0], [3, 4], [0, 4]]},
    "seed": 1,
    "paused": True,
}
PAUSED_ONEMAX_CONFIG = {
    "problem": {"kind": "onemax"},
    "algorithm": {"population": 20},
    "seed": 1,
    "stop": {},
    "paused": True,
}
POLL_REQUEST = {"question": "Will it?", "options": ["Yes", "No", "Maybe"]}


class ApiClient(httpx.Client):
    """A client that is anonymous unless it has a token or joins a room."""

    def __init__(self, server, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(
            base_url=server.url, headers=headers, timeout=TIMEOUT_SECONDS, trust_env=False, verify=False
        )
        self.event_hooks["response"].append(validate_response)

    def request_json(self, method, path, body=None):
        response = self.request(method, path, json=body)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def connect_websocket(self, path):
        request_headers = self.build_request("GET", path).headers
        headers = {
            name: request_headers[name] for name in ("authorization", "cookie") if name in request_headers
        }
        return connect(
            f"ws://127.0.0.1:{self.base_url.port}{path}",
            additional_headers=headers,
            proxy=None,
            create_connection=ValidatingConnection,
        )


def create_host_client(server):
    return ApiClient(server, server.key)


def create_member_client(server, **quota):
    (issued_token,) = server.request_json("POST", "/api/tokens", {"names": ["A colleague"], "quota": quota})[
        "items"
    ]
    return ApiClient(server, issued_token["token"])


def create_guest_client(server, room_path):
    client = ApiClient(server)
    client.request_json("POST", "/api/join", {"code": room_path.rpartition("/")[2]})
    return client


def open_room(presenter, **room_settings):
    """Open a room as `presenter`, and return its API path."""
    return f"/api/rooms/{presenter.request_json('POST', '/api/rooms', room_settings)['code']}"


def present_run(presenter, room_path, config):
    """Start a run with `config`, display it in the room at `room_path`, and return its id."""
    run_id = presenter.request_json("POST", "/api/runs", config)["id"]
    presenter.request_json("PUT", f"{room_path}/showing", {"run": run_id})
    return run_id


def receive_until(socket, predicate):
    """Return the first message from `socket` that satisfies `predicate`."""
    while not predicate(message := json.loads(socket.recv(TIMEOUT_SECONDS))):
        pass
    return message
