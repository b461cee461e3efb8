"""Tuning of the constants in formula trees."""

from typing import Literal, Protocol, cast

import numpy as np

from app.core.arrays import Floats, Genomes, Indices, Plan
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.problem import Problem
from app.core.random import RngState, draw_bernoulli, draw_uniforms
from app.operators.local_search.base import LocalSearch
from app.operators.plan import PlanField
from app.representations.tree import FormulaTrees


class ConstantTuner(Protocol):
    def tune_constants(
        self, trees: Genomes, rows: Indices, offsets: Floats, max_steps: int, sample_size: int
    ) -> int:
        """Tune `trees[rows]` in place, each on a sample shifted by its entry of `offsets`. Return the step count."""


class LevenbergMarquardt(LocalSearch):
    title = "Levenberg-Marquardt"
    help_text = (
        "Nonlinear least squares tunes the constants inside a child's tree. Its offspring inherit them."
    )
    kind: Literal["levenberg_marquardt"] = "levenberg_marquardt"
    genome_types = (FormulaTrees,)
    steps: int = define_setting(
        8,
        "Iterations",
        "Tuning ends sooner once it gains little.",
        ge=1,
        le=1000,
        unit="per child",
        basic=True,
    )
    share: float = define_setting(
        0.5, "Local search rate", "The probability that a child is tuned.", ge=0, le=1
    )
    points: int = define_setting(
        64, "Sample size", "Each child is tuned on its own sample of the training points.", ge=8, le=10_000
    )

    def sample_plan(self, count: int, rng: RngState) -> Plan:
        tuned = np.flatnonzero(draw_bernoulli(rng, count, self.share))
        return {"climbers": tuned, "offsets": draw_uniforms(rng, len(tuned))}

    def apply_plan(self, plan: Plan, problem: Problem, children: Genomes) -> int:
        tuner = cast(ConstantTuner, problem)
        return tuner.tune_constants(children, plan["climbers"], plan["offsets"], self.steps, self.points)

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [
            PlanField("climbers", "subset", content="offspring", trace_name="improved"),
            PlanField("offsets", "subset", np.float64, is_manual=False),
        ]
