"""SQL queries for the evaluation logs of runs. Each function runs inside one `Database.run_transaction`."""

from sqlite3 import Connection

ROW_BYTES = 64  # The approximate size of a row besides its chunk.


def add_chunks(db: Connection, run_id: str, chunks: dict[int, bytes], genome_seconds: float) -> None:
    """Store `chunks` by number, with the mean time for a genome, unless the run has been deleted."""
    db.executemany(
        "INSERT OR REPLACE INTO evaluations SELECT id, ?, ?, ? FROM runs WHERE id = ?",
        [(number, genome_seconds, chunk, run_id) for number, chunk in chunks.items()],
    )


def load_chunks(db: Connection, run_id: str, start: int) -> dict[int, bytes]:
    """Return the chunks after the number `start`, in order."""
    query = "SELECT number, results FROM evaluations WHERE run = ? AND number > ? ORDER BY number"
    return dict(db.execute(query, (run_id, start)))


def load_summary(db: Connection, run_id: str) -> tuple[int, float | None, int]:
    """Return the last chunk's number and time for a genome, and the size of all chunks."""
    query = "SELECT max(number), genome_seconds, total(length(results) + ?) FROM evaluations WHERE run = ?"
    last_number, genome_seconds, byte_count = db.execute(query, (ROW_BYTES, run_id)).fetchone()
    return last_number or 0, genome_seconds, int(byte_count)


def delete_oldest_chunks(db: Connection, run_id: str, max_bytes: int) -> int:
    """Delete the oldest chunks until at most `max_bytes` remain, and return how many bytes do."""
    db.execute(
        "DELETE FROM evaluations WHERE run = :run AND number IN (SELECT number FROM (SELECT number, "
        "sum(length(results) + :row) OVER (ORDER BY number DESC) AS size FROM evaluations WHERE run = :run) "
        "WHERE size > :max)",
        {"run": run_id, "row": ROW_BYTES, "max": max_bytes},
    )
    return load_summary(db, run_id)[2]


def copy_chunks(db: Connection, source_id: str, target_id: str) -> None:
    query = "INSERT INTO evaluations SELECT ?, number, genome_seconds, results FROM evaluations WHERE run = ?"
    db.execute(query, (target_id, source_id))
