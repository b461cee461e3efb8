"""Deterministic crowding (Mahfoud 1992) and probabilistic crowding (Mengshoel and Goldberg 1999)."""

from typing import Literal

import numpy as np

from app.core.arrays import BoolArray, Floats, Indices, Plan
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.population import Population, argsort_by_score, to_maximized_score
from app.core.random import RngState, draw_uniforms
from app.jit.decorators import kernel
from app.operators.plan import PlanField
from app.operators.selection.proportional import RECIPROCAL, compute_proportional_probabilities
from app.operators.survival.base import Survival

# Columns that only the children have, so they end with the generation.
RIVAL, DISTANCES = "rival", "parent_distances"


class Crowding(Survival):
    """Each child contests the row of one parent, its rival.

    If selection chose that parent more than once, an earlier child may hold the row: it is then the `incumbent`.
    """

    title = "Crowding"
    help_text = (
        "Each child competes only with the parent that it resembles more, so a peak is seldom taken over from "
        "another. It works best with random pairs."
    )
    default_selection = "random_pairs"
    uses_parentage = True
    kind: Literal["crowding"] = "crowding"
    rule: Literal["deterministic", "probabilistic"] = define_setting(
        "deterministic",
        "Replacement rule",
        "A probabilistic contest lets a worse child win now and then, in proportion to its fitness.",
        basic=True,
        labels={"deterministic": "The fitter wins", "probabilistic": "In proportion to fitness"},
    )

    @property
    def is_stochastic(self) -> bool:
        return self.rule == "probabilistic"

    def attach_parentage(
        self, genome: Genome, parents: Population, children: Population, selected: Indices, births: Indices
    ) -> Population:
        pairs = _pair_children_with_parents(selected, births, len(parents))
        genomes = np.concatenate((parents.genomes, children.genomes))
        distances = genome.compute_distances(genomes, pairs).reshape(-1, 2)
        return children.with_columns({RIVAL: _match_rivals(pairs, distances, births), DISTANCES: distances})

    def sample_plan(
        self, parents: Population, children: Population, sign: float, size: int, elites: int, rng: RngState
    ) -> Plan:
        fitness, count = np.concatenate((parents.fitness, children.fitness)), len(children)
        # A contest in which both weights are 0 goes to the fitter.
        weights, draws = np.zeros(len(fitness)), np.zeros(count)
        is_elite = np.zeros(len(parents), np.bool_)
        if self.is_stochastic:
            weights = compute_proportional_probabilities(fitness, sign, RECIPROCAL)
            draws = draw_uniforms(rng, count)
            is_elite[argsort_by_score(parents.fitness, sign)[:elites]] = True
        rivals = children.columns[RIVAL]
        survivors, incumbents, probabilities = _run_contests(fitness, sign, rivals, weights, draws, is_elite)
        return {
            "survivors": survivors if size == len(survivors) else _resize(survivors, fitness, sign, size),
            "rivals": rivals,
            "distances": children.columns[DISTANCES],
            "incumbents": incumbents,
            "incumbent_fitness": fitness[incumbents],
            "probabilities": probabilities,
            "draws": draws,
        }

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [
            PlanField("rivals", "offspring", content="adult"),
            PlanField("distances", "offspring", np.float64, width=2),
            PlanField("incumbents", "offspring"),
            PlanField("incumbent_fitness", "offspring", np.float64),
            PlanField("probabilities", "offspring", np.float64),
            PlanField("draws", "offspring", np.float64),
        ]


def _resize(winners: Indices, fitness: Floats, sign: float, size: int) -> Indices:
    """Return the best `size` of `winners`, or all of them and the best losers, after an edit of the population."""
    ranking = argsort_by_score(fitness, sign)
    is_winner = np.isin(ranking, winners)
    return np.concatenate((ranking[is_winner], ranking[~is_winner]))[:size]


@kernel
def _pair_children_with_parents(selected: Indices, births: Indices, parent_count: int) -> Indices:
    """Return two rows for each child: (first parent, child) and (second parent, child). Children follow parents."""
    pairs = np.empty((2 * len(births), 2), np.int64)
    for child in range(len(births)):
        for side in range(2):
            pairs[2 * child + side, 0] = selected[min(births[child] // 2 * 2 + side, len(selected) - 1)]
            pairs[2 * child + side, 1] = parent_count + child
    return pairs


@kernel
def _match_rivals(pairs: Indices, distances: Floats, births: Indices) -> Indices:
    """Return each child's rival. Siblings take different parents, in the way with the smaller total distance."""
    rivals = np.empty(len(births), np.int64)
    for child in range(len(births)):
        side = births[child] % 2
        straight, crossed = distances[child, side], distances[child, 1 - side]
        sibling = child + 1 - 2 * side
        if 0 <= sibling < len(births) and births[sibling] == births[child] ^ 1:
            straight, crossed = straight + distances[sibling, 1 - side], crossed + distances[sibling, side]
        rivals[child] = pairs[2 * child + (side if straight <= crossed else 1 - side), 0]
    return rivals


@kernel
def _run_contests(
    fitness: Floats, sign: float, rivals: Indices, weights: Floats, draws: Floats, is_elite: BoolArray
) -> tuple[Indices, Indices, Floats]:
    """Return each row's last holder, and each child's opponent and probability of winning."""
    holders, incumbents = np.arange(len(is_elite)), np.empty(len(rivals), np.int64)
    probabilities = np.empty(len(rivals))
    for child in range(len(rivals)):
        row, challenger = rivals[child], len(holders) + child
        incumbent = incumbents[child] = holders[row]
        total = weights[challenger] + weights[incumbent]
        if total > 0 and not is_elite[row]:
            probabilities[child] = weights[challenger] / total
        else:  # The child wins a tie, so that the search can cross a plateau.
            score = to_maximized_score(fitness[challenger], sign)
            probabilities[child] = 1.0 if score >= to_maximized_score(fitness[incumbent], sign) else 0.0
        if draws[child] < probabilities[child]:
            holders[row] = challenger
    return holders, incumbents, probabilities
