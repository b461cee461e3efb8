"""An exact evaluation budget: the generation that reaches it evaluates only as many genomes as remain."""

from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np

from app.core.arrays import Genomes
from app.core.feasibility import VIOLATION
from app.core.objectives import OBJECTIVES
from app.core.population import Population
from app.core.problem import EvaluationContext, SearchProblem


@dataclass(slots=True)
class EvaluationBudget:
    remaining_count: int
    skipped_count: int = 0

    def evaluate_population(
        self, problem: SearchProblem, genomes: Genomes, context: EvaluationContext
    ) -> Population:
        """Evaluate the first `remaining_count` of `genomes`. The others get NaN, which ranks last."""
        count = min(len(genomes), self.remaining_count)
        self.remaining_count -= count
        if count == len(genomes):
            return problem.evaluate_population(genomes, context)
        self.skipped_count += len(genomes) - count
        # With nothing left, as for a later island, a parent supplies the shape of the problem's columns.
        template = problem.evaluate_population(genomes[:count], context) if count else context.parents
        assert template is not None
        rows = np.arange(len(genomes))
        padded = template.select_rows(np.where(rows < count, rows, 0))
        padded.values[count:] = padded.fitness[count:] = np.nan
        if OBJECTIVES in padded.columns:
            padded.columns[OBJECTIVES][count:] = np.nan
        if VIOLATION in padded.columns:
            padded.columns[VIOLATION][count:] = np.inf
        return Population(genomes, padded.values, padded.fitness, padded.columns)


# Set by the engine for one step, so that an algorithm needs no code of its own to hold the budget.
EVALUATION_BUDGET = ContextVar[EvaluationBudget | None]("evaluation_budget", default=None)


def evaluate_within_budget(
    problem: SearchProblem, genomes: Genomes, context: EvaluationContext
) -> Population:
    """Evaluate `genomes` for `problem`, through `EVALUATION_BUDGET` if the engine has set one."""
    if budget := EVALUATION_BUDGET.get():
        return budget.evaluate_population(problem, genomes, context)
    return problem.evaluate_population(genomes, context)
