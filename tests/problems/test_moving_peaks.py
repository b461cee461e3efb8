"""The moving peaks: their changes, their errors and noise, and every algorithm that is offered for them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.algorithms import ALGORITHMS
from app.config import list_compatible_algorithms
from app.engine import checkpoints
from app.engine.loop import SliceBudget, advance_run, compute_next_state, trace_generation
from app.experiments.batch import PendingTrial, advance_trial
from app.experiments.design import Design
from app.experiments.models import Setup
from app.problems.moving_peaks import MovingPeaks
from app.problems.moving_peaks.peaks import HEIGHT, POSITION, WIDTH
from tests.support.optimizers import build_config, run_to_end

PROBLEM = {"kind": "moving_peaks", "period": 3}
KINDS = [kind for kind in list_compatible_algorithms(MovingPeaks()) if not ALGORITHMS.kinds[kind].is_external]


def compute_heights(problem, points, generation):
    peaks = problem.get_peaks(generation)
    distances = np.linalg.norm(points[:, None] - peaks[:, POSITION : POSITION + problem.dimensions], axis=2)
    return (peaks[:, HEIGHT] - peaks[:, WIDTH] * distances).max(axis=1)


@settings(max_examples=20)
@given(
    dimensions=st.sampled_from([1, 2, 7]),
    shift=st.sampled_from([0, 1, 100]),
    correlation=st.sampled_from([0, 0.5, 1]),
    severity=st.sampled_from([0, 7, 100]),
    generations=st.lists(st.integers(0, 80), min_size=1, max_size=8),
)
def test_peaks_stay_in_range_and_depend_only_on_the_generation(
    dimensions, shift, correlation, severity, generations
):
    fields = {"dimensions": dimensions, "shift": shift, "correlation": correlation, "period": 2}
    fields |= {"height_severity": severity, "width_severity": severity}
    problem = MovingPeaks(**fields)
    for generation in generations:
        peaks = problem.get_peaks(generation)
        np.testing.assert_array_equal(peaks, MovingPeaks(**fields).get_peaks(generation - generation % 2))
        positions = peaks[:, POSITION : POSITION + dimensions]
        for values, low, high in ((positions, 0, 100), (peaks[:, HEIGHT], 30, 70), (peaks[:, WIDTH], 1, 12)):
            assert ((low <= values) & (values <= high)).all()


@pytest.mark.parametrize(("correlation", "is_straight"), [(0, False), (1, True)])
def test_peaks_move_by_the_shift_length(correlation, is_straight):
    problem = MovingPeaks(period=1, shift=0.001, correlation=correlation, dimensions=3)
    shifts = np.diff([problem.get_peaks(g)[:, POSITION : POSITION + 3] for g in range(3)], axis=0)
    assert np.linalg.norm(shifts, axis=2) == pytest.approx(0.001)
    assert np.allclose(shifts[0], shifts[1]) == is_straight


def test_memory_of_earlier_landscapes_is_bounded():
    problem = MovingPeaks(period=1)
    for generation in range(3000):
        problem.get_peaks(generation)
    assert len(problem._peak_sequence.known_peaks) < 40


def test_offers_the_algorithms_that_keep_no_stale_values():
    assert {"genetic", "differential_evolution", "particle_swarm", "cma_es", "random_search"} <= set(KINDS)
    assert not {"evolution_strategy", "rmhc", "annealing"} & set(KINDS)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("noise", "samples"), [(0, 1), (5, 3)])
def test_values_are_current_and_every_evaluation_is_counted(kind, noise, samples, monkeypatch):
    batches, measure_genomes = [], MovingPeaks._measure_genomes

    def record_batch(problem, genomes, context):
        batches.append((context.generation, population := measure_genomes(problem, genomes, context)))
        return population.select_rows(np.arange(len(population)))

    monkeypatch.setattr(MovingPeaks, "_measure_genomes", record_batch)
    config = build_config(PROBLEM | {"noise": noise, "samples": samples}, {"kind": kind})
    problem, phase, state = config.problem, config.get_phase(0), None
    for generation in range(8):
        state = compute_next_state(config, phase, state)
        points = np.vstack((state.population.genomes, state.best.genes))
        expected = compute_heights(problem, points, generation)
        assert [*state.population.values, state.best.value] == pytest.approx(expected)
    assert state.evaluations == samples * sum(len(population) for _, population in batches)

    errors, best_by_change = [], {}
    for generation, population in batches:
        optimum = problem.get_peaks(generation)[:, HEIGHT].max()
        for measured in zip(population.fitness, population.values, strict=True):
            best_by_change[generation // 3] = max(best_by_change.get(generation // 3, measured), measured)
            errors.append(optimum - best_by_change[generation // 3][1])
    assert state.metrics["offline_error"] == pytest.approx(np.mean(errors))
    assert (state.metrics["current_error"], state.metrics["optimum"]) == (errors[-1], optimum)


@pytest.mark.parametrize("kind", KINDS)
def test_replay_from_a_checkpoint_is_exact(kind):
    problem = PROBLEM | {"noise": 2}
    config = build_config(problem, {"kind": kind})
    stored = checkpoints.to_bytes(advance_run(config, None, SliceBudget(6)).state)
    expected = run_to_end(problem, {"kind": kind}, generations=6).state
    state = trace_generation(config, config.get_phase(6), checkpoints.from_bytes(stored))[0]
    assert checkpoints.to_bytes(state) == checkpoints.to_bytes(expected)


def test_parents_are_evaluated_again_only_after_a_change():
    records = run_to_end(PROBLEM, {"population": 10}, generations=6).records
    assert np.diff(records["evaluations"]).tolist() == [10, 10, 20, 10, 10, 20]


@pytest.mark.parametrize("samples", [1, 16])
def test_noise_is_unbiased_and_falls_with_the_root_of_samples(samples):
    problem = PROBLEM | {"noise": 8, "samples": samples}
    population = run_to_end(problem, {"population": 4000}, generations=0).state.population
    standardized_errors = (population.fitness - population.values) / (8 / samples**0.5)
    assert (standardized_errors.mean(), standardized_errors.std()) == pytest.approx((0, 1), abs=0.06)


def test_experiment_minimises_the_offline_error():
    config = build_config(PROBLEM, {"population": 10}, generations=9)
    trial = advance_trial(config, PendingTrial(1), None, SliceBudget())
    assert trial.value == advance_run(config, None, SliceBudget()).state.metrics["offline_error"]
    design = Design.model_validate({"variants": {"default": {"problem": PROBLEM}}})
    (variant,) = Setup.from_design(design, lambda _config: None).variants
    assert (variant.goal, variant.measure["name"]) == ("min", "Offline error")


def test_rewind_fork_and_run_file_show_the_landscape_of_their_generation(server):
    config = {"problem": PROBLEM, "preset": "hypermutation", "stop": {"generations": 12}, "seed": 1}
    config["algorithm"] = {"population": 8, "random_immigrants": {}}
    path = server.submit_run(config)
    server.wait_until_inactive(path)
    fork = server.request_json("POST", f"{path}/forks", {"generation": 4, "seed": 2})
    server.wait_until_inactive(fork_path := f"/api/runs/{fork['id']}")
    imported = server.client.post(
        "/api/runs/import", content=server.client.get(f"{path}/run.evoscope").content
    ).json()
    for generation in (12, 4):
        expected = MovingPeaks(period=3).get_peaks(generation)[:, HEIGHT].tolist()
        for run_path in (path, fork_path, f"/api/runs/{imported['id']}"):
            assert server.get(f"{run_path}/generations/{generation}/frame")["picture"]["heights"] == expected
