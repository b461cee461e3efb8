"""The presets of a custom problem, which depend on its declaration."""

from dataclasses import replace

from app.core.problem import Json, Preset
from app.own.declarations import Declaration
from app.problems.multiobjective.base import ALGORITHM_PRESETS

_OPERATORS_BY_GENOME: dict[str, Json] = {
    "bits": {"crossover": {"kind": "uniform"}},
    "reals": {"crossover": {"kind": "sbx", "rate": 0.9}, "mutation": {"kind": "polynomial"}},
    "permutation": {"crossover": {"kind": "pmx"}, "mutation": {"kind": "inversion", "per_child": 0.6}},
}
# A constrained optimum lies on a boundary that is oblique to the axes. Differences between parents follow it.
DESIGN_OPERATORS: Json = {
    "crossover": {"kind": "differential"},
    "mutation": {"kind": "polynomial"},
    "survival": {"kind": "mixing"},
}

_GENERAL = Preset(
    "general",
    "General purpose",
    "Tournaments and an elite, with operators that suit most problems of this genome.",
    {},
    pace=4,
    by_genome=_OPERATORS_BY_GENOME,
)
_DIFFERENTIAL = Preset(
    "strongest",
    "Differential evolution",
    "Steps that adapt to the scale and direction of the population. There is nothing to tune.",
    {"kind": "differential_evolution"},
)
_DESIGN_PRESETS = (
    replace(_DIFFERENTIAL, name="general"),
    Preset(
        "genetic", "Genetic algorithm", "Tournaments, with parents that compete with their offspring.", {}
    ),
)
_DIVERSE = Preset(
    "diverse",
    "Slow and diverse",
    "Small tournaments on four islands: slower, with less premature convergence.",
    {"population": 200, "selection": {"size": 2}, "islands": {"count": 4}},
)
_MAP_ELITES = Preset(
    "map_elites",
    "MAP-Elites",
    "The best individual for every combination of the descriptors.",
    {"kind": "map_elites"},
)
_RANDOM = Preset(
    "random",
    "Random search",
    "Independent random samples: the baseline that evolution must beat.",
    {"kind": "random_search"},
)


_MAX_CROWDING_OBJECTIVES = 3  # With more, crowding distance no longer spreads a front.


def is_design_problem(declaration: Declaration) -> bool:
    """Return whether `declaration` has named variables, or real genes with constraints, and has one static objective."""
    shape = declaration.genome
    is_excluded = declaration.dynamic or bool(declaration.objective_names)
    return shape.kind == "reals" and bool(shape.variables or declaration.constrained) and not is_excluded


def list_presets(declaration: Declaration) -> tuple[Preset, ...]:
    """Return the presets that can run the problem of `declaration`, the default first."""
    if objective_count := len(declaration.objective_names):
        nsga2, nsga3, moead = ALGORITHM_PRESETS
        return (nsga2, nsga3, moead) if objective_count <= _MAX_CROWDING_OBJECTIVES else (nsga3, nsga2, moead)
    if declaration.dynamic:  # Islands and random search compare values across generations.
        return (_GENERAL,)
    if declaration.descriptors:
        return (_MAP_ELITES, *list_presets(replace(declaration, descriptors={})))
    if is_design_problem(declaration):
        return (*_DESIGN_PRESETS, _DIVERSE, _RANDOM)
    # With noise, differential evolution would keep every overestimated value.
    if declaration.genome.kind == "reals" and not declaration.noisy:
        return (_DIFFERENTIAL, _GENERAL, _DIVERSE, _RANDOM)
    return (_GENERAL, _DIVERSE, _RANDOM)
