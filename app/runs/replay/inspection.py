"""Worker tasks that inspect a replayed generation."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from app.algorithms.genetic import Genetic
from app.analysis.diagnosis import RunDiagnostics
from app.analysis.elite_archive import serialize_archive
from app.analysis.front import format_front_csv, format_objectives, serialize_front
from app.analysis.population_table import TableOptions, Window, build_population_table
from app.analysis.sides import SideName, get_side_algorithm, get_side_population, get_side_problem
from app.analysis.statistics import Records, build_verification_records
from app.analysis.trace.generation_trace import trace_initial_population
from app.analysis.trace.serializer import TraceSerializer
from app.config import RunConfig
from app.core.competition import add_rival_population
from app.core.feasibility import compute_feasible_statistics
from app.core.objectives import OBJECTIVES
from app.core.population import Population, argsort_by_score
from app.core.problem import Json
from app.core.state import BestIndividual, State, Statistics
from app.engine import serialization
from app.engine.loop import trace_generation
from app.formats.archive_table import iter_archive_rows
from app.formats.text import format_csv
from app.workers.argument_cache import CachedArgument
from app.workers.tasks import load_config, load_problem


def encode_population_table(
    problem: CachedArgument[bytes],
    config: CachedArgument[bytes],
    state: CachedArgument[State],
    table: TableOptions,
    header: Json,
    side: SideName,
) -> bytes:
    population = _load_selectable_population(problem, config, state, side)
    return serialization.encode_json(
        header | build_population_table(get_side_problem(load_problem(problem), side), population, table)
    )


def _load_selectable_population(
    problem: CachedArgument[bytes],
    config: CachedArgument[bytes],
    state: CachedArgument[State],
    side: SideName,
) -> Population:
    """Return the population `side` of `state`, with the fitness by which the next generation selects from it."""
    run_config, full_state = load_config(problem, config), state.load_value()
    algorithm = get_side_algorithm(run_config.get_phase(full_state.generation + 1).algorithm, side)
    population = get_side_population(full_state, side)
    return population.with_fitness(
        algorithm.compute_selection_fitness(get_side_problem(run_config.problem, side), population)
    )


def encode_front(problem: CachedArgument[bytes], state: CachedArgument[State], format: str) -> bytes:
    """Encode the Pareto front of `state` in `format`, which is "json" or "csv"."""
    front = serialize_front(load_problem(problem), state.load_value())
    return format_front_csv(front) if format == "csv" else serialization.encode_json(front)


def encode_offline_frame(
    problem: CachedArgument[bytes], state: CachedArgument[State], seconds: float
) -> bytes:
    frame = serialization.serialize_offline_frame(load_problem(problem), state.load_value(), seconds)
    return serialization.encode_json(frame)


def encode_trace(
    problem: CachedArgument[bytes],
    config: CachedArgument[bytes],
    state: CachedArgument[State],
    generation: int,
    window: Window,
    side: SideName,
) -> tuple[bytes, Records]:
    """Return the trace and record of `generation`. `state` is its predecessor, or generation 0 itself."""
    run_config, current_state = load_config(problem, config), state.load_value()
    phase = run_config.get_phase(generation)
    if generation:
        current_state, trace = trace_generation(run_config, phase, current_state, side)
    else:
        trace = trace_initial_population(
            get_side_problem(run_config.problem, side),
            get_side_algorithm(phase.algorithm, side),
            get_side_population(current_state, side),
        )
    document = serialization.encode_json(
        {"generation": generation} | TraceSerializer(trace, window).to_json()
    )
    return document, build_verification_records(current_state, run_config.problem.genome)


def encode_individual(
    problem: CachedArgument[bytes],
    config: CachedArgument[bytes],
    state: CachedArgument[State],
    index: int,
    seconds: float,
    side: SideName,
) -> bytes:
    """Encode the individual at `index`, with a frame in which it is both the population and the best."""
    built_problem, full_state = load_problem(problem), state.load_value()
    population = _load_selectable_population(problem, config, state, side)
    side_problem = get_side_problem(built_problem, side)
    individual = population.select_rows(np.array([index]))
    best_individual = BestIndividual.from_row(individual, 0, full_state.generation)
    individual_state = replace(
        full_state,
        population=individual,
        best=best_individual,
        statistics=Statistics(*compute_feasible_statistics(individual, side_problem.sign)[1:]),
    )
    frame_state = (
        individual_state
        if side == "first"
        else replace(full_state, auxiliary_state=add_rival_population(full_state.auxiliary_state, individual))
    )
    frame = serialization.serialize_frame(built_problem, frame_state, seconds) | {"alone": True}
    scores = serialization.serialize_best_value(side_problem, individual_state)
    if side_problem.objective_space:
        objectives = individual.columns[OBJECTIVES][0]
        scores |= {"objectives": objectives, "text": format_objectives(objectives, best_individual.violation)}
        frame["best"] = serialization.serialize_best_value(side_problem, individual_state) | {
            "text": scores["text"]
        }
    return serialization.encode_json(
        {"index": index, "fitness": individual.fitness[0], "frame": frame}
        | scores
        | serialization.serialize_best_solution(side_problem, individual_state)
    )


def encode_archive(problem: CachedArgument[bytes], state: CachedArgument[State], format: str) -> bytes:
    """Encode the archive of `state` in `format`, which is "json" or "csv"."""
    archive = serialize_archive(load_problem(problem), state.load_value())
    return (
        format_csv(iter_archive_rows(archive)).encode()
        if format == "csv"
        else serialization.encode_json(archive)
    )


def sample_fitness_values(
    problem: CachedArgument[bytes], state: CachedArgument[State], max_count: int, side: SideName
) -> Json:
    """Return the fitness values of `state`: at most `max_count`, evenly spaced by rank."""
    fitness, sign = (
        get_side_population(state.load_value(), side).fitness,
        get_side_problem(load_problem(problem), side).fitness_sign,
    )
    total = len(fitness)
    if total > max_count:
        fitness = fitness[
            argsort_by_score(fitness, sign)[np.linspace(0, total - 1, max_count).round().astype(np.int64)]
        ]
    return {"values": fitness, "goal": "max" if sign > 0 else "min", "total": total}


def diagnose_state(
    problem: CachedArgument[bytes], config: CachedArgument[bytes], state: CachedArgument[State]
) -> list[Json]:
    return compute_findings(load_config(problem, config), state.load_value())


def compute_findings(config: RunConfig, state: State) -> list[Json]:
    """Return the diagnostics of `state`, considering only generations since the last algorithm change."""
    phase = config.get_phase(state.generation + 1)
    if not isinstance(phase.algorithm, Genetic):
        return []
    changes = (new.start for old, new in pairwise(config.phases) if new.algorithm != old.algorithm)
    start_generation = max((start - 1 for start in changes if start <= phase.start), default=0)
    diagnostics = RunDiagnostics(config.problem, phase.algorithm, phase.stop, state, start_generation)
    return [finding.to_json() for finding in diagnostics.list_findings()]
