"""The gallery's pictures of custom problems. They come from stored runs, so the gallery calls no fitness function."""

from collections import OrderedDict
from contextlib import suppress
from sqlite3 import Connection

from app.accounts.users import User
from app.own.adapter import CustomProblem
from app.own.loader import UserCodeError
from app.runs.manager import RunManager
from app.runs.models import UnknownRunError
from app.workers import tasks
from app.workers.pool import TaskTimeoutError, WorkerLostError

_MAX_FRAME_COUNT = 64


class CustomPosters:
    def __init__(self, runs: RunManager) -> None:
        self._runs = runs
        self._frames: OrderedDict[tuple[str, int], bytes | None] = OrderedDict()  # By run id and generation.

    async def load_frame(self, problem: type[CustomProblem], user: User) -> bytes | None:
        """Return the last frame of the newest run of `problem` that `user` owns, or None."""
        kind = problem.model_fields["kind"].default
        key = await self._runs.services.database.transact_non_durable(
            _find_newest_checkpoint, user.id, kind, problem.file.version
        )
        if key and key not in self._frames:
            self._frames[key] = await self._encode_frame(key[0])
            if len(self._frames) > _MAX_FRAME_COUNT:
                self._frames.popitem(last=False)
        return self._frames.get(key) if key else None

    async def _encode_frame(self, run_id: str) -> bytes | None:
        with suppress(UnknownRunError, UserCodeError, TaskTimeoutError, WorkerLostError):
            job = await self._runs.get_job(run_id)
            async with job.lock:
                state = await job.load_state()
            return await job.call_worker(tasks.encode_frame, state, job.run.seconds)
        return None


def _find_newest_checkpoint(db: Connection, owner: str, kind: str, version: str) -> tuple[str, int] | None:
    row: tuple[str, int] | None = db.execute(
        "SELECT id, generation FROM runs JOIN problems ON hash = problem JOIN checkpoints ON run = id "
        "WHERE owner = ? AND kind = ? AND NOT scratch AND CAST(json AS TEXT) ->> 'version' = ? "
        "ORDER BY number DESC, generation DESC LIMIT 1",
        (owner, kind, version),
    ).fetchone()
    return row
