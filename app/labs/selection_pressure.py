"""Selection pressure measurements on a list of fitness values."""

import math

import numpy as np

from app.core.arrays import Floats
from app.core.population import argsort_by_score
from app.core.problem import Json
from app.core.random import create_rng
from app.operators.selection.base import Selection

TAKEOVER_THRESHOLD = 0.99

_MIN_POPULATION_SIZE = 2000  # Per trial.
_MAX_TOTAL_INDIVIDUALS = 10_000  # Over all trials.
# Each peak is (centre, width, height).
_GAUSSIAN_PEAKS = ((0.14, 0.06, 0.3), (0.4, 0.08, 0.5), (0.7, 0.04, 1.0), (0.88, 0.05, 0.2))
_LANDSCAPE_SAMPLE_COUNT = 160


def build_landscape(fitness: Floats, sign: float) -> Floats:
    """Return an evenly sampled multimodal landscape that spans the range of `fitness`."""
    positions = np.linspace(0, 1, _LANDSCAPE_SAMPLE_COUNT)
    peak_sum = np.sum(
        [
            height * np.exp(-(((positions - center) / width) ** 2) / 2)
            for center, width, height in _GAUSSIAN_PEAKS
        ],
        0,
    )
    normalized = (peak_sum - peak_sum.min()) / np.ptp(peak_sum)
    defined_fitness = fitness[~np.isnan(fitness)]
    best, worst = defined_fitness[argsort_by_score(defined_fitness, sign)[[0, -1]]]
    # Clip so that a flat landscape stays flat: rank selection would amplify rounding errors.
    return np.asarray(
        np.clip(worst * (1 - normalized) + best * normalized, defined_fitness.min(), defined_fitness.max())
    )


def compute_expected_matings(selection: Selection, fitness: Floats, sign: float) -> Json:
    """Return the expected selection count of each entry of `fitness` under `selection`, and the fitness offset."""
    return {
        "matings": selection.compute_probabilities(fitness, sign, 0) * len(fitness),
        "shift": selection.compute_fitness_offset(fitness),
    }


def simulate_takeover(
    selection: Selection, fitness: Floats, sign: float, generation_count: int, seed: int
) -> Json:
    """Return the fraction of copies of the best individual in each generation, under `selection` alone.

    A short `fitness` array is tiled and several trials are averaged, so that drift does not mask the pressure.
    """
    initial_fitness = np.tile(fitness, math.ceil(_MIN_POPULATION_SIZE / len(fitness)))
    best = fitness[argsort_by_score(fitness, sign)[0]]
    best_fractions = np.empty((max(_MAX_TOTAL_INDIVIDUALS // len(initial_fitness), 1), generation_count + 1))
    for trial, curve in enumerate(best_fractions):
        current_fitness, rng = initial_fitness, create_rng(seed, trial)
        for generation in range(generation_count + 1):
            fraction = curve[generation:] = np.count_nonzero(current_fitness == best) / len(initial_fitness)
            if fraction in (0, 1):
                break
            plan = selection.sample_plan(current_fitness, sign, len(initial_fitness), generation, rng)
            current_fitness = current_fitness[selection.apply_plan(plan, current_fitness, sign)]
    mean_fractions = best_fractions.mean(axis=0)
    return {
        "held": mean_fractions,
        "time": next(
            (g for g, fraction in enumerate(mean_fractions) if fraction >= TAKEOVER_THRESHOLD), None
        ),
    }
