"""The 0/1 knapsack problem with two profits for each item, and the capacity as a constraint."""

import random
from functools import cached_property
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.component import define_setting
from app.core.genomes import Bits
from app.core.objectives import ObjectiveSpace
from app.core.population import Population
from app.core.problem import EvaluationContext, Json, Objective
from app.core.stop import StopCriteria
from app.jit.decorators import kernel
from app.problems.multiobjective.base import MultiObjectiveProblem


class TwoProfitKnapsack(MultiObjectiveProblem):
    title = "Two-objective knapsack"
    help_text = (
        "Two people share one bag, and value its items differently. Find every best compromise that fits."
    )
    group = "Puzzles and schedules"
    rank = 4
    keywords = "Pareto front, multi-objective optimisation, constraint handling"
    constrained = True
    kind: Literal["multiobjective_knapsack"] = "multiobjective_knapsack"
    items: int = define_setting(60, "Items", "How many items to generate.", ge=1, le=5000, basic=True)
    seed: int = define_setting(1, "Item seed", "Another seed gives other items.", ge=0, lt=2**53)

    @cached_property
    def amounts(self) -> Indices:
        """The first profits, the second profits and the weights: a row each, uniform from 10 to 100."""
        draw_uniform = random.Random(self.seed).random
        return np.array(
            [[10 + int(91 * draw_uniform()) for _ in range(self.items)] for _ in range(3)], np.int64
        )

    @cached_property
    def capacity(self) -> int:
        return int(self.amounts[2].sum()) // 2

    @cached_property
    def genome(self) -> Bits:
        return Bits(self.items)

    @cached_property
    def objective(self) -> Objective:
        return _sum_packed_amounts, self.amounts[:2]

    @cached_property
    def objective_space(self) -> ObjectiveSpace:
        return ObjectiveSpace(("Profit A", "Profit B"), ("max", "max"), np.zeros(2))

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        totals = _sum_packed_amounts(genomes, self.amounts)
        violations = np.maximum(totals[:, 2] - self.capacity, 0)
        return self.objective_space.build_population(genomes, totals[:, :2].copy(), context, violations)

    def get_default_operators(self) -> Json:
        return {"crossover": {"kind": "uniform"}}

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(stall=200, generations=20_000, seconds=60)

    def decode_solution(self, genes: Genes) -> Json:
        items = np.flatnonzero(genes)
        return {
            "items": items.tolist(),
            "weight": int(self.amounts[2, items].sum()),
        } | super().decode_solution(genes)

    def build_scene_data(self) -> Json:
        return {"weights": self.amounts[2], "profits": self.amounts[:2], "capacity": self.capacity}


@kernel
def _sum_packed_amounts(genomes: Genomes, amounts: Indices) -> Floats:
    """Return, for each of `genomes`, the sum over its packed items of each row of `amounts`."""
    totals = np.empty((len(genomes), len(amounts)))
    for row in range(len(genomes)):
        for column in range(len(amounts)):
            total = 0
            for item in range(genomes.shape[1]):
                total += genomes[row, item] * amounts[column, item]
            totals[row, column] = total
    return totals
