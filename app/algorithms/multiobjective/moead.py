"""MOEA/D (Zhang and Li, 2007). All of a generation's offspring are created before any replaces a solution."""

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
from app.core.arrays import Indices, Plan
from app.core.component import define_setting
from app.core.feasibility import VIOLATION, get_feasible_values
from app.core.front_state import FRONT
from app.core.objectives import OBJECTIVES, ObjectiveSpace
from app.core.population import Population
from app.core.problem import EvaluationContext
from app.core.random import RngState, draw_bernoulli
from app.core.state import State
from app.operators.multiobjective.decomposition import (
    Scalarization,
    replace_neighbors,
    sample_mates,
    score_subproblems,
)
from app.operators.multiobjective.directions import (
    MAX_DIRECTIONS,
    build_reference_directions,
    find_neighborhoods,
)


class Moead(DirectionSearch):
    title = "MOEA/D"
    help_text = (
        "Decomposition: each individual solves one weighting of the objectives, and mates and competes "
        "with its neighbours."
    )
    plan_fields = MappingProxyType(
        {"survival": declare_candidate_fields("weights", "ideal", "scales", "old_scores", "new_scores")}
    )
    kind: Literal["moead"] = "moead"
    population: int = define_population(MAX_DIRECTIONS, "Each has its own weight vector.", live=False)
    decomposition: Literal["tchebycheff", "pbi", "weighted_sum"] = define_setting(
        "tchebycheff",
        "Decomposition",
        "How a weight vector makes one cost of the objectives. A weighted sum cannot reach a concave part of a front.",
        basic=True,
        labels={
            "tchebycheff": "Tchebycheff",
            "pbi": "Penalty-based boundary intersection",
            "weighted_sum": "Weighted sum",
        },
    )
    penalty: float = define_setting(
        5.0,
        "Penalty θ",
        "The cost of distance from the weight vector's line, relative to distance along it.",
        ge=0,
        le=1000,
        when={"decomposition": ["pbi"]},
    )
    neighbors: int = define_setting(
        20,
        "Neighbourhood size",
        "How many of the nearest weight vectors, its own included.",
        ge=2,
        le=MAX_DIRECTIONS,
    )
    local_mating: float = define_setting(
        0.9,
        "Local mating",
        "The chance that parents come from the neighbourhood rather than the whole population.",
        ge=0,
        le=1,
        unit="per pair",
    )
    max_replacements: int = define_setting(
        2,
        "Replacements",
        "The most neighbours that one child may replace.",
        ge=1,
        le=MAX_DIRECTIONS,
        unit="per child",
    )
    normalize: bool = define_setting(
        True,
        "Normalise",
        "Divide each objective by its range on the front, so that the weights do not depend on units.",
    )

    def select_parents(self, space: ObjectiveSpace, state: State, rng: RngState) -> tuple[Plan, Indices]:
        is_local = draw_bernoulli(rng, self.population, self.local_mating)
        return {"is_local": is_local.repeat(2)}, sample_mates(self._find_neighborhoods(space), is_local, rng)

    def select_survivors(
        self, space: ObjectiveSpace, candidates: Population, context: EvaluationContext
    ) -> tuple[Plan, Population]:
        costs = space.to_costs(candidates.columns[OBJECTIVES])
        is_feasible = ~np.isnan(get_feasible_values(candidates))
        update_ideal_point(costs[is_feasible], context)
        if context.parents is None:
            return {}, candidates
        # Until some individual is feasible, violations decide.
        ideal = context.auxiliary_state.get(IDEAL_POINT, np.zeros(costs.shape[1]))
        spans = (space.to_costs(context.auxiliary_state[FRONT]) - ideal).max(axis=0, initial=0)
        scales = np.where(self.normalize & (spans > 0), spans, 1.0)
        points, weights = (costs - ideal) / scales, build_reference_directions(len(ideal), self.population)
        method = Scalarization[self.decomposition.upper()].value
        old_scores = score_subproblems(points, weights, method, self.penalty)
        scores, violations = old_scores.copy(), candidates.columns.get(VIOLATION, np.zeros(len(costs)))
        neighborhoods = self._find_neighborhoods(space)
        survivors = replace_neighbors(
            points,
            violations,
            scores,
            weights,
            neighborhoods,
            method,
            self.penalty,
            self.max_replacements,
            context.rng,
        )
        plan = {"weights": weights, "ideal": space.to_costs(ideal), "scales": scales}
        plan |= {"old_scores": old_scores, "new_scores": scores}
        return {"survivors": survivors} | {name: array[None] for name, array in plan.items()}, candidates

    def _find_neighborhoods(self, space: ObjectiveSpace) -> Indices:
        return find_neighborhoods(len(space.names), self.population, self.neighbors)
