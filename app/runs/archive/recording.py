"""A run as a bounded set of frames, for replaying where there is no server."""

import asyncio
import math
from time import monotonic

import numpy as np
import orjson

from app.accounts.quotas import QuotaError
from app.analysis.curve import BucketedHistory
from app.analysis.statistics import Records, build_verification_records
from app.core.state import State
from app.core.subjective import apply_ratings
from app.engine import serialization
from app.engine.loop import replay_generations
from app.jit.clock import read_computing_time
from app.runs import checkpoint_repository
from app.runs.job import RunJob
from app.runs.models import TERMINAL_STATUSES, ConflictError, Run
from app.runs.replay.inspection import encode_offline_frame
from app.runs.replay.service import ReplayService, ReplayTimeoutError
from app.workers import tasks
from app.workers.argument_cache import CachedArgument

MAX_FRAME_COUNT = 400
_MAX_BYTES = 16 * 2**20
_REPLAY_TIMEOUT = 20  # Seconds. Afterwards, only stored generations are included.
_BATCH_SECONDS = 0.15  # The computing time of one task.
_SEEK_SECONDS = 0.02  # About the cost of seeking a generation from a checkpoint.


def select_frame_generations(last_generation: int, count: int) -> list[int]:
    """Return at most `count` generations from 0 to `last_generation`, spaced more densely at the start."""
    if last_generation < count:
        return list(range(last_generation + 1))
    steps = np.linspace(0, 1, count)
    return [round(g) for g in steps * (count - 1) + steps**2 * (last_generation - count + 1)]


async def build_recording(job: RunJob, replay_service: ReplayService) -> bytes:
    """Return JSON with the stream `messages` of `job` and its `frames` in generation order."""
    run, transact = job.run, job.database.run_transaction
    if not run.has_generation:
        raise ConflictError("The run has no generation yet.")
    times = await transact(checkpoint_repository.list_stored_times, run.id)
    deadline, frames = monotonic() + _REPLAY_TIMEOUT, dict[int, bytes]()

    async def encode_stored_frame(generation: int) -> None:
        if generation not in frames and (
            state := await transact(checkpoint_repository.load_stored_state, run.id, generation)
        ):
            frames[generation] = await job.call_worker(
                tasks.encode_frame, tasks.pack_state(state), times[generation]
            )

    async def encode_replayed_frames(generations: list[int]) -> bool:
        """Encode as many leading `generations` as one task can. Return whether they could be recomputed."""
        generations = _select_batch(run, generations)
        try:
            start = await replay_service.seek_generation(job, generations[0], deadline - monotonic())
            seconds = np.interp(generations, [-1, *times], [0, *times.values()]).tolist()
            encoded, records = await job.call_worker(
                _encode_frames,
                job.pack_config() if len(generations) > 1 else None,
                start.require_exact().cached_state,
                dict(zip(generations, seconds, strict=True)),
                enforce_quota=len(generations) > 1,
            )
            if len(encoded) > 1:
                await replay_service.check_record(job, records)
        except ReplayTimeoutError, QuotaError, ConflictError:
            return False
        frames.update(encoded)
        return True

    await encode_stored_frame(run.generation)
    if not frames:  # The run has advanced and deleted that checkpoint.
        await encode_replayed_frames([run.generation])
    frame_bytes = max(map(len, frames.values()), default=1)
    frame_count = min(max(_MAX_BYTES // frame_bytes, 2), MAX_FRAME_COUNT)
    generations, is_replaying = select_frame_generations(run.generation, frame_count)[:-1], True
    for index, generation in enumerate(generations):
        if generation in frames:
            continue
        is_replaying = (
            is_replaying and monotonic() < deadline and await encode_replayed_frames(generations[index:])
        )
        if not is_replaying:
            await encode_stored_frame(
                min(times, key=lambda g: abs(g - generation) if g <= run.generation else np.inf)
            )
        if sum(map(len, frames.values())) > 2 * _MAX_BYTES:  # Early frames can be larger than the last.
            break

    if job.config.problem.objective_space and (
        state := await transact(checkpoint_repository.load_stored_state, run.id, run.generation)
    ):
        frames[run.generation] = await job.call_worker(
            encode_offline_frame, tasks.pack_state(state), run.seconds
        )

    curve = BucketedHistory()
    async for records in job.read_history(run):
        curve.append_records(records)
    scene = await asyncio.to_thread(serialization.serialize_scene, job.config, includes_table=False)
    outline = run.to_outline_json("") | {
        "owner": None,
        "status": run.status if run.status in TERMINAL_STATUSES else "paused",
    }
    return serialization.encode_json(
        {
            "messages": [
                scene,
                {"type": "history"} | curve.serialize_since((1, 0)),
                {"type": "status", "run": outline},
            ],
            "frames": [orjson.Fragment(frames[g]) for g in sorted(frames) if g <= run.generation],
        }
    )


def _select_batch(run: Run, generations: list[int]) -> list[int]:
    """Return the leading `generations` of `run` that are quicker to replay in turn than to seek one by one."""
    max_gap = 0 if run.is_external else _SEEK_SECONDS * run.generation / max(run.seconds, 1e-9)
    return generations[: 1 + int(np.argmax(np.diff(generations, append=np.inf) > max_gap))]


def _encode_frames(
    problem: CachedArgument[bytes],
    config: CachedArgument[bytes] | None,
    start_state: CachedArgument[State],
    seconds_by_generation: dict[int, float],
) -> tuple[dict[int, bytes], Records]:
    """Return the frames of the leading generations in `seconds_by_generation`, and the last one's record.

    `start_state` is the first of those generations. `config` is needed to replay any others.
    """
    built_problem, state = tasks.load_problem(problem), start_state.load_value()
    frames, byte_count, deadline = {}, 0, read_computing_time() + _BATCH_SECONDS
    for generation, seconds in seconds_by_generation.items():
        if config and state.generation < generation:
            run_config = tasks.load_config(problem, config)
            state = replay_generations(run_config, state, generation, math.inf)
            state = apply_ratings(state, run_config.get_phase(generation + 1).get_ratings(generation))
        frames[generation] = serialization.encode_json(
            serialization.serialize_frame(built_problem, state, seconds)
        )
        byte_count += len(frames[generation])
        if read_computing_time() >= deadline or byte_count > _MAX_BYTES // 4:
            break
    return frames, build_verification_records(state, built_problem.genome)
