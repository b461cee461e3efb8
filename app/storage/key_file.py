"""The host's key, which is stored in the data directory."""

import os
import secrets
from pathlib import Path

from filelock import FileLock

from app.storage.data_directory import StorageError, translate_storage_errors

_FILE_NAME = "key"


def read_key(data_directory: Path) -> str | None:
    """Return the key in `data_directory`, or None if its key file is missing or blank."""
    path = data_directory / _FILE_NAME
    with translate_storage_errors(f"Cannot read the key in {path}."):
        try:
            return path.read_text(encoding="utf-8-sig").strip() or None
        except FileNotFoundError:
            return None
        except UnicodeDecodeError:
            raise StorageError(f"{path} is not UTF-8 text. Delete it, and a new key is made.") from None


def read_or_create_key(data_directory: Path) -> str:
    """Return the key in `data_directory`, generating one if there is none."""
    if key := read_key(data_directory):
        return key
    path = data_directory / _FILE_NAME
    with translate_storage_errors(f"Cannot store the key in {path}."):
        data_directory.mkdir(parents=True, exist_ok=True, mode=0o700)
        # `evoscope key` and a starting server must not generate different keys.
        with FileLock(path.with_suffix(".lock")):
            return read_key(data_directory) or _write_new_key(path)


def _write_new_key(path: Path) -> str:
    """Write to a temporary file first, so that no crash or full disk leaves a truncated key at `path`."""
    key, temporary_path = secrets.token_hex(24), path.with_suffix(".new")
    with os.fdopen(os.open(temporary_path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(key)
        file.flush()
        os.fsync(file.fileno())
    temporary_path.replace(path)
    return key
