import asyncio
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from app.analysis.statistics import RECORD_DTYPE
from app.config import RunConfig
from app.runs import repository
from app.runs.models import Run, UnknownRunError
from app.runs.scratch import delete_scratch_runs
from app.runs.staging import copy_shared_history, delete_run_in_batches, stage_run
from app.storage.database import Database

GENERATION_COUNT = 600_000


def create_run(generation):
    return replace(
        Run.from_config(RunConfig.model_validate({"problem": {"kind": "onemax"}})), generation=generation
    )


def count_chunks(db, run_id):
    return db.execute("SELECT count(*) FROM history WHERE run = ?", [run_id]).fetchone()[0]


@pytest.fixture
def stored_parent(tmp_path):
    parent, records = create_run(GENERATION_COUNT - 1), np.zeros(GENERATION_COUNT, RECORD_DTYPE)
    records["generation"] = np.arange(GENERATION_COUNT)
    with closing(Database(tmp_path)) as database:
        asyncio.run(database.transact_non_durable(repository.add_run, parent))
        asyncio.run(database.transact_non_durable(repository.write_history, parent.id, records))
        yield database, parent


async def store_fork(database, parent, fork):
    async with stage_run(database, fork):
        await copy_shared_history(database, parent.id, fork)
        await database.run_transaction(repository.publish_run, fork)


def test_history_copy_does_not_block_other_requests(stored_parent):
    (database, parent), fork = stored_parent, create_run(GENERATION_COUNT - 10)

    async def observe_copy():
        task, chunk_counts = asyncio.create_task(store_fork(database, parent, fork)), [0]
        while not task.done():
            chunk_counts.append(await database.transact_non_durable(count_chunks, fork.id))
        await task
        return chunk_counts, await database.transact_non_durable(
            repository.load_history, fork.id, GENERATION_COUNT - 11, GENERATION_COUNT
        )

    chunk_counts, tail = asyncio.run(observe_copy())
    assert np.diff(chunk_counts).max() <= 32 < chunk_counts[-1] / 4
    assert tail["generation"].tolist() == [GENERATION_COUNT - 11, GENERATION_COUNT - 10]


def test_deleting_parent_during_fork_removes_staged_rows(stored_parent):
    (database, parent), fork = stored_parent, create_run(GENERATION_COUNT - 10)

    async def delete_during_copy():
        task = asyncio.create_task(store_fork(database, parent, fork))
        while not await database.transact_non_durable(count_chunks, fork.id):
            pass
        await delete_run_in_batches(database, parent)
        with pytest.raises(UnknownRunError):
            await task
        return await database.transact_non_durable(
            repository.load_run, fork.id
        ), await database.transact_non_durable(count_chunks, fork.id)

    assert asyncio.run(delete_during_copy()) == (None, 0)


def test_deletion_does_not_block_other_requests(stored_parent):
    database, run = stored_parent

    async def observe_deletion():
        chunk_counts = [await database.transact_non_durable(count_chunks, run.id)]
        task = asyncio.create_task(delete_run_in_batches(database, run))
        while not task.done():
            chunk_counts.append(await database.transact_non_durable(count_chunks, run.id))
        await task
        return chunk_counts

    chunk_counts = asyncio.run(observe_deletion())
    assert -np.diff(chunk_counts).min() <= 32 < chunk_counts[0] / 4
    assert database.used_bytes < 2**20


def test_interrupted_deletion_hides_run_and_completes_at_next_start(stored_parent):
    database, run = stored_parent

    async def interrupt_deletion():
        assert not await database.run_transaction(repository.delete_run, run)
        await database.run_transaction(repository.save_run, run)  # As a concurrent rename would.
        assert await database.run_transaction(repository.load_run, run.id) is None
        assert await database.run_transaction(repository.list_active_ids) == []
        assert await database.run_transaction(repository.count_stored_runs, run.owner) == 0
        await delete_scratch_runs(database)

    asyncio.run(interrupt_deletion())
    assert database.used_bytes < 2**20
