"""Generational replacement with elitism."""

import math
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Indices, Plan
from app.core.population import Population, to_maximized_score
from app.core.random import RngState
from app.jit.decorators import kernel
from app.operators.survival.base import Survival


class Generational(Survival):
    title = "Generational"
    help_text = (
        "The children replace all their parents, except for the elites, who displace the worst children."
    )
    is_competitive = False
    kind: Literal["generational"] = "generational"

    def sample_plan(
        self, parents: Population, children: Population, sign: float, size: int, elites: int, rng: RngState
    ) -> Plan:
        survivors = np.empty(size, np.int64, like=rng)
        _select_children_and_elites(parents.fitness, children.fitness, sign, elites, survivors)
        return {"survivors": survivors}


@kernel
def _select_children_and_elites(
    parents: Floats, children: Floats, sign: float, elites: int, survivors: Indices
) -> None:
    for child in range(len(children)):
        survivors[child] = len(parents) + child
    elites = min(elites, len(parents))  # The population may just have been enlarged.
    best, worst = (
        _find_extreme_indices(parents, sign, 1.0, elites),
        _find_extreme_indices(children, sign, -1.0, elites),
    )
    for elite in range(elites):
        survivors[worst[elite]] = best[elite]


@kernel
def _find_extreme_indices(fitness: Floats, sign: float, direction: float, count: int) -> Indices:
    """Return the indices of the `count` best (`direction` 1) or worst (-1) in `fitness`, most extreme first."""
    indices = np.empty(count + 1, np.int64)
    threshold = -math.inf
    for i in range(len(fitness) if count else 0):
        score = direction * to_maximized_score(fitness[i], sign)
        if i < count or score > threshold:
            slot = min(i, count)
            while slot > 0 and score > direction * to_maximized_score(fitness[indices[slot - 1]], sign):
                indices[slot] = indices[slot - 1]
                slot -= 1
            indices[slot] = i
            threshold = direction * to_maximized_score(fitness[indices[min(i, count - 1)]], sign)
    return indices
