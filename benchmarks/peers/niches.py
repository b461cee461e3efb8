"""pymoo's niching GA, which uses clearing. No peer has fitness sharing, crowding or a cellular GA."""

import time

import numpy as np


def measure_pymoo(population: int, generations: int, seed: int) -> tuple[float, float, list[list[float]]]:
    """Return evaluations per elapsed second and per processor second on Himmelblau's function, and the last genomes."""
    from pymoo.algorithms.soo.nonconvex.ga_niching import NicheGA
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    class Himmelblau(Problem):
        def _evaluate(self, points: np.ndarray, out: dict, *_args: object, **_kwargs: object) -> None:
            x, y = points.T
            out["F"] = (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2

    problem, algorithm = Himmelblau(n_var=2, n_obj=1, xl=-6, xu=6), NicheGA(pop_size=population)
    started, started_cpu = time.perf_counter(), time.thread_time()
    result = minimize(problem, algorithm, ("n_gen", generations + 1), seed=seed)
    count = result.algorithm.evaluator.n_eval
    rates = count / (time.perf_counter() - started), count / (time.thread_time() - started_cpu)
    return *rates, result.pop.get("X").tolist()
