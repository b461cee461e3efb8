"""NSGA-III (Deb and Jain, 2014), with the constraint handling of Jain and Deb (2014)."""

from types import MappingProxyType
from typing import Literal

import numpy as np

from app.algorithms.multiobjective.base import (
    IDEAL_POINT,
    DirectionSearch,
    declare_candidate_fields,
    define_population,
    update_ideal_point,
)
from app.algorithms.offspring import count_parents
from app.core.arrays import Floats, Indices, Plan
from app.core.feasibility import VIOLATION, get_feasible_values
from app.core.objectives import OBJECTIVES, PARETO_RANK, ObjectiveSpace
from app.core.population import Population
from app.core.problem import EvaluationContext
from app.core.random import RngState
from app.core.state import State
from app.operators.multiobjective.directions import MAX_DIRECTIONS, build_reference_directions
from app.operators.multiobjective.niching import (
    associate_points,
    compute_intercepts,
    find_extreme_points,
    sample_niching_order,
)
from app.operators.selection.tournament import Tournament

# In the auxiliary state, as costs: a row per objective, and the length that normalisation maps to 1.
_EXTREME_POINTS, _SCALES = "extreme_points", "scales"
_MIN_INTERCEPT = 1e-6  # As a fraction of the first front's range.
_TOURNAMENT = Tournament(size=2)


class Nsga3(DirectionSearch):
    title = "NSGA-III"
    help_text = (
        "As NSGA-II, but survivors are spread along evenly spaced reference directions, "
        "which still works with many objectives."
    )
    plan_fields = MappingProxyType(
        {
            "survival": declare_candidate_fields(
                "ranks", "niches", "distances", "directions", "ideal", "scales"
            )
        }
    )
    kind: Literal["nsga3"] = "nsga3"
    population: int = define_population(MAX_DIRECTIONS, "There is a reference direction for each individual.")

    def select_parents(self, space: ObjectiveSpace, state: State, rng: RngState) -> tuple[Plan, Indices]:
        fitness, count = state.population.fitness, count_parents(self.crossover, self.population)
        plan = _TOURNAMENT.sample_plan(fitness, 1.0, count, state.generation, rng)
        return plan, _TOURNAMENT.apply_plan(plan, fitness, 1.0)

    def select_survivors(
        self, space: ObjectiveSpace, candidates: Population, context: EvaluationContext
    ) -> tuple[Plan, Population]:
        ranks, size = space.rank_population(candidates), self.population
        order, is_feasible = ranks.argsort(kind="stable"), ~np.isnan(get_feasible_values(candidates))
        last_rank = ranks[order[size - 1]]
        rows = order[: np.count_nonzero(is_feasible & (ranks <= last_rank))]
        niches, distances = np.full(len(ranks), -1), np.full(len(ranks), np.nan)
        plan = {
            "survivors": order[:size],
            "ranks": ranks[None],
            "niches": niches[None],
            "distances": distances[None],
        }
        if len(rows):
            costs = space.to_costs(candidates.columns[OBJECTIVES].take(rows, 0))
            ideal, scales = _update_normalization(costs, int(np.count_nonzero(ranks == 0)), context)
            directions = build_reference_directions(len(ideal), size)
            niches[rows], distances[rows] = associate_points((costs - ideal) / scales, directions)
            plan |= {
                "directions": directions[None],
                "ideal": space.to_costs(ideal)[None],
                "scales": scales[None],
            }
        if len(rows) > size:  # The last front does not fit.
            start = np.count_nonzero(ranks < last_rank)
            member_counts, last_front = np.bincount(niches[rows[:start]], minlength=size), rows[start:]
            keys = sample_niching_order(niches[last_front], distances[last_front], member_counts, context.rng)
            order[start:size] = last_front[keys.argsort(kind="stable")[: size - start]]
        # Feasible individuals tie in the tournament, so they mate at random.
        fitness = np.where(np.isnan(candidates.values), np.nan, 0 - candidates.columns.get(VIOLATION, 0.0))
        return plan, candidates.with_fitness(fitness).with_columns({PARETO_RANK: ranks})


@np.errstate(all="ignore")
def _update_normalization(
    costs: Floats, front_size: int, context: EvaluationContext
) -> tuple[Floats, Floats]:
    """Return the ideal point and the scales for the feasible `costs`, whose first `front_size` rows are the front."""
    update_ideal_point(costs[:front_size], context)
    previous, front = context.auxiliary_state, costs[:front_size]
    ideal = previous[IDEAL_POINT]
    front_spans, spans = front.max(axis=0) - ideal, costs.max(axis=0) - ideal
    scales = np.where(front_spans > 0, front_spans, np.where(spans > 0, spans, 1.0))
    pool = np.concatenate((previous.get(_EXTREME_POINTS, front[:0]), front))
    extremes = pool[find_extreme_points(pool, ideal, previous.get(_SCALES, scales))]
    intercepts = compute_intercepts((extremes - ideal) / scales)
    if (np.isfinite(intercepts) & (intercepts > _MIN_INTERCEPT)).all():
        scales = np.minimum(intercepts * scales, np.maximum(spans, scales))
    context.auxiliary_state = previous | {_EXTREME_POINTS: extremes, _SCALES: scales}
    return ideal, scales
