"""Ruin and recreate, as the local search of a memetic algorithm for vehicle routes."""

from typing import Literal

import numpy as np

from app.core.arrays import Genes, Genomes, Indices, Plan
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.problem import Json, Problem
from app.core.random import RngState, draw_seeds
from app.operators.deliveries.annealing import anneal_giant_tour
from app.operators.gene_sources import NEW
from app.operators.local_search.base import LocalSearch
from app.operators.plan import PlanField, declare_seeds
from app.representations.giant_tour import GiantTour, get_instance

_MAX_TEMPERATURE = 10
_DESCENT_START = 0.98  # The temperature is 0 from here on, so that a cooling ends in a local optimum.
_TEMPERATURE_STEP_COUNT = 50


class RuinRecreate(LocalSearch):
    title = "Ruin and recreate"
    help_text = (
        "A child repeatedly removes a few nearby customers from its routes and reinserts each where it is cheapest. "
        "It accepts some longer results while it is hot."
    )
    kind: Literal["ruin_recreate"] = "ruin_recreate"
    genome_types = (GiantTour,)
    respects_constraints = True

    moves: int = define_setting(
        200,
        "Moves",
        "How many times a child is ruined and recreated in one generation.",
        ge=1,
        le=100_000,
        unit="per child",
        basic=True,
    )
    removals: int = define_setting(
        10, "Removals", "How many customers a move removes on average.", ge=1, le=100, unit="customers"
    )
    hot: float = define_setting(
        1.0,
        "Starting temperature",
        "A move that adds this many mean distances between consecutive customers passes 37% of the time.",
        gt=0,
        le=_MAX_TEMPERATURE,
    )
    cold: float = define_setting(
        0.05, "Final temperature", "Where each cooling ends, in the same unit.", gt=0, le=_MAX_TEMPERATURE
    )

    def sample_plan(self, count: int, rng: RngState) -> Plan:
        """Plan a complete cooling. `progress` holds the fractions of it at which this generation starts and ends."""
        return {"seeds": draw_seeds(rng, count), "progress": np.array([[0.0, 1.0]])}

    def apply_plan(self, plan: Plan, problem: Problem, children: Genomes) -> int:
        instance, (start, end) = get_instance(problem.genome), plan["progress"][0].tolist()
        steps = [
            self._compute_temperature(start + (end - start) * step / _TEMPERATURE_STEP_COUNT)
            for step in range(_TEMPERATURE_STEP_COUNT)
        ]
        temperatures = np.array(steps)[np.arange(self.moves) * _TEMPERATURE_STEP_COUNT // self.moves]
        plan["accepted"] = np.array(
            [
                anneal_giant_tour(instance, genes, temperatures, self.removals, np.array([seed]))
                for genes, seed in zip(children, plan["seeds"], strict=True)
            ],
            np.int64,
        )
        return self.moves * len(children)

    def _compute_temperature(self, progress: float) -> float:
        return self.hot * float((self.cold / self.hot) ** progress) if progress < _DESCENT_START else 0.0

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [
            declare_seeds("offspring"),
            PlanField("progress", "shared", np.float64, width=2),
            PlanField("accepted", "offspring", high=self.moves, is_manual=False),
        ]

    def trace_positions(self, plan: Plan, row: int, genome: Genome, old: Genes, new: Genes) -> Indices:
        """A customer counts as changed if the stop before it in its route has changed."""
        assert isinstance(genome, GiantTour)
        is_unchanged = genome.find_previous_stops(old)[new] == genome.find_previous_stops(new)[new]
        return np.where(is_unchanged, np.argsort(old)[new], NEW)

    def describe_child_plan(self, child_plan: Json) -> dict[str, str]:
        start, end = child_plan["progress"]
        part = (
            "one whole cooling"
            if end - start == 1
            else f"the part of a cooling from {start:.1%} to {end:.1%}"
        )
        return {
            "local_search": f"In {part}, {{child}} is ruined and recreated {self.moves:,} times, "
            f"and accepts {child_plan['accepted']:,} of the results"
        }
