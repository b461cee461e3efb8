"""Validation of an assignment, and of the algorithms that are submitted to it."""

import secrets
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from app.algorithms import ALGORITHMS
from app.algorithms.base import Algorithm
from app.assignments.budget_rules import (
    REFUSAL_REASONS,
    explain_refusal,
    find_refused_components,
    is_permitted,
)
from app.assignments.masking import can_mask
from app.assignments.models import Assignment, format_timestamp
from app.assignments.requests import AssignmentRequest
from app.config import RunConfig, merge_settings
from app.config.layers import RATE_FIELDS, list_compatible_algorithms
from app.core.component import ComponentRegistry
from app.core.errors import FieldValidationError, prefix_field_path
from app.core.problem import Json, Problem
from app.experiments.models import get_trial_goal, get_trial_measure

# A generation cannot be interrupted, so one that is certain to be discarded must not hold a worker for long.
_MAX_WASTED_MOVES = 10**7


def create_assignment(request: AssignmentRequest, owner_id: str) -> Assignment:
    """Validate `request`, and return it as an assignment of `owner_id`."""
    problem = request.problem
    if reason := _get_rejection_reason(problem):
        raise FieldValidationError("problem", reason)
    _check_allowed_kinds(request.allow, problem)
    assignment = Assignment(
        **request.model_dump(exclude={"problem", "deadline", "algorithm", "editable"}),
        id=secrets.token_hex(6),
        owner=owner_id,
        created=format_timestamp(),
        deadline=format_timestamp(request.deadline) if request.deadline else None,
        algorithm=None,
        editable=None,
        kind=problem.kind,
        problem_title=problem.title,
        goal=get_trial_goal(problem),
        measure=asdict(get_trial_measure(problem)),
    )
    algorithm = resolve_config(assignment, problem, request.algorithm or {}).algorithm
    if algorithm.is_external:
        raise FieldValidationError("algorithm.kind", "The starting algorithm must run on the server")
    if request.algorithm is None and request.editable is None:
        return assignment
    settings = algorithm.model_dump()
    paths = list(_flatten_settings(settings))
    for index, name in enumerate(request.editable or ()):
        if not any(_is_within(path, name) for path in paths):
            raise FieldValidationError(
                f"editable.{index}",
                f"'{name}' is no setting of the algorithm, which has {', '.join(settings)}",
            )
    return replace(assignment, algorithm=settings, editable=request.editable)


def resolve_config(assignment: Assignment, problem: Problem, raw_algorithm: Json) -> RunConfig:
    """Return the config of the first trial of `raw_algorithm`, or raise if `assignment` does not permit it."""
    settings = merge_settings(assignment.algorithm or {}, raw_algorithm)
    config = _build_config(assignment, problem, settings)
    # A default that the budget cannot account for gives way to the first kind that it can.
    if replacements := {
        stage: {"kind": kinds[0]}
        for stage, kinds in list_permitted_choices(assignment, config).items()
        if f"algorithm.{stage}" in find_refused_components(config.algorithm, assignment.allow)
        and stage not in settings
        and kinds
    }:
        config = _build_config(assignment, problem, settings | replacements)
    for path, component in find_refused_components(config.algorithm, assignment.allow).items():
        raise FieldValidationError(f"{path}.kind", explain_refusal(component))
    if not config.algorithm.is_external:
        _check_editable_settings(assignment, config.algorithm.model_dump())
        _check_move_count(config.algorithm, assignment.max_evaluations)
    return config


def list_permitted_choices(assignment: Assignment, config: RunConfig) -> dict[str, list[str]]:
    """Return the kinds that suit `config` and that `assignment` permits, by stage."""
    algorithm, problem = config.algorithm, config.problem
    choices = {"algorithm": list_compatible_algorithms(problem)} | algorithm.get_operator_choices(problem)
    if assignment.algorithm and assignment.editable is not None and "kind" not in assignment.editable:
        choices["algorithm"] = [
            kind
            for kind in choices["algorithm"]
            if kind == assignment.algorithm["kind"] or ALGORITHMS.kinds[kind].is_external
        ]
    registries = {"algorithm": ALGORITHMS} | dict(_iter_registries(type(algorithm)))
    return {
        stage: [
            kind
            for kind in kinds
            if is_permitted(stage, kind, registries[stage].kinds[kind].is_plugin, assignment.allow)
        ]
        for stage, kinds in choices.items()
    }


def _build_config(assignment: Assignment, problem: Problem, algorithm: Json) -> RunConfig:
    budget = assignment.max_evaluations
    # `generations` ends a search that has stopped evaluating.
    stop = {"evaluations": budget, "exact": True, "count_moves": True, "generations": budget}
    with prefix_field_path(""):
        return RunConfig.model_validate(
            {"problem": problem, "algorithm": algorithm, "stop": stop, "seed": assignment.seeds[0]}
        )


def _get_rejection_reason(problem: Problem) -> str | None:
    if problem.relative:
        return (
            f"The values of {problem.kind} depend on the generation, on opponents or on ratings, "
            "so no score would be comparable between submissions"
        )
    if problem.objective_space and problem.objective_space.reference_point is None:
        return "Hypervolumes are comparable only with one reference_point, so the problem must give it"
    return problem.get_infeasibility_reason()


def _check_allowed_kinds(kinds: list[str], problem: Problem) -> None:
    registries = [ALGORITHMS, *(r for a in ALGORITHMS.built_in.values() for _, r in _iter_registries(a))]
    plugin_kinds = {kind for r in registries for kind, member in r.kinds.items() if member.is_plugin}
    for index, kind in enumerate(kinds):
        if kind not in REFUSAL_REASONS and kind not in plugin_kinds:
            expected = ", ".join([*REFUSAL_REASONS, *sorted(plugin_kinds)])
            raise FieldValidationError(
                f"allow.{index}", f"allow must list refused kinds ({expected}), got '{kind}'"
            )
        is_external = kind in ALGORITHMS.built_in and ALGORITHMS.built_in[kind].is_external
        if is_external and (problem.objective_space or not can_mask(problem.genome)):
            raise FieldValidationError(
                f"allow.{index}",
                f"'{kind}' needs one objective and a fixed number of bits, integers or reals, or a permutation",
            )
        if is_external and (metric := problem.get_trial_metric()):
            raise FieldValidationError(
                f"allow.{index}",
                f"'{kind}' is scored by its best value, but {problem.kind} by its last population's {metric.name}",
            )


def _check_editable_settings(assignment: Assignment, settings: Json) -> None:
    if assignment.editable is None or assignment.algorithm is None:
        return
    old, new = _flatten_settings(assignment.algorithm), _flatten_settings(settings)
    editable = list(assignment.editable)
    for name in assignment.editable:
        parent, _, field = name.rpartition(".")
        if field == "kind" and old[name] != new.get(name):  # Another kind has other settings.
            editable.append(parent)
        if field in RATE_FIELDS:  # They are one rate in two units.
            editable += [f"{parent}.{rate}" for rate in RATE_FIELDS]
    for path in new | old:
        if old.get(path) != new.get(path) and not any(_is_within(path, name) for name in editable):
            raise FieldValidationError(
                f"algorithm.{path}",
                f"The assignment fixes {path}; it lets you change {', '.join(assignment.editable) or 'nothing'}",
            )


def _check_move_count(algorithm: Algorithm, budget: int) -> None:
    local_search = getattr(algorithm, "local_search", None)
    move_count = (
        getattr(local_search, "tries", 0)
        * getattr(local_search, "share", 1)
        * algorithm.get_max_genome_count()
    )
    if move_count > max(budget, _MAX_WASTED_MOVES):
        raise FieldValidationError(
            "algorithm.local_search.tries",
            f"One generation would try about {move_count:,.0f} moves, and the budget is {budget:,} evaluations",
        )


def _iter_registries(algorithm_class: type[Algorithm]) -> Iterator[tuple[str, ComponentRegistry[Any]]]:
    for name, field in algorithm_class.model_fields.items():
        yield from ((name, item) for item in field.metadata if isinstance(item, ComponentRegistry))


def _flatten_settings(settings: Json, prefix: str = "") -> Json:
    """Return the values in `settings` that are not objects, by dotted path."""
    values: Json = {}
    for name, value in settings.items():
        is_nested = isinstance(value, dict) and value
        values |= _flatten_settings(value, f"{prefix}{name}.") if is_nested else {prefix + name: value}
    return values


def _is_within(path: str, ancestor: str) -> bool:
    return not ancestor or f"{path}.".startswith(f"{ancestor}.")
