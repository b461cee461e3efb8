"""Exporting a run to a file, and importing one."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import IO

from app.accounts.quotas import QuotaError
from app.accounts.users import User
from app.core.errors import FieldValidationError
from app.runs import checkpoint_repository, repository
from app.runs.archive.reader import ArchiveReader
from app.runs.archive.writer import ArchiveWriter, select_snapshots
from app.runs.job import RunJob
from app.runs.manager import RunManager
from app.runs.models import ConflictError, Run
from app.runs.replay.service import ReplayTimeoutError
from app.runs.staging import stage_run
from app.workers import tasks

_REPLAY_TIMEOUT = 2.0


async def export_run(job: RunJob, file: IO[bytes]) -> None:
    transact, writer = job.database.run_transaction, ArchiveWriter(file, job.config.algorithm)
    async with job.lock:  # An active run deletes old checkpoints as it adds new ones.
        run = job.run
        if not run.has_generation:
            raise ConflictError("The run has no generation yet.")
        times = await transact(checkpoint_repository.list_stored_times, run.id)
        states = [
            await transact(checkpoint_repository.load_stored_state, run.id, generation)
            for generation in select_snapshots(list(times), job.config)
        ]
    for state in filter(None, states):
        await asyncio.to_thread(writer.add_snapshot, state, times[state.generation])
    async for records in job.read_history(run):
        await asyncio.to_thread(writer.add_history, records)
    await asyncio.to_thread(writer.finish_archive, run)


async def import_run(jobs: RunManager, file: IO[bytes], user: User) -> RunJob:
    """Import `file` as an ended run of `user`. Nothing remains stored unless the whole file is valid."""
    reader = await asyncio.to_thread(ArchiveReader, file, jobs.services.settings)
    config = reader.config.with_fields(paused=True)
    await jobs.check_run_admission(config, user)
    staged_job = RunJob(Run.from_config(config, user.id), jobs.services, config)
    async with stage_run(staged_job.database, staged_job.run):
        chunks = reader.read_history()
        while (records := await asyncio.to_thread(next, chunks, None)) is not None:
            # A small file can unpack to a long history.
            await jobs.services.check_admission(user, starts_job=False)
            await staged_job.database.transact_non_durable(
                repository.write_history, staged_job.run.id, records
            )
        job = await jobs.publish_staged_run(await _store_snapshots(reader, staged_job), config, user)
    job.log_event("Run %s (%s) imported by %s.", job.run.kind, user)
    # A short run is recomputed immediately, which also restores the auxiliary state for its frames.
    if job.run.seconds < _REPLAY_TIMEOUT:
        with suppress(ReplayTimeoutError, ConflictError, QuotaError):
            await jobs.replay_service.checkpoint_imported_run(job, _REPLAY_TIMEOUT)
    return job


async def _store_snapshots(reader: ArchiveReader, staged_job: RunJob) -> Run:
    """Validate and store the snapshots of `reader` in `staged_job`. Return the run at the last snapshot."""
    manifest, states = reader.manifest, await asyncio.to_thread(reader.read_states)
    try:
        best, champion = await staged_job.call_worker(tasks.serialize_best, tasks.pack_state(states[-1]))
        for state, snapshot in zip(states, manifest.snapshots, strict=True):
            await staged_job.call_worker(tasks.encode_frame, tasks.pack_state(state), snapshot.seconds)
            await staged_job.database.transact_non_durable(
                checkpoint_repository.add_imported_snapshot, staged_job.run.id, state, snapshot.seconds
            )
    except ValueError, TypeError, IndexError, OverflowError:
        raise FieldValidationError("", "A generation in the file does not fit its problem") from None
    return replace(
        staged_job.run.with_state(states[-1], manifest.snapshots[-1].seconds, best, champion),
        created=manifest.created.isoformat(timespec="seconds"),
        imported=staged_job.run.created,
        status=manifest.status,
        stop_reason=manifest.stop_reason,
        error=manifest.error,
        engine=manifest.engine,
        engine_changes=manifest.engine_changes,
    ).with_config(staged_job.config)
