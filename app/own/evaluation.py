"""The calls of a custom problem's functions on genomes, and the validation of their results."""

import math
import numbers
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from app.core.arrays import Floats, Genes, Genomes
from app.core.feasibility import VIOLATION, sum_violations
from app.core.objectives import OBJECTIVES
from app.core.population import Columns, Population
from app.own.declarations import GENERATION, Declaration, Definition, GenomeShape, list_parameter_names
from app.own.loader import UserCode, UserCodeError, describe_result, widen_dtype

METRIC_PREFIX = "metric."  # Of the column for each metric that the fitness function reports.
_COMMON_NUMBER_TYPES = {float, int, np.float64, np.int64}  # `_to_float` takes longer than many functions.

type _Function = Callable[[Any], Any]  # With every argument but the first bound.


def evaluate_batch(
    code: UserCode, definition: Definition, genomes: Genomes, settings: dict[str, Any], generation: int
) -> Population:
    """Call the fitness function and constraints of `definition` on `genomes`, with `settings` and `generation`."""
    declaration, count = definition.declaration, len(genomes)
    if not count:
        names = declaration.objective_names
        outputs = [np.empty((0, len(names)) if names else 0), *[np.empty(0)] * len(declaration.metrics)]
        return _build_population(
            declaration, genomes, outputs, np.empty(0) if declaration.constrained else None
        )
    if declaration.dynamic:
        arguments = settings | {GENERATION: generation}
        fitness = bind_arguments(definition.fitness, arguments)
    else:
        arguments = settings
        fitness = partial(definition.fitness, **settings) if settings else definition.fitness
    constraints = [bind_arguments(function, arguments) for function in definition.constraints]
    call_functions = _call_vectorised if declaration.vectorised else _call_per_individual
    with code.wrap_user_errors():
        outputs, violations = call_functions(declaration, fitness, constraints, genomes)
    return _build_population(declaration, genomes, outputs, violations)


def bind_arguments(function: Callable[..., Any], arguments: dict[str, Any]) -> Callable[[Any], Any]:
    """Return `function` with those of `arguments` that it has a parameter for."""
    names = list_parameter_names(function) if arguments else ()
    return partial(function, **{name: arguments[name] for name in names if name in arguments})


def decode_individuals(shape: GenomeShape, genomes: Genomes) -> Iterable[Any]:
    """Return a function's first argument for each of `genomes`: a dict of variables, or a copy of the genes."""
    if not shape.variables:
        return widen_dtype(genomes)
    columns = [column.tolist() for column in _decode_batch(shape, genomes).values()]
    return [dict(zip(shape.names, row, strict=True)) for row in zip(*columns, strict=True)]


def decode_individual(shape: GenomeShape, genes: Genes) -> Any:
    return next(iter(decode_individuals(shape, genes[None])))


def _decode_batch(shape: GenomeShape, genomes: Genomes) -> Any:
    """Return a vectorised function's first argument: an array for each variable, or a copy of `genomes`."""
    if not shape.variables:
        return widen_dtype(genomes)
    named_columns = zip(shape.names, shape.variables, genomes.T, strict=True)
    return {name: variable.decode_genes(genes) for name, variable, genes in named_columns}


def _build_population(
    declaration: Declaration, genomes: Genomes, outputs: list[Floats], violations: Floats | None
) -> Population:
    """`outputs` holds the values or the objectives, and then each metric. `violations` is None without constraints."""
    for output in outputs:
        output[~np.isfinite(output)] = np.nan
    columns: Columns = {} if violations is None else {VIOLATION: violations}
    for index, name in enumerate(declaration.metrics, 1):
        columns[METRIC_PREFIX + name] = outputs[index]
    values = outputs[0]
    if (
        declaration.objective_names
    ):  # Values depend on the run's reference point, so the problem computes them.
        columns[OBJECTIVES], values = values, np.zeros(len(genomes))
    return Population(genomes, values, values, columns)


def _call_per_individual(
    declaration: Declaration, fitness: _Function, constraints: list[_Function], genomes: Genomes
) -> tuple[list[Floats], Floats | None]:
    kind, individuals = declaration.kind, decode_individuals(declaration.genome, genomes)
    violations: Floats | None
    if constraints:
        results, violations = [], np.zeros(len(genomes))
        for row, individual in enumerate(individuals):
            # The calls for one individual are consecutive, so that they can share a cached simulation.
            violations[row] = sum(
                _compute_violation(function(individual.copy()), kind) for function in constraints
            )
            results.append(fitness(individual))
    else:
        results, violations = [fitness(individual) for individual in individuals], None
    first, *metrics = (
        zip(*(_split_result(result, declaration) for result in results), strict=True)
        if declaration.metrics
        else [results]
    )
    if declaration.objective_names:
        entries = [entry for result in first for entry in _list_objectives(result, declaration)]
        values = _to_float_array(entries, kind).reshape(len(genomes), -1)
    else:
        values = _to_float_array(first, kind)
    return [values, *(_to_float_array(row, kind) for row in metrics)], violations


def _to_float_array(results: Iterable[Any], kind: str) -> Floats:
    return np.array(
        [n if type(n) in _COMMON_NUMBER_TYPES else _to_float(n, kind) for n in results], np.float64
    )


def _list_objectives(result: Any, declaration: Declaration) -> Any:
    """Return the entry of `result`, a sequence or a dict by name, for each objective of `declaration`."""
    names = declaration.objective_names
    entries = result
    if isinstance(result, np.ndarray):
        # A vectorised function's matrix has a row for each individual.
        entries = list(result.T) if declaration.vectorised and result.ndim == 2 else result.tolist()
    if isinstance(entries, (tuple, list)) and len(entries) == len(names):
        return entries
    if isinstance(result, Mapping) and all(name in result for name in names):
        return [result[name] for name in names]
    expected = "an array, or a matrix with a column," if declaration.vectorised else "a number"
    raise UserCodeError(
        f"{declaration.kind} must return {expected} for each of its {len(names)} objectives "
        f"({', '.join(names)}), but returned {describe_result(result)}."
    )


def _call_vectorised(
    declaration: Declaration, fitness: _Function, constraints: list[_Function], genomes: Genomes
) -> tuple[list[Floats], Floats | None]:
    kind, shape, count = declaration.kind, declaration.genome, len(genomes)
    matrices = [
        _to_constraint_matrix(function(_decode_batch(shape, genomes)), count, kind)
        for function in constraints
    ]
    result = fitness(_decode_batch(shape, genomes))
    first, *metrics = _split_result(result, declaration) if declaration.metrics else [result]
    violations = sum_violations(np.hstack(matrices)) if matrices else None
    if declaration.objective_names:
        values = np.column_stack(
            [_to_value_array(part, count, kind) for part in _list_objectives(first, declaration)]
        )
    else:
        values = _to_value_array(first, count, kind)
    return [values, *(_to_value_array(part, count, kind) for part in metrics)], violations


def _split_result(result: Any, declaration: Declaration) -> list[Any]:
    """Return the value in `result`, followed by each metric of `declaration`."""
    match result:
        case (value, Mapping() as metrics) if all(name in metrics for name in declaration.metrics):
            return [value, *(metrics[name] for name in declaration.metrics)]
    raise UserCodeError(
        f"{declaration.kind} declares metrics, so it must return its value and a dict with the keys "
        f"{', '.join(declaration.metrics)}, but returned {describe_result(result)}."
    )


def _list_constraint_values(result: Any) -> Any:
    if isinstance(result, list | tuple):
        return result
    return result.values() if isinstance(result, Mapping) else [result]


def _compute_violation(result: Any, kind: str) -> float:
    """Return `sum_violations` of one individual's constraint values in `result`."""
    violation = 0.0
    for number in (
        result.ravel().tolist() if isinstance(result, np.ndarray) else _list_constraint_values(result)
    ):
        if not isinstance(number, float) and (
            isinstance(number, bool) or not isinstance(number, numbers.Real)
        ):
            raise _create_constraint_error(kind, "real numbers", result)
        if not number <= 0:
            violation += math.inf if math.isnan(number) else float(number)
    return violation


def _to_constraint_matrix(result: Any, count: int, kind: str) -> Floats:
    """Return the constraint values in a vectorised `result`, with a row for each of `count` individuals."""
    with suppress(TypeError, ValueError):
        parts = [np.asarray(part) for part in _list_constraint_values(result)]
        if all(part.dtype.kind in "iuf" and part.shape[:1] == (count,) and part.ndim <= 2 for part in parts):
            return np.column_stack([np.zeros(count), *parts])
    raise _create_constraint_error(
        kind, f"a list of arrays, each with a real number for all {count} rows", result
    )


def _create_constraint_error(kind: str, expected: str, result: Any) -> UserCodeError:
    return UserCodeError(
        f"The constraints of {kind} must return {expected}, but returned {describe_result(result)}. "
        "Each number must be <= 0 when satisfied: write `a - b` for `a <= b`."
    )


def _to_float(result: Any, kind: str) -> float:
    if isinstance(result, tuple | list) and len(result) == 1:  # As DEAP's fitness functions return it.
        result = result[0]
    if isinstance(result, np.ndarray) and result.size == 1:
        result = result.item()
    if not isinstance(result, numbers.Number | np.bool_) or isinstance(result, complex | np.complexfloating):
        hint = " Is a `return` missing?" if result is None else ""
        raise UserCodeError(
            f"{kind} must return one real number, but returned {describe_result(result)}.{hint}"
        )
    return float(result)  # type: ignore[arg-type]


def _to_value_array(result: Any, count: int, kind: str) -> Floats:
    with suppress(TypeError, ValueError):
        values = np.asarray(result)
        if values.shape in ((count,), (count, 1)) and values.dtype.kind in "biuf":
            return values.astype(np.float64).reshape(count)
    raise UserCodeError(
        f"{kind} is vectorised, so it must return a real number for each of the {count} rows that it was "
        f"given, but returned {describe_result(result)}. Is an `axis=1` missing?"
    )
