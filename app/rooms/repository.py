"""SQL queries for rooms. Each function runs inside one `Database.run_transaction`."""

from sqlite3 import Connection

import orjson

from app.core.problem import Json
from app.rooms.activities import Activity, save_activity

_NOW = "strftime('%Y-%m-%dT%H:%M:%S+00:00', 'now')"


def save_room(db: Connection, code: str, owner: str, state: Json, activities: list[Activity]) -> None:
    db.execute(
        f"INSERT INTO rooms (code, owner, state, opened) VALUES (?, ?, ?, {_NOW}) "
        "ON CONFLICT (code) DO UPDATE SET state = excluded.state",
        (code, owner, orjson.dumps(state)),
    )
    for activity in activities:
        save_activity(db, code, activity)


def load_open_rooms(db: Connection) -> list[tuple[str, str, Json]]:
    rows = db.execute("SELECT code, owner, state FROM rooms WHERE closed IS NULL ORDER BY rowid")
    return [(code, owner, orjson.loads(state)) for code, owner, state in rows]


def close_room(db: Connection, code: str, activities: list[Activity]) -> None:
    """Close room `code`, and store the final state of its `activities`. Only its results remain."""
    for activity in activities:
        save_activity(db, code, activity)
    db.execute(f"UPDATE rooms SET closed = {_NOW}, state = '{{}}' WHERE code = ?", (code,))
    db.execute("DELETE FROM guests WHERE room = ?", (code,))
    delete_room_if_empty(db, code)


def delete_room_if_empty(db: Connection, code: str) -> None:
    db.execute(
        "DELETE FROM rooms WHERE code = ? AND closed IS NOT NULL "
        "AND NOT EXISTS (SELECT * FROM activities WHERE room = code)",
        (code,),
    )


def delete_room(db: Connection, code: str) -> None:
    db.execute("DELETE FROM rooms WHERE code = ?", (code,))


def list_summaries(db: Connection, owner: str | None, code: str | None = None) -> list[Json]:
    """Summarize the open and closed rooms, newest first. `owner` and `code` filter them unless None."""
    cursor = db.execute(
        """
        SELECT code, owner, opened, closed,
            (SELECT count(*) FROM activities WHERE room = code AND kind != 'race') AS polls,
            (SELECT count(*) FROM activities WHERE room = code AND kind = 'race') AS races,
            (SELECT count(DISTINCT guest) FROM replies WHERE room = code) AS participants,
            (SELECT coalesce(CAST(definition AS TEXT) ->> 'question', CAST(definition AS TEXT) ->> 'title')
                FROM activities WHERE room = code ORDER BY number LIMIT 1) AS first_question
        FROM rooms WHERE owner = coalesce(?, owner) AND code = coalesce(?, code) ORDER BY rowid DESC
        """,
        (owner, code),
    )
    columns = [column for column, *_ in cursor.description]
    return [dict(zip(columns, row, strict=True)) for row in cursor]


def add_guest(db: Connection, code: str, guest_id: str) -> None:
    db.execute("INSERT INTO guests VALUES (?, ?)", (code, guest_id))


def list_guest_ids(db: Connection, code: str) -> list[str]:
    return [guest_id for (guest_id,) in db.execute("SELECT person FROM guests WHERE room = ?", (code,))]


def list_run_ids(db: Connection, owners: list[str]) -> list[str]:
    query = "SELECT id FROM runs WHERE owner = ?"
    return [run_id for owner in owners for (run_id,) in db.execute(query, (owner,))]
