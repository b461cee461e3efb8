"""The data directory's lock, and error messages for storage failures."""

import errno
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from filelock import FileLock, Timeout
from orjson import JSONDecodeError

DATABASE_FILE_NAME = "runs.sqlite"
# On macOS, a plain fsync leaves the data in the drive's cache. Other systems ignore this pragma.
FULL_FSYNC = "PRAGMA fullfsync = ON"

_DISK_FULL_MESSAGE = (
    "Its disk is full. Nothing stored is lost: delete some runs or free disk space, and then try again."
)
_IO_ERROR_MESSAGE = (
    "Its disk is full or failing. Nothing stored is lost: free disk space, and then try again."
)
_READ_ONLY_MESSAGE = (
    "It is read-only, or belongs to another user. Let the server write to it and to its files."
)
_CORRUPT_MESSAGE = (
    f"Its {DATABASE_FILE_NAME} is damaged. "
    "Restore a backup with `evoscope restore`, or choose another --data."
)
_SQLITE_CAUSES = {
    sqlite3.SQLITE_FULL: _DISK_FULL_MESSAGE,
    sqlite3.SQLITE_IOERR: _IO_ERROR_MESSAGE,  # Also a disk quota, or a limit on a file's size.
    sqlite3.SQLITE_READONLY: _READ_ONLY_MESSAGE,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY_MESSAGE,
    sqlite3.SQLITE_CORRUPT: _CORRUPT_MESSAGE,
    sqlite3.SQLITE_NOTADB: _CORRUPT_MESSAGE,
    sqlite3.SQLITE_BUSY: f"Another program is writing to its {DATABASE_FILE_NAME}. Close that, and then try again.",
}
_SYSTEM_CAUSES: dict[int | None, str] = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), _DISK_FULL_MESSAGE),
    **dict.fromkeys((errno.EROFS, errno.EACCES, errno.EPERM), _READ_ONLY_MESSAGE),
    **dict.fromkeys((errno.EEXIST, errno.ENOTDIR), "It is a file, not a directory."),
}


class StorageError(Exception):
    """The data directory is unavailable. A write that raises this has changed nothing."""


@contextmanager
def lock_data_directory(data_directory: Path) -> Iterator[None]:
    """Create `data_directory` if needed, and hold its exclusive lock."""
    data_directory.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        lock = FileLock(data_directory / "lock", thread_local=False).acquire(blocking=False)
    except Timeout:
        raise StorageError(
            f"Another Evoscope is using {data_directory}. Stop it, or choose another --data."
        ) from None
    with lock:
        yield


@contextmanager
def translate_storage_errors(message_prefix: str) -> Iterator[None]:
    """Convert disk and database errors to a `StorageError` with `message_prefix`, the cause and a remedy."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"{message_prefix} {_SYSTEM_CAUSES.get(error.errno, error)}") from error
    except (BadZipFile, zlib.error, JSONDecodeError) as error:
        raise StorageError(f"{message_prefix} {_CORRUPT_MESSAGE}") from error
    except sqlite3.Error as error:
        if (cause := _get_error_cause(error)) is None:  # A programming error in the SQL.
            raise
        raise StorageError(f"{message_prefix} {cause}") from error


def is_disk_full_error(error: sqlite3.Error) -> bool:
    return _get_error_cause(error) in (_DISK_FULL_MESSAGE, _IO_ERROR_MESSAGE)


def _get_error_cause(error: sqlite3.Error) -> str | None:
    return _SQLITE_CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
