"""Serialisation of the engine's objects to JSON for clients."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import orjson

from app.algorithms.coevolution import Coevolution
from app.analysis.add_ons import serialize_add_ons
from app.analysis.front import serialize_objective_space
from app.analysis.statistics import STATISTIC_COLUMNS, build_record, count_duplicates
from app.config import RunConfig, list_compatible_algorithms
from app.core.competition import CompetitiveProblem
from app.core.problem import Json, Problem, SearchProblem
from app.core.state import BestIndividual, State
from app.formats.protocols import FileExporter, FileImporter
from app.own.adapter import get_view_name
from app.own.registry import PROBLEM_FILES

_MAX_OFFLINE_PICTURES, _MAX_OFFLINE_PICTURE_BYTES = 200, 2**20


def encode_json(document: Any) -> bytes:
    """Encode `document` as JSON, with arrays as lists and non-finite numbers as null."""
    return orjson.dumps(document, default=_convert_strided_array, option=orjson.OPT_SERIALIZE_NUMPY)


def _convert_strided_array(array: Any) -> Any:
    if isinstance(array, np.ndarray):  # The encoder takes contiguous arrays only.
        return array.tolist()
    raise TypeError


def serialize_scene(config: RunConfig, *, includes_table: bool = True) -> Json:
    """Return the scene of `config`. Without `includes_table`, it omits the `table_fields` that are set."""
    problem = config.problem
    omitted = {name for name in problem.table_fields if not includes_table and getattr(problem, name)}
    operators = config.algorithm.get_operator_choices(problem)
    return {
        "type": "scene",
        "kind": problem.kind,
        "view": get_view_name(problem.kind),
        "title": problem.title,
        "goal": problem.direction,
        "relative": problem.relative,
        "dynamic": problem.dynamic,
        "subjective": problem.subjective,
        "measure": asdict(problem.measure),
        "genome": problem.genome.build_scene_data(),
        "landmarks": [
            {"label": label, "value": value} for label, value in problem.get_reference_values().items()
        ],
        "choices": {"algorithm": list_compatible_algorithms(problem)} | operators,
        "file_version": PROBLEM_FILES.current_version,
        "imports": problem.imports if isinstance(problem, FileImporter) else "",
        "exports": problem.exports if isinstance(problem, FileExporter) else {},
        "problem": problem.model_dump(exclude=omitted),
        "data_defaults": problem.get_data_defaults(),
        "picture": problem.build_scene_data(),
        "sides": _serialize_sides(config),
        "objectives": problem.objective_space and serialize_objective_space(problem.objective_space),
    }


def _serialize_sides(config: RunConfig) -> Json | None:
    """Return the population names and the rivals' scene fields, or None unless `config` is a co-evolution."""
    problem = config.problem
    if not (isinstance(config.algorithm, Coevolution) and isinstance(problem, CompetitiveProblem)):
        return None
    rivals = problem.rivals
    return {
        "names": [problem.plural_name, rivals.plural_name],
        "scoring": [problem.scoring_description, rivals.scoring_description],
        "rivals": {
            "goal": rivals.direction,
            "measure": asdict(rivals.measure),
            "genome": rivals.genome.build_scene_data(),
            "choices": Coevolution.get_operator_choices(rivals),
        },
    }


def serialize_frame(problem: Problem, state: State, seconds: float) -> Json:
    statistics = dict(zip(STATISTIC_COLUMNS, build_record(state, problem.genome), strict=False))
    return {
        "type": "frame",
        "generation": statistics.pop("generation"),
        "evaluations": statistics.pop("evaluations"),
        "moves": state.moves,
        "seconds": seconds,
        "best": serialize_best_value(problem, state),
        "statistics": statistics,
        "metrics": state.metrics,
        "population": len(state.population),
        "unbuilt": state.pending_count,
        "clones": count_duplicates(state.population.genomes, problem.genome),
        "picture": problem.build_frame_data(state),
        "add_ons": serialize_add_ons(problem, state),
    }


def serialize_offline_frame(problem: Problem, state: State, seconds: float) -> Json:
    """Return the frame of a multi-objective `state` with its individuals' pictures, for a page with no server."""
    frame, pictures, byte_count = serialize_frame(problem, state, seconds), [], 0
    for index in frame["add_ons"]["front"]["indices"][:_MAX_OFFLINE_PICTURES]:
        individual = state.population.select_rows(np.array([index]))
        best = BestIndividual.from_row(individual, 0, state.generation)
        picture = encode_json(problem.build_frame_data(replace(state, population=individual, best=best)))
        if (byte_count := byte_count + len(picture)) > _MAX_OFFLINE_PICTURE_BYTES:
            break
        pictures.append(orjson.Fragment(picture))
    frame["add_ons"]["front"]["pictures"] = pictures
    return frame


def serialize_best_value(problem: SearchProblem, state: State) -> Json:
    best = state.best
    return {
        "value": best.value,
        "generation": best.generation,
        "text": problem.format_score(best.value, best.violation),
        "feasible": not best.violation,
    } | ({"violation": best.violation} if problem.constrained else {})


def serialize_best_solution(problem: SearchProblem, state: State) -> Json:
    genes = state.best.genes
    solution = problem.decode_solution(genes) if isinstance(problem, Problem) else {}
    front_flag = {"keeps_front": True} if isinstance(problem, Problem) and problem.keeps_front else {}
    return {"genome": problem.genome.to_json(genes), "solution": solution} | front_flag
