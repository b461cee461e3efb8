import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.core.genomes import Integers
from app.core.population import Population
from app.core.random import create_rng
from app.operators.survival import SURVIVALS
from tests.support.operator_cases import format_label, iter_variants


def build_population(fitness, first=0):
    """Return a population with `fitness`, whose genomes and values are its indices counted from `first`."""
    indices = first + np.arange(len(fitness))
    return Population(np.int32(indices[:, None]), indices.astype(float), np.array(fitness, float))


def select_survivors(operator, parents, children, size, elites=0, sign=1.0, seed=0):
    parents, children = build_population(parents), build_population(children, len(parents))
    if operator.uses_parentage:
        births = np.arange(len(children))
        children = operator.attach_parentage(
            Integers(1, 0, 99), parents, children, births % len(parents), births
        )
    plan = operator.sample_plan(parents, children, sign, size, elites, create_rng(seed, 1))
    return operator.apply_plan(plan, parents, children)


@pytest.mark.parametrize(
    ("kind", "children", "elites", "expected"),
    [
        ("generational", [4, 1, 6, 2], 0, [4, 1, 6, 2]),
        ("generational", [4, 1, 6, 2], 2, [4, 9, 6, 7]),
        ("overproduction", [4, 1, 6, 2, 8, 0], 0, [8, 6, 4, 2]),
        ("overproduction", [4, 1, 6, 2, 8, 0], 1, [9, 8, 6, 4]),
        ("mixing", [4, 1, 6, 2], 0, [9, 7, 6, 5]),
        ("age", [1, 2], 0, [7, 5, 1, 2]),
        ("age", [1, 2], 1, [9, 5, 1, 2]),
        ("steady_state", [1, 2], 0, [9, 7, 1, 2]),
    ],
)
def test_survivors_match_reference(kind, children, elites, expected):
    assert (
        select_survivors(SURVIVALS.kinds[kind](), [9, 3, 7, 5], children, 4, elites).fitness.tolist()
        == expected
    )


def test_mixing_prefers_offspring_on_tie():
    assert select_survivors(SURVIVALS.kinds["mixing"](), [1, 1], [1, 0], 2).values.tolist() == [2, 0]


def test_age_survival_gives_equal_lifetimes():
    age, birth_generations = SURVIVALS.kinds["age"](turnover=0.25), [0] * 8
    for generation in range(1, 10):
        birth_generations = select_survivors(
            age, birth_generations, [generation] * age.get_offspring_count(8), 8
        ).fitness.tolist()
    assert birth_generations == [6, 6, 7, 7, 8, 8, 9, 9]


def test_random_replacement_preserves_elite():
    steady_state = SURVIVALS.kinds["steady_state"](replace="random")
    survivor_fitness = [
        select_survivors(steady_state, [1, 4, 2, 3], [0], 4, elites=1, seed=seed).fitness
        for seed in range(600)
    ]
    assert np.bincount(np.ravel(survivor_fitness).astype(int)) / 600 == pytest.approx(
        [1, 2 / 3, 2 / 3, 2 / 3, 1], abs=0.07
    )


@pytest.mark.parametrize("operator", list(iter_variants(SURVIVALS)), ids=format_label)
@given(st.integers(1, 9), st.integers(2, 9), st.sampled_from([1.0, -1.0]), st.data())
def test_survival_keeps_target_size_and_elites_on_resize(operator, parent_count, size, sign, data):
    total = parent_count + max(operator.get_offspring_count(size), size - parent_count)
    scores = st.integers(-2, 2) | st.just(math.nan)
    fitness = np.array(data.draw(st.lists(scores, min_size=total, max_size=total)), float)
    elites = data.draw(st.integers(0, size - 1))

    after = select_survivors(operator, fitness[:parent_count], fitness[parent_count:], size, elites, sign)

    indices = after.genomes.ravel()
    assert len(set(indices)) == len(indices) == size
    np.testing.assert_equal((after.values, after.fitness), (indices, fitness[indices]))
    maximized_scores = np.nan_to_num(sign * fitness, nan=-9)
    elite_scores = np.sort(maximized_scores[:parent_count])[::-1][:elites]
    assert (np.sort(maximized_scores[indices])[::-1][: len(elite_scores)] >= elite_scores).all()
    if getattr(operator, "rule", None) != "probabilistic":
        assert maximized_scores[indices].max() >= maximized_scores[parent_count:].max()
