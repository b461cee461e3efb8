"""A run that the caller's process computes, slice by slice, with the server's engine."""

import math
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import orjson

from app.analysis.elite_archive import has_archive, serialize_archive
from app.analysis.front import serialize_front
from app.analysis.statistics import STATISTIC_COLUMNS, Records, concatenate_records
from app.config import RunConfig
from app.core.errors import FieldValidationError
from app.core.state import State
from app.engine.evaluation_cache import GenerationProgress
from app.engine.loop import SliceBudget, advance_run
from app.engine.serialization import encode_json, serialize_best_solution, serialize_best_value
from app.own.registry import register_declaration
from app.runs.models import Run
from evoscope._environment import (
    GENERATION_LIMIT,
    SLICE_SECONDS,
    check_worker_count,
    isolate_engine,
    translate_validation_errors,
)
from evoscope._evaluator import LocalEvaluator
from evoscope._interrupts import InterruptGuard
from evoscope._requests import build_run_request
from evoscope.results import Result


@dataclass(frozen=True)
class _Checkpoint:
    """One object, so that Ctrl-C cannot separate a state from its history."""

    run: Run
    state: State | None = None
    chunk_count: int = 0


class LocalRun:
    """A run of the keyword arguments `config`, which may hold declarations, on up to `workers` processes."""

    def __init__(self, workers: int = 1, **config: Any) -> None:
        with translate_validation_errors():
            check_worker_count(workers)
            self.config = RunConfig.model_validate(build_run_request(register_declaration, **config))
            if infeasibility_reason := self.config.problem.get_infeasibility_reason():
                raise FieldValidationError("problem", infeasibility_reason)
            if self.config.algorithm.is_external:
                raise FieldValidationError(
                    "algorithm.kind",
                    "An external algorithm posts its genomes to a server. In Python, declare a class with @algorithm",
                )
            if self.config.needs_ratings(0):
                raise FieldValidationError(
                    "problem", "Each of its generations waits for a person's ratings, so it needs a server"
                )
        self._checkpoint = _Checkpoint(replace(Run.from_config(self.config), status="running"))
        self._chunks: list[Records] = []
        self._worker_count = int(workers)

    @property
    def run(self) -> Run:
        return self._checkpoint.run

    @property
    def state(self) -> State | None:
        return self._checkpoint.state

    @property
    def history_chunks(self) -> list[Records]:
        return self._chunks[: self._checkpoint.chunk_count]

    def compute_result(
        self,
        on_slice: Callable[[], float | None],
        on_progress: Callable[[], None],
        slice_seconds: float = SLICE_SECONDS,
    ) -> Result:
        """Run until a stop criterion is met or Ctrl-C is pressed.

        `on_slice` is called after each slice of `slice_seconds`, and may return a generation limit for the next.
        `on_progress` is called when `run.progress` changes, within a slow generation.
        """

        guard = InterruptGuard()

        def report_progress(progress: GenerationProgress) -> None:
            guard.raise_if_interrupted()
            self._checkpoint = replace(self._checkpoint, run=replace(self.run, progress=progress))
            on_progress()

        evaluator = LocalEvaluator(self.config.problem, self._worker_count, report_progress)
        with isolate_engine(), closing(evaluator):
            with guard:
                generation_limit: float | None = 1  # Ctrl-C then has a result to keep as early as possible.
                while self.run.status == "running":
                    with evaluator.activate():
                        self._advance_slice(generation_limit or math.inf, slice_seconds)
                    guard.raise_if_interrupted()
                    generation_limit = on_slice()
            if self.run.status == "running":
                self._record_interrupt()
            return self._build_result()

    def _advance_slice(self, generation_limit: float, seconds: float) -> None:
        budget = SliceBudget(generation_limit, seconds, self.run.seconds, GENERATION_LIMIT)
        result = advance_run(self.config, self.state, budget)
        best = serialize_best_value(self.config.problem, result.state)
        run = replace(self.run, progress=None).with_state(
            result.state, result.elapsed_seconds, best, self.run.champion
        )
        if result.stop_reason:
            run = replace(run, status="finished", stop_reason=result.stop_reason)
        elif result.waiting:
            run = run.with_waiting_status()
        if len(self.config.phases) > 1:
            run = run.with_config(self.config)
        self._chunks.append(result.records)
        self._checkpoint = _Checkpoint(run, result.state, len(self._chunks))

    def _record_interrupt(self) -> None:
        if self.state is None:
            raise KeyboardInterrupt
        run = replace(self.run, status="cancelled", stop_reason="interrupted", progress=None)
        self._checkpoint = replace(self._checkpoint, run=run)
        print(
            f"Interrupted after generation {run.generation:,}. The result is the best so far.",
            file=sys.stderr,
        )

    def _build_result(self) -> Result:
        assert self.state is not None
        champion = encode_json(serialize_best_solution(self.config.problem, self.state))
        document = orjson.loads(encode_json(replace(self.run, champion=champion).to_json("")))
        records = concatenate_records(self.history_chunks)
        history = {name: records[name] for name in (*STATISTIC_COLUMNS, *self.run.metric_names)}
        front = None
        if self.config.problem.objective_space or self.config.problem.keeps_front:
            front = orjson.loads(encode_json(serialize_front(self.config.problem, self.state)))
        archive = None
        if has_archive(self.state):
            archive = orjson.loads(encode_json(serialize_archive(self.config.problem, self.state)))
        return Result.from_json(document, history, front, archive)
