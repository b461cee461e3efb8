"""A timetable crossover that exchanges all lectures of one curriculum."""

from typing import Literal

import numpy as np

from app.core.arrays import Genomes, Indices, Plan
from app.core.genomes import Genome
from app.core.random import RngState, draw_bernoulli, draw_uniforms
from app.operators.crossover.base import PositionalCrossover
from app.operators.plan import PlanField
from app.representations.timetable import Placements


class CurriculumCrossover(PositionalCrossover):
    title = "One curriculum"
    help_text = "The parents exchange all the lectures of one curriculum, which already fit each other."
    kind: Literal["curriculum"] = "curriculum"
    genome_types = (Placements,)

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        assert isinstance(genome, Placements)
        membership, lecture_courses = (
            genome.timetable_arrays.curriculum_membership,
            genome.timetable_arrays.lecture_courses,
        )
        if not membership.size:  # Without curricula, treat each course as one.
            membership = np.eye(len(membership), dtype=np.bool_)
        curriculum_indices = (draw_uniforms(rng, pair_count) * membership.shape[1]).astype(np.int64)
        return {
            "crossed": draw_bernoulli(rng, pair_count, self.rate),
            "mask": membership[:, curriculum_indices].T[:, lecture_courses],
        }

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        swap_mask = np.repeat(plan["mask"] & plan["crossed"][:, None], 2, axis=0)
        return np.where(swap_mask, genomes[parents[np.arange(len(parents)) ^ 1]], genomes[parents])

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [*super().declare_plan(genome), PlanField("mask", "pair", np.bool_, per_gene=True)]
