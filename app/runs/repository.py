"""SQL queries for runs. Each function runs inside one `Database.run_transaction`."""

import io
from collections.abc import Sequence
from dataclasses import fields
from sqlite3 import Connection
from typing import Any

import numpy as np
import orjson

from app.accounts.users import User, save_time_usage
from app.analysis.statistics import Records, concatenate_records
from app.core.state import State
from app.engine.serialization import encode_json
from app.runs.checkpoint_repository import add_checkpoints
from app.runs.models import Run, Status, Summary

_SMALL_CHUNK_BYTES = 16_000  # A paced run adds a generation at a time, so small chunks are extended.
_CHUNK_GENERATIONS = 4096
_DELETE_BATCH_BYTES = 8 * 2**20
# The tables that grow with a run, each with its sequence column and its blob column.
_RUN_DATA_TABLES = (
    ("history", "first", "records"),
    ("evaluations", "number", "results"),
    ("checkpoints", "generation", "state"),
    ("snapshots", "generation", "state"),
)
_STORED_JOBS_QUERY = (
    "(SELECT owner, 1 AS worth FROM runs WHERE NOT scratch "
    "UNION ALL SELECT owner, runs_worth FROM experiments)"
)


def add_run(db: Connection, run: Run, scratch: bool = False) -> None:
    db.execute("INSERT OR IGNORE INTO problems VALUES (?, ?)", (run.problem_hash, run.problem))
    db.execute(
        "INSERT INTO runs (scratch, problem, owner, kind, status, folded_name, summary, settings, champion, id) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (scratch, run.problem_hash, run.owner, run.kind, *_to_row(run)),
    )


def save_run(db: Connection, run: Run) -> None:
    db.execute(
        "UPDATE runs SET status = ?, folded_name = ?, summary = ?, settings = ?, champion = ?, "
        "changed = julianday('now') WHERE id = ? AND status != 'deleted'",
        _to_row(run),
    )


def commit_slice(
    db: Connection,
    run: Run,
    state: State,
    records: Records,
    owner: User,
    snapshots: Sequence[tuple[State, float]] = (),
) -> None:
    """Store new generations atomically: their `records`, their cost, the `snapshots` among them and the last `state`."""
    save_run(db, run)
    save_time_usage(db, owner)
    if len(records):
        _append_history(db, run.id, records)
        add_checkpoints(db, run, state, snapshots)


def publish_run(db: Connection, run: Run) -> None:
    """Turn the staged `run` into an ordinary one."""
    save_run(db, run)
    db.execute("UPDATE runs SET scratch = 0 WHERE id = ?", (run.id,))


def load_run(db: Connection, run_id: str) -> Run | None:
    row = db.execute(
        "SELECT summary, settings, champion, json, hash FROM runs JOIN problems ON hash = problem "
        "WHERE id = ? AND status != 'deleted'",
        (run_id,),
    ).fetchone()
    if row is None:
        return None
    return Run(
        **orjson.loads(row[0]), **orjson.loads(row[1]), champion=row[2], problem=row[3], problem_hash=row[4]
    )


def list_runs(
    db: Connection,
    owner: str | None,
    status: Status | None,
    kind: str | None,
    search_text: str,
    before: int | None,
    limit: int,
) -> tuple[list[Summary], int | None]:
    """Return up to `limit` matching runs, newest first, and the next page's `before` cursor."""
    rows = db.execute(
        "SELECT number, summary FROM runs WHERE status = coalesce(?, status) AND kind = coalesce(?, kind) "
        "AND NOT scratch AND owner = coalesce(?, owner) AND instr(folded_name, ?) AND number < ? "
        "ORDER BY number DESC LIMIT ?",
        (status, kind, owner, search_text.casefold(), before or 2**62, limit + 1),
    ).fetchall()
    next_cursor = rows[limit - 1][0] if len(rows) > limit else None
    return [Summary(**orjson.loads(summary)) for _, summary in rows[:limit]], next_cursor


def count_stored_runs(db: Connection, owner: str) -> int:
    return int(
        db.execute(f"SELECT total(worth) FROM {_STORED_JOBS_QUERY} WHERE owner = ?", (owner,)).fetchone()[0]
    )


def count_stored_runs_by_owner(db: Connection) -> dict[str, int]:
    """Return the stored-run count by owner id, including the run equivalents of experiments."""
    return dict(db.execute(f"SELECT owner, sum(worth) FROM {_STORED_JOBS_QUERY} GROUP BY owner"))


def list_active_ids(db: Connection) -> list[str]:
    return [row[0] for row in db.execute("SELECT id FROM runs WHERE status IN ('queued', 'running')")]


def delete_scratch_runs(db: Connection, kept_ids: list[str]) -> list[str]:
    rows = db.execute(
        "DELETE FROM runs WHERE scratch "
        "AND (status = 'deleted' OR id NOT IN (SELECT value FROM json_each(?))) RETURNING problem",
        (orjson.dumps(kept_ids).decode(),),
    ).fetchall()
    delete_unused_problems(db, [problem_hash for (problem_hash,) in rows])
    return [run_id for (run_id,) in db.execute("SELECT id FROM runs WHERE scratch ORDER BY number")]


def delete_run(db: Connection, run: Run) -> bool:
    """Delete `run` with up to `_DELETE_BATCH_BYTES` of its data. Return False if another call must continue.

    The first call makes the run unreachable. As a scratch run, any remainder is deleted at the next start.
    """
    remaining_bytes = _DELETE_BATCH_BYTES
    for table, sequence_column, blob_column in _RUN_DATA_TABLES:
        # Newest first: the vacuum would otherwise move those pages just before they are deleted.
        rows = db.execute(
            f"SELECT rowid, length({blob_column}) FROM {table} WHERE run = ? ORDER BY {sequence_column} DESC",
            (run.id,),
        ).fetchall()
        for row_id, byte_count in rows:
            if remaining_bytes <= 0:
                db.execute("UPDATE runs SET scratch = 1, status = 'deleted' WHERE id = ?", (run.id,))
                db.execute("DELETE FROM idempotency_keys WHERE run = ?", (run.id,))
                return False
            db.execute(f"DELETE FROM {table} WHERE rowid = ?", (row_id,))
            remaining_bytes -= byte_count
    db.execute("DELETE FROM runs WHERE id = ?", (run.id,))
    delete_unused_problems(db, [run.problem_hash])
    return True


def delete_unused_problems(db: Connection, hashes: list[str]) -> None:
    """Delete the problem instances in `hashes` that no run or experiment references."""
    db.executemany(
        "DELETE FROM problems WHERE hash = ? AND NOT EXISTS (SELECT 1 FROM runs WHERE problem = hash) "
        "AND NOT EXISTS (SELECT 1 FROM variants WHERE problem = hash)",
        zip(hashes),
    )


def load_history(db: Connection, run_id: str, start: int, stop: int) -> Records | None:
    """Return up to 32 chunks of the records from generation `start` up to `stop`, or None if there are none."""
    chunks: list[Records] = []
    rows = db.execute(
        "SELECT records FROM history WHERE run = :run AND first < :stop AND first >= "
        "(SELECT max(first) FROM history WHERE run = :run AND first <= :start) ORDER BY first LIMIT 32",
        {"run": run_id, "start": start, "stop": stop},
    )
    for (data,) in rows:
        chunk = np.load(io.BytesIO(data))
        chunks.append(chunk[(chunk["generation"] >= start) & (chunk["generation"] < stop)])
    return concatenate_records(chunks) if any(map(len, chunks)) else None


def _to_row(run: Run) -> tuple[Any, ...]:
    summary = encode_json({field.name: getattr(run, field.name) for field in fields(Summary)})
    settings = encode_json({"config": run.config, "current": run.current})
    return run.status, (run.name or "").casefold(), summary, settings, run.champion, run.id


def _append_history(db: Connection, run_id: str, records: Records) -> None:
    last_chunk = db.execute(
        "SELECT CASE WHEN length(records) < ? THEN records END FROM history WHERE run = ? "
        "ORDER BY first DESC LIMIT 1",
        (_SMALL_CHUNK_BYTES, run_id),
    ).fetchone()
    if last_chunk and last_chunk[0]:
        records = concatenate_records([np.load(io.BytesIO(last_chunk[0])), records])
    write_history(db, run_id, records)


def write_history(db: Connection, run_id: str, records: Records) -> None:
    """Store `records` in chunks of bounded size. A chunk that starts at the same generation is replaced."""
    for start in range(0, len(records), _CHUNK_GENERATIONS):
        chunk, buffer = records[start : start + _CHUNK_GENERATIONS], io.BytesIO()
        np.save(buffer, chunk)
        row = run_id, int(chunk["generation"][0]), buffer.getvalue()
        db.execute("INSERT OR REPLACE INTO history VALUES (?, ?, ?)", row)
