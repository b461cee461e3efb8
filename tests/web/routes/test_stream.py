import json

import pytest
from websockets.exceptions import ConnectionClosedError

CONFIG = {"problem": {"kind": "onemax", "length": 300}, "algorithm": {"population": 20}, "seed": 2}


def assemble_curve(messages):
    best = []
    for message in messages:
        if message["type"] == "history":
            assert message["start"] <= len(best), "a gap"
            best[message["start"] :] = message["high"]["best"]
            width = message["width"]
    return best, width


def test_stream_starts_with_scene_and_ends_with_frame_and_status(server):
    path = server.submit_run(CONFIG | {"stop": {"generations": 30_000}})
    messages = server.collect_stream_messages(path)
    assert messages[0]["type"] == "scene"
    assert messages[-1]["run"]["status"] == "finished"
    assert [m["generation"] for m in messages if m["type"] == "frame"][-1] == 30_000
    best, width = assemble_curve(messages)
    stored = server.get(f"{path}/history")["best"]
    assert len(best) <= 2048
    assert best == [max(stored[start : start + width]) for start in range(0, len(stored), width)]


def test_late_subscriber_gets_full_curve_and_last_frame(server):
    path = server.submit_run(CONFIG | {"stop": {"generations": 50}})
    run = server.wait_until_inactive(path)
    messages = server.collect_stream_messages(path)
    (frame,) = (message for message in messages if message["type"] == "frame")
    assert (frame["generation"], frame["best"]["value"]) == (50, run["best"]["value"])
    assert assemble_curve(messages) == (server.get(f"{path}/history")["best"], 1)
    assert messages[-1]["type"] == "status"


def test_each_step_sends_frame_and_subscriber_can_reconnect(server):
    path = server.submit_run(CONFIG | {"paused": True})
    for first in (0, 3):
        with server.connect_stream(path) as socket:
            frames = (m["generation"] for m in map(json.loads, socket) if m["type"] == "frame")
            assert next(frames) == first
            for generation in range(first + 1, first + 4):
                server.request_json("POST", f"{path}/step")
                assert next(frames) == generation


def test_unknown_run_closes_with_4404(server):
    with pytest.raises(ConnectionClosedError, match="4404"):
        server.collect_stream_messages("/api/runs/nothing")
