"""The default values of the genetic algorithm's heritable columns."""

from collections.abc import Iterable

import numpy as np

from app.algorithms.add_ons.orders import GENE_ORDER, create_identity_orders
from app.algorithms.add_ons.self_adaptation import RATE_FACTORS
from app.core.population import Population


def add_default_traits(population: Population, names: Iterable[str]) -> Population:
    """Return `population` with a neutral column for each trait in `names` that it lacks."""
    for name in names:
        if name in population.columns:
            continue
        if name == GENE_ORDER:
            population = population.with_columns({name: create_identity_orders(*population.genomes.shape)})
        elif name in RATE_FACTORS.values():
            population = population.with_columns({name: np.ones(len(population))})
    return population
