"""Mapping of errors to job statuses, and retry of failed writes."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from app.accounts.quotas import QuotaError
from app.logging_config import event_logger
from app.own.loader import UserCodeError
from app.runs.models import EngineMismatchError, Status
from app.storage.database import StorageError
from app.workers.pool import WorkerLostError

_RETRY_SECONDS = 5


def classify_error(job_label: str, error: Exception) -> tuple[Status, str]:
    """Log `error` under `job_label`, and return the status and message that it gives the job."""
    # A full disk or an exhausted quota is temporary, so the job stays resumable.
    if isinstance(error, StorageError | QuotaError | EngineMismatchError):
        event_logger.warning("%s was paused: %s", job_label, error)
        return "paused", str(error)
    if isinstance(error, UserCodeError | WorkerLostError):
        event_logger.warning("%s failed: %s", job_label, error)
        return "failed", str(error)
    event_logger.error("%s failed.", job_label, exc_info=error)
    return "failed", f"{type(error).__name__}: {error}"


async def retry_until_saved(lock: asyncio.Lock, save: Callable[[], Awaitable[None]]) -> None:
    """Call `save` while holding `lock`. Retry every 5 s while it raises `StorageError`."""
    while True:
        with suppress(StorageError):
            async with lock:
                return await save()
        await asyncio.sleep(_RETRY_SECONDS)
