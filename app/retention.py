"""Deletion of jobs that have been unchanged for longer than `retention_days`."""

import asyncio
from contextlib import suppress
from sqlite3 import Connection

from app.experiments.manager import ExperimentManager
from app.logging_config import event_logger
from app.runs.manager import RunManager
from app.runs.models import UnknownRunError
from app.storage.database import Database, StorageError

_POLL_INTERVAL = 3600


async def run_retention_loop(
    database: Database, jobs: RunManager, experiments: ExperimentManager, retention_days: float
) -> None:
    while True:
        try:
            await _delete_expired_jobs(database, jobs, experiments, retention_days)
        except StorageError as error:
            event_logger.warning("Old runs could not be deleted: %s", error)
        await asyncio.sleep(_POLL_INTERVAL)


async def _delete_expired_jobs(
    database: Database, jobs: RunManager, experiments: ExperimentManager, retention_days: float
) -> None:
    for table, get_job in (("runs", jobs.get_job), ("experiments", experiments.get_job)):
        # One query per job, since a user may resume the next one meanwhile.
        while expired_id := await database.run_transaction(_find_expired_id, table, retention_days):
            with suppress(UnknownRunError):
                await (await get_job(expired_id)).delete()
                event_logger.info(
                    "Deleted %s/%s: unchanged for %g days (EVOSCOPE_RETENTION_DAYS)",
                    table,
                    expired_id,
                    retention_days,
                )


def _find_expired_id(db: Connection, table: str, retention_days: float) -> str | None:
    row = db.execute(
        f"SELECT id FROM {table} WHERE status NOT IN ('queued', 'running', 'deleted') "
        "AND changed < julianday('now') - ? ORDER BY number LIMIT 1",
        (retention_days,),
    ).fetchone()
    return str(row[0]) if row else None
