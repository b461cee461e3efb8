"""The SQLite database: its schema, its migrations and its single access thread."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Concatenate

from app.storage.data_directory import (
    DATABASE_FILE_NAME,
    FULL_FSYNC,
    StorageError,
    is_disk_full_error,
    lock_data_directory,
    translate_storage_errors,
)
from app.storage.disk_reserve import DiskReserve
from app.storage.formula_migration import FORMULA_MIGRATION, register_functions
from app.storage.room_migration import ROOM_RESULTS_MIGRATION

__all__ = ["MIGRATIONS", "Database", "StorageError"]

_MAX_FREE_PAGES = 256  # A megabyte of free pages is kept for reuse.
_JOURNAL_BYTES = 32 * 2**20

# `PRAGMA user_version` counts the scripts applied. Once released, a script never changes: add another.
MIGRATIONS = (
    """
    CREATE TABLE problems (hash TEXT PRIMARY KEY, json BLOB NOT NULL);
    CREATE TABLE own_files (version TEXT PRIMARY KEY, json BLOB NOT NULL);
    CREATE TABLE runs (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        problem TEXT NOT NULL REFERENCES problems,
        owner TEXT NOT NULL,
        kind TEXT NOT NULL,
        status TEXT NOT NULL,
        folded_name TEXT NOT NULL,
        summary BLOB NOT NULL,
        settings BLOB NOT NULL,
        champion BLOB NOT NULL,
        scratch INTEGER NOT NULL DEFAULT 0,
        changed REAL NOT NULL DEFAULT (julianday('now'))
    );
    CREATE INDEX runs_by_problem ON runs (problem);
    CREATE INDEX runs_by_owner ON runs (owner);
    CREATE TABLE people (
        id TEXT PRIMARY KEY,
        token_hash TEXT NOT NULL UNIQUE,
        name TEXT NOT NULL,
        role TEXT NOT NULL,
        quota TEXT NOT NULL,
        created TEXT NOT NULL,
        spent REAL NOT NULL,
        revoked INTEGER NOT NULL
    );
    CREATE TABLE rooms (code TEXT PRIMARY KEY, owner TEXT NOT NULL, state BLOB NOT NULL);
    CREATE TABLE guests (
        room TEXT NOT NULL REFERENCES rooms ON DELETE CASCADE,
        person TEXT NOT NULL,
        PRIMARY KEY (room, person)
    );
    CREATE TABLE replies (
        room TEXT NOT NULL REFERENCES rooms ON DELETE CASCADE,
        topic TEXT NOT NULL,
        guest TEXT NOT NULL,
        json BLOB NOT NULL,
        PRIMARY KEY (room, topic, guest)
    );
    CREATE TABLE history (
        run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
        first INTEGER NOT NULL,
        records BLOB NOT NULL,
        PRIMARY KEY (run, first)
    );
    CREATE TABLE links (secret TEXT PRIMARY KEY, run TEXT NOT NULL UNIQUE REFERENCES runs (id) ON DELETE CASCADE);
    CREATE TABLE snapshots (
        run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
        generation INTEGER NOT NULL,
        seconds REAL NOT NULL,
        state BLOB NOT NULL,
        PRIMARY KEY (run, generation)
    );
    CREATE TABLE checkpoints (
        run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
        generation INTEGER NOT NULL,
        seconds REAL NOT NULL,
        state BLOB NOT NULL,
        PRIMARY KEY (run, generation)
    );
    CREATE TABLE experiments (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        owner TEXT NOT NULL,
        status TEXT NOT NULL,
        study TEXT,
        folded_name TEXT NOT NULL,
        runs_worth INTEGER NOT NULL,
        summary BLOB NOT NULL,
        settings BLOB NOT NULL,
        changed REAL NOT NULL DEFAULT (julianday('now'))
    );
    CREATE TABLE variants (
        experiment INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
        variant INTEGER NOT NULL,
        problem TEXT NOT NULL REFERENCES problems,
        json BLOB NOT NULL,
        PRIMARY KEY (experiment, variant)
    );
    CREATE INDEX variants_by_problem ON variants (problem);
    CREATE TABLE trials (
        experiment INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
        variant INTEGER NOT NULL,
        seed INTEGER NOT NULL,
        seconds REAL NOT NULL,
        value REAL,
        evaluations INTEGER,
        generation INTEGER,
        moves INTEGER,
        stop_reason TEXT,
        error TEXT,
        curve BLOB NOT NULL,
        UNIQUE (experiment, variant, seed)
    );
    CREATE TABLE unfinished_trials (
        experiment INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
        variant INTEGER NOT NULL,
        seed INTEGER NOT NULL,
        seconds REAL NOT NULL,
        curve BLOB NOT NULL,
        state BLOB NOT NULL,
        PRIMARY KEY (experiment, variant, seed)
    );
    """,
    "ALTER TABLE trials ADD COLUMN genome_hash INTEGER;",
    "ALTER TABLE trials ADD COLUMN violation REAL NOT NULL DEFAULT 0;",
    """
    CREATE TABLE idempotency_keys (
        owner TEXT NOT NULL,
        key TEXT NOT NULL,
        request_hash TEXT NOT NULL,
        run TEXT UNIQUE REFERENCES runs (id) ON DELETE CASCADE,
        experiment TEXT UNIQUE REFERENCES experiments (id) ON DELETE CASCADE,
        PRIMARY KEY (owner, key)
    );
    """,
    FORMULA_MIGRATION,
    """
    CREATE TABLE evaluations (
        run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
        number INTEGER NOT NULL,
        genome_seconds REAL NOT NULL,
        results BLOB NOT NULL,
        PRIMARY KEY (run, number)
    );
    """,
    """
    CREATE TABLE assignments (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        owner TEXT NOT NULL,
        json BLOB NOT NULL,
        problem BLOB NOT NULL
    );
    CREATE TABLE submissions (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        assignment TEXT NOT NULL REFERENCES assignments (id) ON DELETE CASCADE,
        student TEXT NOT NULL,
        nickname TEXT NOT NULL,
        created TEXT NOT NULL,
        is_external INTEGER NOT NULL,
        status TEXT NOT NULL,
        score REAL,
        batch_bytes INTEGER NOT NULL DEFAULT 0,
        idempotency_key TEXT,
        request_hash TEXT,
        json BLOB NOT NULL
    );
    CREATE INDEX submissions_by_assignment ON submissions (assignment, student);
    CREATE INDEX submissions_by_student ON submissions (student);
    CREATE TABLE submission_batches (
        submission TEXT NOT NULL REFERENCES submissions (id) ON DELETE CASCADE,
        trial INTEGER NOT NULL,
        generation INTEGER NOT NULL,
        genomes BLOB NOT NULL,
        PRIMARY KEY (submission, trial, generation)
    );
    """,
    # An unfinished trial starts again, since it lacks the improvements before its checkpoint.
    """
    ALTER TABLE trials ADD COLUMN improvements BLOB NOT NULL DEFAULT x'';
    ALTER TABLE trials ADD COLUMN best BLOB NOT NULL DEFAULT x'';
    DELETE FROM unfinished_trials;
    ALTER TABLE unfinished_trials ADD COLUMN improvements BLOB NOT NULL DEFAULT x'';
    CREATE TABLE experiment_links (
        secret TEXT PRIMARY KEY,
        experiment TEXT NOT NULL UNIQUE REFERENCES experiments (id) ON DELETE CASCADE
    );
    """,
    ROOM_RESULTS_MIGRATION,
    """
    CREATE TABLE embeds (
        secret TEXT PRIMARY KEY,
        reader TEXT NOT NULL UNIQUE REFERENCES people,
        owner TEXT NOT NULL,
        lesson TEXT NOT NULL,
        step_title TEXT NOT NULL,
        step_number INTEGER NOT NULL,
        step_count INTEGER NOT NULL
    );
    """,
)


class Database:
    def __init__(self, data_directory: Path) -> None:
        self._reserve = DiskReserve(data_directory / "reserve")
        with (
            translate_storage_errors(f"Cannot open the data directory {data_directory}."),
            ExitStack() as exit_stack,
        ):
            exit_stack.enter_context(lock_data_directory(data_directory))
            connection = sqlite3.connect(data_directory / DATABASE_FILE_NAME, check_same_thread=False)
            self._connection = exit_stack.enter_context(closing(connection))
            connection.execute(FULL_FSYNC)
            with self._reserve.release_space():  # So that the host can start on a full disk, and delete runs.
                self._migrate_schema()
            self.used_bytes = self._measure_used_bytes()
            self._exit_stack = exit_stack.pop_all()
        self._executor = ThreadPoolExecutor(1, "database")

    async def run_transaction[**Arguments, Result](
        self,
        operation: Callable[Concatenate[sqlite3.Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Run `operation(connection, *args, **kwargs)` as one durable transaction, off the event loop.

        Transactions run in call order. One that fails on a full disk is retried once.
        """
        return await self._submit_transaction(
            lambda: operation(self._connection, *args, **kwargs), durable=True
        )

    async def transact_non_durable[**Arguments, Result](
        self,
        operation: Callable[Concatenate[sqlite3.Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Run `operation` without an fsync. It survives a crash, but a power failure may roll it back."""
        return await self._submit_transaction(
            lambda: operation(self._connection, *args, **kwargs), durable=False
        )

    def close(self) -> None:
        self._executor.shutdown()
        self._exit_stack.close()

    async def _submit_transaction[Result](self, operation: Callable[[], Result], *, durable: bool) -> Result:
        def attempt_transaction() -> Result:
            with self._connection:
                return operation()

        def execute_transaction() -> Result:
            with translate_storage_errors("The server cannot use its data directory."):
                self._execute_pragma(f"synchronous = {'FULL' if durable else 'NORMAL'}")
                free_page_threshold = max(self._execute_pragma("freelist_count"), _MAX_FREE_PAGES)
                # Non-durable writes never release the reserve, since another process could take the space.
                result = self._retry_with_reserve(attempt_transaction) if durable else attempt_transaction()
            with suppress(sqlite3.Error):  # The transaction is already committed.
                self.used_bytes = self._measure_used_bytes()
                if durable and self._execute_pragma("freelist_count") > free_page_threshold:
                    self._vacuum_free_pages()
            return result

        return await asyncio.get_running_loop().run_in_executor(self._executor, execute_transaction)

    def _retry_with_reserve[Result](self, write: Callable[[], Result]) -> Result:
        """Call `write`. On a full disk, release the reserve and retry without letting the database grow."""
        try:
            return write()
        except sqlite3.OperationalError as error:
            if not is_disk_full_error(error):
                raise
        max_page_count = self._execute_pragma("max_page_count")
        with self._reserve.release_space():
            self._truncate_journal()
            try:
                self._execute_pragma(f"max_page_count = {self._execute_pragma('page_count')}")
                return write()
            finally:
                self._execute_pragma(f"max_page_count = {max_page_count}")
                self._truncate_journal()

    def _vacuum_free_pages(self) -> None:
        """Return free pages to the file system, in small steps because each is written to the journal."""
        self._execute_pragma("synchronous = NORMAL")
        for _ in range(0, self._execute_pragma("freelist_count"), _MAX_FREE_PAGES):
            self._retry_with_reserve(
                lambda: self._connection.executescript(f"PRAGMA incremental_vacuum({_MAX_FREE_PAGES})")
            )
        self._execute_pragma("wal_checkpoint(PASSIVE)")
        self._reserve.allocate_space()

    def _truncate_journal(self) -> None:
        with suppress(sqlite3.OperationalError):
            self._execute_pragma("wal_checkpoint(TRUNCATE)")

    def _execute_pragma(self, statement: str) -> int:
        rows = self._connection.execute(f"PRAGMA {statement}").fetchall()
        return int(rows[0][0]) if rows else 0

    def _measure_used_bytes(self) -> int:
        return (
            self._execute_pragma("page_count") - self._execute_pragma("freelist_count")
        ) * self._execute_pragma("page_size")

    def _migrate_schema(self) -> None:
        version = self._execute_pragma("user_version")
        if version > len(MIGRATIONS):
            raise StorageError("The data directory was written by a newer Evoscope. Upgrade to open it.")
        self._connection.executescript(
            "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;"
            f"PRAGMA secure_delete = FAST; PRAGMA journal_size_limit = {_JOURNAL_BYTES};"
            "BEGIN IMMEDIATE; ROLLBACK;"  # SQLite opens a read-only file without an error.
        )
        register_functions(self._connection)
        for schema_version, script in enumerate(MIGRATIONS[version:], version + 1):
            self._connection.executescript(
                f"BEGIN; {script}; PRAGMA user_version = {schema_version}; COMMIT;"
            )
