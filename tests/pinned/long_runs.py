"""Longer runs, for the code that four generations with default settings do not reach."""

ONEMAX = {"kind": "onemax", "length": 48}
QUEENS = {"kind": "queens", "n": 14}
TOUR = {"kind": "tsp", "cities": 30, "layout": "grid"}
INTEGERS = {"kind": "queens", "n": 12, "encoding": "integers"}
REALS = {"kind": "function", "expression": "x*x + 3*y*y - x*y", "bounds": [[-5, 5], [-5, 5]], "goal": "min"}
TRAPS = {"kind": "deceptive", "linkage": "loose", "blocks": 4}
TREES = {"kind": "maze_rules", "mazes": 2}
DTLZ = {"kind": "multiobjective", "name": "dtlz2"}
ISLANDS = {"count": 3, "interval": 3, "migrants": 2}
RESTARTS = {"stall": 2, "share": 0.7}


def _build_genetic_config(problem, **settings):
    return {"problem": problem, "algorithm": {"kind": "genetic", "population": 25} | settings}


def _build_algorithm_config(problem, kind, **settings):
    return {"problem": problem, "algorithm": {"kind": kind} | settings}


def _add_edits(config, *changes):
    """Return `config` with one edit every four generations."""
    return config | {"edits": [{"generation": 4 * i + 3} | change for i, change in enumerate(changes)]}


def _build_preset_config(kind, preset, **settings):
    return {"problem": {"kind": kind}, "preset": preset, "algorithm": settings}


_OPERATOR_SETTINGS = [
    (ONEMAX, "selection", {"kind": "tournament", "size": 4, "epsilon": 0.3}),
    (ONEMAX, "selection", {"kind": "tournament", "size": 4, "winner": "wheel"}),
    (QUEENS, "selection", {"kind": "roulette", "sampling": "universal", "transform": "complement"}),
    (QUEENS, "selection", {"kind": "roulette", "transform": "square_complement"}),
    (ONEMAX, "selection", {"kind": "rank", "form": "exponential", "ratio": 0.8}),
    (ONEMAX, "selection", {"kind": "rank", "pressure": 2, "sampling": "universal"}),
    (ONEMAX, "selection", {"kind": "sigma", "cap": 1.5}),
    (ONEMAX, "selection", {"kind": "boltzmann", "temperature": 5, "cooling": 0.8, "coldest": 0.5}),
    (ONEMAX, "selection", {"kind": "truncation", "share": 0.2}),
    (ONEMAX, "crossover", {"kind": "n_point", "points": 5, "children": 1, "rate": 0.5}),
    (REALS, "crossover", {"kind": "arithmetic", "weight": 0.3}),
    (REALS, "crossover", {"kind": "blend", "alpha": 2, "children": 1}),
    (REALS, "crossover", {"kind": "sbx", "eta": 2}),
    (REALS, "crossover", {"kind": "differential", "scale": 0.4, "whole": 0.3}),
    (QUEENS, "crossover", {"kind": "cut_and_fill", "read_from": "beginning"}),
    (QUEENS, "crossover", {"kind": "cut_and_fill", "read_from": "last_gene", "children": 1}),
    (TOUR, "crossover", {"kind": "eax", "cycles": 1}),
    (TREES, "crossover", {"kind": "subtree", "functions": 0.3}),
    (ONEMAX, "mutation", {"kind": "bit_flip", "per_child": 0.4}),
    (ONEMAX, "mutation", {"kind": "bit_flip", "per_gene": 0.4}),
    (INTEGERS, "mutation", {"kind": "creep", "step": 3, "per_gene": 0.3}),
    (REALS, "mutation", {"kind": "gaussian", "sigma": 0.3, "per_child": 0.7}),
    (REALS, "mutation", {"kind": "polynomial", "eta": 3, "per_gene": 0.8}),
    (QUEENS, "mutation", {"kind": "scramble", "per_gene": 0.1}),
    (QUEENS, "mutation", {"kind": "insert", "per_child": 0.9}),
    (QUEENS, "local_search", {"kind": "hill_climb", "tries": 5, "share": 0.4}),
    (TOUR, "local_search", {"kind": "or_opt", "rate": 0.3}),
    (TOUR, "first_population", {"kind": "heuristic", "share": 0.3}),
    (ONEMAX, "first_population", {"kind": "given", "genomes": [[1, 0] * 24]}),
    (ONEMAX, "survival", {"kind": "steady_state", "children": 5, "replace": "random"}),
    (ONEMAX, "survival", {"kind": "age", "turnover": 0.4}),
    (QUEENS, "survival", {"kind": "overproduction", "factor": 3.5}),
]

LONG_RUN_GENERATIONS = 30
LONG_RUNS = {
    "baldwinian": {
        "problem": {"kind": "onemax", "length": 200},
        "algorithm": {"population": 10, "local_search": {"kind": "hill_climb", "inheritance": "baldwinian"}},
    },
    "hypermutation": {"problem": {"kind": "moving_peaks", "period": 4}, "preset": "hypermutation"},
    "islands ring": _build_genetic_config(ONEMAX, islands=ISLANDS),
    "islands random": _build_genetic_config(QUEENS, islands=ISLANDS | {"route": "random", "count": 4}),
    "islands with restarts": _build_genetic_config(QUEENS, islands=ISLANDS, catastrophe=RESTARTS),
    "islands with self-adaptation": _build_genetic_config(ONEMAX, islands=ISLANDS, self_adaptation={}),
    "islands with age": _build_genetic_config(ONEMAX, islands=ISLANDS, survival={"kind": "age"}),
    "islands with reorder": _build_genetic_config(TRAPS, islands=ISLANDS, mutation={"kind": "reorder"}),
    "islands with novelty": _build_preset_config("maze", "novelty", population=30, islands=ISLANDS),
    "restarts": _build_genetic_config(QUEENS, catastrophe=RESTARTS, elites=3),
    "restarts with self-adaptation": _build_genetic_config(
        INTEGERS, catastrophe=RESTARTS, self_adaptation={}
    ),
    "restarts with reorder": _build_genetic_config(TRAPS, catastrophe=RESTARTS, mutation={"kind": "reorder"}),
    "self-adaptation of bits": _build_genetic_config(
        ONEMAX, self_adaptation={"learning_rate": 0.6}, elites=0
    ),
    "self-adaptation of reals": _build_genetic_config(
        REALS, self_adaptation={"reach": 3}, survival={"kind": "mixing"}
    ),
    "reorder": _build_preset_config("deceptive", "reorder", population=30),
    "novelty": _build_preset_config("maze", "novelty", population=30),
    "edits of operators": _add_edits(
        _build_genetic_config(ONEMAX),
        {"algorithm": {"population": 40}},
        {"algorithm": {"selection": {"kind": "roulette"}, "elites": 4}},
        {"seed": 5},
        {"algorithm": {"survival": {"kind": "age"}}},
        {"algorithm": {"population": 11}},
        {"algorithm": {"survival": {"kind": "steady_state"}}},
    ),
    "edits of add-ons": _add_edits(
        _build_genetic_config(ONEMAX),
        {"algorithm": {"islands": ISLANDS}},
        {"algorithm": {"self_adaptation": {}}},
        {"algorithm": {"islands": {"count": 5}, "population": 42}},
        {"algorithm": {"islands": None, "catastrophe": RESTARTS}},
        {"algorithm": {"self_adaptation": None}},
    ),
    "edits of a strategy": _add_edits(
        _build_algorithm_config(REALS, "evolution_strategy", parents=5, children=20),
        {"algorithm": {"survival": "plus"}},
        {"algorithm": {"parents": 9}},
        {"algorithm": {"survival": "tournament", "crossover": {"kind": "arithmetic"}}},
        {"algorithm": {"self_adaptive": False}},
    ),
    "cma_es": _build_algorithm_config({"kind": "benchmark", "dimensions": 30}, "cma_es"),
    "restarts of cma_es": _build_algorithm_config(REALS | {"expression": "floor(x/5) + 0y"}, "cma_es"),
    "nsga2": _build_algorithm_config(DTLZ, "nsga2", population=200),
    "nsga3": _build_algorithm_config(DTLZ | {"objectives": 5}, "nsga3"),
    "moead": _build_algorithm_config(DTLZ, "moead", decomposition="pbi"),
    "best/1/bin": _build_algorithm_config(REALS, "differential_evolution", strategy="best_1"),
    "ring of particles": _build_algorithm_config(REALS, "particle_swarm", topology="ring"),
    "messy": _build_algorithm_config(TRAPS, "messy", population=60, splicing=4, rounds=3),
    "messy random template": _build_algorithm_config(
        TRAPS, "messy", population=60, splicing=3, template="random", order=2
    ),
    "coevolution": _build_preset_config("sorting_network", "parasites", population=20),
    "coevolution with veterans": _build_preset_config(
        "sorting_network", "parasites", population=20, veterans=3, elites=2
    ),
    "coevolution with fixed rivals": _build_preset_config("sorting_network", "no_parasites", population=20),
    "hall of fame of fish": _build_preset_config(
        "fish_tank", "arms_race", population=6, rivals={"population": 6}
    )
    | {"problem": {"kind": "fish_tank", "fish": 4}},
    "hall of fame of robots": _build_genetic_config(
        {"kind": "robots", "matches": 2, "team": 1}, population=6
    ),
    "interactive": _build_preset_config("biomorphs", "crossing"),
    "routes with windows": _build_algorithm_config(
        {"kind": "vrp", "customers": 80, "windows": "wide", "vehicles": 9},
        "route_memetic",
        local_search={"moves": 200},
        first_cooling=5,
    ),
    "edge assembly": _build_algorithm_config(TOUR, "edge_assembly", population=8, brood=4),
    "edge assembly without entropy": _build_algorithm_config(
        TOUR, "edge_assembly", population=8, entropy=False, restarts=False
    ),
    "iterated local search": _build_algorithm_config(TOUR, "local_search", block=5, or_opt=False),
    "annealing": _build_algorithm_config(QUEENS, "annealing", block=20, temperature=2, half_life=100),
    "idealized in turn": _build_algorithm_config({"kind": "royal_road"}, "idealized", order="in_turn"),
} | {
    " ".join(map(str, (field, *operator.values())))[:60]: _build_genetic_config(problem, **{field: operator})
    for problem, field, operator in _OPERATOR_SETTINGS
}
