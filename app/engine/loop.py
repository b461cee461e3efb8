"""The generation loop, which advances a run by one slice of generations in a worker."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from app.algorithms.base import StageObserver, null_observer
from app.analysis.sides import SideName, get_side_algorithm, get_side_population, get_side_problem
from app.analysis.statistics import Records, build_record, conform_records, get_record_dtype
from app.analysis.trace.generation_trace import GenerationTrace
from app.analysis.trace.recorder import TraceRecorder
from app.config import Phase, RunConfig
from app.core.evaluation_budget import EVALUATION_BUDGET, EvaluationBudget
from app.core.front_state import build_front_state
from app.core.metrics import Metric
from app.core.observation_log import append_observation
from app.core.random import create_rng
from app.core.state import State, StepResult, build_next_state
from app.core.subjective import apply_ratings
from app.engine.block_runner import create_block_runner
from app.engine.evaluation_cache import StepSuspendedError
from app.engine.metrics import describe_metrics, list_metrics
from app.engine.snapshot_schedule import SnapshotCollector
from app.jit.clock import read_computing_time, read_elapsed_time

_CLOCK_INTERVAL_SECONDS = 0.001  # Reading the processor time is a system call, too slow for every generation.


@dataclass(frozen=True)
class SliceBudget:
    """The limits of a slice. It ends at the first one reached, but always runs at least one step."""

    generations: float = math.inf
    seconds: float = math.inf
    elapsed_seconds: float = 0.0  # The run's computing time so far.
    max_generation: float = math.inf  # The last generation that the server allows.
    delegated_seconds: float = 0.0  # What the next generation has already used in other tasks.


@dataclass(frozen=True)
class SliceResult:
    state: State
    records: Records
    elapsed_seconds: float
    stop_reason: str | None
    waiting: bool = False  # Whether the next generation needs ratings, or posted genomes.


def compute_next_state(
    config: RunConfig, phase: Phase, state: State | None, observer: StageObserver = null_observer
) -> State:
    """Return the generation after `state`, or generation 0 if it is None. This is a pure function."""
    metrics = list_metrics(config.problem, phase)
    new_state = _run_step(config, phase, state, metrics, observer)
    while new_state.pending_count:
        new_state = _run_step(config, phase, new_state, metrics, observer)
    return new_state


def _run_step(
    config: RunConfig, phase: Phase, state: State | None, metrics: Sequence[Metric], observer: StageObserver
) -> State:
    """Return the generation after `state` with its `metrics`, or the next batch of an incomplete generation 0."""
    problem, stop = config.problem, phase.stop
    if stop.exact and stop.evaluations and not problem.relative:
        charged_count = stop.count_charged_evaluations(state) if state else 0
        budget = EvaluationBudget(max(stop.evaluations - charged_count, 0))
        with EVALUATION_BUDGET.set(budget):
            result = _call_algorithm(config, phase, state, observer)
        result.evaluations -= budget.skipped_count
    else:
        result = _call_algorithm(config, phase, state, observer)
    if space := problem.objective_space:
        new_state = build_front_state(state, result, space)
    else:
        new_state = build_next_state(state, result, problem.sign, problem.relative)
    observation_log = state.observation_log if state else None
    if metrics and not new_state.pending_count:
        new_state.metrics = {metric.name: float(metric.compute(new_state)) for metric in metrics}
    if observation_log is not None or (new_state.generation == 0 and not new_state.pending_count):
        new_state.observation_log = append_observation(
            observation_log, new_state.generation, partial(problem.observe_state, new_state)
        )
    return new_state


def _call_algorithm(
    config: RunConfig, phase: Phase, state: State | None, observer: StageObserver
) -> StepResult:
    problem, generation = config.problem, state.generation + 1 if state else 0
    problem.begin_step(phase.seed, generation)
    if state is None:
        return phase.algorithm.initialize_population(problem, phase.stop, create_rng(phase.seed, 0))
    if state.pending_count:
        return config.algorithm.continue_initialization(problem, state)
    rng = create_rng(phase.seed, generation)
    if phase.ratings is not None:
        state = apply_ratings(state, phase.get_ratings(state.generation))
    return phase.algorithm.run_generation(problem, state, phase.stop, rng, observer)


def trace_generation(
    config: RunConfig, phase: Phase, state: State, side: SideName = "first"
) -> tuple[State, GenerationTrace]:
    """Return the generation after `state`, and the trace of its stages for the population `side`."""
    recording = TraceRecorder(records_rivals=side == "rivals")
    new_state = compute_next_state(config, phase, state, recording)
    problem, algorithm = get_side_problem(config.problem, side), get_side_algorithm(phase.algorithm, side)
    parents = get_side_population(apply_ratings(state, phase.get_ratings(state.generation)), side)
    return new_state, GenerationTrace(
        problem, algorithm, parents, get_side_population(new_state, side), recording
    )


def advance_run(
    config: RunConfig, state: State | None, budget: SliceBudget, collector: SnapshotCollector | None = None
) -> SliceResult:
    """Compute the generations after `state` until a stop criterion holds or `budget` is used up."""
    problem = config.problem
    genome, sign, subjective = problem.genome, problem.sign, problem.subjective
    phases_by_start = {phase.start: phase for phase in config.phases}
    phase = config.get_phase(state.generation + 1 if state else 0)
    metrics, block_runner = list_metrics(problem, phase), create_block_runner(config, phase)
    metric_names = [metric["name"] for metric in describe_metrics(config)]
    record_dtype = get_record_dtype(metric_names)
    chunks: list[Records] = []  # The records up to the end of the latest block.
    rows: list[tuple[object, ...]] = []  # Those of the single steps since.
    now = clock_read_time = read_elapsed_time()
    deadline, seconds = now + budget.seconds, budget.elapsed_seconds
    clock_offset = seconds + budget.delegated_seconds - read_computing_time()
    is_complete = state is not None and not state.pending_count
    first_generation = state.generation + 1 if state is not None and is_complete else 0
    last_generation = first_generation + budget.generations - 1
    reason, waiting, is_external = None, False, config.algorithm.is_external
    while True:
        if state is not None and is_complete:
            if state.generation + 1 in phases_by_start:
                phase = phases_by_start[state.generation + 1]
                metrics, block_runner = list_metrics(problem, phase), create_block_runner(config, phase)
            reason = phase.stop.get_stop_reason(state, sign, seconds)
            if phase.stopped and phase.is_stopped_at(state.generation):
                reason = "person"
            if reason is None and state.generation >= budget.max_generation:
                reason = "limit"
            waiting = not reason and (
                is_external or (subjective and phase.get_ratings(state.generation) is None)
            )
            is_slice_over = state.generation >= last_generation or now >= deadline
            if reason or waiting or (is_slice_over and (rows or chunks)):
                break
            if block_runner and not is_slice_over:
                max_generation = min(last_generation, budget.max_generation)
                if block := block_runner.advance_block(state, max_generation, collector, seconds):
                    chunks += [np.array(rows, record_dtype)] if rows else []
                    chunks.append(conform_records(block[1], record_dtype))
                    state, rows = block[0], []
                    now = clock_read_time = read_elapsed_time()
                    seconds = read_computing_time() + clock_offset
                    continue
        try:
            next_state = _run_step(config, phase, state, metrics, null_observer)
        except StepSuspendedError:
            if state is None or not (rows or chunks):
                raise
            break  # The next slice repeats the step.
        if state is not None and is_complete and phase.stop.is_budget_exceeded(next_state):
            reason = "evaluations"  # The algorithm cannot cut a generation short, so it is discarded.
            break
        state = next_state
        is_complete = is_complete or not state.pending_count
        if is_complete:
            rows.append(build_record(state, genome, metric_names))
        now = read_elapsed_time()
        if now - clock_read_time >= _CLOCK_INTERVAL_SECONDS:
            seconds, clock_read_time = read_computing_time() + clock_offset, now
        if is_complete:
            if collector and state.generation % collector.interval == 0:
                collector.add_snapshot(state, seconds)
        elif config.get_phase(1).stop.is_time_limit_reached(seconds):
            reason, rows = "seconds", [build_record(state, genome, metric_names)]
            break
        elif now >= deadline:
            break
    records = np.array(rows, record_dtype)
    if chunks:  # With the dtype given, NumPy does not compare the fields of every chunk.
        records = np.concatenate([*chunks, records], dtype=record_dtype)
    return SliceResult(state, records, read_computing_time() + clock_offset, reason, waiting)


def replay_generations(config: RunConfig, state: State | None, generation: int, seconds: float) -> State:
    """Recompute from `state` up to `generation`, and return early after about `seconds`."""
    phases_by_start = {phase.start: phase for phase in config.phases}
    phase = config.get_phase(state.generation + 1 if state else 0)
    deadline = read_elapsed_time() + seconds
    block_runner = create_block_runner(config, phase)
    while True:
        block = (
            block_runner.advance_block(state, generation)
            if block_runner and state and not state.pending_count
            else None
        )
        state = block[0] if block else compute_next_state(config, phase, state)
        if state.generation >= generation or read_elapsed_time() >= deadline:
            return state
        if state.generation + 1 in phases_by_start:
            phase = phases_by_start[state.generation + 1]
            block_runner = create_block_runner(config, phase)
