"""Experiment results as JSON and CSV. Statistics are computed in a thread and cached."""

import asyncio
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from time import monotonic, thread_time

import orjson

from app.analysis.experiments.trials import COLUMNS, Sample, Trials
from app.core.problem import Json
from app.engine.serialization import encode_json
from app.experiments.analysis import Analysis, TestResults, run_tests
from app.experiments.models import Setup, Summary
from app.experiments.sweep import format_label
from app.formats.text import format_csv
from app.workers.pool import Pool, WorkerLostError
from app.workers.pool_task import Priority

_CACHE_TTL_FACTOR = 10  # While running, a report's TTL is this multiple of its computing time.
_MAX_CACHE_TTL = 5
_WORKER_TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class Report:
    """A snapshot of an experiment's results."""

    summary: Summary
    setup: Setup
    trials: Trials
    samples: list[Sample]  # Those that are compared. In a search, only the trials on fresh seeds.
    results: Json

    def to_json(self, root_path: str, brief: bool, overrides: Json | None = None) -> bytes:
        """Return the experiment as JSON, with `overrides`. If `brief`, variants lack their `config` and `runs`."""
        variants = {}
        for sample in self.samples:
            statistics = self.results["variants"][sample.variant.name]
            # One call for all variants would hold the interpreter's lock, and delay live frames meanwhile.
            variants[sample.variant.name] = orjson.Fragment(
                encode_json(statistics if brief else self._build_details(sample) | statistics)
            )
        summary = self.summary.to_summary_json(root_path)
        return encode_json(summary | (overrides or {}) | self.results | {"variants": variants})

    def to_csv(self) -> str:
        """Return CSV with one row per trial, and columns for the problem and the settings that vary."""
        setup, first_fresh_seed = self.setup, self.summary.seed + self.summary.repeats
        paths, setting_rows = _tabulate_settings(setup)
        suite_columns = ["problem", "configuration"] if setup.suite else []
        rows: list[list[object]] = [
            ["variant", *suite_columns, *paths, *COLUMNS, *(["phase"] if setup.search else [])]
        ]
        for index, (variant, trials) in enumerate(zip(setup.variants, self.trials, strict=True)):
            problem_index, configuration_index = divmod(index, len(setup.configuration_names))
            labels = [variant.name]
            if setup.suite:
                labels += [setup.suite[problem_index], setup.configuration_names[configuration_index]]
            for seed in sorted(trials):
                cells = [
                    None if isinstance(cell, float) and not math.isfinite(cell) else cell
                    for cell in trials[seed].to_row().values()
                ]
                if setup.search:
                    cells.append("selection" if seed < first_fresh_seed else "confirmation")
                rows.append([*labels, *setting_rows[configuration_index], *cells])
        return format_csv(rows)

    def _build_details(self, sample: Sample) -> Json:
        problem = orjson.Fragment(self.setup.problems[sample.variant.problem_hash])
        return {
            "config": {"problem": problem} | sample.variant.config,
            "runs": [trial.to_row() for trial in sample.trials],
        }


class Reporter:
    def __init__(self, setup: Setup, pool: Pool) -> None:
        self._setup, self._pool = setup, pool
        self._cached_report: Report | None = None
        self._analysis: Analysis | None = None
        self._cache_expiry = 0.0
        self._lock = asyncio.Lock()

    async def get_report(self, summary: Summary, trials: Trials) -> Report:
        """Return the cached or a new report of `trials`. `summary` must count exactly those trials."""
        if cached_report := self._get_cached_report(summary):
            return cached_report
        trials = [dict(completed_trials) for completed_trials in trials]
        async with self._lock:
            self._cached_report = self._get_cached_report(summary) or await self._create_report(
                summary, trials
            )
            return self._cached_report

    def _get_cached_report(self, summary: Summary) -> Report | None:
        cached_report = self._cached_report
        is_fresh = (
            cached_report
            and cached_report.summary.status == summary.status == "running"
            and monotonic() < self._cache_expiry
        )
        return cached_report if cached_report and (is_fresh or cached_report.summary == summary) else None

    async def _create_report(self, summary: Summary, trials: Trials) -> Report:
        if self._cached_report and self._cached_report.summary.done == summary.done:
            # Only the status has changed.
            return replace(self._cached_report, summary=summary)
        analysis, seconds = await asyncio.to_thread(
            _time_call, Analysis, summary, self._setup, trials, self._analysis
        )
        test_results = await self._run_tests(analysis) if analysis.rank_pairs else ([], None)
        results, further_seconds = await asyncio.to_thread(_time_call, analysis.to_json, test_results)
        self._analysis = analysis
        self._cache_expiry = monotonic() + min(
            _CACHE_TTL_FACTOR * (seconds + further_seconds), _MAX_CACHE_TTL
        )
        return Report(summary, self._setup, trials, analysis.samples, results)

    async def _run_tests(self, analysis: Analysis) -> TestResults:
        """Run the tests of `analysis` in a worker. If none is available, use a thread, so that results stay readable."""
        arguments = analysis.rank_pairs, analysis.rank_table
        if not self._pool.outage_message:
            with suppress(TimeoutError, WorkerLostError):
                async with asyncio.timeout(_WORKER_TIMEOUT_SECONDS):
                    # The server's own account has almost no usage, so this goes ahead of the trials.
                    return await self._pool.submit_task(run_tests, *arguments, priority=Priority.BATCH)
        return await asyncio.to_thread(run_tests, *arguments)


def _time_call[Result](function: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    """Return `function(*arguments)`, and the processor seconds that it took in this thread."""
    start_time = thread_time()
    return function(*arguments), thread_time() - start_time


def _tabulate_settings(setup: Setup) -> tuple[list[str], list[Sequence[object]]]:
    """Return the paths of the settings that `setup` varies, and their cells for each configuration."""
    if search := setup.search:
        paths = [setting["setting"] for setting in search["request"]["settings"]]
        rows = [[_format_cell(value, format_label(value)) for value in values] for values in search["values"]]
        return paths, [[None] * len(paths), *rows]
    if axes := setup.axes:
        columns = [list(map(_format_cell, axis["values"], axis["labels"], strict=True)) for axis in axes]
        return [axis["setting"] for axis in axes], list(product(*columns))
    return [], [()] * len(setup.configuration_names)


def _format_cell(value: object, label: str) -> object:
    return value if isinstance(value, int | float) else label
