"""Exports of an experiment that include each trial's best genome, which only the database holds."""

import asyncio
from typing import IO

import orjson

from app.analysis.experiments.improvements import serialize_trial_details
from app.analysis.experiments.trials import Trial
from app.config.stored import parse_config
from app.experiments import repository
from app.experiments.archive import ArchiveWriter
from app.experiments.ioh import IohWriter
from app.experiments.job import ExperimentJob
from app.runs.models import UnknownRunError

_PAGE_SIZE = 500  # Trials for each transaction, so that other transactions wait little.


async def export_archive(job: ExperimentJob, file: IO[bytes]) -> None:
    """Write `job` to `file`, for another Evoscope."""
    summary, writer = job.summary, ArchiveWriter(file)
    for index, seeds in enumerate(
        [sorted(trials) for trials in job.trials]
    ):  # An active job adds trials meanwhile.
        await asyncio.to_thread(writer.add_trials, index, await load_trials(job, index, seeds))
    await asyncio.to_thread(writer.finish_archive, summary, job.setup)


async def export_ioh(job: ExperimentJob, file: IO[bytes]) -> None:
    """Write the trials that the report of `job` compares to `file`, for IOHanalyzer."""
    report = await job.reporter.get_report(job.summary, job.trials)
    writer, dimensions = IohWriter(file, report.results), {}

    def add_variant(index: int, trials: list[Trial]) -> None:
        variant = job.setup.variants[index]
        if (problem_hash := variant.problem_hash) not in dimensions:
            config = parse_config(orjson.loads(job.setup.problems[problem_hash]), variant.config)
            dimensions[problem_hash] = config.problem.genome.length
        runs = list(map(serialize_trial_details, trials))
        writer.add_variant(variant.name, problem_hash, dimensions[problem_hash], runs)

    for sample in report.samples:
        index, seeds = job.get_variant_index(sample.variant.name), [trial.seed for trial in sample.trials]
        await asyncio.to_thread(add_variant, index, await load_trials(job, index, seeds))
    writer.close()


async def load_trials(job: ExperimentJob, variant_index: int, seeds: list[int]) -> list[Trial]:
    """Return the complete trials of `job`'s variant at `variant_index` with the ascending `seeds`."""
    trials = []
    for start in range(0, len(seeds), _PAGE_SIZE):
        page = seeds[start : start + _PAGE_SIZE]
        trials += await job.database.run_transaction(
            repository.load_trials, job.summary.id, variant_index, page
        )
    if len(trials) < len(seeds):
        raise UnknownRunError("The experiment has been deleted.")
    return trials
