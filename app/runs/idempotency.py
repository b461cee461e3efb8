"""Idempotency keys, with which a client can repeat a request that starts a run or an experiment."""

from collections.abc import Callable
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any, Literal

from app.core.errors import FieldValidationError

JobType = Literal["run", "experiment"]  # Also the columns that refer to the job.


@dataclass(frozen=True)
class IdempotencyKey:
    owner: str
    value: str
    request_hash: str  # Of the request as it was sent, since resolving a config draws a seed.


def find_job_id(db: Connection, key: IdempotencyKey, job_type: JobType) -> str | None:
    """Return the id of the job that an earlier request with `key` started, unless it has been deleted."""
    query = f"SELECT {job_type}, request_hash FROM idempotency_keys WHERE owner = ? AND key = ?"
    row = db.execute(query, (key.owner, key.value)).fetchone()
    if row is None:
        return None
    if row[0] is None or row[1] != key.request_hash:
        raise FieldValidationError(
            "", f"Idempotency-Key {key.value!r} was already used for a different request"
        )
    return str(row[0])


def add_job(
    db: Connection,
    key: IdempotencyKey | None,
    job_type: JobType,
    job_id: str,
    insert_job: Callable[..., None],
    *args: Any,
) -> None:
    """Call `insert_job(db, *args)`, and store `key` for the job `job_id` in the same transaction."""
    insert_job(db, *args)
    if key:
        db.execute(
            f"INSERT INTO idempotency_keys (owner, key, request_hash, {job_type}) VALUES (?, ?, ?, ?)",
            (key.owner, key.value, key.request_hash, job_id),
        )
