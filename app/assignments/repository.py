"""SQL queries for assignments and submissions. Each function runs inside one `Database.run_transaction`."""

from dataclasses import fields
from sqlite3 import Connection

import orjson

from app.accounts.users import User, save_time_usage
from app.assignments.models import Assignment, Submission, SubmissionSummary, TrialScore
from app.core.errors import FieldValidationError
from app.engine.serialization import encode_json
from app.runs.idempotency import IdempotencyKey
from app.runs.models import UnknownRunError

ASSIGNMENT_NOT_FOUND_MESSAGE = "There is no assignment with this id."
_SUMMARY_FIELDS = [field.name for field in fields(SubmissionSummary)]
_SUMMARY_COLUMNS = ", ".join(_SUMMARY_FIELDS)
_BATCH_OVERHEAD_BYTES = 64


def add_assignment(db: Connection, assignment: Assignment, problem: bytes) -> None:
    db.execute(
        "INSERT INTO assignments (id, owner, json, problem) VALUES (?, ?, ?, ?)",
        (assignment.id, assignment.owner, encode_json(assignment), problem),
    )


def save_assignment(db: Connection, assignment: Assignment) -> None:
    db.execute("UPDATE assignments SET json = ? WHERE id = ?", (encode_json(assignment), assignment.id))


def delete_assignment(db: Connection, assignment_id: str) -> None:
    db.execute("DELETE FROM assignments WHERE id = ?", (assignment_id,))


def count_assignments(db: Connection, owner: str) -> int:
    return int(db.execute("SELECT count(*) FROM assignments WHERE owner = ?", (owner,)).fetchone()[0])


def load_assignment(
    db: Connection, assignment_id: str
) -> tuple[Assignment, bytes, list[SubmissionSummary]] | None:
    """Return the assignment `assignment_id`, its problem, and its submissions from oldest to newest."""
    row = db.execute("SELECT json, problem FROM assignments WHERE id = ?", (assignment_id,)).fetchone()
    if row is None:
        return None
    rows = db.execute(
        f"SELECT {_SUMMARY_COLUMNS} FROM submissions WHERE assignment = ? ORDER BY number", (assignment_id,)
    )
    summaries = [
        SubmissionSummary(submission_id, student, nickname, created, bool(is_external), status, score)
        for submission_id, student, nickname, created, is_external, status, score in rows
    ]
    return Assignment(**orjson.loads(row[0])), row[1], summaries


def list_assignments(
    db: Connection, user: User, before: int | None, limit: int
) -> tuple[list[Assignment], int | None]:
    """Return up to `limit` assignments for `user`, newest first, and the next page's `before` cursor.

    The host gets all. Others get their own, the host's, and those to which they have submitted.
    """
    rows = db.execute(
        "SELECT number, json FROM assignments WHERE number < :before AND (:is_host OR owner IN ('host', :user) "
        "OR id IN (SELECT assignment FROM submissions WHERE student = :user)) ORDER BY number DESC LIMIT :limit",
        {"before": before or 2**62, "is_host": user.role == "host", "user": user.id, "limit": limit + 1},
    ).fetchall()
    next_cursor = rows[limit - 1][0] if len(rows) > limit else None
    return [Assignment(**orjson.loads(document)) for _, document in rows[:limit]], next_cursor


def add_submission(
    db: Connection, assignment_id: str, submission: Submission, key: IdempotencyKey | None
) -> None:
    cursor = db.execute(
        f"INSERT INTO submissions (assignment, idempotency_key, request_hash, json, {_SUMMARY_COLUMNS}) "
        f"SELECT id, ?, ?, ?{', ?' * len(_SUMMARY_FIELDS)} FROM assignments WHERE id = ?",
        (
            key and key.value,
            key and key.request_hash,
            encode_json(submission),
            *(getattr(submission, name) for name in _SUMMARY_FIELDS),
            assignment_id,
        ),
    )
    if not cursor.rowcount:
        raise UnknownRunError(ASSIGNMENT_NOT_FOUND_MESSAGE)


def find_submission_id(db: Connection, assignment_id: str, key: IdempotencyKey) -> str | None:
    """Return the id of the submission to `assignment_id` that an earlier request with `key` made."""
    row = db.execute(
        "SELECT id, request_hash FROM submissions WHERE assignment = ? AND student = ? AND idempotency_key = ?",
        (assignment_id, key.owner, key.value),
    ).fetchone()
    if row and row[1] != key.request_hash:
        raise FieldValidationError(
            "", f"Idempotency-Key {key.value!r} was already used for a different request"
        )
    return str(row[0]) if row else None


def save_submission(db: Connection, submission: Submission, student: User) -> None:
    """Store `submission`, and the computing time of `student`."""
    cursor = db.execute(
        "UPDATE submissions SET status = ?, score = ?, json = ? WHERE id = ?",
        (submission.status, submission.score, encode_json(submission), submission.id),
    )
    if not cursor.rowcount:
        raise UnknownRunError(ASSIGNMENT_NOT_FOUND_MESSAGE)
    save_time_usage(db, student)


def load_submission(db: Connection, submission_id: str) -> tuple[str, Submission] | None:
    """Return the id of the assignment of `submission_id`, and the submission."""
    row = db.execute("SELECT assignment, json FROM submissions WHERE id = ?", (submission_id,)).fetchone()
    if row is None:
        return None
    document = orjson.loads(row[1])
    return row[0], Submission(**document | {"trials": [TrialScore(**trial) for trial in document["trials"]]})


def list_unmarked_ids(db: Connection) -> list[str]:
    rows = db.execute(
        "SELECT id FROM submissions WHERE status IN ('queued', 'running', 'paused') AND NOT is_external ORDER BY number"
    )
    return [submission_id for (submission_id,) in rows]


def add_batch(
    db: Connection, submission: Submission, student: User, trial_index: int, genomes: bytes
) -> None:
    """Store `genomes` as the latest generation of the trial at `trial_index`, with the updated `submission`."""
    save_submission(db, submission, student)
    db.execute(
        "INSERT INTO submission_batches VALUES (?, ?, ?, ?)",
        (submission.id, trial_index, submission.trials[trial_index].generation, genomes),
    )
    db.execute(
        "UPDATE submissions SET batch_bytes = batch_bytes + ? WHERE id = ?",
        (len(genomes) + _BATCH_OVERHEAD_BYTES, submission.id),
    )


def load_batch(db: Connection, submission_id: str, trial_index: int, generation: int) -> bytes:
    row = db.execute(
        "SELECT genomes FROM submission_batches WHERE submission = ? AND trial = ? AND generation = ?",
        (submission_id, trial_index, generation),
    ).fetchone()
    if row is None:
        raise UnknownRunError(ASSIGNMENT_NOT_FOUND_MESSAGE)
    return bytes(row[0])
