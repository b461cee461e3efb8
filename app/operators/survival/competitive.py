"""(μ, λ) and (μ + λ) survivor selection."""

from typing import Literal

import numpy as np

from app.core.arrays import Plan
from app.core.component import define_setting
from app.core.population import Population, argsort_by_score
from app.core.random import RngState
from app.operators.survival.base import Survival


class Overproduction(Survival):
    title = "(μ, λ)"
    help_text = "There are more offspring than the population holds, and only the best of them survive."
    kind: Literal["overproduction"] = "overproduction"
    factor: float = define_setting(
        2.0,
        "Offspring ratio λ/μ",
        "How many offspring are created per parent.",
        ge=1,
        le=20,
        unit="offspring",
    )

    def get_offspring_count(self, size: int) -> int:
        return round(self.factor * size)

    def sample_plan(
        self, parents: Population, children: Population, sign: float, size: int, elites: int, rng: RngState
    ) -> Plan:
        elite_indices = argsort_by_score(parents.fitness, sign)[:elites]
        child_indices = argsort_by_score(children.fitness, sign)[: size - len(elite_indices)]
        return {"survivors": np.concatenate((elite_indices, len(parents) + child_indices))}


class Mixing(Survival):
    title = "(μ + λ)"
    help_text = "Parents compete with their offspring to survive, so the best are always kept."
    kind: Literal["mixing"] = "mixing"

    def sample_plan(
        self, parents: Population, children: Population, sign: float, size: int, elites: int, rng: RngState
    ) -> Plan:
        # Children come first and so win ties, which lets the population drift across a plateau.
        ranked = argsort_by_score(np.concatenate((children.fitness, parents.fitness)), sign)[:size]
        return {"survivors": (ranked + len(parents)) % (len(parents) + len(children))}
