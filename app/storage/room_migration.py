"""The schema migration that keeps a room's polls and races after it closes."""

# Schema 1 has the replies to a room's earlier polls and races, but not their questions. They get an empty definition.
ROOM_RESULTS_MIGRATION = """
    ALTER TABLE rooms ADD COLUMN opened TEXT;
    ALTER TABLE rooms ADD COLUMN closed TEXT;
    UPDATE rooms SET opened = strftime('%Y-%m-%dT%H:%M:%S+00:00', CAST(state AS TEXT) ->> 'touched', 'unixepoch');
    CREATE INDEX rooms_by_owner ON rooms (owner);
    CREATE TABLE activities (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        room TEXT NOT NULL REFERENCES rooms ON DELETE CASCADE,
        topic TEXT NOT NULL,
        kind TEXT NOT NULL,
        definition BLOB NOT NULL,
        correct_options BLOB,
        opened TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%S+00:00', 'now')),
        UNIQUE (room, topic)
    );
    INSERT INTO activities (room, topic, kind, definition, opened)
        SELECT room, topic, iif(json_type(CAST(json AS TEXT)) = 'object', 'race', 'poll'), '{}', opened
        FROM replies JOIN rooms ON code = room GROUP BY room, topic ORDER BY min(replies.rowid);
"""
