"""Simulated annealing on timetables, as the local search of a memetic algorithm."""

from typing import Literal, Self

import numpy as np

from app.core.arrays import Genomes, Plan
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.problem import Problem
from app.core.random import RngState, draw_bits
from app.operators.local_search.base import LocalSearch
from app.operators.local_search.lectures.moves import anneal_timetable
from app.operators.plan import MAX_MAGNITUDE, PlanField, declare_seeds
from app.representations.timetable import Placements

_MAX_DOUBLINGS, _INITIAL_MOVE_COUNT = 6, 8


class TimetableAnnealing(LocalSearch):
    """Simulated annealing with one temperature for the whole population.

    The run's duration is unknown, so each cooling cycle is longer than the last. Whenever the run stops, a
    substantial fraction of its time was spent in one complete cycle.
    """

    title = "Annealing of lectures"
    help_text = "Each child moves and swaps lectures, taking some bad moves while it is hot and almost none when cold."
    kind: Literal["timetable_annealing"] = "timetable_annealing"
    genome_types = (Placements,)

    moves: int = define_setting(
        100_000, "Moves", "How many moves each child tries.", ge=1, le=1_000_000, unit="per child", basic=True
    )
    hot: float | None = define_setting(
        None,
        "Starting temperature",
        "A move that costs this much passes 37% of the time. The default is higher where curricula overlap.",
        gt=0,
        le=1e6,
    )
    cold: float = define_setting(0.12, "Final temperature", "Where each cooling ends.", gt=0, le=1e6)
    cooling: int = define_setting(
        25,
        "First cooling",
        "How long the first cooling takes. Each later one takes twice as long, up to 64 times this.",
        ge=2,
        le=1_000_000,
        unit="generations",
    )
    ramp: int = define_setting(
        0,
        "Slow start",
        "Over this many generations the moves rise from a handful to their full number, for watching.",
        ge=0,
        le=1_000_000,
        unit="generations",
    )

    def resolve_defaults(self, genome: Genome) -> Self:
        assert isinstance(genome, Placements)
        # A move affects the compactness of every curriculum of its course, so cost deltas scale with their count.
        overlap = np.diff(genome.timetable_arrays.first_curriculum)[
            genome.timetable_arrays.lecture_courses
        ].mean()
        return self.model_copy(update={"hot": self.hot or round(max(2.0, 1.5 * float(overlap)), 1)})

    def sample_plan(self, count: int, rng: RngState) -> Plan:
        return {"seeds": np.array([int(draw_bits(rng)) >> 11 for _ in range(count)], np.uint64)}

    def compute_schedule(self, generation: int) -> Plan:
        assert self.hot is not None
        doublings = min((generation // self.cooling + 1).bit_length() - 1, _MAX_DOUBLINGS)
        length = self.cooling << doublings
        progress = (generation + self.cooling) % length / (length - 1)
        remaining_ramp = 1 - generation / self.ramp if generation < self.ramp else 0
        return {
            "temperature": np.array([self.hot * (self.cold / self.hot) ** progress]),
            "early": np.array([progress < 0.5]),
            "moves": np.array(
                [round(self.moves * min(_INITIAL_MOVE_COUNT / self.moves, 1) ** remaining_ramp)]
            ),
        }

    def apply_plan(self, plan: Plan, problem: Problem, children: Genomes) -> int:
        assert isinstance(problem.genome, Placements)
        moves, temperature, is_early = (plan[name].item() for name in ("moves", "temperature", "early"))
        for genes, seed in zip(children, plan["seeds"], strict=True):
            anneal_timetable(
                genes, problem.genome.timetable_arrays, moves, temperature, is_early, np.array([seed])
            )
        return int(moves) * len(children)

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [
            declare_seeds("offspring"),
            PlanField("temperature", "shared", np.float64, high=MAX_MAGNITUDE),
            PlanField("early", "shared", np.bool_),
            PlanField("moves", "shared", high=self.moves),
        ]
