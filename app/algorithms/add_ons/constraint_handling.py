"""Constraint handling: the fitness of infeasible individuals, and their repair."""

from dataclasses import replace
from typing import Literal, Self

import numpy as np

from app.core.arrays import Floats, Genomes
from app.core.component import Component, ComponentRegistry, define_setting
from app.core.evaluation_budget import evaluate_within_budget
from app.core.feasibility import VIOLATION, apply_feasibility_rules, get_feasible_values
from app.core.genomes import Bits, Genome, Integers, Reals
from app.core.population import Population, concatenate_populations
from app.core.problem import EvaluationContext, SearchProblem
from app.core.random import draw_uniforms


class ConstraintHandling(Component):
    """It guides only the search. The reported best follows the feasibility rules whichever is chosen."""

    @classmethod
    def is_compatible(cls, genome: Genome) -> bool:
        return True

    def resolve_defaults(self, genome: Genome) -> Self:
        return self

    def repair_offspring(
        self, problem: SearchProblem, parents: Population, offspring: Population, context: EvaluationContext
    ) -> Population | None:
        """Return the evaluated `offspring` with infeasible ones changed, or None if this kind repairs nothing."""
        return None

    def assign_fitness(
        self, problem: SearchProblem, parents: Population, offspring: Population, generation: int
    ) -> tuple[Population, Population]:
        """Return `parents` and `offspring` with a new fitness for each infeasible individual."""
        return apply_feasibility_rules(parents, offspring, problem.fitness_sign)


class FeasibilityFirst(ConstraintHandling):
    title = "Feasibility first"
    help_text = (
        "Any feasible individual beats any infeasible one, and of two infeasible ones the smaller violation wins "
        "(Deb's rules). There is nothing to tune."
    )
    kind: Literal["feasibility_first"] = "feasibility_first"


class Penalty(ConstraintHandling):
    title = "Penalty function"
    help_text = (
        "Fitness is the value, made worse in proportion to the violation. If the penalty is too small, the "
        "population settles outside the feasible region."
    )
    kind: Literal["penalty"] = "penalty"
    coefficient: float = define_setting(
        1e6, "Coefficient", "The penalty for a violation of 1, in the units of the value.", ge=0, le=1e100
    )
    quadratic: bool = define_setting(False, "Quadratic", "Square the violation, which spares small ones.")
    growth: float = define_setting(
        0.0,
        "Growth exponent",
        "The coefficient is multiplied by (generation + 1) to this power. Above 0, the penalty is dynamic.",
        ge=0,
        le=4,
    )

    def assign_fitness(
        self, problem: SearchProblem, parents: Population, offspring: Population, generation: int
    ) -> tuple[Population, Population]:
        weight = self.coefficient * (generation + 1) ** self.growth
        return self._penalize_infeasible(problem, parents, weight), self._penalize_infeasible(
            problem, offspring, weight
        )

    @np.errstate(over="ignore", invalid="ignore")
    def _penalize_infeasible(
        self, problem: SearchProblem, population: Population, weight: float
    ) -> Population:
        violations = population.columns[VIOLATION]
        scores = problem.sign * population.values - weight * (violations**2 if self.quadratic else violations)
        scores[~np.isfinite(scores)] = np.nan
        return population.with_fitness(
            np.where(violations > 0, problem.fitness_sign * scores, population.fitness)
        )


class BisectionRepair(ConstraintHandling):
    title = "Repair"
    help_text = (
        "An infeasible offspring moves towards a random feasible parent, and bisection finds where it becomes "
        "feasible. Each step costs an evaluation. Those that stay infeasible rank last."
    )
    kind: Literal["repair"] = "repair"
    steps: int = define_setting(
        3, "Bisection steps", "Each halves the distance to the boundary.", ge=1, le=30
    )

    @classmethod
    def is_compatible(cls, genome: Genome) -> bool:
        return type(genome) in (Bits, Integers, Reals)

    def repair_offspring(
        self, problem: SearchProblem, parents: Population, offspring: Population, context: EvaluationContext
    ) -> Population:
        rows = np.flatnonzero(offspring.columns[VIOLATION])
        feasible_parents = np.flatnonzero(~np.isnan(get_feasible_values(parents)))
        if not (len(rows) and len(feasible_parents)):
            return offspring
        choices = (draw_uniforms(context.rng, len(rows)) * len(feasible_parents)).astype(np.int64)
        starts, ends = parents.genomes[feasible_parents[choices]], offspring.genomes[rows]
        thresholds = draw_uniforms(context.rng, ends.size).reshape(ends.shape)
        # The parents of a dynamic problem have been re-evaluated already.
        step_context = replace(context, parents=None) if problem.dynamic else context
        candidates, sources, fractions = [offspring], np.arange(len(offspring)), np.full(len(rows), 0.5)
        for step in range(self.steps):
            genomes = _interpolate_genomes(starts, ends, fractions[:, None], thresholds)
            trials = evaluate_within_budget(problem, genomes, step_context)
            is_feasible = ~np.isnan(get_feasible_values(trials))
            sources[rows[is_feasible]] = sum(map(len, candidates)) + np.flatnonzero(is_feasible)
            fractions += np.where(is_feasible, 0.25, -0.25) / 2**step
            candidates.append(trials)
        context.extra_evaluations += self.steps * len(rows)
        repaired = concatenate_populations(candidates).select_rows(sources)
        return repaired.with_columns(offspring.columns | repaired.columns)


def _interpolate_genomes(starts: Genomes, ends: Genomes, fractions: Floats, thresholds: Floats) -> Genomes:
    """Return the genomes at `fractions` of the way from `starts` to `ends`.

    A discrete gene switches once the fraction passes its entry of `thresholds`.
    """
    if starts.dtype.kind != "f":
        return np.where(thresholds < fractions, ends, starts)
    return np.asarray(starts + fractions * (ends - starts))


CONSTRAINT_HANDLINGS = ComponentRegistry[ConstraintHandling](
    {"feasibility_first": FeasibilityFirst, "penalty": Penalty, "repair": BisectionRepair}
)
