import math

import numpy as np
import pytest

from app.core.genomes import Reals
from app.core.population import Population
from app.core.random import create_rng
from app.labs.manual_generation import ManualGenerationRequest, apply_manual_plan
from app.operators.survival.crowding import Crowding
from tests.support.optimizers import build_config, iter_explanations, run_to_end

GENOME = Reals(1, np.array([[0.0], [10.0]]))


def sample_plan(parents, children, rule="deterministic", sign=1.0, elites=0, selected=(0, 1), births=(0, 1)):
    """Return the plan for `parents` and `children`, which are lists of (gene, fitness)."""
    parents, children = (
        Population(np.ascontiguousarray(rows[:, :1]), rows[:, 1].copy(), rows[:, 1].copy())
        for rows in (np.array(parents, float), np.array(children, float))
    )
    operator = Crowding(rule=rule)
    children = operator.attach_parentage(GENOME, parents, children, np.array(selected), np.array(births))
    return operator.sample_plan(parents, children, sign, len(parents), elites, create_rng(1, 1))


@pytest.mark.parametrize(
    ("children", "sign", "expected"),
    [
        ([(2, 6), (8, 0)], 1.0, [2, 1]),
        ([(8, 2), (2, 4)], 1.0, [0, 2]),
        ([(8, 2), (2, 4)], -1.0, [3, 1]),
        ([(2, 5), (8, 1)], 1.0, [2, 3]),
        ([(3, 2), (2, 4)], 1.0, [0, 2]),  # Both are nearer to the first parent, but siblings take one each.
        ([(2, math.nan), (8, math.nan)], -1.0, [0, 1]),
    ],
)
def test_each_child_competes_with_the_parent_it_resembles(children, sign, expected):
    assert sample_plan([(1, 5), (9, 1)], children, sign=sign)["survivors"].tolist() == expected


def test_only_children_compete_in_turn_for_the_nearer_parent():
    plan = sample_plan([(1, 5), (9, 1)], [(8, 3), (7, 2)], selected=(0, 1, 0, 1), births=(0, 2))
    assert [plan[name].tolist() for name in ("rivals", "incumbents", "survivors")] == [[1, 1], [1, 2], [0, 2]]


@pytest.mark.parametrize(
    ("fitness", "sign", "elites", "expected"),
    [
        ([3, 1, 1, 4], 1.0, 0, [1 / 4, 4 / 5]),
        ([3, 1, 1, 4], 1.0, 1, [0, 4 / 5]),
        ([10, 20, 20, 20], -1.0, 0, [1 / 3, 1 / 2]),
        ([-1, -2, -2, -1], 1.0, 0, [1 / 12, 11 / 12]),
        ([0, 5, 1, 4], -1.0, 0, [0, 1]),
        ([0, 0, 0, 0], 1.0, 0, [1 / 2, 1 / 2]),
        ([1e308, math.nan, 1e308, 1], 1.0, 0, [1 / 2, 1]),
    ],
)
def test_probabilistic_contests_follow_the_wheel(fitness, sign, elites, expected):
    individuals = list(zip([1, 9, 2, 8], fitness, strict=True))
    plan = sample_plan(individuals[:2], individuals[2:], "probabilistic", sign, elites)
    assert plan["probabilities"] == pytest.approx(expected)


def test_probabilistic_crowding_keeps_more_individuals_where_fitness_is_higher():
    settings = {
        "population": 4000,
        "crossover": {"kind": "none"},
        "mutation": {"kind": "reset", "per_gene": 1},
        "selection": {"kind": "random_pairs"},
        "survival": {"kind": "crowding", "rule": "probabilistic"},
    }
    problem = {"kind": "function", "expression": "x", "bounds": [[0, 1]]}
    points = run_to_end(problem, settings, generations=30).state.population.genomes
    counts = np.histogram(points, 4, (0, 1))[0]
    assert 200 < counts[0] < counts[1] < counts[2] < counts[3] < 2000


def test_crowding_and_random_pairs_choose_each_other():
    for settings in ({"survival": {"kind": "crowding"}}, {"selection": {"kind": "random_pairs"}}):
        algorithm = build_config({"kind": "onemax"}, settings).algorithm
        assert (algorithm.selection.kind, algorithm.survival.kind) == ("random_pairs", "crowding")


@pytest.mark.parametrize("rule", ["deterministic", "probabilistic"])
@pytest.mark.parametrize("selection", ["random_pairs", "tournament"])
def test_explanation_rebuilds_the_survivors(rule, selection):
    settings = {
        "population": 9,
        "selection": {"kind": selection},
        "survival": {"kind": "crowding", "rule": rule},
    }
    for explanation in iter_explanations({"kind": "onemax", "length": 12}, settings):
        adults, survivors = explanation["adults"], [{"adult": row} for row in range(9)]
        for child in explanation["children"]:
            contest, parents = (
                child["plan"]["survival"],
                [turn["parent"] for turn in child["plan"]["selection"]],
            )
            distances = [np.not_equal(child["genome"], adults[parent]["genome"]).mean() for parent in parents]
            assert contest["distances"] == pytest.approx(distances)
            assert contest["rivals"] in parents
            if contest["draws"] < contest["probabilities"]:
                survivors[contest["rivals"]] = {"child": child["index"]}
        assert survivors == explanation["survivors"]


def test_crowding_can_be_applied_by_hand():
    request = ManualGenerationRequest(
        problem={"kind": "onemax", "length": 4},
        genomes=[[1, 1, 1, 0], [0, 0, 0, 1]],
        crossover={"kind": "one_point"},
        survival={"kind": "crowding"},
        plan={"cuts": [[3]]},
    )
    assert apply_manual_plan(request.parse_generation())["survivors"] == [{"child": 0}, {"adult": 1}]
