"""The tour and the knapsack, against exhaustive search."""

import math
from itertools import permutations, product

import pytest

from app.core.objectives import OBJECTIVES
from tests.support.optimizers import build_config, run_to_end


def find_exact_front(points, sign):
    return sorted(
        {
            a
            for a in points
            if not any(a != b and sign * b[0] >= sign * a[0] and sign * b[1] >= sign * a[1] for b in points)
        }
    )


def evolve_front(settings):
    space, population = (
        build_config(settings, {}).problem.objective_space,
        run_to_end(settings, {}, generations=150).state.population,
    )
    return sorted(
        set(map(tuple, population.columns[OBJECTIVES][space.find_front(population)].round(3).tolist()))
    )


def test_tour_front_equals_the_exhaustive_one():
    settings = {"kind": "multiobjective_tour", "cities": 7}
    maps = build_config(settings, {}).problem.build_scene_data()["maps"]
    points = {
        tuple(
            round(
                sum(math.dist(cities[a], cities[b]) for a, b in zip((0, *tour), (*tour, 0), strict=True)), 3
            )
            for cities in maps
        )
        for tour in permutations(range(1, 7))
    }
    expected = find_exact_front(points, -1)
    assert len(expected) > 2
    assert evolve_front(settings) == [pytest.approx(point, abs=0.002) for point in expected]


def test_knapsack_front_equals_the_exhaustive_one():
    settings = {"kind": "multiobjective_knapsack", "items": 10}
    scene = build_config(settings, {}).problem.build_scene_data()
    bags = [bag for bag in product((0, 1), repeat=10) if scene["weights"] @ bag <= scene["capacity"]]
    expected = find_exact_front({tuple((scene["profits"] @ bag).tolist()) for bag in bags}, 1)
    assert len(expected) > 2
    assert evolve_front(settings) == expected
