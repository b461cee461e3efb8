"""2-opt and Or-opt on children, which make a genetic algorithm for tours memetic."""

from typing import ClassVar, Literal

import numpy as np

from app.core.arrays import Genomes, Plan
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.problem import Problem
from app.core.random import RngState, draw_bernoulli
from app.operators.local_search.base import LocalSearch
from app.operators.plan import PlanField
from app.operators.tours.descent import improve_tours
from app.operators.tours.route import Route
from app.representations.tour import Tour, get_cities


class Descent(LocalSearch):
    genome_types = (Tour,)
    uses_or_opt: ClassVar[bool]
    rate: float = define_setting(
        1.0,
        "Local search rate",
        "The chance that a child is improved.",
        ge=0,
        le=1,
        unit="per child",
        basic=True,
    )

    def sample_plan(self, count: int, rng: RngState) -> Plan:
        return {"improved": draw_bernoulli(rng, count, self.rate)}

    def apply_plan(self, plan: Plan, problem: Problem, children: Genomes) -> int:
        cities = get_cities(problem.genome)
        return improve_tours(
            children, plan["improved"], Route.from_size(len(cities)), cities.neighbor_lists, self.uses_or_opt
        )

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [PlanField("improved", "offspring", np.bool_)]


class TwoOpt(Descent):
    title = "2-opt"
    help_text = "A child reverses segments of its tour while that shortens it, which undoes crossings."
    kind: Literal["two_opt"] = "two_opt"
    uses_or_opt = False


class OrOpt(Descent):
    title = "2-opt and Or-opt"
    help_text = "A child reverses segments of its tour, or moves them elsewhere, while that shortens it."
    kind: Literal["or_opt"] = "or_opt"
    uses_or_opt = True
