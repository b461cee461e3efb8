"""SQL queries for activities (a room's polls and races) and their replies. Each runs inside one transaction."""

from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any, Literal

import orjson

from app.core.problem import Json

ActivityKind = Literal["poll", "prediction", "race"]


@dataclass(frozen=True)
class Activity:
    topic: str  # The poll's or race's id.
    kind: ActivityKind
    definition: Json  # Empty if schema 1 stored only the replies.
    correct_options: list[int] | None = None


def save_activity(db: Connection, code: str, activity: Activity) -> None:
    """Insert or update `activity` in room `code`. Reopening a revealed poll keeps its stored `correct_options`."""
    correct_options = None if activity.correct_options is None else orjson.dumps(activity.correct_options)
    db.execute(
        "INSERT INTO activities (room, topic, kind, definition, correct_options) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (room, topic) DO UPDATE SET kind = excluded.kind, definition = excluded.definition, "
        "correct_options = coalesce(excluded.correct_options, correct_options)",
        (code, activity.topic, activity.kind, orjson.dumps(activity.definition), correct_options),
    )


def load_activities(db: Connection, code: str) -> list[tuple[int, str, Activity, dict[str, Any]]]:
    """Return the number, opening time, activity and replies of each activity in room `code`, oldest first."""
    rows = db.execute(
        "SELECT number, opened, topic, kind, definition, correct_options FROM activities "
        "WHERE room = ? ORDER BY number",
        (code,),
    ).fetchall()
    return [
        (
            number,
            opened,
            Activity(topic, kind, orjson.loads(definition), orjson.loads(correct_options or "null")),
            load_replies(db, code, topic),
        )
        for number, opened, topic, kind, definition, correct_options in rows
    ]


def find_topic(db: Connection, code: str, number: int) -> str | None:
    row = db.execute("SELECT topic FROM activities WHERE room = ? AND number = ?", (code, number)).fetchone()
    return str(row[0]) if row else None


def delete_activity(db: Connection, code: str, topic: str) -> None:
    for table in ("replies", "activities"):
        db.execute(f"DELETE FROM {table} WHERE room = ? AND topic = ?", (code, topic))


def save_reply(db: Connection, code: str, topic: str, guest_id: str, reply: object) -> None:
    """Store `reply`, a poll answer or race entry of `guest_id`. `topic` is the poll's or race's id."""
    db.execute(
        "INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?)", (code, topic, guest_id, orjson.dumps(reply))
    )


def save_answer(db: Connection, code: str, topic: str, guest_id: str, picks: list[int]) -> None:
    """Store `picks` of `guest_id`. If poll `topic` was revealed and reopened, first archive the revealed round."""
    archived = db.execute(
        "UPDATE activities SET topic = topic || '-' || number "
        "WHERE room = ? AND topic = ? AND correct_options IS NOT NULL RETURNING topic, kind, definition",
        (code, topic),
    ).fetchall()
    for archived_topic, kind, definition in archived:
        db.execute(
            "INSERT INTO replies SELECT room, ?, guest, json FROM replies "
            "WHERE room = ? AND topic = ? ORDER BY rowid",
            (archived_topic, code, topic),
        )
        save_activity(db, code, Activity(topic, kind, orjson.loads(definition)))
    save_reply(db, code, topic, guest_id, picks)


def load_replies(db: Connection, code: str, topic: str) -> dict[str, Any]:
    rows = db.execute(
        "SELECT guest, json FROM replies WHERE room = ? AND topic = ? ORDER BY rowid", (code, topic)
    )
    return {guest_id: orjson.loads(reply) for guest_id, reply in rows}
