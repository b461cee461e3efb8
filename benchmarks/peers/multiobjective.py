"""NSGA-II in pygmo (C++, with its own compiled functions) and pymoo, with Evoscope's default operator settings."""

import time

CROSSOVER_RATE, CROSSOVER_ETA, MUTATION_ETA, REFERENCE = 0.9, 15, 20, 1.1


def run_pygmo_nsga2(
    name: str, population: int, generations: int, seeds: list[int]
) -> list[tuple[float, float, float]]:
    """Return, for each of `seeds`, evaluations per elapsed and per processor second, and the final hypervolume."""
    import pygmo

    problem, results = pygmo.problem(pygmo.zdt(1, 30) if name == "zdt1" else pygmo.dtlz(2, 12, 3)), []
    for seed in seeds:
        settings = {
            "cr": CROSSOVER_RATE,
            "eta_c": CROSSOVER_ETA,
            "m": 1 / problem.get_nx(),
            "eta_m": MUTATION_ETA,
        }
        algorithm = pygmo.algorithm(pygmo.nsga2(gen=generations, seed=seed, **settings))
        individuals = pygmo.population(problem, population, seed=seed)
        started, started_cpu = time.perf_counter(), time.thread_time()
        individuals = algorithm.evolve(individuals)
        seconds, cpu_seconds = time.perf_counter() - started, time.thread_time() - started_cpu
        points = [point for point in individuals.get_f() if point.max() < REFERENCE]
        volume = pygmo.hypervolume(points).compute([REFERENCE] * problem.get_nobj()) if points else 0.0
        evaluations = individuals.problem.get_fevals() - population
        results.append((evaluations / seconds, evaluations / cpu_seconds, volume))
    return results


def measure_pymoo_nsga2(name: str, population: int, evaluations: int) -> float:
    """Return evaluations per elapsed second on the problem `name`."""
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.optimize import minimize
    from pymoo.problems import get_problem

    problem = get_problem(name, n_var=30 if name == "zdt1" else 12)
    started = time.perf_counter()
    result = minimize(problem, NSGA2(pop_size=population), ("n_eval", evaluations), seed=1)
    return result.algorithm.evaluator.n_eval / (time.perf_counter() - started)
