"""Baldwinian learning: an offspring keeps its own genes and value, and gets the fitness of its improved copy."""

from dataclasses import replace

import numpy as np

from app.algorithms.base import Algorithm, StageObserver
from app.core.arrays import Genomes
from app.core.population import Columns, Population
from app.core.problem import EvaluationContext, SearchProblem

LEARNING_STAGE = "learning"  # Its result is the improved copies, which are not inherited.
_LEARNED_VALUE = "learned_value"  # A column: the value of the improved copy.


def evaluate_baldwinian(
    algorithm: Algorithm,
    problem: SearchProblem,
    genomes: Genomes,
    learned_genomes: Genomes,
    context: EvaluationContext,
    columns: Columns,
    observer: StageObserver,
) -> tuple[Population, Population, Population]:
    """Return the parents, the offspring with `genomes` and `columns`, and their copies with `learned_genomes`."""
    parents = context.parents
    assert parents is not None
    # Fitness assignment may recompute the parents' fitness, which must then follow from what they learned.
    learned_values = parents.columns.get(_LEARNED_VALUE, parents.values)
    context.parents = replace(parents, values=learned_values)
    assigned_parents, learned = algorithm.evaluate_offspring(problem, learned_genomes, context, columns)
    observer(LEARNING_STAGE, {"learned_values": learned.values}, learned_genomes)

    # The local search began with this evaluation, so it is not counted again.
    innate = problem.evaluate_population(genomes)
    values = np.where(np.isnan(learned.values), np.nan, innate.values)  # An exact budget skips the last rows.
    offspring_columns = learned.columns | innate.columns | {_LEARNED_VALUE: learned.values}
    return (
        replace(assigned_parents, values=parents.values).with_columns({_LEARNED_VALUE: learned_values}),
        Population(genomes, values, learned.fitness, offspring_columns),
        learned,
    )
