"""Evaluation and fitness assignment outside a run."""

from app.algorithms.genetic import Genetic
from app.core.problem import EvaluationContext
from app.core.random import create_rng


def evaluate_initial_population(problem, genomes):
    """Return `genomes` with the values and fitness that they would have in generation 0."""
    return Genetic().evaluate_offspring(problem, genomes, EvaluationContext(0, create_rng(-1, 1), {}))[1]
