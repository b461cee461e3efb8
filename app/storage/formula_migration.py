"""The schema migration that keeps the meaning of formulas stored by release 0.1.0."""

import hashlib
import sqlite3

import orjson

from app.formula.migration import migrate_problem

# A problem is stored under its hash, so a rewritten one needs a new row.
FORMULA_MIGRATION = """
    CREATE TEMP TABLE rewritten AS
        SELECT hash AS old_hash, sha256(new_json) AS new_hash, new_json
        FROM (SELECT hash, migrate_problem(json) AS new_json FROM problems) WHERE new_json IS NOT NULL;
    INSERT OR IGNORE INTO problems SELECT new_hash, new_json FROM rewritten;
    UPDATE runs SET problem = new_hash FROM rewritten WHERE problem = old_hash;
    UPDATE variants
        SET problem = new_hash, json = CAST(replace(CAST(json AS TEXT), old_hash, new_hash) AS BLOB)
        FROM rewritten WHERE problem = old_hash;
    DELETE FROM problems WHERE hash IN (SELECT old_hash FROM rewritten);
    DROP TABLE rewritten;
"""


def register_functions(connection: sqlite3.Connection) -> None:
    """Define on `connection` the SQL functions that `FORMULA_MIGRATION` calls."""
    connection.create_function("migrate_problem", 1, _migrate_document)
    connection.create_function("sha256", 1, lambda document: hashlib.sha256(document).hexdigest())


def _migrate_document(document: bytes) -> bytes | None:
    """Return the migrated JSON `document`, or None if it is unchanged."""
    problem = orjson.loads(document)
    migrated = migrate_problem(problem)
    return None if migrated == problem else orjson.dumps(migrated)
