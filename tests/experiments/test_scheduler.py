"""Results that do not depend on slices, workers or restarts, and failing trials."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from app.accounts.users import UserRegistry
from app.core.errors import FieldValidationError
from app.core.population import Population
from app.experiments import repository, trial_scheduler
from app.experiments.batch import run_batch
from app.experiments.design import Design
from app.experiments.long_batch_limiter import LongBatchLimiter
from app.experiments.manager import ExperimentManager
from app.problems.onemax import OneMax
from app.runs.services import Services
from app.settings import Settings
from app.storage.database import Database
from app.workers.pool import WorkerLostError
from tests.support.server import Server, wait_until

BASE = {
    "problem": {"kind": "onemax", "length": 30},
    "algorithm": {"population": 10},
    "stop": {"generations": 12},
}
SMALL_DESIGN = {
    "base": BASE,
    "variants": {"a": {}, "b": {"algorithm": {"elites": 0}}},
    "repeats": 6,
    "seed": 1,
}


class InlinePool:
    """A fake `Pool` that runs each task in this process, in slices of `seconds`."""

    outage_message = None

    def __init__(self, workers=2, seconds=10.0, crashing_seeds=()):
        self.workers, self.seconds, self.crashing_seeds = [None] * workers, seconds, crashing_seeds
        self.batches, self.concurrent_count, self.max_concurrent_count = [], 0, 0

    def get_slice_seconds(self, priority):
        return self.seconds if priority else -1

    async def submit_task(self, task, *args, **_):
        if task is not run_batch:
            return task(*args)
        trials = args[2]
        self.batches.append(len(trials))
        self.concurrent_count += 1
        self.max_concurrent_count = max(self.max_concurrent_count, self.concurrent_count)
        await asyncio.sleep(0)
        self.concurrent_count -= 1
        if any(trial.seed in self.crashing_seeds for trial in trials):
            raise WorkerLostError("The worker process died.")
        return task(*args)

    def close(self):
        pass


def run_experiment(directory, pool, design=SMALL_DESIGN, on_submitted=None):
    async def run_scenario():
        database = Database(directory)
        services = Services(Settings(data=directory), database, pool, UserRegistry(database))
        try:
            job = await ExperimentManager(services).submit_experiment(Design(**design), services.users.host)
            if on_submitted:
                await on_submitted(job)
            await job.wait_until_inactive(150)
            assert await database.run_transaction(repository.load_unfinished_trials, job.summary.id) == []
            return await job.reporter.get_report(job.summary, job.trials)
        finally:
            await services.close()

    return asyncio.run(run_scenario())


def extract_results(report):
    return [
        [(t.seed, t.value, t.evaluations, t.curve, t.improvements) for t in sample.trials]
        for sample in report.samples
    ]


def test_short_trials_are_batched_and_long_trials_are_sliced(tmp_path):
    batched, sliced = InlinePool(workers=1), InlinePool(workers=3, seconds=0)
    assert extract_results(run_experiment(tmp_path, batched)) == extract_results(
        run_experiment(tmp_path, sliced)
    )
    assert batched.batches == [1, 1, 5, 5]
    assert (len(sliced.batches), sliced.max_concurrent_count) == (12 * 13, 3)


def test_long_trial_resumes_from_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(trial_scheduler, "_CHECKPOINT_SECONDS", 1e-9)
    monkeypatch.setattr(trial_scheduler, "_CHECKPOINT_BYTES_PER_SECOND", 1e15)
    pool, design = InlinePool(workers=1, seconds=0), SMALL_DESIGN | {"repeats": 1}

    async def pause_and_resume(job):
        while len(pool.batches) < 8:
            await asyncio.sleep(0)
        await job.set_status("paused", "paused")
        assert job.summary.done == 0
        await job.set_status("running", "resumed")

    resumed = run_experiment(tmp_path, pool, design, pause_and_resume)
    assert extract_results(resumed) == extract_results(run_experiment(tmp_path, InlinePool(), design))
    assert len(pool.batches) <= 2 * 13 + 2


@pytest.mark.parametrize(("limit", "status"), [(25, "finished"), (0, "failed")])
def test_error_fails_only_its_trial(tmp_path, monkeypatch, limit, status):
    baseline, evaluate = run_experiment(tmp_path, InlinePool()), OneMax.evaluate_population

    def evaluate_or_raise(problem, genomes, context=None):
        if (population := evaluate(problem, genomes, context)).values.max() > limit:
            raise ValueError("Too good\nto be true")
        return population

    monkeypatch.setattr(OneMax, "evaluate_population", evaluate_or_raise)
    report = run_experiment(tmp_path, InlinePool())
    expected_failures = [trial.value > limit for sample in baseline.samples for trial in sample.trials]
    errors = [trial.error for sample in report.samples for trial in sample.trials]
    assert errors == ["ValueError: Too good" if fails else None for fails in expected_failures]
    assert (report.summary.status, report.summary.failed, any(expected_failures)) == (
        status,
        sum(expected_failures),
        True,
    )


def test_relative_values_are_measured_against_baseline(tmp_path, monkeypatch):
    def evaluate_with_offset(problem, genomes, context=None):
        offset_values = genomes.sum(axis=1) + (0.0 if context is None else 1000.0)  # Only within a run.
        return Population(genomes, offset_values, offset_values)

    design = SMALL_DESIGN | {"variants": {"a": {}}}
    absolute = run_experiment(tmp_path, InlinePool(), design)
    monkeypatch.setattr(OneMax, "evaluate_population", evaluate_with_offset)
    monkeypatch.setattr(OneMax, "relative", True)
    with pytest.raises(FieldValidationError, match="no fixed baseline"):
        run_experiment(tmp_path, InlinePool(), design)
    monkeypatch.setattr(OneMax, "baseline_description", "the ones")
    for seconds in (0, 10):
        assert extract_results(
            run_experiment(tmp_path, InlinePool(seconds=seconds), design)
        ) == extract_results(absolute)


def test_worker_crashing_trial_is_isolated(tmp_path):
    report = run_experiment(tmp_path, InlinePool(crashing_seeds=[4]))
    assert [[t.seed for t in sample.trials if t.error] for sample in report.samples] == [[4], [4]]
    assert (report.summary.status, report.summary.done) == ("finished", 12)
    failed_summary = run_experiment(tmp_path, InlinePool(crashing_seeds=range(9))).summary
    assert (failed_summary.status, failed_summary.done < 6) == ("failed", True)


def test_slow_batches_leave_one_worker_free():
    async def run_scenario():
        pool, active_batches, counts = InlinePool(workers=3), set(), []
        limiter = LongBatchLimiter(pool)

        async def hold_slot(number):
            async with limiter.acquire_slot():
                active_batches.add(number)
                await asyncio.sleep(0)
                counts.append(len(active_batches))
                active_batches.remove(number)

        await asyncio.gather(*map(hold_slot, range(6)))
        return len(counts), max(counts)

    assert asyncio.run(run_scenario()) == (6, 2)


def test_experiment_resumes_after_crash_with_same_results(server, tmp_path):
    long_variant = {"problem": {"length": 3000}, "stop": {"generations": 1000}}
    design = SMALL_DESIGN | {"variants": {"short": {}, "long": long_variant}, "repeats": 12}

    def strip_timings(experiment):
        variants = experiment["variants"].values()
        return experiment["comparison"], [
            ([r | {"seconds": 0} for r in v["runs"]], v["curve"]) for v in variants
        ]

    with Server(tmp_path / "data", workers=1) as single_worker_server:
        path = (
            f"/api/experiments/{single_worker_server.request_json('POST', '/api/experiments', design)['id']}"
        )
        wait_until(lambda: single_worker_server.get(f"{path}/progress")["done"] > 1)
        single_worker_server.kill()
        with closing(sqlite3.connect(single_worker_server.data_directory / "runs.sqlite")) as db:
            assert 1 < db.execute("SELECT count(*) FROM trials").fetchone()[0] < 24
        resumed = single_worker_server.start().wait_until_inactive(path)
        single_worker_server.client.delete(path)
    reference = server.wait_until_inactive(
        f"/api/experiments/{server.request_json('POST', '/api/experiments', design)['id']}"
    )
    assert (resumed["status"], resumed["done"]) == ("finished", 24)
    assert strip_timings(resumed) == strip_timings(reference)
    assert "Traceback" not in single_worker_server.log_path.read_text()
    with closing(sqlite3.connect(single_worker_server.data_directory / "runs.sqlite")) as db:
        for table in ("problems", "variants", "trials"):
            assert db.execute(f"SELECT count(*) FROM {table}").fetchone() == (0,)


def test_race_resumes_after_any_commit_with_the_same_results(tmp_path):
    settings = [{"setting": "algorithm.mutation.per_gene", "low": 0.001, "high": 0.5, "log": True}]
    search = {"settings": settings, "candidates": 4, "confirmation_repeats": 2}
    design = {"base": BASE, "search": search, "repeats": 6, "seed": 1}
    expected = run_experiment(tmp_path, InlinePool(), design)

    async def run_with_restarts():
        experiment_id, done, restart_count = None, 0, 0
        while done < expected.summary.total:
            database = Database(tmp_path)
            services = Services(
                Settings(data=tmp_path), database, InlinePool(1, 0.002), UserRegistry(database)
            )
            manager, restart_count = ExperimentManager(services), restart_count + 1
            job = await (
                manager.get_job(experiment_id)
                if experiment_id
                else manager.submit_experiment(Design(**design), services.users.host)
            )
            while job.is_active and job.summary.done == done:
                await asyncio.sleep(0)
            experiment_id, done = job.id, job.summary.done
            await services.close()
        return await job.reporter.get_report(job.summary, job.trials), restart_count

    report, restart_count = asyncio.run(run_with_restarts())
    assert restart_count > 2
    assert report.results["search"] == expected.results["search"]
    assert extract_results(report) == extract_results(expected)
