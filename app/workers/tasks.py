"""The tasks that the web process submits to workers. Kernels run only in workers."""

import hashlib
import secrets
from dataclasses import dataclass

import orjson
from pydantic import TypeAdapter

from app.analysis.front import export_objectives
from app.analysis.statistics import Records, build_verification_records
from app.config import AnyProblem, RunConfig
from app.config.stored import parse_config
from app.core.arrays import Floats, Genomes
from app.core.feasibility import export_violations
from app.core.problem import Json, Problem
from app.core.state import State
from app.engine import serialization
from app.engine.external import evaluate_batch
from app.engine.loop import SliceBudget, advance_run, replay_generations
from app.engine.snapshot_schedule import SnapshotCollector
from app.jit.clock import count_blocked_time
from app.workers.argument_cache import CachedArgument, CacheName

_validate_problem = TypeAdapter[Problem](AnyProblem).validate_python


@dataclass(frozen=True)
class SliceResult:
    """A slice of generations, ready to be committed."""

    state: CachedArgument[State]
    records: Records
    seconds: float
    stop_reason: str | None
    is_waiting: bool
    best: Json
    champion: bytes | None  # None if the best individual is still the same one.
    frame: bytes | None
    snapshots: list[tuple[State, float]]  # Of earlier generations in the slice, with their computing times.


def pack_document(cache_name: CacheName, document: bytes, salt: str = "") -> CachedArgument[bytes]:
    return CachedArgument(cache_name, hashlib.sha256(document + salt.encode()).hexdigest(), document)


def pack_state(state: State) -> CachedArgument[State]:
    return CachedArgument("state", secrets.token_hex(8), state)


def load_problem(problem: CachedArgument[bytes]) -> Problem:
    built_problem: Problem = problem.load_value(lambda document: _validate_problem(orjson.loads(document)))
    count_blocked_time(built_problem.is_plugin)
    return built_problem


def load_config(problem: CachedArgument[bytes], config: CachedArgument[bytes]) -> RunConfig:
    run_config: RunConfig = config.load_value(
        lambda document: parse_config(load_problem(problem), orjson.loads(document))
    )
    count_blocked_time(bool(run_config.plugins))
    return run_config


def compute_slice(
    problem: CachedArgument[bytes],
    config: CachedArgument[bytes],
    state: CachedArgument[State] | None,
    budget: SliceBudget,
    needs_frame: bool,
    genomes: Genomes | None = None,
) -> SliceResult:
    """Advance the run from `state` within `budget`, or by the one generation `genomes` of an external algorithm."""
    run_config, previous_state = load_config(problem, config), state.load_value() if state else None
    collector = SnapshotCollector()
    if genomes is None:
        result = advance_run(run_config, previous_state, budget, collector)
    else:
        result = evaluate_batch(run_config, previous_state, budget, genomes)
    cached_state = pack_state(result.state)
    cached_state.store_in_cache()
    is_best_unchanged = (
        previous_state is not None
        and not previous_state.pending_count
        and result.state.best is previous_state.best
    )
    return SliceResult(
        cached_state,
        result.records,
        result.elapsed_seconds,
        result.stop_reason,
        result.waiting,
        serialization.serialize_best_value(run_config.problem, result.state),
        None
        if is_best_unchanged
        else serialization.encode_json(
            serialization.serialize_best_solution(run_config.problem, result.state)
        ),
        serialization.encode_json(
            serialization.serialize_frame(run_config.problem, result.state, result.elapsed_seconds)
        )
        if needs_frame
        else None,
        [snapshot for snapshot in collector.snapshots if snapshot[0] is not result.state],
    )


def replay_to_generation(
    problem: CachedArgument[bytes],
    config: CachedArgument[bytes],
    state: CachedArgument[State] | None,
    generation: int,
    seconds: float,
) -> tuple[CachedArgument[State], Records]:
    """Replay towards `generation` for up to `seconds`. Return the state and its verification record."""
    run_config = load_config(problem, config)
    end_state = replay_generations(run_config, state.load_value() if state else None, generation, seconds)
    cached_state = pack_state(end_state)
    cached_state.store_in_cache()
    return cached_state, build_verification_records(end_state, run_config.problem.genome)


def serialize_best(problem: CachedArgument[bytes], state: CachedArgument[State]) -> tuple[Json, bytes]:
    built_problem, loaded_state = load_problem(problem), state.load_value()
    return serialization.serialize_best_value(built_problem, loaded_state), serialization.encode_json(
        serialization.serialize_best_solution(built_problem, loaded_state)
    )


def encode_frame(problem: CachedArgument[bytes], state: CachedArgument[State], seconds: float) -> bytes:
    return serialization.encode_json(
        serialization.serialize_frame(load_problem(problem), state.load_value(), seconds)
    )


def evaluate_genomes(problem: CachedArgument[bytes], genomes: Genomes) -> dict[str, Floats]:
    """Return the `values` of `genomes`, with any `violations` and `objectives` that `problem` has."""
    population = load_problem(problem).evaluate_population(genomes)
    return {"values": population.values} | export_violations(population) | export_objectives(population)
