"""A small run for every operator, add-on and algorithm, and the traces of its first generations."""

from app.algorithms import ALGORITHMS
from app.algorithms.genetic import Genetic
from app.config import RunConfig
from app.engine.loop import compute_next_state, trace_generation
from app.operators.crossover import CROSSOVERS
from app.operators.local_search import LOCAL_SEARCHES
from app.operators.mutation import MUTATIONS
from app.operators.selection import SELECTIONS
from app.operators.survival import SURVIVALS
from app.problems import PROBLEMS as CATALOGUE
from tests.support.operator_cases import format_label, iter_variants

ONEMAX_PROBLEM = {"kind": "onemax", "length": 14}
ROUTES_PROBLEM = {"kind": "vrp", "customers": 16, "route_size": 4}
PROBLEMS = [
    ONEMAX_PROBLEM,
    {"kind": "benchmark", "name": "rastrigin", "dimensions": 4},
    {"kind": "diophantine"},
    {"kind": "queens", "n": 9},
    {"kind": "tsp", "points": [[i * 37 % 101, i * i * 13 % 97] for i in range(16)]},
    {"kind": "maze"},
    {"kind": "timetable"},
    {"kind": "regression", "depth": 4},
]
OPERATOR_REGISTRIES = {
    "selection": SELECTIONS,
    "crossover": CROSSOVERS,
    "mutation": MUTATIONS,
    "local_search": LOCAL_SEARCHES,
    "survival": SURVIVALS,
}
ADD_ON_SETTINGS = {
    "islands": {"population": 14, "islands": {"count": 3, "interval": 2, "route": "random"}},
    "catastrophe": {"catastrophe": {"stall": 1, "share": 0.6}, "mutation": {"kind": "none"}},
    "islands-catastrophe": {
        "islands": {"count": 2},
        "catastrophe": {"stall": 1},
        "mutation": {"kind": "none"},
    },
    "self_adaptation": {"self_adaptation": {}},
    "reorder-often": {"mutation": {"kind": "reorder", "per_child": 1}, "self_adaptation": {}},
    "reorder-islands": {
        "mutation": {"kind": "reorder", "per_child": 1},
        "islands": {"count": 2, "interval": 1},
    },
    "immigrants": {"random_immigrants": {"rate": 0.4}},
    "immigrants-climbing": {"random_immigrants": {"rate": 0.4}, "local_search": {"kind": "hill_climb"}},
    "hypermutation": {"hypermutation": {"duration": 1}, "elites": 0, "mutation": {"per_gene": 0.09}},
    "sharing": {"fitness_sharing": {"radius": 0.6}, "selection": {"kind": "roulette"}},
    "sharing-islands": {
        "fitness_sharing": {"radius": 0.6},
        "islands": {"count": 2},
        "survival": {"kind": "mixing"},
    },
    "upsets": {"selection": {"kind": "tournament", "epsilon": 0.4}},
}


def _is_compatible(kind, role, operator):
    return (
        operator.kind
        in Genetic.get_operator_choices(RunConfig.model_validate({"problem": {"kind": kind}}).problem)[role]
    )


def _iter_configs():
    problems = [
        (problem_settings, RunConfig.model_validate({"problem": problem_settings}).problem)
        for problem_settings in PROBLEMS
    ]
    for role, registry in OPERATOR_REGISTRIES.items():
        for operator in iter_variants(registry):
            compatible_problems = [
                problem_settings
                for problem_settings, problem in problems
                if operator.kind in Genetic.get_operator_choices(problem)[role]
            ]
            compatible_problems = (
                compatible_problems
                or [{"kind": kind} for kind in CATALOGUE.kinds if _is_compatible(kind, role, operator)][:1]
            )
            # Variation operators depend on the genome kind; selection operators do not.
            is_genome_dependent = role not in ("selection", "survival") and not operator.model_dump(
                exclude_defaults=True
            )
            extra_problems = [
                problem_settings
                for problem_settings in compatible_problems[1:]
                if problem_settings["kind"] in ("tsp", "maze")
            ]
            for problem_settings in compatible_problems[:1] + (extra_problems if is_genome_dependent else []):
                algorithm = {
                    "population": 7,
                    role: {"kind": operator.kind} | operator.model_dump(exclude_defaults=True),
                }
                yield (
                    f"{role}-{format_label(operator)}-{problem_settings['kind']}",
                    problem_settings,
                    algorithm,
                )
    for name, algorithm in ADD_ON_SETTINGS.items():
        yield name, ONEMAX_PROBLEM, {"population": 8} | algorithm
    for kind, algorithm in ALGORITHMS.kinds.items():
        if algorithm.is_external:
            continue
        size_settings = {
            name: 6
            for name in ("block", "blocks", "parents", "children", "population")
            if name in algorithm.model_fields
        }
        for problem_settings, problem in (*problems[:2], problems[4]):
            if kind != "genetic" and algorithm.is_compatible(problem):
                yield f"{kind}-{problem_settings['kind']}", problem_settings, {"kind": kind} | size_settings
    yield "route_memetic", ROUTES_PROBLEM, {"kind": "route_memetic", "local_search": {"moves": 200}}
    yield "map_elites-maze", {"kind": "maze"}, {"kind": "map_elites", "population": 7}
    yield "map_elites-cars", {"kind": "cars"}, {"kind": "map_elites", "population": 3}
    yield "restart", PROBLEMS[4], {"kind": "edge_assembly", "population": 2}
    for survival in ("plus", "tournament"):
        yield (
            survival,
            ONEMAX_PROBLEM,
            {"kind": "evolution_strategy", "parents": 3, "children": 5, "survival": survival},
        )


TRACE_CONFIGS = {
    name: {"problem": problem, "algorithm": algorithm} for name, problem, algorithm in _iter_configs()
}


def iter_traces(raw_config, seed=1, generation_count=4):
    config = RunConfig.model_validate(raw_config | {"seed": seed, "stop": {"generations": generation_count}})
    state = compute_next_state(config, config.get_phase(0), None)
    for generation in range(1, generation_count + 1):
        state, trace = trace_generation(config, config.get_phase(generation), state)
        yield trace
