"""Following a schema through the generations of a stored run, by replay."""

from time import monotonic

import numpy as np

from app.analysis.schemata import Schema, compute_schema_statistics, list_assumption_violations
from app.analysis.statistics import Records, build_verification_records
from app.core.problem import Json
from app.core.state import State
from app.engine.loop import compute_next_state
from app.jit.clock import read_computing_time
from app.runs.job import RunJob
from app.runs.replay.service import ReplayService
from app.workers import tasks
from app.workers.argument_cache import CachedArgument

_SLICE_SECONDS = 0.1


async def compute_schema_history(
    replay_service: ReplayService,
    job: RunJob,
    pattern: str,
    first_generation: int,
    last_generation: int,
    timeout: float | None,
) -> Json:
    """Return the statistics of `pattern` for each generation. After `timeout`, `next` is where to resume."""
    deadline, config = monotonic() + (np.inf if timeout is None else timeout), job.pack_config()
    schema, violated_assumptions = await job.call_worker(
        _parse_schema, config, pattern, first_generation, last_generation
    )
    rows: list[Json] = []
    state = (
        (await replay_service.seek_generation(job, first_generation, timeout)).require_exact().cached_state
    )
    while True:
        new_rows, state, recomputed = await job.call_replay_task(
            _tally_slice, config, state, schema, last_generation
        )
        await replay_service.check_record(job, recomputed)
        replay_service.cache_state(job.run.id, state)
        rows += new_rows
        next_generation = first_generation + len(rows)
        if next_generation > last_generation or monotonic() >= deadline:
            resume_generation = next_generation if next_generation <= last_generation else None
            return schema.to_json() | {
                "outside": violated_assumptions,
                "generations": rows,
                "next": resume_generation,
            }


def _parse_schema(
    problem: CachedArgument[bytes],
    config: CachedArgument[bytes],
    pattern: str,
    first_generation: int,
    last_generation: int,
) -> tuple[Schema, list[str]]:
    run_config = tasks.load_config(problem, config)
    phases = [
        run_config.get_phase(first_generation + 1),
        *(p for p in run_config.phases if first_generation + 1 < p.start <= last_generation + 1),
    ]
    violated_assumptions = dict.fromkeys(
        reason for phase in phases for reason in list_assumption_violations(phase.algorithm)
    )
    return Schema.parse_pattern(pattern, run_config.problem.genome), list(violated_assumptions)


def _tally_slice(
    problem: CachedArgument[bytes],
    config: CachedArgument[bytes],
    start_state: CachedArgument[State],
    schema: Schema,
    last_generation: int,
) -> tuple[list[Json], CachedArgument[State], Records]:
    """Return one slice's schema statistics, its end state and that state's verification record."""
    run_config, state, rows = tasks.load_config(problem, config), start_state.load_value(), []
    deadline = read_computing_time() + _SLICE_SECONDS
    while True:
        phase = run_config.get_phase(state.generation + 1)
        rows.append(compute_schema_statistics(schema, run_config.problem, state, phase.algorithm))
        if state.generation == last_generation:
            break
        state = compute_next_state(run_config, phase, state)
        if read_computing_time() >= deadline:
            break
    cached_state = tasks.pack_state(state)
    cached_state.store_in_cache()
    return rows, cached_state, build_verification_records(state, run_config.problem.genome)
