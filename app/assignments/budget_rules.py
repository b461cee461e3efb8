"""Which algorithms and operators an evaluation budget accounts for. Every other kind is refused."""

from collections.abc import Collection, Iterator

from app.algorithms.base import Algorithm
from app.core.component import Component, ConfigModel

# These stages receive fitness and genes but never the problem, so their built-in kinds cannot use its objective.
_FITNESS_STAGES = ("selection", "survival")

# By stage, the kinds that learn about the instance only through counted evaluations and counted moves.
CHARGED_KINDS = {
    stage: frozenset(kinds.split())
    for stage, kinds in {
        "algorithm": "genetic differential_evolution cma_es particle_swarm evolution_strategy umda cellular nsga2 "
        "nsga3 moead map_elites messy annealing local_search sahc nahc rmhc random_search",
        "crossover": "none one_point two_point uniform n_point order pmx cycle edge cut_and_fill arithmetic blend "
        "sbx differential subtree curriculum panmictic",
        "mutation": "none bit_flip gaussian polynomial grow reset creep swap inversion insert scramble "
        "adjacent_swap subtree point hoist tree_mix reorder",
        "local_search": "none hill_climb two_opt or_opt",
        "repair": "none",
        "constraint_handling": "feasibility_first penalty repair",
        "first_population": "random",
    }.items()
}

_READS_DISTANCES = "builds solutions from the instance's distances, which no evaluation counts"
_NEEDS_RELATIVE_VALUES = "is for problems whose values are relative to one generation"
REFUSAL_REASONS = {
    "given": "starts from genomes that were found outside the budget",
    "external": "runs where the server cannot count its work",
    "heuristic": "constructs solutions from the instance's data, which no evaluation counts",
    "idealized": "is told the optimum's building blocks",
    "levenberg_marquardt": "uses derivatives of the error, which no evaluation counts",
    "no_detours": "walks the maze without an evaluation",
    "rewire": "repairs each network until it sorts, which no evaluation counts",
    "timetable_annealing": "repairs and chooses its moves from the instance's conflicts, which no evaluation counts",
    **dict.fromkeys(
        ("edge_assembly", "route_memetic", "eax", "greedy", "route_exchange", "ruin_recreate"),
        _READS_DISTANCES,
    ),
    **dict.fromkeys(("coevolution", "interactive"), _NEEDS_RELATIVE_VALUES),
}
_UNKNOWN_REASON = "is code whose use of the objective the server cannot count"


def is_permitted(stage: str, kind: str, is_plugin: bool, allowed_kinds: Collection[str]) -> bool:
    """Return whether a submission may use `kind` at `stage`, in an assignment that exempts `allowed_kinds`."""
    if kind in allowed_kinds:
        return True
    return not is_plugin and (stage in _FITNESS_STAGES or kind in CHARGED_KINDS.get(stage, ()))


def find_refused_components(algorithm: Algorithm, allowed_kinds: Collection[str]) -> dict[str, Component]:
    """Return the components of `algorithm` that are not permitted, by dotted path from "algorithm"."""
    return {
        path: component
        for path, component in _iter_components(algorithm, "algorithm")
        if not is_permitted(path.rpartition(".")[2], component.kind, component.is_plugin, allowed_kinds)
    }


def explain_refusal(component: Component) -> str:
    reason = _UNKNOWN_REASON if component.is_plugin else REFUSAL_REASONS.get(component.kind, _UNKNOWN_REASON)
    return f"'{component.kind}' {reason}, and the assignment does not allow it"


def _iter_components(model: ConfigModel, path: str) -> Iterator[tuple[str, Component]]:
    if isinstance(model, Component):
        yield path, model
    for name in type(model).model_fields:
        if isinstance(value := getattr(model, name), ConfigModel):
            yield from _iter_components(value, f"{path}.{name}")
