"""NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002)."""

import math
from types import MappingProxyType
from typing import Annotated, Literal

import numpy as np

from app.algorithms.multiobjective.base import ParetoSearch, declare_candidate_fields, define_population
from app.algorithms.offspring import count_parents
from app.core.arrays import Floats, Indices, Plan
from app.core.component import define_setting
from app.core.feasibility import VIOLATION
from app.core.objectives import OBJECTIVES, PARETO_RANK, ObjectiveSpace
from app.core.pareto import NO_VIOLATIONS, assign_ranks, sort_objectives, sum_neighbor_gaps
from app.core.population import Population
from app.core.problem import EvaluationContext, Json, Problem
from app.core.random import RngState
from app.core.sorting import argsort_keys
from app.core.state import State
from app.jit.decorators import kernel
from app.operators.selection import SELECTIONS
from app.operators.selection.base import Selection
from app.operators.selection.tournament import Tournament


class Nsga2(ParetoSearch):
    title = "NSGA-II"
    help_text = (
        "Parents and offspring are sorted into non-dominated fronts. The first fronts survive, and within a "
        "front the least crowded."
    )
    plan_fields = MappingProxyType({"survival": declare_candidate_fields("ranks", "crowding")})
    kind: Literal["nsga2"] = "nsga2"
    population: int = define_population(10_000)
    selection: Annotated[Selection, SELECTIONS] = define_setting(
        Tournament(size=2), "Selection", "How parents are chosen: by front, and then by crowding distance."
    )

    def select_parents(self, space: ObjectiveSpace, state: State, rng: RngState) -> tuple[Plan, Indices]:
        fitness, count = state.population.fitness, count_parents(self.crossover, self.population)
        plan = self.selection.sample_plan(fitness, 1.0, count, state.generation, rng)
        return plan, self.selection.apply_plan(plan, fitness, 1.0)

    def select_survivors(
        self, space: ObjectiveSpace, candidates: Population, context: EvaluationContext
    ) -> tuple[Plan, Population]:
        columns = candidates.columns
        ranks, crowding, fitness, order = _sort_by_crowded_comparison(
            space.to_costs(columns[OBJECTIVES]), columns.get(VIOLATION, NO_VIOLATIONS)
        )
        plan = {"survivors": order[: self.population], "ranks": ranks[None], "crowding": crowding[None]}
        # Whole fronts survive before any part of the next, so the survivors keep their ranks.
        return plan, Population(
            candidates.genomes, candidates.values, fitness, columns | {PARETO_RANK: ranks}
        )

    def format_fitness(self, fitness: float) -> str:
        if not math.isfinite(fitness):
            return "undefined"
        rank, fraction = divmod(-fitness, 1)
        return f"rank {rank + 1:.0f}, crowding {f'{1 / fraction - 2:.3g}' if fraction else '∞'}"

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        return {"selection": {"kind": "tournament", "size": 2}} | super().get_default_settings(problem)


@kernel
def _sort_by_crowded_comparison(costs: Floats, violations: Floats) -> tuple[Indices, Floats, Floats, Indices]:
    """Return the rank, crowding distance and fitness of each row of `costs`, and the rows from best to worst."""
    orders = sort_objectives(costs)
    ranks = assign_ranks(costs, violations, orders)
    crowding = sum_neighbor_gaps(costs, ranks, orders)
    penalties, fitness = np.empty(len(costs)), np.empty(len(costs))
    for row in range(len(costs)):
        penalties[row] = ranks[row] + 1 / (
            2 + crowding[row]
        )  # The second term, at most 1/2, only orders a front.
        fitness[row] = 0.0 - penalties[row]
    return ranks, crowding, fitness, argsort_keys(penalties)
