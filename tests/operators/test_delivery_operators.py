"""Route exchange crossover, and ruin and recreate."""

import numpy as np

from app.core.feasibility import VIOLATION
from app.core.random import create_rng
from app.operators.crossover.route_exchange import RouteExchange
from app.operators.gene_sources import NEW
from app.operators.local_search.ruin_recreate import RuinRecreate
from app.problems.vrp import Vrp
from tests.support.deliveries import create_random_problem

# Customers 1 to 3 lie to the east, 4 to 6 to the north and 7 to 9 to the west.
THREE_RAYS = Vrp(
    points=[
        (0, 0),
        *((x * radius, y * radius) for x, y in ((1, 0), (0, 1), (-1, 0)) for radius in (10, 11, 12)),
    ],
    capacity=3,
)


def test_route_exchange_takes_drops_and_reinserts():
    genome = THREE_RAYS.genome
    parents = np.array([[1, 2, 4, 3, 5, 6, 7, 8, 9], [1, 2, 3, 4, 7, 8, 5, 6, 9]], np.int32) - 1
    own_routes, mate_routes = map(genome.split_routes, parents)
    assert (own_routes[-1], mate_routes[0]) == ([7, 8, 9], [1, 2, 3])
    plan = {"crossed": np.array([True]), "centers": np.array([0]), "route_shares": np.array([0.01])}
    child = RouteExchange().apply_plan(plan, genome, parents, np.arange(2))[0]
    assert sorted(map(sorted, genome.split_routes(child))) == [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    donors = RouteExchange().trace_donors(plan, genome, parents, 0, child)
    assert donors[np.argsort(child)].tolist() == [1, 1, 1, NEW, 0, 0, 0, 0, 0]


def test_route_exchange_of_equal_parents_is_no_worse_than_they_are():
    problem, rng = Vrp(), create_rng(1, 0)
    genomes = problem.build_heuristic_genomes(1, rng)
    plan = RouteExchange(rate=1).sample_plan(problem.genome, 10, rng)
    children = RouteExchange().apply_plan(plan, problem.genome, genomes, np.zeros(20, np.int64))
    assert (problem.evaluate_population(children).values <= problem.evaluate_population(genomes).values).all()


def test_cold_ruin_and_recreate_keeps_permutations_feasible_and_never_lengthens_them():
    operator, improved_count = RuinRecreate(moves=30), 0
    for seed in range(60):
        # The largest size reaches the insertion that tries only positions beside neighbours.
        problem = Vrp.model_validate(create_random_problem(seed, (1, 2, 9, 30, 130)[seed % 5]))
        rng = create_rng(seed, 0)
        genomes = problem.build_heuristic_genomes(2, rng)
        before = problem.evaluate_population(genomes.copy())
        operator.apply_plan(operator.sample_plan(2, rng) | {"progress": np.ones((1, 2))}, problem, genomes)
        assert (np.sort(genomes) == np.arange(problem.genome.length)).all(), seed
        after, was_feasible = problem.evaluate_population(genomes), before.columns[VIOLATION] == 0
        assert not after.columns[VIOLATION][was_feasible].any(), seed
        assert (after.values <= before.values)[was_feasible].all(), seed
        improved_count += (after.values < before.values)[was_feasible].sum()
    assert improved_count > 40


def test_customer_counts_as_changed_if_its_previous_stop_is():
    old, new = np.array([[1, 2, 3, 4, 5, 6, 7, 8, 9], [7, 8, 9, 1, 3, 2, 4, 5, 6]], np.int32) - 1
    positions = RuinRecreate().trace_positions({}, 0, THREE_RAYS.genome, old, new)
    assert positions.tolist() == [6, 7, 8, 0, NEW, NEW, 3, 4, 5]
