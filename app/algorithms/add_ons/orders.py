"""The gene order that each individual carries under the `reorder` mutation."""

from dataclasses import dataclass

import numpy as np

from app.algorithms.base import StageObserver, null_observer
from app.algorithms.offspring import Trait
from app.core.arrays import Genomes, Indices, Plan
from app.core.genomes import Genome
from app.core.population import Columns, Population
from app.core.random import RngState
from app.operators.mutation.base import Mutation
from app.representations.messy_chromosome import encode_in_order

GENE_ORDER = "gene_order"  # A column: each individual's gene positions, in chromosome order.


@dataclass
class GeneOrders(Trait):
    """An offspring inherits its own parent's order, and the mate's genes are aligned with it."""

    mutation: Mutation
    population: Population
    parent_indices: Indices
    observer: StageObserver

    def adjust_crossover_plan(self, plan: Plan, rng: RngState) -> Plan:
        """Add to `plan` the `orders` along which each pair's cuts are counted."""
        if "cuts" not in plan:  # Crossovers without cut points do not depend on the gene order.
            return plan
        orders = self.population.columns[GENE_ORDER][self.parent_indices]
        return plan | {"orders": orders.reshape(len(plan["cuts"]), 2, -1)}

    def apply_mutation_plan(
        self, plan: Plan, genome: Genome, births: Indices, genomes: Genomes, rng: RngState
    ) -> Columns:
        parent_orders = self.population.columns[GENE_ORDER]
        inherited = parent_orders[self.parent_indices[births]]
        orders = inherited.copy()
        self.mutation.mutate_gene_orders(plan, genome, orders)
        if self.observer is not null_observer:
            genotypes = {
                "adults": encode_in_order(self.population.genomes, parent_orders),
                "crossed": encode_in_order(genomes, inherited),
                "children": encode_in_order(genomes, orders),
            }
            self.observer("genotypes", genotypes, genomes)
        return {GENE_ORDER: orders}


def create_identity_orders(count: int, length: int) -> Genomes:
    """Return `count` rows of the positions 0 to `length` - 1."""
    return np.tile(np.arange(length, dtype=np.int32), (count, 1))
