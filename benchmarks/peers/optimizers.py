"""The continuous optimisers of pygmo (C++, with its own compiled functions) and pycma."""

import time

import numpy as np

ROSENBROCK_BOUND = 2.048


def measure_pygmo(
    name: str, settings: dict, function: str, population: int, generations: int
) -> tuple[float, float]:
    """Return evaluations per elapsed second and per processor second of the algorithm `name` on `function` 30."""
    import pygmo

    algorithm = pygmo.algorithm(getattr(pygmo, name)(gen=generations, seed=1, **settings))
    individuals = pygmo.population(getattr(pygmo, function)(30), population, seed=1)
    started, started_cpu = time.perf_counter(), time.thread_time()
    evaluations = algorithm.evolve(individuals).problem.get_fevals() - population
    return evaluations / (time.perf_counter() - started), evaluations / (time.thread_time() - started_cpu)


def count_pycma_evaluations(seed_count: int, target: float) -> list[int]:
    """Return, for each seed, pycma's evaluations to reach `target` on Rosenbrock 30.

    It has Evoscope's bounds, initial σ, uniformly random start and restarts.
    """
    import cma

    counts = []
    for seed in range(1, seed_count + 1):
        rng, evaluations, population = np.random.default_rng(seed), 0, 14
        while True:
            options = {
                "bounds": [-ROSENBROCK_BOUND, ROSENBROCK_BOUND],
                "ftarget": target,
                "popsize": population,
            }
            strategy = cma.CMAEvolutionStrategy(
                rng.uniform(-ROSENBROCK_BOUND, ROSENBROCK_BOUND, 30),
                0.25 * 2 * ROSENBROCK_BOUND,
                options | {"seed": seed, "verbose": -9},
            )
            while not strategy.stop():
                points = strategy.ask()
                x = np.array(points)
                values = (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)
                strategy.tell(points, values.tolist())
            evaluations, population = evaluations + strategy.countevals, 2 * population
            if strategy.best.f <= target:
                break
        counts.append(evaluations)
    return counts
