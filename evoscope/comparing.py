"""`compare`: an experiment in the caller's process."""

import sys
import warnings
from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import replace
from time import monotonic
from typing import Any

import orjson

from app.analysis.experiments.improvements import serialize_trial_details
from app.analysis.experiments.trials import Trials
from app.config import RunConfig
from app.engine.serialization import encode_json
from app.experiments.analysis import Analysis, run_tests
from app.experiments.design import Design
from app.experiments.models import Setup, Summary
from app.experiments.race import list_pending_seeds
from app.experiments.reference_points import ReferencePoints, estimate_reference_point
from app.experiments.report import Report
from app.own.registry import register_declaration
from app.runs.models import Status
from evoscope._environment import (
    SLICE_SECONDS,
    check_worker_count,
    hide_engine_frames,
    isolate_engine,
    translate_validation_errors,
)
from evoscope._interrupts import InterruptGuard
from evoscope._progress import show_progress
from evoscope._requests import ComponentArgument, Json, SweepArgument, build_experiment_request
from evoscope._trials import TrialEvent, run_trials, run_trials_in_parallel
from evoscope.experiment_results import ExperimentResult


@hide_engine_frames
def compare(
    problem: ComponentArgument | None = None,
    variants: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    sweep: SweepArgument | None = None,
    search: Mapping[str, Any] | None = None,
    suite: Mapping[str, ComponentArgument] | None = None,
    repeats: int = 30,
    seed: int | None = None,
    workers: int = 1,
    progress: bool = True,
    **settings: Any,
) -> ExperimentResult:
    """Run each variant on the same seeds in this process, and test which is best. Ctrl-C keeps the finished trials.

    Args:
        problem: The problem that the variants share, as for `solve`.
        variants: Run configs by name, such as `{"mine": {"algorithm": {"crossover": mine}}, "ours": {"algorithm": {}}}`.
            One without `algorithm` runs the problem's best preset, which may differ in every setting.
        sweep: Instead of `variants`, settings with their values: `{"algorithm.population": [20, 200]}`.
        search: Instead of `variants`, settings to tune, each with a range or a list of values:
            `{"settings": {"algorithm.population": {"low": 10, "high": 200, "log": True}}, "candidates": 16}`.
        suite: Instead of `problem`, problems by name. An entry may also be a run config, with its own `stop`.
        repeats: The number of seeds.
        seed: The first seed. The default is random.
        workers: The number of processes that run the trials. The result is the same.
        progress: Whether to show a progress bar in a terminal or a notebook.
        **settings: What the variants share (`algorithm`, `stop`, `preset`, or all as `base`), and the `measure` to
            compare: "value" or "evaluations".

    Raises:
        ConfigError: A setting is invalid.
    """
    configs: list[RunConfig] = []
    module_names: set[str] = set()

    def resolve_declaration(declared: Any) -> Json:
        module_names.add(getattr(declared, "__module__", ""))
        return register_declaration(declared)

    with translate_validation_errors():
        check_worker_count(workers)
        arguments = {
            "problem": problem,
            "variants": variants,
            "sweep": sweep,
            "search": search,
            "suite": suite,
            "repeats": repeats,
            "seed": seed,
        }
        design = Design.model_validate(build_experiment_request(resolve_declaration, **arguments, **settings))
        setup = Setup.from_design(design, configs.append, points := ReferencePoints())
        if points.pilot_configs:
            with isolate_engine():
                estimates = {
                    key: estimate_reference_point(config) for key, config in points.pilot_configs.items()
                }
            configs.clear()
            setup = Setup.from_design(design, configs.append, ReferencePoints(estimates))
    summary = replace(Summary.from_design(design, setup, "host"), status="running")
    trials: Trials = [{} for _ in configs]

    def generate_events() -> Generator[TrialEvent]:
        while any(seeds := list_pending_seeds(summary, setup, trials)):  # A search has several rounds.
            if workers == 1:
                yield from run_trials(configs, seeds)
            else:
                yield from run_trials_in_parallel(configs, seeds, workers, module_names)

    with (
        isolate_engine(),
        show_progress(progress) as update_progress,
        closing(generate_events()) as events,
        InterruptGuard() as guard,
    ):
        next_update_time = 0.0
        for event in events:
            guard.raise_if_interrupted()  # Otherwise the interrupt could be recorded as the trial's error.
            if event:
                trials[event[0]][event[1].seed] = event[1]
            if monotonic() >= next_update_time:
                update_progress(vars(summary) | {"done": sum(map(len, trials))})
                next_update_time = monotonic() + SLICE_SECONDS
    if (done := sum(map(len, trials))) < summary.total:
        print(f"Interrupted after {done:,} of {summary.total:,} trials.", file=sys.stderr)
    if errors := [trial.error for by_seed in trials for trial in by_seed.values() if trial.error]:
        warnings.warn(f"{len(errors):,} of {done:,} trials failed: {errors[0]}", stacklevel=3)
    status: Status = "finished" if done == summary.total else "cancelled"
    return _build_result(replace(summary, status=status, done=done, failed=len(errors)), setup, trials)


def _build_result(summary: Summary, setup: Setup, trials: Trials) -> ExperimentResult:
    """Return the report on `trials` of the experiment with `summary` and `setup`."""
    analysis = Analysis(summary, setup, trials)
    results = analysis.to_json(run_tests(analysis.rank_pairs, analysis.rank_table))
    experiment = orjson.loads(
        Report(summary, setup, trials, analysis.samples, results).to_json("", brief=False)
    )
    for sample in analysis.samples:
        runs = list(map(serialize_trial_details, sample.trials))
        experiment["variants"][sample.variant.name]["runs"] = orjson.loads(
            encode_json(runs)
        )  # NaN becomes None.
    return ExperimentResult.from_json(experiment)
