"""SQL queries for the stored states of runs. Each function runs inside one `Database.run_transaction`.

The table `checkpoints` holds states that this store's server computed. The table `snapshots` holds those of an
imported run, which are rendered and listed but never advanced: auxiliary state holds indices that no importer
could check.
"""

from collections.abc import Sequence
from sqlite3 import Connection

from app.core.state import State
from app.engine import checkpoints
from app.engine.snapshot_schedule import get_snapshot_interval
from app.runs.models import Run

_MIN_SPACING_SECONDS = 0.08
_MAX_BYTES, _MAX_COUNT = 16 * 2**20, 2000  # For each run, besides its newest state.


def add_checkpoints(
    db: Connection, run: Run, state: State, snapshots: Sequence[tuple[State, float]] = ()
) -> None:
    """Store `run`'s newest `state` and the `snapshots` before it, and delete what the run no longer needs.

    Snapshots are evenly spread over the generations. The rest of the byte budget goes to checkpoints spaced by
    computing time, which keep seeking quick.
    """
    if run.is_external:  # Its generations cannot be recomputed, so every one is kept.
        add_checkpoint(db, run.id, state, run.seconds)
        return
    interval = get_snapshot_interval(state)
    for snapshot, seconds in snapshots:
        if snapshot.generation % interval == 0:
            add_checkpoint(db, run.id, snapshot, seconds)
    rows = db.execute(
        "SELECT generation, seconds, length(state) FROM checkpoints WHERE run = ? AND generation < ? ORDER BY 1",
        (run.id, state.generation),
    ).fetchall()
    db.executemany(
        "DELETE FROM checkpoints WHERE run = ? AND generation = ?",
        [(run.id, generation) for generation in _select_expired_generations(rows, run, interval)],
    )
    add_checkpoint(db, run.id, state, run.seconds)


def add_checkpoint(db: Connection, run_id: str, state: State, seconds: float) -> None:
    """Store `state`, which this server computed, unless it is stored already or the run has been deleted."""
    db.execute(
        "INSERT OR IGNORE INTO checkpoints SELECT id, ?, ?, ? FROM runs WHERE id = ?",
        (state.generation, seconds, checkpoints.to_bytes(state), run_id),
    )


def add_imported_snapshot(db: Connection, run_id: str, state: State, seconds: float) -> None:
    row = run_id, state.generation, seconds, checkpoints.to_bytes(state)
    db.execute("INSERT INTO snapshots VALUES (?, ?, ?, ?)", row)


def copy_stored_state(db: Connection, source_id: str, target_id: str, generation: int) -> None:
    """Copy the checkpoint and the imported snapshot of `generation`, where they exist, to the run `target_id`."""
    for table in ("checkpoints", "snapshots"):
        db.execute(
            f"INSERT INTO {table} SELECT ?, generation, seconds, state FROM {table} WHERE run = ? AND generation = ?",
            (target_id, source_id, generation),
        )


def load_checkpoint(db: Connection, run_id: str, generation: int) -> State | None:
    """Return the latest checkpoint at or before `generation`."""
    row = db.execute(
        "SELECT state FROM checkpoints WHERE run = ? AND generation <= ? ORDER BY generation DESC LIMIT 1",
        (run_id, generation),
    ).fetchone()
    return None if row is None else checkpoints.from_bytes(row[0])


def load_stored_state(db: Connection, run_id: str, generation: int) -> State | None:
    """Return the checkpoint of exactly `generation`, or else its imported snapshot."""
    for table in ("checkpoints", "snapshots"):
        query = f"SELECT state FROM {table} WHERE run = ? AND generation = ?"
        if row := db.execute(query, (run_id, generation)).fetchone():
            return checkpoints.from_bytes(row[0])
    return None


def find_checkpoint(db: Connection, run_id: str, generation: int) -> int:
    """Return the generation of the latest checkpoint at or before `generation`, or -1."""
    query = "SELECT coalesce(max(generation), -1) FROM checkpoints WHERE run = ? AND generation <= ?"
    return int(db.execute(query, (run_id, generation)).fetchone()[0])


def list_stored_times(db: Connection, run_id: str) -> dict[int, float]:
    """Return the computing time up to each generation that has a checkpoint or an imported snapshot, in order."""
    query = "SELECT generation, seconds FROM {} WHERE run = :run"
    union_query = f"{query.format('snapshots')} UNION ALL {query.format('checkpoints')} ORDER BY 1"
    return dict(db.execute(union_query, {"run": run_id}))


def _select_expired_generations(rows: list[tuple[int, float, int]], run: Run, interval: int) -> list[int]:
    """Return the generations to delete. `rows` holds each checkpoint's generation, seconds and size, in order."""
    # A new engine cannot recompute the state that it started from.
    engine_boundaries = {change["start"] - 1 for change in run.engine_changes}
    snapshots = {g: size for g, _, size in rows if g % interval == 0 or g in engine_boundaries}
    free_bytes = _MAX_BYTES - sum(snapshots.values())
    mean_size = sum(size for _, _, size in rows) / len(rows) if rows else 1
    capacity = min(max(free_bytes // mean_size, 1), _MAX_COUNT)
    spacing = max(_MIN_SPACING_SECONDS, run.seconds / capacity)
    expired_generations, last_kept_seconds = [], -spacing
    for generation, seconds, size in rows:
        if generation in snapshots:
            continue
        if seconds - last_kept_seconds < spacing or size > free_bytes:
            expired_generations.append(generation)
        else:
            last_kept_seconds, free_bytes = seconds, free_bytes - size
    return expired_generations
