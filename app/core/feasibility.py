"""The feasibility rules (Deb, 2000): feasible beats infeasible, and the smaller violation beats the larger."""

import math

import numpy as np

from app.core.arrays import Floats, Indices
from app.core.population import Population, argsort_by_score, compute_statistics

# A float64 column that every population of a constrained problem has: 0 if feasible, otherwise positive.
# It is infinite if a constraint is undefined, and never NaN.
VIOLATION = "violation"


def sum_violations(constraint_values: Floats) -> Floats:
    """Return the column `VIOLATION` for `constraint_values`, a row per individual in which <= 0 is satisfied."""
    violations: Floats = np.maximum(constraint_values, 0.0).sum(axis=1)
    violations[np.isnan(violations)] = math.inf
    return violations


def get_violation(population: Population, index: int) -> float:
    """Return the violation of the individual at `index`, which is 0 if `population` is unconstrained."""
    return float(population.columns[VIOLATION][index]) if VIOLATION in population.columns else 0.0


def export_violations(population: Population, rows: Indices | slice = slice(None)) -> dict[str, Floats]:
    """Return the entry `violations` for `rows` of `population` in a plan or response, or none if unconstrained."""
    return {"violations": population.columns[VIOLATION][rows]} if VIOLATION in population.columns else {}


def get_feasible_values(population: Population) -> Floats:
    """Return the values of `population`, with NaN for each infeasible individual."""
    violations = population.columns.get(VIOLATION)
    return population.values if violations is None else np.where(violations > 0, math.nan, population.values)


def compute_feasible_fraction(population: Population) -> float:
    violations = population.columns.get(VIOLATION)
    return 1.0 if violations is None else float(np.count_nonzero(violations == 0) / len(violations))


def argsort_individuals(population: Population, sign: float) -> Indices:
    """Return the indices of `population` from best to worst: by violation, then by value under `sign`.

    The sort is stable, with undefined values last.
    """
    values, violations = population.values, population.columns.get(VIOLATION)
    if violations is None:
        return argsort_by_score(values, sign)
    return np.lexsort((-sign * values, violations, np.isnan(values)))


def compute_feasible_statistics(
    population: Population, sign: float
) -> tuple[int, float, float, float, float, int]:
    """Return `compute_statistics` of the feasible individuals of `population`, which are NaN if there is none.

    The best index is then that of the smallest violation. The NaN count always covers all individuals.
    """
    if VIOLATION not in population.columns:
        return compute_statistics(population.values, sign)
    best_index, best, mean, worst, deviation, _ = compute_statistics(get_feasible_values(population), sign)
    if math.isnan(best) and len(population):
        best_index = int(argsort_individuals(population, sign)[0])
    return best_index, best, mean, worst, deviation, int(np.count_nonzero(np.isnan(population.values)))


@np.errstate(over="ignore")
def apply_feasibility_rules(
    parents: Population, offspring: Population, sign: float
) -> tuple[Population, Population]:
    """Return `parents` and `offspring` with a fitness, in the direction `sign`, that follows the rules.

    A feasible individual keeps its fitness. An infeasible one gets the worst feasible fitness of both
    populations (0 if there is none), made worse by its violation.
    """
    fitness = np.concatenate((parents.fitness, offspring.fitness))
    violations = np.concatenate((parents.columns[VIOLATION], offspring.columns[VIOLATION]))
    feasible_scores = sign * fitness[(violations == 0) & np.isfinite(fitness)]
    worst_score = feasible_scores.min() if len(feasible_scores) else 0.0
    min_gap = abs(worst_score) * 2.0**-51  # A smaller violation would be lost in rounding.
    scores = worst_score - (violations + min_gap)
    scores[~np.isfinite(scores)] = math.nan
    fitness = np.where(violations > 0, sign * scores, fitness)
    return parents.with_fitness(fitness[: len(parents)]), offspring.with_fitness(fitness[len(parents) :])
