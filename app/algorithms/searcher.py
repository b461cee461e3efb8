"""Sequential search, and helpers that end a batch of evaluations exactly at a stop criterion."""

from app.algorithms.base import Algorithm
from app.core.arrays import Genomes
from app.core.component import define_setting
from app.core.feasibility import get_feasible_values
from app.core.population import Population
from app.core.problem import EvaluationContext, Problem
from app.core.stop import StopCriteria


class SequentialSearch(Algorithm):
    """An algorithm that evaluates one trial at a time. A generation is `block` consecutive trials."""

    block: int = define_setting(
        100,
        "Trials",
        "How many trials count as one generation.",
        ge=1,
        le=100_000,
        unit="per generation",
        basic=True,
    )

    def get_genome_counts(self) -> dict[str, int]:
        return {"block": self.block}


def clamp_to_evaluation_budget(count: int, evaluations: int, stop: StopCriteria) -> int:
    """Return `count`, limited to what `stop.evaluations` leaves after `evaluations`, but at least 1."""
    return count if stop.evaluations is None else max(1, min(count, stop.evaluations - evaluations))


def evaluate_until_target(
    problem: Problem, genomes: Genomes, context: EvaluationContext, stop: StopCriteria
) -> Population:
    """Evaluate `genomes`, and return them up to the first that meets `stop.target`."""
    population = problem.evaluate_population(genomes, context)
    hits = (problem.sign * get_feasible_values(population) >= stop.get_target_score(problem.sign)).nonzero()[
        0
    ]
    return population.select_rows(slice(hits[0] + 1)) if len(hits) else population
