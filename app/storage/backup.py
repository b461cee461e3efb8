"""Online backup of the database to one file, and restore from that file."""

import os
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from app.storage.data_directory import (
    DATABASE_FILE_NAME,
    FULL_FSYNC,
    StorageError,
    lock_data_directory,
    translate_storage_errors,
)
from app.storage.database import MIGRATIONS


def create_backup(data_directory: Path, backup_path: Path) -> None:
    """Atomically write a consistent snapshot of the database in `data_directory` to `backup_path`."""
    if not (data_directory / DATABASE_FILE_NAME).is_file():
        raise StorageError(f"{data_directory} holds no runs. Name the server's data directory with --data.")
    if backup_path.exists():
        raise StorageError(f"{backup_path} exists already. Name a new file.")
    try:
        with TemporaryDirectory(prefix=".evoscope-", dir=backup_path.parent) as staging_directory:
            _copy_database(data_directory / DATABASE_FILE_NAME, Path(staging_directory)).replace(backup_path)
    except (OSError, sqlite3.Error) as error:
        raise StorageError(
            f"Cannot back {data_directory} up to {backup_path}: {_get_error_reason(error)}."
        ) from None


def restore_backup(backup_path: Path, data_directory: Path) -> Path | None:
    """Restore `backup_path` into `data_directory`. Return the subdirectory with the old database, if any."""
    _validate_backup(backup_path)
    with (
        translate_storage_errors(f"Cannot restore into {data_directory}."),
        lock_data_directory(data_directory),
        TemporaryDirectory(prefix=".evoscope-", dir=data_directory) as staging_directory,
    ):
        copy_path, replaced_directory = _copy_database(backup_path, Path(staging_directory)), None
        # The journal moves with its database, or SQLite would apply it to the new one.
        if replaced_paths := sorted(data_directory.glob(f"{DATABASE_FILE_NAME}*"), reverse=True):
            replaced_directory = data_directory / f"replaced-{datetime.now():%Y-%m-%d-%H%M%S}"
            replaced_directory.mkdir()
            for path in replaced_paths:
                path.replace(replaced_directory / path.name)
        copy_path.replace(data_directory / DATABASE_FILE_NAME)
    return replaced_directory


def _copy_database(database_path: Path, output_directory: Path) -> Path:
    copy_path = output_directory / DATABASE_FILE_NAME
    copy_path.touch(0o600)  # It holds the secrets of read-only links.
    with closing(_connect_read_only(database_path)) as source, closing(sqlite3.connect(copy_path)) as target:
        target.execute(FULL_FSYNC)
        source.backup(target)
        target.execute("PRAGMA journal_mode = DELETE")  # One file, which opens on a read-only disk too.
    return copy_path


def _validate_backup(backup_path: Path) -> None:
    try:
        with closing(_connect_read_only(backup_path)) as backup:
            (version,) = backup.execute("PRAGMA user_version").fetchone()
            backup.execute("SELECT count(*) FROM runs JOIN problems ON hash = problem")
            (integrity_result,) = backup.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.Error as error:
        raise StorageError(f"{backup_path} is not a valid backup of Evoscope: {error}.") from None
    if integrity_result != "ok":
        raise StorageError(f"{backup_path} is not a valid backup of Evoscope: it is damaged.")
    if version > len(MIGRATIONS):
        raise StorageError(f"{backup_path} was written by a newer Evoscope. Upgrade to restore it.")


def _connect_read_only(database_path: Path) -> sqlite3.Connection:
    # With its slashes escaped, a network path is not parsed as the URI's authority, which SQLite rejects.
    return sqlite3.connect(f"file:{quote(os.fsencode(database_path.absolute()), safe='')}?mode=ro", uri=True)


def _get_error_reason(error: OSError | sqlite3.Error) -> object:
    return error.strerror if isinstance(error, OSError) else error
