"""Variation: the one routine that applies crossover and mutation to selected parents."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from app.algorithms.base import StageObserver
from app.core.arrays import Genomes, Indices, Plan
from app.core.genomes import Genome
from app.core.population import Columns, Population
from app.core.random import RngState
from app.operators.crossover.base import Crossover, clone_parents, sample_offspring_indices
from app.operators.mutation.base import Mutation


class Trait(ABC):
    """Heritable columns that take part in variation. An instance serves one call of `create_offspring`.

    `births` holds each offspring's index among the crossover's results, which is also the index of its own
    parent in `parent_indices`.
    """

    def adjust_crossover_plan(self, plan: Plan, rng: RngState) -> Plan:
        return plan

    def sample_mutation_plan(self, genome: Genome, births: Indices, rng: RngState) -> Plan | None:
        """Return a plan to use instead of the mutation operator's own, or None."""
        return None

    @abstractmethod
    def apply_mutation_plan(
        self, plan: Plan, genome: Genome, births: Indices, genomes: Genomes, rng: RngState
    ) -> Columns:
        """Apply the trait's part of `plan`, and return the columns of the offspring in `genomes`."""


def count_parents(crossover: Crossover, offspring_count: int) -> int:
    """Return how many parents to select so that `crossover` yields `offspring_count` offspring."""
    return (
        offspring_count + offspring_count % 2
        if crossover.get_offspring_per_pair() == 2
        else 2 * offspring_count
    )


def create_offspring(
    genome: Genome,
    population: Population,
    parent_indices: Indices,
    offspring_count: int,
    crossover: Crossover,
    mutation: Mutation,
    rng: RngState,
    observer: StageObserver,
    traits: Sequence[Trait] = (),
    plans: dict[str, Plan] | None = None,
) -> tuple[Genomes, Columns]:
    """Cross consecutive pairs of `parent_indices` in `population`, and mutate `offspring_count` of the results.

    Return the offspring's genomes, and their columns from `traits`. `plans`, if given, replaces the sampled
    plans of the stages "crossover", "birth" and "mutation".
    """
    pair_count = len(parent_indices) // 2
    plan = plans["crossover"] if plans else crossover.sample_plan(genome, pair_count, rng)
    for trait in traits:
        plan = trait.adjust_crossover_plan(plan, rng)
    genomes = crossover.apply_plan(plan, genome, population.genomes, parent_indices)
    observer("crossover", plan, genomes)

    if plans or offspring_count < len(genomes):
        births = (
            plans["birth"]["born"] if plans else sample_offspring_indices(pair_count, offspring_count, rng)
        )
        genomes = clone_parents(genomes, births)
        observer("birth", {"born": births}, genomes)
    elif traits:
        births = np.arange(offspring_count)

    mutation_plan = plans["mutation"] if plans else None
    for trait in traits:
        if mutation_plan is None:
            mutation_plan = trait.sample_mutation_plan(genome, births, rng)
    if mutation_plan is None:
        mutation_plan = mutation.sample_plan(genome, offspring_count, rng)
    mutation.apply_plan(mutation_plan, genome, genomes)
    columns: Columns = {}
    for trait in traits:
        columns |= trait.apply_mutation_plan(mutation_plan, genome, births, genomes, rng)
    observer("mutation", mutation_plan, genomes)
    return genomes, columns
