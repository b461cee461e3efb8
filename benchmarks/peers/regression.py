"""Koza's symbolic regression in DEAP and gplearn. `measure_*` returns individuals per second and mean tree size."""

import operator
import random
import time

import numpy as np
from numpy.typing import NDArray

POPULATION, GENERATIONS, TOURNAMENT_SIZE, CROSSOVER_RATE, MUTATION_RATE, MAX_DEPTH = 500, 20, 7, 0.9, 0.1, 17


def measure_deap(x: NDArray, y: NDArray, functions: tuple[str, ...], seed: int) -> tuple[float, float]:
    """Fit `y` to `x`, with vectorised evaluation and shallow copies: both are faster than DEAP's example."""
    from deap import algorithms, base, creator, gp, tools

    if not hasattr(creator, "Tree"):
        creator.create("Error", base.Fitness, weights=(-1.0,))
        creator.create("Tree", gp.PrimitiveTree, fitness=creator.Error)
    primitives_by_name = {
        "add": (operator.add, 2),
        "sub": (operator.sub, 2),
        "mul": (operator.mul, 2),
        "div": (lambda a, b: np.where(np.abs(b) > 1e-9, np.divide(a, b), 1.0), 2),
        "sin": (np.sin, 1),
        "cos": (np.cos, 1),
        "exp": (np.exp, 1),
        "log": (lambda a: np.log(np.where(np.abs(a) > 1e-9, np.abs(a), 1.0)), 1),
    }
    primitives = gp.PrimitiveSet("main", 1)
    for name in functions:
        primitives.addPrimitive(*primitives_by_name[name], name=name)
    primitives.addEphemeralConstant("number", _draw_constant)

    def compute_error(tree: object) -> tuple[float]:
        value = float(np.sqrt(np.mean((gp.compile(tree, primitives)(x) - y) ** 2)))
        return (value if np.isfinite(value) else np.inf,)

    def apply_depth_limit(child: gp.PrimitiveTree, parent: gp.PrimitiveTree) -> gp.PrimitiveTree:
        return child if child.height <= MAX_DEPTH else parent

    def cross_trees(*parents: gp.PrimitiveTree) -> tuple[gp.PrimitiveTree, ...]:
        children = gp.cxOnePointLeafBiased(*map(creator.Tree, parents), termpb=0.1)
        return tuple(map(apply_depth_limit, children, parents))

    def mutate_tree(parent: gp.PrimitiveTree) -> tuple[gp.PrimitiveTree]:
        [child] = gp.mutUniform(creator.Tree(parent), lambda pset, type_: gp.genGrow(pset, 0, 3), primitives)
        return (apply_depth_limit(child, parent),)

    toolbox = base.Toolbox()
    for name, function in {
        "evaluate": compute_error,
        "mate": cross_trees,
        "mutate": mutate_tree,
        "clone": creator.Tree,
    }.items():
        toolbox.register(name, function)
    toolbox.register("select", tools.selTournament, tournsize=TOURNAMENT_SIZE)
    random.seed(seed)
    started = time.perf_counter()
    population = [creator.Tree(gp.genHalfAndHalf(primitives, 2, 6)) for _ in range(POPULATION)]
    with np.errstate(all="ignore"):
        algorithms.eaSimple(population, toolbox, CROSSOVER_RATE, MUTATION_RATE, GENERATIONS, verbose=False)
    return _compute_throughput(started), float(np.mean([len(tree) for tree in population]))


def measure_gplearn(x: NDArray, y: NDArray, functions: tuple[str, ...], seed: int) -> tuple[float, float]:
    """Fit `y` to `x`. gplearn has no depth limit, and applies crossover or mutation but never both."""
    from gplearn.functions import make_function
    from gplearn.genetic import SymbolicRegressor

    exp = make_function(function=lambda a: np.exp(np.minimum(a, 100)), name="exp", arity=1, wrap=False)
    regressor = SymbolicRegressor(
        population_size=POPULATION,
        generations=GENERATIONS + 1,
        tournament_size=TOURNAMENT_SIZE,
        stopping_criteria=-1,
        const_range=(-5, 5),
        function_set=[exp if name == "exp" else name for name in functions],
        metric="rmse",
        parsimony_coefficient=0,
        p_crossover=CROSSOVER_RATE,
        p_subtree_mutation=MUTATION_RATE,
        p_hoist_mutation=0,
        p_point_mutation=0,
        random_state=seed,
    )
    started = time.perf_counter()
    with np.errstate(all="ignore"):
        regressor.fit(x[:, None], y)
    return _compute_throughput(started), float(regressor.run_details_["average_length"][-1])


def _draw_constant() -> float:
    return float(random.randint(-5, 5))


def _compute_throughput(started: float) -> float:
    return POPULATION * (GENERATIONS + 1) / (time.perf_counter() - started)
