import math

import numpy as np
import pytest

from app.core.indicators import compute_igd
from app.core.objectives import OBJECTIVES
from app.core.pareto import compute_ranks
from app.problems.multiobjective.benchmark import MultiObjectiveBenchmark

SIZES = {"zdt1": 30, "zdt2": 30, "zdt3": 30, "zdt4": 10, "zdt6": 10, "dtlz1": 7, "dtlz2": 12, "dtlz7": 22}


def evaluate(problem, genomes):
    return problem.evaluate_population(np.array(genomes, float)).columns[OBJECTIVES]


@pytest.mark.parametrize(
    ("name", "x", "expected"),
    [
        ("zdt1", [0.4, 1, 1], [0.4, 8]),
        ("zdt2", [0.5, 1, 1], [0.5, 9.975]),
        ("zdt3", [0.25, 0, 0], [0.25, 0.25]),
        ("zdt4", [0.25, 0.25, -1], [0.25, 22.0625 - math.sqrt(22.0625) / 2]),
        ("zdt6", [0, 0.125, 0], [1, 5.5 - 1 / 5.5]),
        ("dtlz1", [0.2, 0.25, 1], [0.65, 1.95, 10.4]),
        ("dtlz2", [1 / 3, 2 / 3, 1], [1.25 * math.sqrt(3) / 4, 1.25 * 0.75, 0.625]),
        ("dtlz7", [0.5, 1, 1], [0.5, 1, 32]),
    ],
)
def test_worked_objectives(name, x, expected):
    assert evaluate(MultiObjectiveBenchmark(name=name, dimensions=3), [x])[0] == pytest.approx(expected)


@pytest.mark.parametrize("name", SIZES)
def test_true_front_matches_the_non_dominated_points_of_optimal_genomes(name):
    problem = MultiObjectiveBenchmark(name=name)
    space, count = problem.objective_space, problem.objective_count
    assert (problem.genome.length, count) == (SIZES[name], 2 if "zdt" in name else 3)
    axes = np.meshgrid(*[np.linspace(0, 1, 2001 if count == 2 else 81)] * (count - 1))
    genomes = np.full((axes[0].size, SIZES[name]), 0.5 if name in ("dtlz1", "dtlz2") else 0)
    genomes = np.column_stack([*(axis.ravel() for axis in axes), genomes[:, count - 1 :]])
    points = evaluate(problem, genomes)
    front = points[compute_ranks(points) == 0]
    assert compute_igd(front, space.true_front.T.copy()) < (0.002 if count == 2 else 0.02)
    assert compute_igd(space.true_front, front.T.copy()) < (0.005 if count == 2 else 0.06)
    assert not compute_ranks(space.true_front).any()
    assert (space.true_front < space.reference_point).all()


@pytest.mark.parametrize("name", ["dtlz1", "dtlz2", "dtlz7"])
@pytest.mark.parametrize("count", [2, 15])
def test_true_front_of_any_objective_count_lies_within_the_reference_point(name, count):
    space = MultiObjectiveBenchmark(name=name, objectives=count).objective_space
    assert len(space.true_front) >= 100
    assert (space.true_front < space.reference_point).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"objectives": 3}, "objectives must be 2 for zdt1, got 3"),
        ({"name": "dtlz2", "objectives": 5, "dimensions": 4}, r"at least objectives \(5\), got 4"),
        ({"reference_point": [1]}, "each of the 2 objectives, got 1"),
    ],
)
def test_inconsistent_settings_are_rejected(settings, message):
    with pytest.raises(ValueError, match=message):
        MultiObjectiveBenchmark(**settings)
