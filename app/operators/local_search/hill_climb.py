"""Hill climbing on offspring, which makes a genetic algorithm memetic."""

import math
from typing import Literal

import numpy as np

from app.core.arrays import Genomes, Plan
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.problem import Problem
from app.core.random import RngState, draw_bernoulli, draw_bits
from app.jit.decorators import kernel
from app.operators.climbing.climber import CLIMBER_STATE_DTYPE, RMHC, advance_climber, declare_step_size
from app.operators.climbing.moves import SUPPORTED_GENOME_TYPES, get_neighborhood
from app.operators.local_search.base import LocalSearch
from app.operators.plan import PlanField


class HillClimb(LocalSearch):
    title = "Hill climbing"
    help_text = "Each child tries a few small random changes, and keeps those that leave it no worse."
    kind: Literal["hill_climb"] = "hill_climb"
    genome_types = SUPPORTED_GENOME_TYPES
    tries: int = define_setting(
        20, "Iterations", "How many changes a child tries.", ge=1, le=100_000, unit="per child", basic=True
    )
    share: float = define_setting(
        1.0, "Local search rate", "The chance that a child climbs at all.", ge=0, le=1
    )
    step_size: float = declare_step_size()
    inheritance: Literal["lamarckian", "baldwinian"] = define_setting(
        "lamarckian",
        "Inheritance",
        "Whether a child keeps the improved genes, or only their fitness.",
        labels={"lamarckian": "Lamarckian: genes and fitness", "baldwinian": "Baldwinian: fitness only"},
        basic=True,
    )

    @property
    def is_baldwinian(self) -> bool:
        return self.inheritance == "baldwinian"

    def sample_plan(self, count: int, rng: RngState) -> Plan:
        climbers = np.flatnonzero(draw_bernoulli(rng, count, self.share))
        return {"climbers": climbers, "seeds": _sample_seeds(len(climbers), rng)}

    def apply_plan(self, plan: Plan, problem: Problem, children: Genomes) -> int:
        climbers = children[plan["climbers"]]
        move, bounds = get_neighborhood(problem.genome)
        states = np.zeros(len(climbers), CLIMBER_STATE_DTYPE)
        # The first evaluation is of the unchanged child, so it does not count as a move.
        initial_fields = (RMHC, move, self.step_size, problem.sign, self.tries + 1, math.nan, True)
        states[["rule", "move", "step", "sign", "allowed", "goal", "fresh"]] = initial_fields
        problem.evaluation_loop(
            advance_climber, climbers, states, climbers[:1].copy(), bounds, plan["seeds"].copy()
        )
        children[plan["climbers"]] = climbers
        return len(climbers) * self.tries

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [
            PlanField("climbers", "subset", content="offspring", trace_name="improved"),
            PlanField("seeds", "subset", np.uint64, is_manual=False),
        ]


@kernel
def _sample_seeds(count: int, rng: RngState) -> RngState:
    seeds = np.empty(count, np.uint64)
    for i in range(count):
        seeds[i] = draw_bits(rng)
    return seeds
