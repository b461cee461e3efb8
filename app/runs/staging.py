"""Storage and deletion of a large run in short transactions, so that other queries can interleave."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from app.runs import checkpoint_repository, repository
from app.runs.evaluations.repository import copy_chunks
from app.runs.models import Run, UnknownRunError
from app.storage.database import Database, StorageError


@asynccontextmanager
async def stage_run(database: Database, run: Run) -> AsyncIterator[None]:
    """Store `run` unlisted while the block writes its data. The block ends with `repository.publish_run`.

    If the block fails, the run is deleted; after a crash, at the next start.
    """
    await database.run_transaction(repository.add_run, run, scratch=True)
    try:
        yield
    except BaseException:
        with suppress(StorageError):
            await delete_run_in_batches(database, run)
        raise


async def delete_run_in_batches(database: Database, run: Run) -> None:
    """Delete what `database` holds of `run`, one transaction per batch."""
    while not await database.run_transaction(repository.delete_run, run):
        pass


async def copy_shared_history(database: Database, parent_id: str, fork: Run) -> None:
    """Give the staged `fork` its own copy of the generations that it shares, so that it outlives its parent."""
    start = 0
    while start <= fork.generation:
        records = await database.transact_non_durable(
            repository.load_history, parent_id, start, fork.generation + 1
        )
        if records is None:
            raise UnknownRunError("The run was deleted while it was being forked.")
        await database.transact_non_durable(repository.write_history, fork.id, records)
        start += len(records)
    await database.transact_non_durable(copy_chunks, parent_id, fork.id)
    for generation in await database.transact_non_durable(checkpoint_repository.list_stored_times, parent_id):
        if generation < fork.generation:
            await database.transact_non_durable(
                checkpoint_repository.copy_stored_state, parent_id, fork.id, generation
            )
