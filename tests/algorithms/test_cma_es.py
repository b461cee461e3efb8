import numpy as np
import pytest
from pydantic import ValidationError

from app.core.random import create_rng
from app.engine.serialization import serialize_frame
from app.operators.vectors.covariance import (
    Distribution,
    compute_constants,
    create_distribution,
    sample_distribution,
    update_distribution,
)
from tests.support.optimizers import build_config, get_terms, iter_explanations, run_to_end

KIND = {"kind": "cma_es"}
VALLEY = {"kind": "function", "expression": "(x + y)^2 + 400(x - y)^2", "bounds": [[-5, 5]], "goal": "min"}


def create_benchmark(name, dimensions):
    return {"kind": "benchmark", "name": name, "dimensions": dimensions}


def test_constants_have_the_published_values():
    weights, (mu_eff, c_sigma, _, c_path, c_one, _) = compute_constants(10, 10)
    assert weights[:5] == pytest.approx([0.4563, 0.2708, 0.1622, 0.0852, 0.0255], abs=1e-4)
    assert (mu_eff, c_sigma, c_path, c_one) == pytest.approx((3.167, 0.2844, 0.2950, 0.01528), rel=1e-3)
    assert (weights[5:] < 0).all()


def test_samples_have_the_mean_and_covariance_of_the_distribution():
    factor, bounds = np.array([[1.0, 0], [-0.8, 0.6]]), np.array([[-50.0, 0], [50, 200]])
    genomes = sample_distribution(np.array([3.0, 90]), factor, 0.01, bounds, 20_000, create_rng(1, 1))[2]
    assert genomes.mean(axis=0) == pytest.approx([3, 90], abs=0.05)
    np.testing.assert_allclose(np.cov(genomes.T), [[1, -1.6], [-1.6, 4]], rtol=0.04)


@pytest.mark.parametrize(
    ("length", "count", "start"), [(1, 2, 0.5), (3, 7, 0.5), (11, 20, 0.5), (11, 20, 0.0)]
)
def test_update_agrees_with_the_matrix_formulas(length, count, start):
    bounds, (weights, constants) = (
        np.array([[0.0], [1.0]]).repeat(length, 1),
        compute_constants(length, count),
    )
    mu_eff, c_sigma, damping, c_path, c_one, c_mu = constants
    old, mirrored_count = create_distribution(np.full(length, start), 0.01, count), 0
    for generation in range(6):
        normals, steps, _ = sample_distribution(
            old.mean, old.factor, old.scalars[0], bounds, count, create_rng(2, generation)
        )
        ranking = np.arange(count)
        is_sound, fields = update_distribution(
            tuple(old), normals, steps, ranking + 1.0, ranking, weights, constants, bounds
        )
        new, positive = Distribution(*fields), weights.clip(0)
        mean = old.mean + old.scalars[0] * positive @ steps
        signs = np.where(mean < 0, -1, 1)
        sigma_path = (1 - c_sigma) * old.paths[0] + np.sqrt(
            c_sigma * (2 - c_sigma) * mu_eff
        ) * positive @ normals
        ratio = np.linalg.norm(sigma_path) / (np.sqrt(length) * (1 - 1 / (4 * length) + 1 / (21 * length**2)))
        h_sigma = ratio / np.sqrt(1 - (1 - c_sigma) ** (2 * generation + 2)) < 1.4 + 2 / (length + 1)
        path = (1 - c_path) * old.paths[1] + h_sigma * np.sqrt(
            c_path * (2 - c_path) * mu_eff
        ) * positive @ steps
        scaled = np.where(weights < 0, weights * length / (normals**2).sum(axis=1), weights)
        covariance = (1 - c_one - c_mu * weights.sum()) * old.covariance + c_one * np.outer(path, path)
        covariance += (
            c_mu * (steps.T * scaled) @ steps + (not h_sigma) * c_one * c_path * (2 - c_path) * old.covariance
        )
        assert is_sound
        np.testing.assert_allclose(new.mean, abs(mean))
        np.testing.assert_allclose(new.paths, signs * np.array([sigma_path, path]))
        np.testing.assert_allclose(new.covariance, np.outer(signs, signs) * covariance)
        np.testing.assert_allclose(new.factor, np.linalg.cholesky(new.covariance), atol=1e-12)
        assert new.scalars[0] == pytest.approx(old.scalars[0] * np.exp(c_sigma / damping * (ratio - 1)))
        old, mirrored_count = new, mirrored_count + (signs < 0).sum()
    assert (mirrored_count > 0) == (start == 0)


def test_ellipse_turns_along_the_valley():
    config, state = build_config(VALLEY, KIND), run_to_end(VALLEY, KIND, generations=60).state
    outline = serialize_frame(config.problem, state, 0.0)["add_ons"]["diagram"][0].points
    along, across = np.ptp(outline @ [[1, 1], [1, -1]], axis=0)
    assert 8 < along / across < 50  # The valley's own ratio is 20.


def test_solves_rosenbrock_in_few_evaluations():
    result = run_to_end(create_benchmark("rosenbrock", 10), KIND, target=1e-8, evaluations=20_000)
    assert result.stop_reason == "target"


def test_restarts_double_the_population_up_to_its_limit():
    problem = create_benchmark("rastrigin", 5)
    records = run_to_end(problem, KIND | {"max_population": 50}, generations=1200).records
    assert np.unique(records["population_size"]).tolist() == [8, 16, 32, 50]
    records = run_to_end(problem, KIND | {"restarts": False}, generations=3000).records
    assert set(records["population_size"]) == {8}
    assert np.isfinite(records["mean"]).all()


def test_explanation_rebuilds_every_child():
    mirrored_count = 0
    for explanation in iter_explanations(create_benchmark("sphere", 3), KIND | {"step_size": 0.5}):
        for child in explanation["children"]:
            plan = child["plan"]["sampling"]
            point = np.add(plan["mean"], plan["steps"])
            mirrored = abs((point + 15.36) % 20.48 - 10.24) - 5.12
            np.testing.assert_allclose(child["genome"], mirrored, atol=1e-12)
            np.testing.assert_array_equal(get_terms(child, "adaptation")[-1], plan["mean"])
            marked = child["derivation"]["sampling"]["terms"][-1]["marked"]
            assert marked == np.flatnonzero(abs(point) > 5.12).tolist()
            mirrored_count += len(marked)
    assert mirrored_count


def test_too_many_genes_are_refused():
    with pytest.raises(ValidationError, match=r"at most 1,000 genes.*got 1,001"):
        build_config(create_benchmark("sphere", 1001), KIND)
