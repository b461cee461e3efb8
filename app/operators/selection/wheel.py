"""Roulette wheel and stochastic universal sampling from selection probabilities."""

import math
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Indices, Plan
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.population import to_maximized_score
from app.core.random import RngState, draw_integer, draw_uniform, draw_uniforms
from app.jit.decorators import kernel
from app.operators.plan import PlanField
from app.operators.selection.base import Selection

# A slice includes its start and not its end. This keeps that so for a typed spin, although 0.1 + 0.2 > 0.3.
BOUNDARY_TOLERANCE = 2.0**-48


class WheelSelection(Selection):
    """The plan holds the selection probabilities in `shares`, and the pointers, from 0 to 1, in `spins`."""

    sampling: Literal["spins", "universal"] = define_setting(
        "spins",
        "Sampling",
        "One spin with evenly spaced pointers gives everyone their share, to within one mating.",
        labels={"spins": "A spin for each parent", "universal": "Stochastic universal sampling"},
    )

    def sample_plan(self, fitness: Floats, sign: float, count: int, generation: int, rng: RngState) -> Plan:
        spins = (
            draw_uniforms(rng, count) if self.sampling == "spins" else _sample_universal_pointers(rng, count)
        )
        return {"shares": self.compute_probabilities(fitness, sign, generation), "spins": spins}

    def apply_plan(self, plan: Plan, fitness: Floats, sign: float) -> Indices:
        return _search_cumulative_probabilities(plan["spins"], plan["shares"])

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [
            PlanField("shares", "adult", np.float64, is_manual=False),
            PlanField("spins", "parent", np.float64, content="fraction", label="where its spin stops"),
        ]


@kernel
def compute_finite_range(fitness: Floats) -> tuple[float, float]:
    low, high = math.inf, -math.inf
    for score in fitness:
        if math.isfinite(score):
            low, high = min(low, score), max(high, score)
    return low, high


@kernel
def normalize_weights(weights: Floats, fitness: Floats, sign: float) -> Floats:
    """Scale the `weights` of finite fitness in place to sum to 1.

    If all are zero, or the best score is infinite, the individuals tied for best get equal probability.
    """
    total, best = 0.0, -math.inf
    for i in range(len(weights)):
        weights[i] = weights[i] if math.isfinite(fitness[i]) else 0.0
        total += weights[i]
        best = max(best, to_maximized_score(fitness[i], sign))
    if total == 0 or best == math.inf:
        total = 0.0
        for i in range(len(weights)):
            weights[i] = to_maximized_score(fitness[i], sign) == best
            total += weights[i]
    for i in range(len(weights)):
        weights[i] /= total
    return weights


@kernel
def _sample_universal_pointers(rng: RngState, count: int) -> Floats:
    """Return `count` evenly spaced pointers, shuffled so that adjacent ones do not pair an individual with itself."""
    pointers, offset = np.empty(count), draw_uniform(rng)
    for i in range(count):
        other = draw_integer(rng, i + 1)
        pointers[i] = pointers[other]
        pointers[other] = (i + offset) / count
    return pointers


@kernel
def _search_cumulative_probabilities(spins: Floats, probabilities: Floats) -> Indices:
    size = len(probabilities)
    cumulative = np.empty(size)
    total, last = 0.0, 0
    for i in range(size):
        total += probabilities[i]
        cumulative[i] = total
        if probabilities[i] > 0:
            last = i
    # The guide table holds the first index of each equal-width bucket, so a lookup takes O(1) expected steps.
    guide_table = np.empty(size + 1, np.int64)
    index = 0
    for bucket in range(size + 1):
        while index < last and cumulative[index] * size < bucket:
            index += 1
        guide_table[bucket] = index
    parents = np.empty(len(spins), np.int64)
    for i in range(len(spins)):
        index = guide_table[int(spins[i] * size)]
        while index < last and cumulative[index] <= spins[i] + BOUNDARY_TOLERANCE:
            index += 1
        parents[i] = index
    return parents
