"""Whole runs on vehicle routing instances, against an independent checker."""

import random
from itertools import permutations

import numpy as np
import pytest

from app.config import RunConfig
from app.engine.loop import SliceBudget, advance_run, trace_generation
from tests.support.deliveries import (
    create_random_problem,
    is_solution_feasible,
    list_splits,
    measure_solution,
)

SHORT_MOVES = {"kind": "ruin_recreate", "moves": 200}
MEMETIC = {"kind": "route_memetic", "local_search": SHORT_MOVES}
ALGORITHMS = [
    MEMETIC,
    {"kind": "genetic", "population": 20},
    {
        "kind": "genetic",
        "population": 3,
        "crossover": {"kind": "route_exchange"},
        "local_search": SHORT_MOVES,
    },
]


def run_search(problem, algorithm, generations, seed=1):
    config = RunConfig.model_validate(
        {"problem": problem, "algorithm": algorithm, "stop": {"generations": generations}, "seed": seed}
    )
    state = advance_run(config, None, SliceBudget()).state
    return config, state, config.problem.decode_solution(state.best.genes)


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=["memetic", "textbook", "genetic_memetic"])
def test_checker_agrees_with_the_reported_feasibility_and_value(algorithm):
    feasible_count = 0
    for seed in range(40):
        problem = create_random_problem(seed, (1, 2, 8, 25, 110)[seed % 5])
        _, state, solution = run_search(problem, algorithm, 4, seed)
        assert is_solution_feasible(problem, solution["routes"]) == (state.best.violation == 0), seed
        assert state.best.value == solution["distance"], seed
        assert state.best.value == pytest.approx(measure_solution(problem, solution["routes"]), abs=1e-6), (
            seed
        )
        feasible_count += state.best.violation == 0
    assert feasible_count >= 20


@pytest.mark.parametrize("seed", range(12))
def test_small_instance_is_solved_optimally(seed):
    problem = create_random_problem(seed, 4) | {"vehicles": 3}
    solutions = [split for order in permutations([1, 2, 3, 4]) for split in list_splits(list(order))]
    distances = [
        measure_solution(problem, routes) for routes in solutions if is_solution_feasible(problem, routes)
    ]
    best = run_search(problem, MEMETIC, 10)[1].best
    assert (
        best.violation
        if not distances
        else (best.violation, best.value) == (0, pytest.approx(min(distances)))
    )


def test_fleet_with_no_spare_capacity_is_packed():
    rng = random.Random(1)
    cuts = [[0, *sorted(rng.sample(range(1, 100), 4)), 100] for _ in range(10)]
    demands = [0, *np.diff(cuts).ravel().tolist()]
    points = [[rng.randint(0, 100), rng.randint(0, 100)] for _ in demands]
    problem = {"kind": "vrp", "points": points, "demands": demands, "capacity": 100, "vehicles": 10}
    assert run_search(problem, {"kind": "route_memetic"}, 0)[1].best.violation > 0
    assert is_solution_feasible(problem, run_search(problem, {"kind": "route_memetic"}, 10)[2]["routes"])


def test_each_cooling_starts_with_crossover_and_is_longer_up_to_the_limit():
    algorithm = MEMETIC | {"first_cooling": 10, "cooling_growth": 2, "longest_cooling": 40}
    config, state, _ = run_search({"kind": "vrp", "customers": 20}, algorithm, 0)
    crossover_generations = []
    for _ in range(12):
        previous_best = state.population.values.min()
        state, trace = trace_generation(config, config.get_phase(1), state)
        assert len(state.population) == config.algorithm.population
        if "crossover" in trace.recording.subpopulations[0].plans:
            crossover_generations.append(state.generation)
            assert state.population.values.min() <= previous_best
    assert crossover_generations == [1, 2, 4, 8, 12]


def test_other_local_search_is_rejected():
    with pytest.raises(ValueError, match="requires 'ruin_recreate'"):
        run_search({"kind": "vrp"}, {"kind": "route_memetic", "local_search": {"kind": "none"}}, 0)


def test_individuals_that_were_never_annealed_do_not_outlive_the_first_cooling():
    problem, algorithm = {"kind": "vrp", "customers": 40}, MEMETIC | {"first_cooling": 10}
    during, after = (run_search(problem, algorithm, generations)[1] for generations in (1, 2))
    assert len(set(during.population.values)) > 2
    assert (after.population.values[1:] == after.population.values.min()).all()
