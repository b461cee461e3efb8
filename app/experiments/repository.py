"""SQL queries for experiments. Each function runs inside one `Database.run_transaction`."""

from dataclasses import fields
from operator import attrgetter
from sqlite3 import Connection

import orjson

from app.accounts.quotas import count_run_equivalents
from app.accounts.users import User, save_time_usage
from app.analysis.experiments.trials import Trial, Trials, Variant
from app.core.state import State
from app.engine import checkpoints
from app.engine.serialization import encode_json
from app.experiments.batch import PendingTrial
from app.experiments.models import Setup, Summary
from app.runs.models import Status
from app.runs.repository import delete_unused_problems

TrialCheckpoint = tuple[int, PendingTrial, State]  # Variant index, trial and its latest state.

_FIELDS = [field.name for field in fields(Trial)]
_COLUMNS, _get_cells = ", ".join(_FIELDS), attrgetter(*_FIELDS)
_LOADED_COLUMNS = _COLUMNS.removesuffix(", best")
_SETTING_NAMES = ("measure", "axes", "suite", "configurations", "search")
_EXPERIMENT_NUMBER_QUERY = "(SELECT number FROM experiments WHERE id = ?)"


def add_experiment(db: Connection, summary: Summary, setup: Setup) -> None:
    labels = summary.id, summary.owner, summary.status, summary.study, (summary.name or "").casefold()
    settings = encode_json({name: getattr(setup, name) for name in _SETTING_NAMES})
    number = db.execute(
        "INSERT INTO experiments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, julianday('now'))",
        (*labels, count_run_equivalents(summary.total), encode_json(summary), settings),
    ).lastrowid
    db.executemany("INSERT OR IGNORE INTO problems VALUES (?, ?)", setup.problems.items())
    db.executemany(
        "INSERT INTO variants VALUES (?, ?, ?, ?)",
        [
            (number, index, variant.problem_hash, encode_json(variant))
            for index, variant in enumerate(setup.variants)
        ],
    )


def import_experiment(
    db: Connection, summary: Summary, setup: Setup, trials: list[tuple[int, Trial]]
) -> None:
    """Store `summary`, `setup` and `trials`, each with the index of its variant."""
    add_experiment(db, summary, setup)
    _add_trials(db, summary.id, trials)


def _add_trials(db: Connection, experiment_id: str, trials: list[tuple[int, Trial]]) -> None:
    db.executemany(
        f"INSERT INTO trials (experiment, variant, {_COLUMNS}) VALUES ({_EXPERIMENT_NUMBER_QUERY}, ?{', ?' * len(_FIELDS)})",
        [(experiment_id, variant, *_get_cells(trial)) for variant, trial in trials],
    )


def save_experiment(db: Connection, summary: Summary) -> None:
    db.execute(
        "UPDATE experiments SET status = ?, summary = ?, changed = julianday('now') WHERE id = ?",
        (summary.status, encode_json(summary), summary.id),
    )
    if summary.status in ("cancelled", "failed"):
        delete_unfinished_trials(db, summary.id)


def commit_results(
    db: Connection,
    summary: Summary,
    completed_trials: list[tuple[int, Trial]],
    trial_checkpoints: list[TrialCheckpoint],
    owner: User,
) -> None:
    """Store `summary`, `completed_trials`, `trial_checkpoints` and the usage of `owner` atomically."""
    save_experiment(db, summary)
    save_time_usage(db, owner)
    _add_trials(db, summary.id, completed_trials)
    db.executemany(
        f"INSERT OR REPLACE INTO unfinished_trials VALUES ({_EXPERIMENT_NUMBER_QUERY}, ?, ?, ?, ?, ?, ?)",
        [
            (summary.id, v, t.seed, t.seconds, t.curve, checkpoints.to_bytes(state), t.improvements)
            for v, t, state in trial_checkpoints
        ],
    )
    db.executemany(
        f"DELETE FROM unfinished_trials WHERE experiment = {_EXPERIMENT_NUMBER_QUERY} AND variant = ? AND seed = ?",
        [(summary.id, variant, trial.seed) for variant, trial in completed_trials],
    )


def load_experiment(db: Connection, experiment_id: str) -> tuple[Summary, Setup, Trials] | None:
    row = db.execute(
        "SELECT number, summary, settings FROM experiments WHERE id = ?", (experiment_id,)
    ).fetchone()
    if row is None:
        return None
    number, summary, settings = row
    variant_rows = db.execute("SELECT json FROM variants WHERE experiment = ? ORDER BY variant", (number,))
    variants = [Variant(**orjson.loads(document)) for (document,) in variant_rows]
    problems = db.execute(
        "SELECT hash, json FROM problems WHERE hash IN (SELECT problem FROM variants WHERE experiment = ?)",
        (number,),
    )
    setup = Setup(**orjson.loads(settings), variants=variants, problems=dict(problems))
    trials: Trials = [{} for _ in variants]
    for variant, *cells in db.execute(
        f"SELECT variant, {_LOADED_COLUMNS} FROM trials WHERE experiment = ?", (number,)
    ):
        trial = Trial(*cells)
        trials[variant][trial.seed] = trial
    return Summary(**orjson.loads(summary)), setup, trials


def load_trials(db: Connection, experiment_id: str, variant: int, seeds: list[int]) -> list[Trial]:
    """Return the trials of `variant` with `seeds`, each with its `best`."""
    rows = db.execute(
        f"SELECT {_COLUMNS} FROM trials WHERE experiment = {_EXPERIMENT_NUMBER_QUERY} AND variant = ? "
        "AND seed IN (SELECT value FROM json_each(?)) ORDER BY seed",
        (experiment_id, variant, encode_json(seeds).decode()),
    )
    return [Trial(*cells) for cells in rows]


def load_unfinished_trials(db: Connection, experiment_id: str) -> list[TrialCheckpoint]:
    rows = db.execute(
        f"SELECT variant, seed, seconds, curve, improvements, state FROM unfinished_trials "
        f"WHERE experiment = {_EXPERIMENT_NUMBER_QUERY}",
        (experiment_id,),
    )
    return [(variant, PendingTrial(*trial), checkpoints.from_bytes(state)) for variant, *trial, state in rows]


def delete_unfinished_trials(db: Connection, experiment_id: str) -> None:
    db.execute(
        f"DELETE FROM unfinished_trials WHERE experiment = {_EXPERIMENT_NUMBER_QUERY}", (experiment_id,)
    )


def list_experiments(
    db: Connection,
    owner: str | None,
    status: Status | None,
    study: str | None,
    search_text: str,
    before: int | None,
    limit: int,
) -> tuple[list[Summary], int | None]:
    """Return up to `limit` matching experiments, newest first, and the next page's `before` cursor."""
    rows = db.execute(
        "SELECT number, summary FROM experiments WHERE owner = coalesce(?, owner) AND status = coalesce(?, status) "
        "AND study IS coalesce(?, study) AND instr(folded_name, ?) AND number < ? ORDER BY number DESC LIMIT ?",
        (owner, status, study, search_text.casefold(), before or 2**62, limit + 1),
    ).fetchall()
    next_cursor = rows[limit - 1][0] if len(rows) > limit else None
    return [Summary(**orjson.loads(summary)) for _, summary in rows[:limit]], next_cursor


def list_active_ids(db: Connection) -> list[str]:
    return [row[0] for row in db.execute("SELECT id FROM experiments WHERE status IN ('queued', 'running')")]


def delete_experiment(db: Connection, experiment_id: str, problem_hashes: list[str]) -> None:
    db.execute("DELETE FROM experiments WHERE id = ?", (experiment_id,))
    delete_unused_problems(db, problem_hashes)
