"""Which rejected requests are logged."""

import re

from tests.support.api_client import create_member_client
from tests.support.server import Server

RUN_CONFIG = {"problem": {"kind": "onemax", "length": 100}, "algorithm": {"population": 50}}


def get_log_entries(server, client):
    user_id = client.request_json("GET", "/api/me")["id"]
    lines = server.log_path.read_text().splitlines()
    return [line.partition("Refused ")[2] for line in lines if "Refused" in line and user_id in line]


def test_limits_are_logged_by_error_type_and_not_by_message(tmp_path):
    with Server(tmp_path / "data", workers=1, max_body_bytes=2000) as server:
        client, blocked_client = (
            create_member_client(server, genes=1000),
            create_member_client(server, active_runs=0),
        )
        assert client.post("/api/runs", json=RUN_CONFIG | {"your quota (EVOSCOPE_": 1}).status_code == 422
        assert get_log_entries(server, client) == []

        client.post("/api/runs", json=RUN_CONFIG)
        client.post("/api/experiments", json={"variants": {"large": RUN_CONFIG}})
        client.post("/api/runs", content=b" " * 2001)
        blocked_client.post("/api/runs", json=RUN_CONFIG)
        entries = get_log_entries(server, client) + get_log_entries(server, blocked_client)
    assert [re.search(r"POST (\S+) .* with (\d+): .", entry).groups() for entry in entries] == [
        ("/api/runs", "422"),
        ("/api/experiments", "422"),
        ("/api/runs", "413"),
        ("/api/runs", "429"),
    ]
