"""The split of giant tours, against enumeration and an independent checker."""

import numpy as np
import pytest

from app.core.feasibility import VIOLATION
from app.core.random import create_rng
from app.problems.vrp import Vrp
from tests.support.deliveries import (
    create_random_problem,
    is_solution_feasible,
    list_splits,
    measure_solution,
)

# Customers 2 and 3 are far away and share a vehicle only if 1 and 4 have one each.
FAR_PAIR = {"points": [[0, 0], [1, 0], [50, 0], [50, 0], [1, 0]], "capacity": 2}


def evaluate_genes(settings, genes):
    problem = Vrp.model_validate(settings)
    population = problem.evaluate_population(np.array([genes], np.int32))
    routes = problem.decode_solution(population.genomes[0])["routes"]
    return routes, population.values[0], population.columns[VIOLATION][0]


@pytest.mark.parametrize(
    ("vehicles", "expected"),
    [(None, ([[1], [2, 3], [4]], 104, 0)), (2, ([[1, 2], [3, 4]], 200, 0)), (1, ([[1, 2], [3, 4]], 200, 2))],
)
def test_split_is_the_shortest_that_fits_the_fleet(vehicles, expected):
    assert evaluate_genes(FAR_PAIR | {"vehicles": vehicles}, [0, 1, 2, 3]) == expected


def test_decimal_demands_that_just_fit_share_a_vehicle():
    settings = {"points": [[0, 0], [3, 4], [3, 4]], "demands": [0, 0.1, 0.2], "capacity": 0.3}
    assert evaluate_genes(settings, [0, 1]) == ([[1, 2]], 10, 0)


def test_split_equals_the_best_of_all_splits():
    feasible_count = 0
    for seed in range(150):
        settings = create_random_problem(seed, 1 + seed % 7)
        genes = Vrp.model_validate(settings).genome.sample_genomes(1, create_rng(seed, 0))[0]
        routes, value, violation = evaluate_genes(settings, genes)
        splits = [
            split for split in list_splits((genes + 1).tolist()) if is_solution_feasible(settings, split)
        ]
        assert value == pytest.approx(measure_solution(settings, routes), abs=1e-8), seed
        assert (violation == 0) == bool(splits) == is_solution_feasible(settings, routes), seed
        if splits:
            assert value == pytest.approx(
                min(measure_solution(settings, split) for split in splits), abs=1e-8
            ), seed
        feasible_count += bool(splits)
    assert 60 < feasible_count < 140
