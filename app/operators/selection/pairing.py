"""Pairing: every individual is selected, and fitness determines at most its mate."""

from abc import abstractmethod
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Indices, Plan
from app.core.genomes import Genome
from app.core.population import argsort_by_score
from app.core.random import RngState, draw_integer, draw_uniforms
from app.jit.decorators import kernel
from app.operators.plan import PlanField
from app.operators.selection.base import Selection


class Pairing(Selection):
    """The plan holds the parents' `ranks`, where 0 is the best."""

    default_survival = "mixing"  # Pairing has no selection pressure, so survivor selection supplies it.

    @abstractmethod
    def pair_ranks(self, ranks: Indices, rng: RngState) -> Indices:
        """Reorder `ranks`, which is ascending and of even length, so that entries 2i and 2i+1 form a pair."""

    def sample_plan(self, fitness: Floats, sign: float, count: int, generation: int, rng: RngState) -> Plan:
        size = len(fitness)
        duplicate_quantile, start_quantile = draw_uniforms(rng, 2).tolist()
        ranks = np.arange(size + size % 2)
        if size % 2:  # With an odd size, one individual is selected twice.
            ranks[int(duplicate_quantile * size) + 1 :] -= 1
        # If `count` is not a multiple of the rank count, start at a random pair to avoid bias.
        first = 2 * int(start_quantile * len(ranks) / 2) if count % len(ranks) else 0
        return {"ranks": self.pair_ranks(ranks, rng).take(np.arange(first, first + count) % len(ranks))}

    def apply_plan(self, plan: Plan, fitness: Floats, sign: float) -> Indices:
        return np.asarray(argsort_by_score(fitness, sign)[plan["ranks"]])

    def compute_probabilities(self, fitness: Floats, sign: float, generation: int) -> Floats:
        return np.full(len(fitness), 1 / len(fitness))

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [PlanField("ranks", "parent", content="rank", label="rank")]


class Nietzsche(Pairing):
    title = "Nietzsche (like with like)"
    help_text = (
        "The best mates with the second best, and so on down. All breed, so it needs (μ + λ) selection."
    )
    kind: Literal["nietzsche"] = "nietzsche"

    def pair_ranks(self, ranks: Indices, rng: RngState) -> Indices:
        return ranks


class Vasconcelos(Pairing):
    title = "Vasconcelos (best with worst)"
    help_text = "The best mates with the worst, and so on inwards. All breed, so it needs (μ + λ) selection."
    kind: Literal["vasconcelos"] = "vasconcelos"

    def pair_ranks(self, ranks: Indices, rng: RngState) -> Indices:
        return np.column_stack((ranks, ranks[::-1])).ravel()[: len(ranks)]


class RandomPairs(Pairing):
    title = "Random pairs"
    help_text = (
        "Everyone breeds once, with a random mate. Survivor selection, such as crowding, does the rest."
    )
    default_survival = "crowding"
    kind: Literal["random_pairs"] = "random_pairs"

    def pair_ranks(self, ranks: Indices, rng: RngState) -> Indices:
        return _shuffle_ranks(ranks, rng)


@kernel
def _shuffle_ranks(ranks: Indices, rng: RngState) -> Indices:
    shuffled = ranks.copy()
    for index in range(1, len(ranks)):
        other = draw_integer(rng, index + 1)
        shuffled[index], shuffled[other] = shuffled[other], shuffled[index]
    return shuffled
