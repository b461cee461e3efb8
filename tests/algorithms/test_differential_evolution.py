import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.core.population import argsort_by_score
from app.core.random import create_rng
from app.operators.vectors.differential import (
    BEST_1,
    CURRENT_TO_PBEST_1,
    RAND_1,
    find_best,
    is_from_mutant,
    sample_parameters,
    sample_plan,
    update_history,
)
from tests.support.optimizers import build_config, get_terms, iter_explanations, run_to_end

KIND = {"kind": "differential_evolution"}
RASTRIGIN = {"kind": "benchmark", "name": "rastrigin", "dimensions": 5}


@settings(max_examples=25)
@given(size=st.integers(4, 40), seed=st.integers(0, 1000))
def test_donors_are_distinct(size, seed):
    ranking, rng = np.arange(size)[::-1], create_rng(seed, 1)
    for strategy in (RAND_1, BEST_1, CURRENT_TO_PBEST_1):
        settings = (strategy, False, 0.5, 0.0, 1.0)
        _, donors, draws = sample_plan(
            settings, np.ones((1, 2)), np.arange(size) * 1.0, np.arange(size), (size, 3), rng
        )
        assert is_from_mutant(draws, 0.0).sum(axis=1).tolist() == [1] * size
        for target, (base, guide, head, tail) in enumerate(donors.tolist()):
            assert head != tail
            assert not {head, tail} & {target, base, guide}
            if strategy == RAND_1:
                assert base == guide != target
            elif strategy == BEST_1:
                assert base == guide == ranking[0]
            else:
                assert base == target
                assert guide in ranking[: max(2, round(0.11 * size))]


@pytest.mark.parametrize("rate", [0.3, 1.0])
def test_mask_follows_crossover_rate(rate):
    inputs = (RAND_1, False, 0.5, rate, 1.0), np.ones((1, 2)), np.zeros(1000), np.arange(1000), (1000, 50)
    mask = is_from_mutant(sample_plan(*inputs, create_rng(1, 1))[2], rate)
    assert mask.mean() == pytest.approx(rate + (1 - rate) / 50, abs=0.008 * (rate < 1))


@given(st.lists(st.sampled_from([0.0, 1.0, 2.5, -3.0, np.nan]), min_size=3), st.sampled_from([1.0, -1.0]))
def test_best_are_those_of_a_stable_sort(values, sign):
    fitness = np.array(values)
    ranking = argsort_by_score(fitness, sign)
    for order in (np.arange(len(fitness)), ranking):
        assert find_best(fitness, sign, order, 3).tolist() == ranking[:3].tolist()


def test_parameters_are_drawn_around_history():
    parameters = np.empty((20_000, 2))
    sample_parameters(np.array([[0.6, 0.3]]), parameters, create_rng(1, 1))
    scales, rates = parameters.T
    assert abs(np.corrcoef(scales, rates)[0, 1]) < 0.03
    assert 0 < scales.min() < scales.max() == 1
    # The quartiles of Cauchy(0.6, 0.1), given that it is positive.
    assert np.quantile(scales, [0.25, 0.75]) == pytest.approx([0.522, 0.709], abs=0.01)
    assert (rates.mean(), rates.std()) == pytest.approx((0.3, 0.1), abs=0.005)


def test_history_takes_weighted_means_of_successes():
    history, parameters = np.array([[0.1, 0.2], [0.3, 0.4]]), np.array([[0.5, 0], [1, 0.8], [0.9, 0.9]])
    targets = np.array([10.0, 10, 10])
    updated = update_history(history, parameters, targets, np.array([9.0, 7, 11]), -1.0)
    np.testing.assert_allclose(updated, [[3.25 / 3.5, 0.6], [0.1, 0.2]])
    np.testing.assert_array_equal(update_history(history, parameters, targets, targets, -1.0), history)


@pytest.mark.parametrize("strategy", ["current_to_pbest_1", "rand_1", "best_1"])
def test_explanation_rebuilds_every_child(strategy):
    for explanation in iter_explanations(RASTRIGIN, KIND | {"population": 8, "strategy": strategy}):
        parents = np.array([parent["genome"] for parent in explanation["adults"]])
        for target, child in enumerate(explanation["children"]):
            plan = child["plan"]["sampling"]
            base, guide, head, tail = parents[plan["donors"]]
            mutant = base + plan["scales"] * ((guide - base) + (head - tail))
            repaired = np.where(abs(mutant) > 5.12, (np.sign(mutant) * 5.12 + parents[target]) / 2, mutant)
            assert np.where(plan["mask"], repaired, parents[target]).tolist() == child["genome"]
            np.testing.assert_allclose(get_terms(child, "difference")[:-1].sum(axis=0), mutant, atol=1e-12)
            assert child["survives"] == (child["value"] <= explanation["adults"][target]["value"])
            assert ("is no worse" in child["derivation"]["replacement"]["text"]) == child["survives"]


def test_given_scale_turns_adaptation_off():
    assert build_config(RASTRIGIN, KIND).algorithm.adaptive
    assert not build_config(RASTRIGIN, KIND | {"scale": 0.8}).algorithm.adaptive


def test_default_solves_separable_and_curved_functions():
    for name in ("rastrigin", "rosenbrock"):
        problem = {"kind": "benchmark", "name": name, "dimensions": 10}
        assert run_to_end(problem, KIND, target=1e-8, evaluations=200_000).stop_reason == "target"
