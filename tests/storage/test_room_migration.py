import json
import sqlite3
import time
from contextlib import closing

from app.rooms.poll import Poll, Question
from app.storage.database import MIGRATIONS
from tests.support.server import Server

QUESTION = Question(question="Will it improve?", options=["Yes", "No"])
ENTRY = {"guest": "a", "nickname": "round", "value": 14.0, "text": "14 units", "removed": False}


def write_schema_1_room(db, code, touched):
    state = {
        "rules": {},
        "showing": {"title": "A step", "run": "0" * 12},
        "poll": {"question": QUESTION.model_dump(), "right": [0]},
        "race": ["current race", "hash"],
        "touched": touched,
        "turn": 3,
    }
    db.execute("INSERT INTO rooms VALUES (?, 'host', ?)", (code, json.dumps(state).encode()))
    replies = {"earlier poll": [2], "earlier race": ENTRY, Poll(QUESTION).id: [1], "current race": ENTRY}
    rows = [(code, topic, json.dumps(reply).encode()) for topic, reply in replies.items()]
    db.executemany("INSERT INTO replies VALUES (?, ?, 'a', ?)", rows)


def test_open_and_expired_rooms_of_schema_1_keep_every_reply(tmp_path):
    (tmp_path / "data").mkdir()
    with closing(sqlite3.connect(tmp_path / "data/runs.sqlite")) as db, db:
        db.executescript(f"{MIGRATIONS[0]}; PRAGMA user_version = 1;")
        write_schema_1_room(db, "AAA-AAA-AAA", time.time())
        write_schema_1_room(db, "BBB-BBB-BBB", 1_000_000_000.5)

    with Server(tmp_path / "data", workers=1) as server:
        (room,) = server.get("/api/rooms")["items"]
        assert (room["poll"]["tally"], room["suspended_race"]["entries"]) == ([0, 1], 1)
        assert (room["showing"]["title"], room["showing"]["run"]) == ("A step", None)
        for code in ("AAA-AAA-AAA", "BBB-BBB-BBB"):
            results = server.get(f"/api/rooms/{code}/results")
            earlier_poll, earlier_race, poll, race = results["activities"]
            assert earlier_poll["tally"] == [0, 0, 1]
            assert (poll["question"], poll["tally"], poll["right"]) == ("Will it improve?", [0, 1], [0])
            assert [each["entries"][0]["nickname"] for each in (earlier_race, race)] == ["round"] * 2
        assert results["opened"] == "2001-09-09T01:46:40+00:00"
        assert results["closed"]
    assert "Traceback" not in server.log_path.read_text()
