"""Decides when a run computes a block of generations in a native loop, instead of single steps from Python.

Both give the same states and records, so the choice may depend on timing.
"""

import logging
import math
import weakref
from dataclasses import dataclass
from functools import partial

from app.algorithms.base import Algorithm
from app.analysis.statistics import Records, build_block_records
from app.config import Phase, RunConfig
from app.core.observation_log import append_observation, get_observation_stride
from app.core.problem import Problem
from app.core.state import State
from app.core.state_block import StateBlock
from app.engine.metrics import list_metrics
from app.engine.snapshot_schedule import SnapshotCollector
from app.engine.traced_generation import BlockBuffers, TracedGeneration, has_plain_population
from app.jit.clock import read_computing_time, read_elapsed_time
from app.jit.decorators import is_kernel

log = logging.getLogger("evoscope")

TRACE_DELAY = 200  # The single steps before the first trace, so that a short run pays for none.
MIN_BLOCK_SIZE = 8  # A block costs about as much Python as two or three single steps.
BLOCK_SECONDS = 0.002  # Time limits are checked between blocks.
_BLOCK_BYTES = 2**21  # The states of a block stay in the processor's cache until they are hashed.
_INITIAL_BLOCK_SIZE = 32


@dataclass(slots=True)
class _TraceStatus:
    """What the slices and trials of one problem and algorithm share."""

    remaining_delay: int
    failure_count: int = 0
    traced: TracedGeneration | None = None
    block_size: int = 0  # The generations that take `BLOCK_SECONDS`, or 0 before the first measurement.

    def resize_blocks(self, generation_count: int, seconds: float) -> None:
        """Set `block_size` from the `seconds` that `generation_count` took. A coarse clock can report 0."""
        max_size = max(2 * self.block_size, _INITIAL_BLOCK_SIZE)
        self.block_size = int(min(generation_count * BLOCK_SECONDS / max(seconds, 1e-9), max_size))
        if self.block_size < MIN_BLOCK_SIZE:  # Python is a small part of such slow generations.
            self.remaining_delay = TRACE_DELAY

    def postpone_blocks(self) -> None:
        """Take single steps, for longer after each failure, so that the attempts cost a vanishing share."""
        self.failure_count += 1
        self.remaining_delay = TRACE_DELAY * 4**self.failure_count


_statuses: dict[tuple[int, int], _TraceStatus] = {}


def _get_status(problem: Problem, algorithm: Algorithm) -> _TraceStatus:
    key = id(problem), id(algorithm)  # Models compare by value, which is slow for a large instance.
    if key not in _statuses:
        _statuses[key] = _TraceStatus(TRACE_DELAY)
        for owner in (problem, algorithm):
            weakref.finalize(owner, _statuses.pop, key, None)
    return _statuses[key]


def create_block_runner(config: RunConfig, phase: Phase) -> BlockRunner | None:
    """Return the runner of `phase` for one slice, or None if Python must see every generation."""
    problem = config.problem
    if config.plugins or problem.relative or phase.algorithm.is_external or list_metrics(problem, phase):
        return None
    next_start = min((other.start for other in config.phases if other.start > phase.start), default=math.inf)
    return BlockRunner(problem, phase, next_start - 1)


class BlockRunner:
    def __init__(self, problem: Problem, phase: Phase, phase_end: float) -> None:
        self._problem, self._phase, self._phase_end = problem, phase, phase_end
        self._status = _get_status(problem, phase.algorithm)
        self._buffers: BlockBuffers | None = None
        self._step_start: float | None = None

    def advance_block(
        self,
        state: State,
        max_generation: float,
        collector: SnapshotCollector | None = None,
        seconds: float = 0,
    ) -> tuple[State, Records] | None:
        """Return a later state and the records up to it, or None if the caller must take a single step.

        The block ends by `max_generation`, and at the first generation that meets a stop criterion.
        `collector` gets its snapshots, with the computing time `seconds`.
        """
        status, stop = self._status, self._phase.stop
        if status.remaining_delay:
            status.remaining_delay -= 1
            return None
        if status.block_size < MIN_BLOCK_SIZE:
            self._time_single_step()
            return None
        capacity = _BLOCK_BYTES // state.count_bytes()
        last_generation = min(max_generation, self._phase_end, stop.generations or math.inf)
        # Generations after a stop are wasted, so a block is no longer than the run so far.
        count = min(last_generation - state.generation, capacity, max(state.generation, _INITIAL_BLOCK_SIZE))
        if count < MIN_BLOCK_SIZE or not (buffers := self._prepare_buffers(state, capacity)):
            return None
        if stop.evaluations is not None:  # A single step computes a generation that the budget cuts short.
            remaining_count = stop.evaluations - stop.count_charged_evaluations(state)
            count = min(count, remaining_count // buffers.traced.evaluation_count)
        if (count := int(min(count, status.block_size))) < 1:
            return None

        start_time = read_computing_time()
        if not (result := buffers.compute_block(state, self._phase.seed, count)):
            status.postpone_blocks()  # If a kernel raised an exception, a single step raises it again.
            return None
        status.failure_count = 0
        status.resize_blocks(count, read_computing_time() - start_time)

        block, diversities = result
        count = stop.count_generations_to_stop(block, self._problem.sign)
        records = build_block_records(block, diversities, count)
        return self._observe_block(block, state, state.generation + count, collector, seconds), records

    def _time_single_step(self) -> None:
        """Start a timer or, one step later, stop it. A block of slow generations would overrun time limits."""
        if self._step_start is None:
            self._step_start = read_elapsed_time()
        else:
            self._status.resize_blocks(1, read_elapsed_time() - self._step_start)
            self._step_start = None

    def _prepare_buffers(self, state: State, capacity: int) -> BlockBuffers | None:
        status, problem = self._status, self._problem
        if not has_plain_population(state.population) or not is_kernel(problem.objective[0]):
            status.postpone_blocks()
            return None
        if status.traced is None:
            try:
                status.traced = TracedGeneration(problem, self._phase.algorithm, state)
            except Exception as error:  # An operation on a placeholder can raise any type.
                log.debug("A generation cannot be traced, so the run takes single steps: %r", error)
                status.postpone_blocks()
                return None
        if not status.traced.accepts_state(state):
            return None
        self._buffers = self._buffers or BlockBuffers(status.traced, capacity)
        return self._buffers

    def _observe_block(
        self,
        block: StateBlock,
        state: State,
        last_generation: int,
        collector: SnapshotCollector | None,
        seconds: float,
    ) -> State:
        """Return the state at `last_generation`, after building each that the observation log or `collector` keeps."""
        while state.generation < last_generation:
            observation_log = state.observation_log
            intervals = [collector.interval] if collector else []
            if observation_log is not None:
                intervals.append(get_observation_stride(state.generation + 1))
            due_generations = [(state.generation // interval + 1) * interval for interval in intervals]
            state = block.build_state(min([last_generation, *due_generations]), state)
            if observation_log is not None:
                state.observation_log = append_observation(
                    observation_log, state.generation, partial(self._problem.observe_state, state)
                )
            if collector and state.generation % collector.interval == 0:
                collector.add_snapshot(state, seconds)
        return state
