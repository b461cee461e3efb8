"""The genetic algorithm of evosax (JAX), on one core."""

import os
import time
from typing import Any


def measure_evosax(population: int, generations: int) -> tuple[float, float]:
    """Return evaluations per elapsed second and per processor second of `SimpleGA` on Rastrigin 30.

    All generations are one compiled `lax.scan`, in JAX's default single precision. Compiling is not timed.
    """
    if hasattr(os, "sched_setaffinity"):  # XLA sizes its thread pool by this.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    import jax
    import jax.numpy as jnp
    from evosax.algorithms import SimpleGA

    algorithm = SimpleGA(population, jnp.zeros(30))
    parameters = algorithm.default_params

    def compute_rastrigin(points: jax.Array) -> jax.Array:
        return (points**2 + 10 - 10 * jnp.cos(2 * jnp.pi * points)).sum(axis=1)

    def run_generation(state: Any, key: jax.Array) -> tuple[Any, jax.Array]:
        points, state = algorithm.ask(key, state, parameters)
        state, _ = algorithm.tell(key, points, compute_rastrigin(points), state, parameters)
        return state, state.best_fitness

    @jax.jit
    def run_search(key: jax.Array) -> jax.Array:
        points = jax.random.uniform(key, (population, 30), minval=-5.12, maxval=5.12)
        state = algorithm.init(key, points, compute_rastrigin(points), parameters)
        return jax.lax.scan(run_generation, state, jax.random.split(key, generations))[1]

    key = jax.random.key(1)
    compiled_search = run_search.lower(key).compile()
    started, started_cpu = time.perf_counter(), time.process_time()
    compiled_search(key).block_until_ready()
    evaluations = population * generations
    return evaluations / (time.perf_counter() - started), evaluations / (time.process_time() - started_cpu)
