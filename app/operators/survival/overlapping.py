"""Survivor selection that replaces only part of the population, so that generations overlap."""

from abc import abstractmethod
from typing import Literal

import numpy as np

from app.core.arrays import BoolArray, Indices, Plan
from app.core.component import define_setting
from app.core.population import Population, argsort_by_score
from app.core.random import RngState, draw_uniforms
from app.operators.survival.base import Survival


class Overlapping(Survival):
    """Surviving parents keep their order and precede the children, so rows are sorted from oldest to youngest."""

    @abstractmethod
    def compute_retention_order(self, ranking: Indices, rng: RngState) -> Indices:
        """Return all parent indices, from the last to be replaced to the first. `ranking` is sorted best first."""

    def sample_plan(
        self, parents: Population, children: Population, sign: float, size: int, elites: int, rng: RngState
    ) -> Plan:
        ranking = argsort_by_score(parents.fitness, sign)
        survives: BoolArray = np.zeros(len(parents) + len(children), np.bool_)
        elite_indices = ranking[:elites]
        child_indices = argsort_by_score(children.fitness, sign)[: size - len(elite_indices)]
        survives[elite_indices] = survives[len(parents) + child_indices] = True
        retention_order = self.compute_retention_order(ranking, rng)
        survives[
            retention_order[~survives[retention_order]][: size - len(elite_indices) - len(child_indices)]
        ] = True
        return {"survivors": survives.nonzero()[0]}


class Age(Overlapping):
    title = "By age"
    help_text = (
        "The oldest leave to make room for the children, however fit they are. Only elites are spared."
    )
    is_competitive = False
    kind: Literal["age"] = "age"
    turnover: float = define_setting(
        0.25,
        "Turnover",
        "How much of the population is replaced in each generation. It is always at least one individual.",
        ge=0,
        le=1,
        unit="of the population",
    )

    def get_offspring_count(self, size: int) -> int:
        return max(int(self.turnover * size + 0.5), 1)

    def compute_retention_order(self, ranking: Indices, rng: RngState) -> Indices:
        return np.arange(len(ranking))[::-1]


class SteadyState(Overlapping):
    title = "Steady state"
    help_text = "A generation is one small step: a few children are created, and each replaces a parent."
    kind: Literal["steady_state"] = "steady_state"
    children: int = define_setting(2, "Children per step", "How many are created at a time.", ge=1, le=1000)
    replace: Literal["worst", "random"] = define_setting("worst", "Replace", "Which parents are replaced.")

    @property
    def is_stochastic(self) -> bool:
        return self.replace == "random"

    def get_offspring_count(self, size: int) -> int:
        return min(self.children, size)

    def compute_retention_order(self, ranking: Indices, rng: RngState) -> Indices:
        return ranking if self.replace == "worst" else draw_uniforms(rng, len(ranking)).argsort()
