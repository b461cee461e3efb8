"""Fitness sharing (Goldberg and Richardson 1987): similar individuals divide their fitness among them."""

import math

import numpy as np

from app.algorithms.base import StageObserver
from app.core.arrays import Floats, Genomes
from app.core.component import ConfigModel, define_setting
from app.core.errors import FieldValidationError
from app.core.feasibility import VIOLATION
from app.core.genomes import Genome
from app.core.population import Population, argsort_by_score, concatenate_populations
from app.core.problem import SearchProblem
from app.jit.decorators import kernel

SHARING_STAGE = "sharing"  # Its result is the fitness that parent selection compares.
MAX_INDIVIDUALS = 10_000  # Parents and offspring together. The time is quadratic in their number.
_MAX_BLOCK_PAIRS = 2**16


class FitnessSharing(ConfigModel):
    """Shared fitness is never stored: each generation derives it anew, so edits and migration cannot outdate it."""

    title = "Fitness sharing"
    help_text = (
        "An individual's fitness is divided by the number of individuals near it, so the population spreads "
        "over several peaks."
    )

    radius: float = define_setting(
        0.1,
        "Sharing radius σ",
        "Individuals nearer than this share, where the largest distance is 1. Choose about half the distance "
        "between two peaks.",
        gt=0,
        le=1,
        basic=True,
    )
    exponent: float = define_setting(
        1.0, "Shape α", "A neighbour at distance d counts as 1 − (d/σ) to the power α.", ge=0.1, le=10
    )

    def check_capacity(self, individual_count: int) -> None:
        """Raise `FieldValidationError` if `individual_count` parents and offspring are too many to compare."""
        if individual_count > MAX_INDIVIDUALS:
            raise FieldValidationError(
                "population",
                f"fitness_sharing compares all pairs, so parents and offspring together must be at most "
                f"{MAX_INDIVIDUALS:,}, got {individual_count:,}",
            )

    def compute_niche_counts(self, genome: Genome, genomes: Genomes) -> Floats:
        """Return the sum of the sharing function over all `genomes`, for each of them. It is at least 1."""
        counts, size = np.ones(len(genomes)), len(genomes)
        block_size = max(_MAX_BLOCK_PAIRS // size, 1)
        for start in range(1, size, block_size):
            stop = min(start + block_size, size)
            distances = genome.compute_triangle_distances(genomes, start, stop)
            _add_sharing_terms(counts, start, stop, distances, self.radius, self.exponent)
        return counts

    def share_for_selection(
        self, problem: SearchProblem, parents: Population, observer: StageObserver
    ) -> Floats:
        """Return the shared fitness of `parents`, and report its terms to `observer`."""
        counts = self.compute_niche_counts(problem.genome, parents.genomes)
        fitness, baseline = _share_fitness(parents, counts, problem.fitness_sign)
        plan = {"unshared": parents.fitness, "niche_counts": counts, "baseline": np.array([baseline])}
        observer(SHARING_STAGE, plan, fitness)
        return fitness

    def find_niche_elites(self, problem: SearchProblem, parents: Population, count: int) -> list[int]:
        """Return the rows of the best `count` of `parents` that do not share with each other, or all that exist."""
        candidates = argsort_by_score(parents.fitness, problem.fitness_sign)
        rows: list[int] = []
        while len(candidates) and len(rows) < count:
            rows.append(int(candidates[0]))
            pairs = np.column_stack((candidates, np.full(len(candidates), rows[-1])))
            candidates = candidates[problem.genome.compute_distances(parents.genomes, pairs) >= self.radius]
        return rows

    def share_for_survival(
        self, problem: SearchProblem, parents: Population, offspring: Population, elites: int
    ) -> tuple[Population, Population]:
        """Return `parents` and `offspring` with their fitness shared among all of them.

        The `elites` parents of `find_niche_elites` keep their whole fitness, so that they are the best parents.
        """
        pool, sign = concatenate_populations((parents, offspring)), problem.fitness_sign
        counts = self.compute_niche_counts(problem.genome, pool.genomes)
        counts[self.find_niche_elites(problem, parents, elites)] = 1
        fitness = _share_fitness(pool, counts, sign)[0]
        return parents.with_fitness(fitness[: len(parents)]), offspring.with_fitness(fitness[len(parents) :])


def _share_fitness(population: Population, counts: Floats, sign: float) -> tuple[Floats, float]:
    """Return the fitness of `population` divided by `counts`, and the baseline from which it is measured."""
    fitness, violations = population.fitness, population.columns.get(VIOLATION)
    if violations is None or not violations.any():
        baseline = _find_worst_finite(fitness, sign)
        baseline = 0.0 if sign > 0 and baseline > 0 else baseline
    else:  # Sharing must not rank a feasible individual below an infeasible one that it beat.
        baseline = _find_worst_finite(fitness[violations == 0], sign)
    return _divide_advantages(fitness, counts, baseline, sign), baseline


@kernel
def _add_sharing_terms(
    counts: Floats, start: int, stop: int, distances: Floats, radius: float, exponent: float
) -> None:
    """Add to `counts` the terms of the triangle's rows from `start` to before `stop`. `distances` is overwritten."""
    # Separate loops, since all but the power and the running sum vectorise.
    for pair in range(len(distances)):
        distances[pair] = min(distances[pair] / radius, 1.0)
    for pair in range(len(distances) if exponent != 1 else 0):
        if distances[pair] < 1:
            distances[pair] **= exponent
    offset = 0
    for first in range(start, stop):
        ratios, total = distances[offset : offset + first], counts[first]
        for second in range(first):
            counts[second] += 1 - ratios[second]
        for second in range(first):
            total += 1 - ratios[second]
        counts[first], offset = total, offset + first


@kernel
def _find_worst_finite(fitness: Floats, sign: float) -> float:
    """Return the worst finite entry of `fitness` under `sign`, or NaN if there is none."""
    worst = math.nan
    for entry in fitness:
        if math.isfinite(entry) and not sign * entry >= sign * worst:
            worst = entry
    return worst


@kernel
def _divide_advantages(fitness: Floats, counts: Floats, baseline: float, sign: float) -> Floats:
    """Return `baseline + (fitness - baseline) / counts` for the entries that are better than `baseline`."""
    shared = fitness.copy()
    for row in range(len(fitness)):
        if sign * fitness[row] > sign * baseline:
            # The difference itself could overflow, and rounding could leave the interval.
            mean = fitness[row] / counts[row] + baseline * (1 - 1 / counts[row])
            shared[row] = sign * min(max(sign * mean, sign * baseline), sign * fitness[row])
    return shared
