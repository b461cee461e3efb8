import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evoscope as evo
from app.algorithms.add_ons.fitness_sharing import FitnessSharing
from app.algorithms.base import null_observer
from app.core.feasibility import VIOLATION, apply_feasibility_rules
from app.core.genomes import Reals
from app.core.population import Population
from app.core.random import create_rng
from tests.support.optimizers import build_config, iter_explanations, run_to_end

UNIT_INTERVAL = Reals(1, np.array([[0.0], [1.0]]))
PEAKS = {"kind": "multimodal", "name": "decreasing_maxima"}


def build_population(points, fitness):
    fitness = np.array(fitness, float)
    return Population(np.array(points, float)[:, None], fitness, fitness)


def share_fitness(population, sign):
    problem = SimpleNamespace(genome=UNIT_INTERVAL, fitness_sign=sign)
    return FitnessSharing().share_for_selection(problem, population, null_observer)


@pytest.mark.parametrize(
    ("fitness", "sign", "expected"),
    [
        ([6, 3, 5], 1.0, [4, 2, 5]),
        ([5, -1, 2], 1.0, [3, -1, 2]),
        ([0, 3, 6], -1.0, [2, 4, 6]),
        ([0, 0, 0], 1.0, [0, 0, 0]),
        ([3, math.nan, 1], 1.0, [2, math.nan, 1]),
        ([1.5e308, -1.5e308, 0], 1.0, [0.5e308, -1.5e308, 0]),
    ],
)
def test_shared_fitness_matches_worked_values(fitness, sign, expected):
    population = build_population([0.1, 0.15, 0.9], fitness)  # The niche counts are 1.5, 1.5 and 1.
    np.testing.assert_allclose(share_fitness(population, sign), expected)


@pytest.mark.parametrize(("size", "exponent"), [(1, 1), (2, 1), (30, 0.5), (700, 1), (700, 2)])
def test_niche_counts_match_brute_force(size, exponent):
    genome = Reals(2, np.array([[0.0, -50], [1, 50]]))
    genomes = genome.sample_genomes(size, create_rng(size, 0))
    distances = np.linalg.norm((genomes[:, None] - genomes) / genome.widths, axis=2) / math.sqrt(2)
    counts = FitnessSharing(radius=0.3, exponent=exponent).compute_niche_counts(genome, genomes)
    np.testing.assert_allclose(counts, np.maximum(1 - (distances / 0.3) ** exponent, 0).sum(axis=1))


@given(st.lists(st.floats(), min_size=1, max_size=6), st.sampled_from([1.0, -1.0]))
def test_sharing_keeps_the_order_of_clones_and_never_rewards_a_crowd(fitness, sign):
    population = build_population([0.5] * len(fitness), fitness)
    shared = share_fitness(population, sign)
    np.testing.assert_array_equal(np.isnan(shared), np.isnan(fitness))
    assert not (sign * shared > sign * population.fitness).any()
    ranked = sign * shared[np.argsort(-sign * population.fitness)]
    assert not (ranked[1:] > ranked[:-1]).any()


@pytest.mark.parametrize("sign", [1.0, -1.0])
def test_crowded_feasible_individuals_stay_ahead_of_a_lone_infeasible_one(sign):
    population = build_population([0.1, 0.1, 0.1, 0.9], [7, 8, 9, 8])
    population = population.with_columns({VIOLATION: np.array([0, 0, 0, 1e-6])})
    scores = sign * share_fitness(apply_feasibility_rules(population, population, sign)[0], sign)
    assert scores[:3].min() > scores[3]


def test_crowds_follow_the_heights_of_the_peaks():
    settings = {
        "population": 300,
        "selection": {"kind": "roulette", "sampling": "universal"},
        "crossover": {"kind": "none"},
        "mutation": {"range_share": 0.002},
        "fitness_sharing": {},
    }
    counts = np.histogram(run_to_end(PEAKS, settings, generations=100).state.population.genomes, 5, (0, 1))[0]
    heights = build_config(PEAKS, {}).problem.peak_values
    assert counts / 300 == pytest.approx(heights / heights.sum(), abs=0.03)


def test_explanation_has_the_terms_of_the_wheel():
    settings = {"population": 9, "selection": {"kind": "roulette"}, "fitness_sharing": {"radius": 0.4}}
    for explanation in iter_explanations(PEAKS, settings):
        adults = explanation["adults"]
        points, values = (np.ravel([adult[key] for adult in adults]) for key in ("genome", "value"))
        counts = np.maximum(1 - abs(points[:, None] - points) / 0.4, 0).sum(axis=1)
        assert [adult["niche_count"] for adult in adults] == pytest.approx(counts)
        assert [adult["fitness"] for adult in adults] == pytest.approx(values / counts)
        assert [adult["share"] for adult in adults] == pytest.approx(values / counts / sum(values / counts))
        assert explanation["broods"][0]["wheel"]["total"] == pytest.approx(sum(values / counts))


def test_too_many_pairs_are_refused():
    with pytest.raises(ValueError, match="at most 10,000, got 10,002"):
        build_config(PEAKS, {"population": 5001, "fitness_sharing": {}})


@pytest.mark.parametrize("seed", range(3))
def test_elites_hold_the_summit_of_each_niche(seed):
    result = evo.solve({"kind": "multimodal"}, preset="niche_elites", seed=seed)
    assert result.history["peaks_found"][-1] == 4
    assert (np.diff(result.history["best"]) >= 0).all()


def test_population_table_has_the_fitness_that_selection_compares(server):
    algorithm = {"population": 9, "fitness_sharing": {"radius": 0.4}, "islands": {"count": 2}}
    path = server.submit_run(
        {"problem": PEAKS, "algorithm": algorithm, "stop": {"generations": 2}, "seed": 1}
    )
    server.wait_until_inactive(path)
    table = server.get(f"{path}/generations/1")
    adults = server.get(f"{path}/generations/2/explanation")["adults"]
    assert table["fitness"] == [adult["fitness"] for adult in adults] != table["values"]
    assert server.get(f"{path}/generations/1/individuals/7")["fitness"] == table["fitness"][7]
