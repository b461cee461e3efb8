"""Problem declarations: data that the web process may hold, and functions that only workers call."""

import inspect
import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from app.analysis.statistics import RECORD_DTYPE
from app.core.metrics import FEASIBILITY_METRICS
from app.core.objectives import MAX_MAGNITUDE, MAX_OBJECTIVES
from app.core.problem import Goal
from app.own.definitions import SettingValue, attach_definition, extract_settings, get_declared_name
from app.own.variable_types import MAX_INTEGER, MAX_REAL, Choice, Integer, Real, Variable

MAX_GENES = 100_000
GENERATION = "generation"  # A parameter of this name with no default gets the number of the generation.
_MAX_NAME_LENGTH, _MAX_METRIC_COUNT, _MAX_DESCRIPTOR_COUNT = 60, 16, 8


@dataclass(frozen=True)
class GenomeShape:
    """A genome. `low` and `high` hold one bound for all genes, or one for each."""

    kind: Literal["bits", "integers", "reals", "permutation"]
    length: int
    names: list[str]
    low: list[float]
    high: list[float]
    variables: list[Variable] = field(default_factory=list)  # Empty, or the variable that each gene encodes.


@dataclass(frozen=True)
class Declaration:
    kind: str
    title: str
    description: str
    genome: GenomeShape
    goal: Goal | list[Goal]  # A list has an entry for each objective.
    target: float | None
    measure: str
    unit: str
    settings: dict[str, SettingValue]
    vectorised: bool
    describes: bool
    constrained: bool = False
    dynamic: bool = False  # Whether the fitness function or a constraint takes `GENERATION`.
    metrics: list[str] = field(default_factory=list)
    draws: bool = False
    noisy: bool = False
    descriptors: dict[str, list[float]] = field(default_factory=dict)  # The range of some of `metrics`.
    objective_names: list[str] = field(default_factory=list)  # Empty for a single objective.
    reference_point: list[float] | None = None


@dataclass(frozen=True)
class Definition:
    declaration: Declaration
    fitness: Callable[..., Any]
    describe: Callable[..., Any] | None
    constraints: tuple[Callable[..., Any], ...] = ()
    draw: Callable[..., Any] | None = None


def bits(genes: int | Iterable[str]) -> GenomeShape:
    """Declare a bit string. `genes` is the gene count, or a name for each gene."""
    return GenomeShape("bits", *_parse_gene_names(genes), [0], [1])


def integers(genes: int | Iterable[str], low: int, high: int) -> GenomeShape:
    """Declare integers from `low` to `high` inclusive. `genes` is the gene count, or a name for each gene."""
    if np.ndim(low) or np.ndim(high):
        raise TypeError("low and high must each be one integer, shared by all genes")
    low, high = operator.index(low), operator.index(high)
    if not -MAX_INTEGER <= low < high <= MAX_INTEGER:
        raise ValueError(
            f"low must be less than high, and both within ±{MAX_INTEGER:,}, got {low} and {high}"
        )
    return GenomeShape("integers", *_parse_gene_names(genes), [low], [high])


def reals(
    genes: int | Iterable[str], low: float | Iterable[float], high: float | Iterable[float]
) -> GenomeShape:
    """Declare real `genes` from `low` to `high`. Each bound is one number, or a list with one per gene."""
    length, names = _parse_gene_names(genes)
    lows, highs = (np.array(bound, float).ravel() for bound in (low, high))
    if {len(lows), len(highs)} - {1, length}:
        raise ValueError(
            f"low and high must each be one number, or a list of {length}, got {len(lows)} and {len(highs)}"
        )
    if not np.all((lows >= -MAX_REAL) & (lows < highs) & (highs <= MAX_REAL)):
        raise ValueError(f"Each low must be less than its high, and both within ±{MAX_REAL:g}")
    return GenomeShape("reals", length, names, lows.tolist(), highs.tolist())


def permutation(items: int | Iterable[str]) -> GenomeShape:
    """Declare a permutation of 0 to n - 1. `items` is n, or a name for each item."""
    length, names = _parse_gene_names(items)
    return GenomeShape("permutation", length, names, [0], [length - 1])


def variables(named: Mapping[str, Variable] | None = None, /, **keywords: Variable) -> GenomeShape:
    """Declare a `Real`, `Integer` or `Choice` for each of `keywords`, after those in the dict `named`.

    The problem's functions get a dict with a value for each name.
    """
    by_name = {**(named or {}), **keywords}
    if not 1 <= len(by_name) <= MAX_GENES:
        raise ValueError(f"A problem has 1 to {MAX_GENES:,} variables, not {len(by_name):,}")
    for name, variable in by_name.items():
        _check_name(name, "A variable")
        if not isinstance(variable, Real | Integer | Choice):
            raise TypeError(f"{name} must be Real(…), Integer(…) or Choice(…), got {variable!r:.80}")
    lows, highs = zip(*(variable.gene_bounds for variable in by_name.values()), strict=True)
    return GenomeShape("reals", len(by_name), list(by_name), list(lows), list(highs), list(by_name.values()))


def problem[Fitness: Callable[..., Any]](
    genome: GenomeShape,
    *,
    goal: Goal | Sequence[Goal] | Mapping[str, Goal],
    target: float | None = None,
    reference_point: Sequence[float] | None = None,
    constraints: Callable[..., Any] | Sequence[Callable[..., Any]] | None = None,
    metrics: Sequence[str] = (),
    descriptors: Mapping[str, Sequence[float]] | None = None,
    vectorised: bool = False,
    noisy: bool = False,
    describe: Callable[..., Any] | None = None,
    draw: Callable[..., Any] | None = None,
    title: str = "",
    measure: str = "Value",
    unit: str = "",
) -> Callable[[Fitness], Fitness]:
    """Declare the decorated function as a fitness function over `genome`. Its name is the problem's kind.

    `goal` is the direction, and `target` a value that ends a run. With a list of goals, or a dict of them by name,
    the function returns a number for each, and the run's value is the hypervolume up to `reference_point`.
    `constraints`, a function or a list of them,
    returns numbers that are all <= 0 for a feasible individual. With `metrics`, a list of names, the fitness
    function returns its value and a dict of those. If `vectorised`, both take the whole population at once.
    `descriptors` maps the names of further such numbers to their (low, high) ranges, which allows MAP-Elites.
    If `noisy`, an identical genome is evaluated again, with new random numbers.
    `describe` returns a text for one individual, and `draw` a list of shapes. `title` names the problem,
    `measure` its value and `unit` the value's unit.
    """
    if not isinstance(genome, GenomeShape):
        raise TypeError(
            f"The genome must be variables(…), bits(…), integers(…), reals(…) or permutation(…), "
            f"got {type(genome).__name__}"
        )
    goals, objective_names = _parse_goal(goal)
    reference = None if reference_point is None else _parse_reference_point(reference_point, objective_names)
    if target is not None and not math.isfinite(target):
        raise ValueError(f"target must be a finite number, got {target}")
    if describe is not None and not callable(describe):
        raise TypeError(f"describe must be a function from genes to a string, got {type(describe).__name__}")
    if draw is not None and not callable(draw):
        raise TypeError(f"draw must be a function from genes to a list of shapes, got {type(draw).__name__}")
    constraint_functions, metric_names = _parse_constraints(constraints), _parse_metric_names(metrics)
    descriptor_ranges = _parse_descriptors(descriptors or {})
    metric_names += [
        name for name in _parse_metric_names(list(descriptor_ranges)) if name not in metric_names
    ]

    def register_fitness(fitness: Fitness) -> Fitness:
        kind = get_declared_name(fitness)
        declaration = Declaration(
            kind,
            str(title)[:100] or kind.replace("_", " ").capitalize(),
            (inspect.getdoc(fitness) or "A problem of your own.")[:1000],
            genome,
            goals,
            None if target is None else float(target),
            str(measure)[:40],
            str(unit)[:40],
            _extract_settings(fitness),
            bool(vectorised),
            describe is not None,
            constrained=bool(constraint_functions),
            dynamic=_takes_generation(fitness) or any(map(_takes_generation, constraint_functions)),
            metrics=metric_names,
            draws=draw is not None,
            noisy=bool(noisy),
            descriptors=descriptor_ranges,
            objective_names=objective_names,
            reference_point=reference,
        )
        if objective_names and declaration.dynamic:
            raise TypeError(f"{kind} has several objectives, so it cannot take the argument `{GENERATION}`")
        return attach_definition(
            fitness, Definition(declaration, fitness, describe, constraint_functions, draw)
        )

    return register_fitness


def list_parameter_names(function: Callable[..., Any]) -> list[str]:
    """Return the names of the parameters of `function` after the first."""
    return list(inspect.signature(function).parameters)[1:]


def _takes_generation(function: Callable[..., Any]) -> bool:
    parameters = list(inspect.signature(function).parameters.values())[1:]
    return any(
        parameter.name == GENERATION and parameter.default is parameter.empty for parameter in parameters
    )


def _parse_goal(goal: Any) -> tuple[Goal | list[Goal], list[str]]:
    """Return `goal` as a direction or a list of them, and the objectives' names, which one direction lacks."""
    if not isinstance(goal, list | tuple | Mapping):
        if goal not in ("max", "min"):
            raise ValueError(f'goal must be "max" or "min", not {goal!r}')
        return goal, []
    goals = list(goal.values() if isinstance(goal, Mapping) else goal)
    if not 2 <= len(goals) <= MAX_OBJECTIVES or any(each not in ("max", "min") for each in goals):
        raise ValueError(
            f'goal must list "max" or "min" for 2 to {MAX_OBJECTIVES} objectives, got {goal!r:.80}'
        )
    names = list(goal) if isinstance(goal, Mapping) else [f"f{index + 1}" for index in range(len(goals))]
    for name in names:
        _check_name(name, "An objective")
    return goals, names


def _parse_reference_point(point: Any, objective_names: list[str]) -> list[float]:
    if not objective_names:
        raise ValueError('reference_point needs several objectives, such as goal=["min", "max"]')
    coordinates = np.array(point, float)
    if coordinates.shape != (len(objective_names),) or not (np.abs(coordinates) <= MAX_MAGNITUDE).all():
        raise ValueError(f"reference_point must be {len(objective_names)} finite numbers, got {point!r:.80}")
    return list(coordinates.tolist())


def _check_name(name: object, subject: str) -> None:
    if not (isinstance(name, str) and name.isprintable() and 0 < len(name) <= _MAX_NAME_LENGTH):
        raise ValueError(f"{subject}'s name must be 1 to {_MAX_NAME_LENGTH} characters, got {name!r:.80}")


def _parse_constraints(constraints: object) -> tuple[Callable[..., Any], ...]:
    if constraints is None:
        return ()
    functions = tuple(constraints) if isinstance(constraints, list | tuple) else (constraints,)
    if not all(map(callable, functions)):
        raise TypeError(f"constraints must be a function or a list of functions, got {constraints!r:.80}")
    return functions


def _parse_metric_names(metrics: Sequence[str]) -> list[str]:
    if not isinstance(metrics, list | tuple) or len(metrics) > _MAX_METRIC_COUNT:
        raise TypeError(f"metrics must be a list of up to {_MAX_METRIC_COUNT} names, got {metrics!r:.80}")
    taken_names = {
        *(RECORD_DTYPE.names or ()),
        *(metric.name for metric in FEASIBILITY_METRICS),
        "front_size",
    }
    for name in metrics:
        if not (isinstance(name, str) and name.isidentifier() and len(name) <= _MAX_NAME_LENGTH):
            raise ValueError(f"A metric's name must be an identifier, such as peak_stress, got {name!r:.80}")
        if name in taken_names:
            raise ValueError(f"The history has a column called {name} already. Rename the metric")
        taken_names.add(name)
    return list(metrics)


def _parse_descriptors(descriptors: object) -> dict[str, list[float]]:
    if not isinstance(descriptors, Mapping) or len(descriptors) > _MAX_DESCRIPTOR_COUNT:
        raise TypeError(
            f"descriptors must be a dict of up to {_MAX_DESCRIPTOR_COUNT} ranges, such as "
            f'{{"height": (0, 2)}}, got {descriptors!r:.80}'
        )
    ranges = {}
    for name, bounds in descriptors.items():
        with suppress(TypeError, ValueError):
            low, high = np.array(bounds, float).tolist()
            if -MAX_REAL <= low < high <= MAX_REAL:
                ranges[name] = [low, high]
                continue
        raise ValueError(f"The descriptor {name!r:.80} needs a finite range (low, high), got {bounds!r:.80}")
    return ranges


def _parse_gene_names(genes: int | Iterable[str]) -> tuple[int, list[str]]:
    if isinstance(genes, str):
        raise TypeError(
            f"Expected the number of genes or a list of their names, got the string {genes[:20]!r}"
        )
    names = [str(name)[:_MAX_NAME_LENGTH] for name in genes] if isinstance(genes, Iterable) else []
    length = len(names) if isinstance(genes, Iterable) else operator.index(genes)
    if not 1 <= length <= MAX_GENES:
        raise ValueError(f"A genome has 1 to {MAX_GENES:,} genes, not {length:,}")
    return length, names


def _extract_settings(fitness: Callable[..., Any]) -> dict[str, SettingValue]:
    """Return the defaults of the parameters of `fitness` after the first, that can be settings."""
    signature = inspect.signature(fitness)
    try:
        signature.bind("genes", **({GENERATION: 0} if _takes_generation(fitness) else {}))
    except TypeError:
        raise TypeError(
            f"{fitness.__name__} must take the genes first, and have a default for every other argument "
            f"except `{GENERATION}`"
        ) from None
    return extract_settings(list(signature.parameters.values())[1:])
