"""Lineage by replay: workers trace one segment of generations at a time, and partial results are cached."""

import math
from collections import OrderedDict
from collections.abc import Iterator
from time import monotonic
from typing import Any

from app.analysis.genome_hash import MAX_HASH_INTERVAL
from app.analysis.lineage import Ancestry, FounderLineages
from app.analysis.sides import SideName, get_side_population, get_side_problem
from app.analysis.statistics import Records, build_verification_records
from app.analysis.trace.generation_trace import GenerationTrace
from app.config import RunConfig
from app.core.state import State
from app.engine.loop import replay_generations, trace_generation
from app.jit.clock import read_computing_time
from app.runs.job import RunJob
from app.runs.replay.service import ReplayService, ReplayTimeoutError
from app.workers.argument_cache import CachedArgument
from app.workers.tasks import load_config, load_problem, pack_state

_SLICE_SECONDS = 0.1
_MAX_SEGMENT_GENERATIONS, _MAX_TRACE_BYTES = 64, 24 * 2**20
_POPULATION_COPY_COUNT = 6  # A trace holds the population at each stage.
_MAX_CACHE_SIZE = 32


class LineageService:
    def __init__(self, replay_service: ReplayService) -> None:
        self._replay_service = replay_service
        self._cache: OrderedDict[tuple[object, ...], Any] = OrderedDict()

    async def trace_ancestry(
        self,
        job: RunJob,
        generation: int,
        row: int,
        start_generation: int,
        timeout: float | None,
        side: SideName,
    ) -> Ancestry:
        """Trace the genes of individual `row` of `generation` back to `start_generation`."""
        deadline, key = _compute_deadline(timeout), (job.run.id, generation, row, start_generation, side)
        last = (await self._replay_service.seek_generation(job, generation, timeout)).require_exact()
        result: Ancestry = self._cache.get(key) or await job.call_worker(
            _create_ancestry, last.cached_state, row, side
        )
        while result.generation > start_generation and not result.is_complete:
            self._cache_result(key, result)
            progress = (generation - result.generation) / (generation - start_generation)
            start_state = await self._seek_state(
                job, max(start_generation, _choose_segment_start(job, result.generation)), deadline, progress
            )
            result, records = await job.call_replay_task(
                _trace_backward, job.pack_config(), start_state, result, side
            )
            await self._replay_service.check_record(job, records)
            self._cache_result(key, result)
            if monotonic() >= deadline and result.generation > start_generation and not result.is_complete:
                raise ReplayTimeoutError((generation - result.generation) / (generation - start_generation))
        return result

    async def trace_takeover(
        self, job: RunJob, generation: int, start_generation: int, timeout: float | None, side: SideName
    ) -> FounderLineages:
        """Trace the lineages of `start_generation` up to `generation`, or until only one remains."""
        deadline, key = _compute_deadline(timeout), (job.run.id, generation, start_generation, side)
        if (result := self._cache.get(key)) is None:
            founders = (
                await self._replay_service.seek_generation(job, start_generation, timeout)
            ).require_exact()
            result = FounderLineages.from_founders(
                start_generation, len(get_side_population(founders.state, side))
            )
        assert isinstance(result, FounderLineages)
        while result.generation < generation and not result.is_complete:
            progress = (result.generation - start_generation) / (generation - start_generation)
            state = await self._seek_state(job, result.generation, deadline, progress)
            result, state, records = await job.call_replay_task(
                _trace_forward, job.pack_config(), state, result, generation, side
            )
            await self._replay_service.check_record(job, records)
            self._replay_service.cache_state(job.run.id, state)
            self._cache_result(key, result)
            if monotonic() >= deadline and result.generation < generation and not result.is_complete:
                raise ReplayTimeoutError(
                    (result.generation - start_generation) / (generation - start_generation)
                )
        return result

    async def _seek_state(
        self, job: RunJob, generation: int, deadline: float, progress: float
    ) -> CachedArgument[State]:
        try:
            return (
                (await self._replay_service.seek_generation(job, generation, deadline - monotonic()))
                .require_exact()
                .cached_state
            )
        except ReplayTimeoutError:
            raise ReplayTimeoutError(progress) from None

    def _cache_result(self, key: tuple[object, ...], result: Ancestry | FounderLineages) -> None:
        self._cache[key] = result
        self._cache.move_to_end(key)
        if len(self._cache) > _MAX_CACHE_SIZE:
            self._cache.popitem(last=False)


def _compute_deadline(timeout: float | None) -> float:
    return math.inf if timeout is None else monotonic() + timeout


def _choose_segment_start(job: RunJob, last_generation: int) -> int:
    """Return the generation from which one task replays `job` up to `last_generation`."""
    time_bound = _SLICE_SECONDS * job.run.generation / max(job.run.seconds, 1e-9)
    length = max(1, int(min(_MAX_SEGMENT_GENERATIONS, time_bound)))
    start = last_generation - length
    # A generation with a stored hash is verified without a further replay.
    return start + -start % MAX_HASH_INTERVAL if length >= MAX_HASH_INTERVAL else start


def _create_ancestry(
    problem: CachedArgument[bytes], state: CachedArgument[State], row: int, side: SideName
) -> Ancestry:
    loaded_state: State = state.load_value()
    genes = get_side_problem(load_problem(problem), side).genome.to_json(
        get_side_population(loaded_state, side).genomes[row]
    )
    return Ancestry.from_individual(loaded_state.generation, row, len(genes))


def _trace_backward(
    problem: CachedArgument[bytes],
    config: CachedArgument[bytes],
    start_state: CachedArgument[State],
    ancestry: Ancestry,
    side: SideName,
) -> tuple[Ancestry, Records]:
    run_config = load_config(problem, config)
    steps = iter_traces_in_reverse(run_config, start_state.load_value(), ancestry.generation, side)
    last_state, trace = next(steps)
    deadline = read_computing_time() + 2 * _SLICE_SECONDS
    ancestry.step_backward(trace)
    for _, trace in steps:
        if ancestry.is_complete or read_computing_time() >= deadline:
            break
        ancestry.step_backward(trace)
    return ancestry, build_verification_records(last_state, run_config.problem.genome)


def iter_traces_in_reverse(
    config: RunConfig, state: State, last_generation: int, side: SideName
) -> Iterator[tuple[State, GenerationTrace]]:
    """Yield the state and trace of each generation after `state`, starting with `last_generation`.

    A span whose traces exceed `_MAX_TRACE_BYTES` is halved, and its first half is computed a second time.
    """
    count = last_generation - state.generation
    if count > 1 and count * _POPULATION_COPY_COUNT * state.population.genomes.nbytes > _MAX_TRACE_BYTES:
        middle = state.generation + count // 2
        yield from iter_traces_in_reverse(
            config, replay_generations(config, state, middle, math.inf), last_generation, side
        )
        yield from iter_traces_in_reverse(config, state, middle, side)
        return
    steps = []
    while state.generation < last_generation:
        state, trace = trace_generation(config, config.get_phase(state.generation + 1), state, side)
        steps.append((state, trace))
    yield from reversed(steps)


def _trace_forward(
    problem: CachedArgument[bytes],
    config: CachedArgument[bytes],
    start_state: CachedArgument[State],
    takeover: FounderLineages,
    last_generation: int,
    side: SideName,
) -> tuple[FounderLineages, CachedArgument[State], Records]:
    run_config, state = load_config(problem, config), start_state.load_value()
    deadline = read_computing_time() + _SLICE_SECONDS
    while (
        state.generation < last_generation and not takeover.is_complete and read_computing_time() < deadline
    ):
        state, trace = trace_generation(run_config, run_config.get_phase(state.generation + 1), state, side)
        takeover.step_forward(trace)
    end_state = pack_state(state)
    end_state.store_in_cache()
    return takeover, end_state, build_verification_records(state, run_config.problem.genome)
