"""Tournament selection."""

from typing import Literal

import numpy as np

from app.core.arrays import BoolArray, Floats, Indices, Plan
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.population import to_maximized_score
from app.core.random import RngState, draw_bernoulli, draw_integer, draw_uniforms
from app.jit.decorators import kernel
from app.operators.plan import PlanField
from app.operators.selection.base import Selection
from app.operators.selection.proportional import RECIPROCAL, compute_proportional_probabilities
from app.operators.selection.ranked import compute_rank_probabilities
from app.operators.selection.wheel import BOUNDARY_TOLERANCE


class Tournament(Selection):
    """The plan has one row of `entrants` per tournament.

    With a roulette winner it also has the population's `slices` and the tournaments' `spins`. Where `upsets` is
    true, the first entrant wins regardless of fitness.
    """

    title = "Tournament"
    help_text = "A few individuals are drawn at random, and the fittest of them becomes a parent."
    kind: Literal["tournament"] = "tournament"
    size: int = define_setting(
        3,
        "Tournament size",
        "More entrants favour the fittest more strongly.",
        ge=1,
        le=100,
        unit="entrants",
        basic=True,
    )
    epsilon: float = define_setting(
        0.0,
        "Stochastic tournament ε",
        "The chance that a random entrant wins instead.",
        ge=0,
        le=1,
        unit="per tournament",
    )
    winner: Literal["best", "wheel"] = define_setting(
        "best",
        "Winner",
        "A small roulette wheel among the entrants is gentler than taking the best.",
        labels={"best": "The fittest entrant", "wheel": "A wheel among the entrants"},
    )

    def sample_plan(self, fitness: Floats, sign: float, count: int, generation: int, rng: RngState) -> Plan:
        entrants = np.empty((count, self.size), np.int64, like=rng)
        _sample_entrants(entrants, len(fitness), rng)
        plan: Plan = {"entrants": entrants}
        if self.winner == "wheel":
            plan |= {
                "slices": compute_proportional_probabilities(fitness, sign, RECIPROCAL),
                "spins": draw_uniforms(rng, count),
            }
        if self.epsilon:
            plan["upsets"] = draw_bernoulli(rng, count, self.epsilon)
        return plan

    def apply_plan(self, plan: Plan, fitness: Floats, sign: float) -> Indices:
        entrants = plan["entrants"]
        winners = np.empty(len(entrants), np.int64, like=entrants)
        _select_fittest(entrants, fitness, sign, winners)
        if "spins" in plan:
            _select_by_roulette(entrants, plan["slices"], plan["spins"], winners)
        if "upsets" in plan:
            _select_first_entrants(entrants, plan["upsets"], winners)
        return winners

    def compute_probabilities(self, fitness: Floats, sign: float, generation: int) -> Floats:
        # A rank wins when every entrant is at or below it, and not every entrant is below it.
        at_or_below = np.linspace(1, 0, len(fitness) + 1) ** self.size
        probabilities = compute_rank_probabilities(at_or_below[:-1] - at_or_below[1:], fitness, sign)
        if self.winner == "wheel":
            weights = compute_proportional_probabilities(fitness, sign, RECIPROCAL)
            probabilities = np.where(
                weights > 0, _compute_roulette_win_probabilities(weights, self.size), probabilities
            )
        return np.asarray(
            (1 - self.epsilon) * probabilities / probabilities.sum() + self.epsilon / len(fitness)
        )

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        wheel_fields = [
            PlanField("slices", "adult", np.float64, is_manual=False),
            PlanField("spins", "parent", np.float64, content="fraction"),
        ]
        return [
            PlanField(
                "entrants",
                "parent",
                width=self.size,
                width_setting="size",
                content="adult",
                label="its tournament's entrants",
            ),
            *(wheel_fields if self.winner == "wheel" else ()),
            PlanField("upsets", "parent", np.bool_, default=False),
        ]


def _compute_roulette_win_probabilities(weights: Floats, size: int) -> Floats:
    """Return each individual's probability of winning a roulette tournament of `size`, given `weights`.

    A spin is equivalent to taking the minimum of exponential variables whose rates are the entrants' weights. This
    integrates, over log time, the density of one variable times the survival function of the others.
    """
    unique_weights, weight_indices, tie_counts = np.unique(weights, return_inverse=True, return_counts=True)
    with np.errstate(divide="ignore"):
        log_rates = np.log(unique_weights)
    wins = np.zeros(len(unique_weights))
    for log_time in np.arange(-log_rates[-1] - 35, 5 - log_rates[unique_weights > 0][0], 0.25):
        elapsed = np.exp(np.minimum(log_rates + log_time, 10))
        survival = np.exp(-elapsed)
        wins += elapsed * survival * (survival @ tie_counts / len(weights)) ** (size - 1)
    return np.asarray(0.25 * size / len(weights) * wins[weight_indices])


@kernel
def _sample_entrants(entrants: Indices, population_size: int, rng: RngState) -> None:
    for entrant_index in range(entrants.size):
        entrants.flat[entrant_index] = draw_integer(rng, population_size)


@kernel
def _select_fittest(entrants: Indices, fitness: Floats, sign: float, winners: Indices) -> None:
    for tournament in range(len(entrants)):
        winner = entrants[tournament, 0]
        best = to_maximized_score(fitness[np.uint64(winner)], sign)
        for entrant_index in range(1, entrants.shape[1]):
            entrant = entrants[tournament, entrant_index]
            score = sign * fitness[np.uint64(entrant)]
            winner += (entrant - winner) * (score > best)  # Arithmetic, as a branch here is unpredictable.
            best = score if score > best else best
        winners[tournament] = winner


@kernel
def _select_first_entrants(entrants: Indices, upsets: BoolArray, winners: Indices) -> None:
    for tournament in range(len(entrants)):
        if upsets[tournament]:
            winners[tournament] = entrants[tournament, 0]


@kernel
def _select_by_roulette(entrants: Indices, weights: Floats, spins: Floats, winners: Indices) -> None:
    """Overwrite `winners` by roulette among `entrants`. A tournament whose `weights` are all 0 keeps its winner."""
    for tournament in range(len(entrants)):
        total = 0.0
        for entrant_index in range(entrants.shape[1]):
            total += weights[entrants[tournament, entrant_index]]
        cumulative_weight = 0.0
        for entrant_index in range(entrants.shape[1]):
            cumulative_weight += weights[entrants[tournament, entrant_index]]
            if cumulative_weight > (spins[tournament] + BOUNDARY_TOLERANCE) * total:
                winners[tournament] = entrants[tournament, entrant_index]
                break
