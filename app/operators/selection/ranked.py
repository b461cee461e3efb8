"""Selection whose probabilities depend only on fitness rank."""

import math
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Indices
from app.core.component import define_setting
from app.core.population import argsort_by_score, to_maximized_score
from app.core.portable_math import compute_exp
from app.jit.decorators import kernel
from app.operators.selection.wheel import WheelSelection


class Rank(WheelSelection):
    title = "Rank"
    help_text = "Slices follow the ranking, however large or small the gaps in fitness are."
    kind: Literal["rank"] = "rank"
    form: Literal["linear", "exponential"] = define_setting(
        "linear", "Form", "How slices shrink down the ranking."
    )
    pressure: float = define_setting(
        1.5,
        "Pressure",
        "The matings that the best expects. The worst expects 2 minus this.",
        ge=1,
        le=2,
        unit="matings",
        when={"form": ["linear"]},
    )
    ratio: float = define_setting(
        0.95,
        "Ratio",
        "Each slice is this fraction of the one ranked above it.",
        gt=0,
        le=1,
        when={"form": ["exponential"]},
    )

    def compute_probabilities(self, fitness: Floats, sign: float, generation: int) -> Floats:
        ranks = np.arange(len(fitness), dtype=np.float64)
        if self.form == "exponential":
            return compute_rank_probabilities(compute_exp(ranks * math.log(self.ratio)), fitness, sign)
        slope = 2 * (self.pressure - 1) / max(len(fitness) - 1, 1)
        return compute_rank_probabilities(np.maximum(self.pressure - slope * ranks, 0), fitness, sign)


class Truncation(WheelSelection):
    title = "Truncation (greedy)"
    help_text = "Only the fittest breed, and all of them equally."
    kind: Literal["truncation"] = "truncation"
    share: float = define_setting(
        0.5,
        "Truncation fraction",
        "How much of the population may breed. It is always at least one individual.",
        ge=0,
        le=1,
        unit="of the population",
    )

    def compute_probabilities(self, fitness: Floats, sign: float, generation: int) -> Floats:
        weights = np.zeros(len(fitness))
        weights[: max(int(self.share * len(fitness) + 0.5), 1)] = 1
        return compute_rank_probabilities(weights, fitness, sign)


class UniformSelection(WheelSelection):
    title = "Uniform (no selection)"
    help_text = "Fitness is ignored and everyone has the same chance, so the population only drifts."
    kind: Literal["uniform"] = "uniform"

    def compute_probabilities(self, fitness: Floats, sign: float, generation: int) -> Floats:
        return np.full(len(fitness), 1 / len(fitness))


def compute_rank_probabilities(weights: Floats, fitness: Floats, sign: float) -> Floats:
    """Return each individual's probability from the rank `weights`, best first. Ties in `fitness` are averaged."""
    return _average_tied_ranks(weights / weights.sum(), argsort_by_score(fitness, sign), fitness, sign)


@kernel
def _average_tied_ranks(rank_probabilities: Floats, order: Indices, fitness: Floats, sign: float) -> Floats:
    probabilities = np.empty(len(order))
    first, tied_total = 0, 0.0
    for rank in range(len(order)):
        tied_total += rank_probabilities[rank]
        score = to_maximized_score(fitness[order[rank]], sign)
        if rank + 1 == len(order) or to_maximized_score(fitness[order[rank + 1]], sign) != score:
            for tied in range(first, rank + 1):
                probabilities[order[tied]] = tied_total / (rank + 1 - first)
            first, tied_total = rank + 1, 0.0
    return probabilities
