"""The classic GA in DEAP, PyGAD and pymoo. Each `measure_*` function returns individuals per second.

Its `function`, if given, is the cost of one genome, and replaces the form of the workload's cost that suits the library.
"""

import math
import random
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.workloads import BOUND, Workload

type CostFunction = Callable[[Any], float]


def measure_deap(workload: Workload, seconds: float, function: CostFunction | None = None) -> float:
    from deap import base, creator, tools

    if not hasattr(creator, "Individual"):
        creator.create("Cost", base.Fitness, weights=(-1.0,))
        creator.create("Individual", list, fitness=creator.Cost)
    rate = 1 / workload.length
    table = workload.compute_distances().tolist() if workload.kind == "tsp" else []
    cost, cross, mutate, mutation_rate = {
        "onemax": (lambda g: -sum(g), tools.cxTwoPoint, lambda g: tools.mutFlipBit(g, rate), 1.0),
        "tsp": (
            lambda g: sum(table[a][b] for a, b in zip(g, [*g[1:], g[0]], strict=True)),
            tools.cxOrdered,
            tools.mutInversion,
            0.2,
        ),
        "benchmark": (
            lambda g: sum(x * x - 10 * math.cos(math.tau * x) + 10 for x in g),
            lambda a, b: tools.cxUniform(a, b, 0.5),
            lambda g: tools.mutGaussian(g, 0, 1, rate),
            1.0,
        ),
    }[workload.kind]
    cost = function or cost
    population = [creator.Individual(genes) for genes in workload.create_initial_population().tolist()]
    generations, started = 0, time.process_time()
    while time.process_time() - started < seconds:
        for individual in population:
            individual.fitness.values = (cost(individual),)
        # A slice copies far faster than the toolbox's deep copy.
        children = [
            creator.Individual(parent) for parent in tools.selTournament(population, len(population), 3)
        ]
        for first_parent, second_parent in zip(children[::2], children[1::2], strict=True):
            if random.random() < 0.8:
                cross(first_parent, second_parent)
        for child in children:
            if random.random() < mutation_rate:
                mutate(child)
        population = [max(population, key=lambda individual: individual.fitness), *children[1:]]
        generations += 1
    return generations * workload.population / (time.process_time() - started)


def measure_pygad(workload: Workload, seconds: float, function: CostFunction | None = None) -> float:
    """Run `workload` for `seconds`, with batch fitness and NumPy operators where PyGAD's are slow or break tours."""
    from pygad import GA

    rng, cost, length = np.random.default_rng(1), _create_batch_cost(workload, function), workload.length

    def apply_order_crossover(parents: NDArray, shape: tuple[int, int], _ga: GA) -> NDArray:
        pairs = zip(parents[: shape[0]], parents[::-1], strict=False)
        return np.array([_build_order_child(a, b, rng) if rng.random() < 0.8 else a for a, b in pairs])

    def mutate_offspring(children: NDArray, _ga: GA) -> NDArray:
        if workload.kind == "tsp":
            for child in np.flatnonzero(rng.random(len(children)) < 0.2):
                start, stop = np.sort(rng.integers(0, length, 2))
                children[child, start:stop] = children[child, start:stop][::-1]
            return children
        sites = rng.random(children.shape) < 1 / length
        is_binary = workload.kind == "onemax"
        children[sites] = (
            1 - children[sites] if is_binary else children[sites] + rng.normal(0, 1, sites.sum())
        )
        return children

    ga = GA(
        num_generations=10**9,
        num_parents_mating=workload.population,
        initial_population=workload.create_initial_population(),
        gene_type=float if workload.kind == "benchmark" else int,
        fitness_func=lambda _ga, genomes, _indices: -cost(np.asarray(genomes)),
        fitness_batch_size=workload.population,
        parent_selection_type="tournament",
        K_tournament=3,
        keep_elitism=1,
        crossover_type={"onemax": "two_points", "tsp": apply_order_crossover, "benchmark": "uniform"}[
            workload.kind
        ],
        mutation_type=mutate_offspring,
        on_generation=lambda _ga: "stop" if time.process_time() - started > seconds else None,
        suppress_warnings=True,
    )
    started = time.process_time()
    ga.run()
    return ga.generations_completed * workload.population / (time.process_time() - started)


def measure_pymoo(workload: Workload, seconds: float, function: CostFunction | None = None) -> float:
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.ox import OrderCrossover
    from pymoo.operators.crossover.pntx import TwoPointCrossover
    from pymoo.operators.crossover.ux import UniformCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.mutation.gauss import GaussianMutation
    from pymoo.operators.mutation.inversion import InversionMutation
    from pymoo.operators.selection.tournament import TournamentSelection

    cost, rate, first = (
        _create_batch_cost(workload, function),
        1 / workload.length,
        workload.create_initial_population(),
    )

    class CostProblem(Problem):
        def _evaluate(self, genomes: NDArray, out: dict[str, NDArray], *_: object, **__: object) -> None:
            out["F"] = cost(genomes).astype(float)

    def select_winners(population: object, entrants: NDArray, **_: object) -> NDArray:
        return entrants[np.arange(len(entrants)), population.get("F")[entrants, 0].argmin(axis=1)]

    crossover, mutation = {
        "onemax": (TwoPointCrossover(prob=0.8), BitflipMutation(prob_var=rate)),
        "tsp": (OrderCrossover(prob=0.8), InversionMutation(prob=0.2)),
        "benchmark": (UniformCrossover(prob=0.8), GaussianMutation(prob_var=rate)),
    }[workload.kind]
    ga = GA(
        workload.population,
        sampling=first.astype(bool) if workload.kind == "onemax" else first,
        selection=TournamentSelection(select_winners, pressure=3),
        crossover=crossover,
        mutation=mutation,
        eliminate_duplicates=False,
    )
    ga.setup(CostProblem(workload.length, xl=-BOUND, xu=BOUND), termination=("n_gen", 10**9), seed=1)
    started = time.process_time()
    while time.process_time() - started < seconds:
        ga.next()
    return ga.evaluator.n_eval / (time.process_time() - started)


PEERS = {"DEAP": measure_deap, "PyGAD": measure_pygad, "pymoo": measure_pymoo}


def _create_batch_cost(workload: Workload, function: CostFunction | None) -> Callable[[NDArray], NDArray]:
    if function is None:
        return workload.create_cost_function()
    return lambda genomes: np.array([function(genes) for genes in genomes])


def _build_order_child(segment_parent: NDArray, order_parent: NDArray, rng: np.random.Generator) -> NDArray:
    start, stop = np.sort(rng.integers(0, len(segment_parent), 2))
    missing = np.ones(len(segment_parent), bool)
    missing[segment_parent[start:stop]] = False
    rest = order_parent[missing[order_parent]]
    return np.concatenate((rest[:start], segment_parent[start:stop], rest[start:]))
