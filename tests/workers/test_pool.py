import asyncio
import os
import time

import psutil
import pytest

from app.workers.pool import Pool, WorkerLostError
from app.workers.pool_task import Account, Priority


def create_account(name, charges=None):
    return Account(name, name, False, ([] if charges is None else charges).append)


def run_with_pool(run_scenario, **options):
    async def run_and_close():
        pool = Pool(1, **options)
        try:
            async with asyncio.timeout(150):
                await run_scenario(pool)
        finally:
            pool.close()

    asyncio.run(run_and_close())


def test_stuck_task_is_evicted_and_worker_replaced():
    async def run_scenario(pool):
        first = await pool.submit_task(os.getpid)
        stuck = asyncio.create_task(pool.submit_task(time.sleep, 600, job_id="run"))
        await asyncio.sleep(0.1)
        stuck.cancel()
        pool.evict_job("run")
        assert await pool.submit_task(os.getpid) != first

    run_with_pool(run_scenario)


def test_worker_crashing_task_fails_in_isolation():
    async def run_scenario(pool):
        with pytest.raises(WorkerLostError):
            await pool.submit_task(os._exit, 1)
        assert await pool.submit_task(abs, -3) == 3

    run_with_pool(run_scenario)


def test_watched_tasks_have_priority_without_starving_batches():
    async def run_scenario(pool):
        order = []

        async def submit_and_record(priority):
            await pool.submit_task(int, priority=priority)
            order.append(priority)

        priorities = [Priority.BATCH, Priority.WARM_UP, Priority.BATCH] + [Priority.WATCHED] * 8
        await asyncio.gather(*map(submit_and_record, priorities))
        assert order[1] == Priority.WATCHED
        assert order[:6].count(Priority.BATCH) == 2
        assert order[-1] == Priority.WARM_UP

    run_with_pool(run_scenario)


def test_scheduling_is_fair_across_users():
    async def run_scenario(pool):
        await pool.submit_task(int)
        order = []

        async def submit_and_record(user_name):
            await pool.submit_task(time.sleep, 0.05, account=create_account(user_name))
            order.append(user_name)

        await asyncio.gather(*map(submit_and_record, ["greedy"] * 20 + ["modest"] * 3))
        assert "modest" not in order[12:]

    run_with_pool(run_scenario)


def test_eviction_ignores_later_task_of_same_run():
    async def run_scenario(pool):
        first = await pool.submit_task(os.getpid, job_id="run")
        pool.evict_job("run")
        await pool.submit_task(time.sleep, 1.5, job_id="run")
        assert await pool.submit_task(os.getpid) == first

    run_with_pool(run_scenario)


def wait_for_file(path):
    """A task that lasts until `path` exists. Each attempt appends its process id to the file `path`.pids."""
    with path.with_suffix(".pids").open("a") as file:
        print(os.getpid(), file=file)
    while not path.exists():
        time.sleep(0.01)
    return os.getpid()


def read_attempts(path):
    log = path.with_suffix(".pids")
    return [int(pid) for pid in log.read_text().split()] if log.exists() else []


async def wait_for_attempts(path, count):
    while len(read_attempts(path)) < count:
        await asyncio.sleep(0.01)


def test_long_tasks_do_not_block_other_users_and_finish(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"

    async def run_scenario(pool):
        calls = []
        for path in (first, second):
            calls.append(
                asyncio.create_task(pool.submit_task(wait_for_file, path, account=create_account(path.name)))
            )
            await wait_for_attempts(path, 1)
        assert await pool.submit_task(abs, -3) == 3

        # The first keeps its process. The lane is then full, so the second was aborted and waits for it.
        background = psutil.Process(read_attempts(first)[0])
        assert background.nice() != psutil.Process().nice()
        first.touch()
        assert await calls[0] == background.pid
        await wait_for_attempts(second, 2)
        assert await pool.submit_task(abs, -4) == 4
        second.touch()
        assert await calls[1] == background.pid
        assert (len(read_attempts(first)), len(read_attempts(second))) == (1, 2)

    run_with_pool(run_scenario, max_background_tasks=1)


def test_user_at_long_task_limit_gets_no_more_workers(tmp_path):
    async def run_scenario(pool):
        account = create_account("student")
        long_call = asyncio.create_task(pool.submit_task(wait_for_file, tmp_path / "long", account=account))
        await wait_for_attempts(tmp_path / "long", 1)
        short_call = asyncio.create_task(pool.submit_task(abs, -1, account=account))
        for _ in range(10):
            await pool.submit_task(int)
        assert not short_call.done()
        (tmp_path / "long").touch()
        await long_call
        assert await short_call == 1

    run_with_pool(run_scenario)


def consume_cpu_time(seconds, error=None):
    deadline = time.process_time() + seconds
    while time.process_time() < deadline:
        pass
    if error:
        raise error


def test_cpu_time_is_charged_on_result_error_and_cancellation():
    async def run_scenario(pool):
        await pool.submit_task(consume_cpu_time, 0)  # Imports this module.
        charges = []
        account = create_account("student", charges)
        await pool.submit_task(consume_cpu_time, 0.3, account=account)
        assert sum(charges) == pytest.approx(0.3, abs=0.05)
        with pytest.raises(ZeroDivisionError):
            await pool.submit_task(consume_cpu_time, 0.3, ZeroDivisionError(), account=account)
        assert sum(charges) == pytest.approx(0.6, abs=0.1)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(pool.submit_task(consume_cpu_time, 0.3, account=account), 0.1)
        await pool.submit_task(int)
        assert sum(charges) == pytest.approx(0.9, abs=0.1)

    run_with_pool(run_scenario)


def test_aborting_an_abandoned_task_logs_nothing(tmp_path, caplog):
    async def run_scenario(pool):
        submit_and_record = asyncio.create_task(
            pool.submit_task(wait_for_file, tmp_path / "endless", job_id="run")
        )
        await wait_for_attempts(tmp_path / "endless", 1)
        submit_and_record.cancel()
        pool.evict_job("run")
        await pool.submit_task(int)

    run_with_pool(run_scenario)
    assert caplog.text == ""
