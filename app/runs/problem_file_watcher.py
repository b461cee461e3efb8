"""Polling of the custom problem file: each saved version is loaded in a worker, stored and activated."""

import asyncio
import logging
from collections.abc import Callable
from importlib.util import decode_source
from pathlib import Path
from sqlite3 import Connection
from typing import Literal

import orjson
from pydantic import TypeAdapter

from app.own.file import ProblemFile, inspect_problem_file
from app.own.loader import UserCodeError
from app.own.registry import PROBLEM_FILES
from app.runs.services import Services
from app.storage.database import StorageError
from app.workers.pool import TaskTimeoutError, WorkerLostError

log = logging.getLogger("evoscope")

_MAX_FILE_BYTES = 2**20
_POLL_INTERVAL = 0.2
_STARTUP_TIMEOUT = 10  # Seconds. A slower file finishes loading after the server has started.


class ProblemFileWatcher:
    def __init__(self, services: Services, on_loaded: Callable[[], object]) -> None:
        self.state: Literal["loading", "loaded", "failed"] | None = None
        self.error_message: str | None = None
        self._services, self._on_loaded = services, on_loaded

    async def start(self) -> None:
        """Register the stored file versions, which existing runs need, then load and watch the current file."""
        for file in await self._services.database.run_transaction(_load_stored_files):
            PROBLEM_FILES.add_file(file)
        PROBLEM_FILES.deactivate_file(None)
        if path := self._services.settings.problems:
            path = path.absolute()
            file_signature, load_task = (
                _get_file_signature(path),
                self._services.spawn_task(self._load_file(path)),
            )
            self._services.spawn_task(self._watch_file(path, file_signature, load_task))
            await asyncio.wait([load_task], timeout=_STARTUP_TIMEOUT)

    async def _watch_file(self, path: Path, file_signature: object, load_task: asyncio.Task[None]) -> None:
        while True:
            await asyncio.sleep(_POLL_INTERVAL)
            if file_signature != (file_signature := _get_file_signature(path)):
                if load_task.cancel():
                    self._services.pool.evict_job(__name__)
                load_task = self._services.spawn_task(self._load_file(path))

    async def _load_file(self, path: Path) -> None:
        services = self._services
        # Deactivate the old version, or a new run would appear to use the new code.
        self.state, self.error_message = "loading", None
        PROBLEM_FILES.deactivate_file(f"{path.name} is being loaded. Try again in a moment")
        try:
            file = await services.pool.submit_task(
                inspect_problem_file,
                str(path),
                _read_source(path),
                job_id=__name__,
                timeout=services.settings.code_seconds,
            )
            await services.database.run_transaction(_store_file, file)
            PROBLEM_FILES.activate_file(file)
        except (UserCodeError, TaskTimeoutError, WorkerLostError, StorageError) as error:
            self.state, self.error_message = "failed", f"{path.name} could not be loaded: {error}"
            PROBLEM_FILES.deactivate_file(self.error_message.splitlines()[0])
            log.warning(self.error_message)
        else:
            self.state = "loaded"
            kinds = [kind for classes in PROBLEM_FILES.classes.values() for kind in classes]
            log.info("%s gives %s.", path.name, ", ".join(kinds))
            self._on_loaded()


def _get_file_signature(path: Path) -> object:
    try:
        stat_result = path.stat()
    except OSError:
        return None
    return stat_result.st_mtime_ns, stat_result.st_size


def _read_source(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
        if len(data) > _MAX_FILE_BYTES:
            raise UserCodeError("It is larger than 1 MiB. Keep its data in a file beside it.")
        return data.decode("utf-16") if data[:2] in (b"\xff\xfe", b"\xfe\xff") else decode_source(data)
    except OSError as error:
        raise UserCodeError(f"{error.strerror}.") from None
    except SyntaxError, UnicodeError:
        raise UserCodeError("It is not UTF-8 text. Save it as UTF-8.") from None


def _load_stored_files(db: Connection) -> list[ProblemFile]:
    parse_file = TypeAdapter(ProblemFile).validate_json
    return [parse_file(json) for (json,) in db.execute("SELECT json FROM own_files")]


def _store_file(db: Connection, file: ProblemFile) -> None:
    db.execute("INSERT OR REPLACE INTO own_files VALUES (?, ?)", (file.version, orjson.dumps(file)))
