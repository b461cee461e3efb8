"""Concurrent lifecycle operations, interleaved deterministically."""

import asyncio

import pytest

from app.accounts.users import UserRegistry
from app.config import RunConfig
from app.runs import repository
from app.runs.manager import RunManager
from app.runs.models import Run, UnknownRunError
from app.runs.services import Services
from app.settings import Settings
from app.storage.database import Database
from app.workers.pool import Pool

ENDLESS_CONFIG = RunConfig.model_validate(
    {"problem": {"kind": "onemax"}, "stop": {}, "pace": 50, "paused": True}
)


async def check_load_builds_generation_zero(jobs):
    run = Run.from_config(ENDLESS_CONFIG)  # As stored after a shutdown during generation 0.
    await jobs.services.database.run_transaction(repository.add_run, run)
    job = await jobs.get_job(run.id)
    await job.wait_while(lambda: job.run.best is None)
    assert (job.run.status, job.run.generation, job.run.evaluations > 0) == ("paused", 0, True)
    return job


async def check_step_returns_when_resumed(job):
    await asyncio.gather(job.step_generation(), job.resume())
    assert job.run.status == "running"
    assert job.run.generation >= 1


async def check_deletion_wakes_waiter(job):
    with pytest.raises(UnknownRunError, match="deleted"):
        await asyncio.gather(job.wait_while(lambda: True), job.delete())


def test_concurrent_controls_wake_waiters(tmp_path):
    async def run_scenario():
        database = Database(tmp_path)
        services = Services(Settings(data=tmp_path), database, Pool(1), UserRegistry(database))
        try:
            async with asyncio.timeout(150):
                await services.users.load_users()
                job = await check_load_builds_generation_zero(RunManager(services))
                await check_step_returns_when_resumed(job)
                await check_deletion_wakes_waiter(job)
        finally:
            await services.close()

    asyncio.run(run_scenario())
