"""Replay of a past generation: recompute it from a checkpoint, and verify it against the stored genome hashes."""

import math
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass
from time import monotonic

import numpy as np

from app.analysis.genome_hash import NO_HASH, hash_genomes
from app.analysis.statistics import Records
from app.core.state import State
from app.core.subjective import apply_ratings
from app.engine.provenance import explain_mismatch
from app.own.missing_code import MISSING_CODE
from app.runs import checkpoint_repository
from app.runs.live_run import LiveRun
from app.runs.models import RUN_DELETED_MESSAGE, TERMINAL_STATUSES, ConflictError, UnknownRunError
from app.runs.replay.state_cache import StateCache
from app.runs.replay.verification import find_next_hash, is_record_mismatch, load_record
from app.workers import tasks
from app.workers.argument_cache import CachedArgument

_SLICE_SECONDS = 0.1
_MAX_VERIFICATION_COUNT = 4096


class ReplayTimeoutError(Exception):
    """The caller's timeout has passed. What was computed is cached, so the next request gets further."""

    def __init__(self, progress: float) -> None:
        self.progress = progress


@dataclass(frozen=True)
class ReplayResult:
    cached_state: CachedArgument[State]
    seconds: float  # The run's computing time up to here, interpolated between checkpoints.
    mismatch: str | None  # If set, why this is the nearest stored generation rather than the requested one.

    @property
    def state(self) -> State:
        assert self.cached_state.content is not None
        return self.cached_state.content

    @property
    def is_exact(self) -> bool:
        return self.mismatch is None

    def require_exact(self) -> ReplayResult:
        if self.mismatch:
            raise ConflictError(f"{self.mismatch} The nearest stored generation is {self.state.generation}.")
        return self


@dataclass(frozen=True)
class _SeekRequest:
    """A replay from the checkpoint at generation `start`, or from initialization if `start` is -1."""

    job: LiveRun
    start: int
    deadline: float


class ReplayService:
    def __init__(self) -> None:
        self._states = StateCache()  # Each state matches its record, which does not prove that it is exact.
        # By (run id, checkpoint, later generation): whether the replay reproduces that generation's genomes.
        self._verification_results: OrderedDict[Hashable, bool] = OrderedDict()

    async def seek_generation(
        self, job: LiveRun, generation: int, timeout: float | None = None
    ) -> ReplayResult:
        """Return `generation` of `job`, or the nearest stored one if it cannot be recomputed.

        Raise `ReplayTimeoutError` after `timeout` seconds.
        """
        run, transact = job.run, job.database.run_transaction
        deadline = monotonic() + (math.inf if timeout is None else timeout)
        if not run.has_generation:
            raise UnknownRunError("The run has no generation yet: its initial population is not complete.")
        run.check_reached(generation)
        start = await transact(checkpoint_repository.find_checkpoint, run.id, generation)
        cached_state = await self._recompute_state(_SeekRequest(job, start, deadline), generation)
        times, mismatch = await transact(checkpoint_repository.list_stored_times, run.id), None
        if cached_state is None:
            mismatch = _describe_mismatch(job, generation)
            generation = min(times, key=lambda stored: abs(stored - generation), default=-1)
            state = await transact(checkpoint_repository.load_stored_state, run.id, generation)
            if state is None:
                raise UnknownRunError(RUN_DELETED_MESSAGE)
            # Not cached: nothing may be computed from an imported snapshot.
            cached_state = tasks.pack_state(state)
        if cached_state.content and (ratings := run.get_ratings(generation)):
            cached_state = tasks.pack_state(apply_ratings(cached_state.content, ratings))
        return ReplayResult(
            cached_state, float(np.interp(generation, [-1, *times], [0, *times.values()])), mismatch
        )

    async def check_record(self, job: LiveRun, records: Records) -> None:
        """Raise `ConflictError` unless the generation that a worker recomputed, `records[0]`, is the stored one."""
        record = records[0]
        generation = int(record["generation"])
        stored = await job.database.run_transaction(load_record, job.run.id, generation)
        is_exact = not is_record_mismatch(stored, record)
        if is_exact and stored["genome_hash"] == NO_HASH:
            replay_result = await self.seek_generation(job, generation)
            is_exact = replay_result.is_exact and hash_genomes(replay_result.state) == record["genome_hash"]
        if not is_exact:
            raise ConflictError(_describe_mismatch(job, generation))

    async def check_next_generation(self, job: LiveRun, replay_result: ReplayResult) -> None:
        """Raise `ConflictError` unless a step from `replay_result` reproduces the next generation, if any."""
        if (
            generation := replay_result.state.generation + 1
        ) <= job.run.generation and not job.run.is_external:
            _, records = await job.call_replay_task(
                tasks.replay_to_generation, job.pack_config(), replay_result.cached_state, generation, 0
            )
            await self.check_record(job, records)

    async def checkpoint_imported_run(self, job: LiveRun, timeout: float | None = None) -> None:
        """Give an imported run a checkpoint of its last generation, by recomputing it from the start."""
        if job.run.imported and job.run.status in TERMINAL_STATUSES:
            final_result = (await self.seek_generation(job, job.run.generation, timeout)).require_exact()
            await job.database.run_transaction(
                checkpoint_repository.add_checkpoint, job.run.id, final_result.state, final_result.seconds
            )

    def cache_state(self, run_id: str, cached_state: CachedArgument[State]) -> None:
        """Cache `cached_state`, which has passed `check_record`, under `run_id`."""
        self._states.add_state(run_id, cached_state)

    async def _recompute_state(self, seek: _SeekRequest, generation: int) -> CachedArgument[State] | None:
        """Return the state of `generation` if it has the stored genomes, and otherwise None."""
        run_id, transact = seek.job.run.id, seek.job.database.run_transaction
        cached_state = self._states.find_latest_state(run_id, seek.start, generation)
        if cached_state is None and (
            state := await transact(checkpoint_repository.load_checkpoint, run_id, generation)
        ):
            self.cache_state(run_id, cached_state := tasks.pack_state(state))
        if generation == seek.start and _get_generation(cached_state) == generation:
            return cached_state
        if seek.job.run.is_external or _find_missing_code(seek.job):
            return None
        # Divergence is permanent, so the next hash also verifies the generations before it.
        hash_generation, expected_hash = await transact(find_next_hash, run_id, generation)
        key = run_id, seek.start, hash_generation
        if hash_generation > generation and self._verification_results.get(key) is False:
            return None
        cached_state = await self._advance_state(seek, cached_state, generation, hash_generation, run_id)
        if cached_state is None or (hash_generation > generation and key in self._verification_results):
            return cached_state
        verified_state = await self._advance_state(
            seek,
            self._states.find_latest_state(key, 0, hash_generation) or cached_state,
            hash_generation,
            hash_generation,
            key,
        )
        is_exact = bool(
            verified_state
            and verified_state.content
            and hash_genomes(verified_state.content) == expected_hash
        )
        self._verification_results[key] = is_exact
        if len(self._verification_results) > _MAX_VERIFICATION_COUNT:
            self._verification_results.popitem(last=False)
        return cached_state if is_exact else None

    async def _advance_state(
        self,
        seek: _SeekRequest,
        cached_state: CachedArgument[State] | None,
        generation: int,
        hash_generation: int,
        cache_key: Hashable,
    ) -> CachedArgument[State] | None:
        """Advance `cached_state` to `generation`; None on a mismatch. Progress is relative to `hash_generation`."""
        job = seek.job
        while _get_generation(cached_state) < generation:
            cached_state, records = await job.call_replay_task(
                tasks.replay_to_generation, job.pack_config(), cached_state, generation, _SLICE_SECONDS
            )
            reached_generation = _get_generation(cached_state)
            if is_record_mismatch(
                await job.database.run_transaction(load_record, job.run.id, reached_generation), records[0]
            ):
                return None
            self._states.add_state(cache_key, cached_state)
            if reached_generation < generation and monotonic() >= seek.deadline:
                raise ReplayTimeoutError((reached_generation - seek.start) / (hash_generation - seek.start))
        return cached_state


def _get_generation(cached_state: CachedArgument[State] | None) -> int:
    return cached_state.content.generation if cached_state and cached_state.content else -1


def _find_missing_code(job: LiveRun) -> str | None:
    """Return the kind of a component of the imported `job` whose code this server lacks, or None."""
    plugins = job.config.plugins if job.run.imported else ()
    return next((plugin.kind for plugin in plugins if hasattr(plugin, MISSING_CODE)), None)


def _describe_mismatch(job: LiveRun, generation: int) -> str:
    run = job.run
    if kind := _find_missing_code(job):
        return f"Generation {generation} cannot be recomputed, since this server lacks the code of {kind}."
    if run.is_external:
        return f"An external program made generation {generation}, so an imported run cannot recompute it."
    cause = explain_mismatch(run.get_engine(generation))
    return f"Generation {generation} cannot be recomputed exactly. {cause}"
