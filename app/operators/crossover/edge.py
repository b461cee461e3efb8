"""Edge recombination, which preserves gene adjacency."""

from typing import Literal

import numpy as np

from app.core.arrays import BoolArray, Genomes, Indices, Plan
from app.core.genomes import Genome, Permutation
from app.core.random import RngState, draw_bernoulli
from app.jit.decorators import kernel
from app.operators.crossover.base import Recombination, clone_parents
from app.operators.plan import (
    PlanField,
    declare_permutations,
)


class EdgeRecombination(Recombination):
    """The plan's `preferences` hold a random permutation of the genes for each child.

    The child starts with the first entry. The earliest entry breaks ties and is used when no neighbour is
    unvisited.
    """

    title = "Edge recombination"
    help_text = "A child walks along its parents' edges: a shared one if it can, or else to the gene with fewest left."
    kind: Literal["edge"] = "edge"
    genome_types = (Permutation,)
    inheritance = "edges"

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        crossed = draw_bernoulli(rng, pair_count, self.rate)
        return {
            "crossed": crossed,
            "preferences": Permutation(genome.length).sample_genomes(2 * pair_count, rng),
        }

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        return _recombine_edges(clone_parents(genomes, parents), plan["crossed"], plan["preferences"])

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [*super().declare_plan(genome), declare_permutations("preferences", "parent", genome.length)]


@kernel
def _recombine_edges(children: Genomes, crossed: BoolArray, preferences: Genomes) -> Genomes:
    length = children.shape[1]
    neighbors, degree = np.empty((length, 4), np.int32), np.empty(length, np.int64)
    # The first `shared_counts[gene]` neighbours of a gene occur in both parents.
    shared_counts = np.empty(length, np.int64)
    remaining_degree, rank = np.empty(length, np.int64), np.empty(length, np.int64)
    for child in range(len(children)):
        if not crossed[child // 2]:
            continue
        if child % 2 == 0:  # Both rows still hold the parents.
            _fill_edge_table(children, child, neighbors, degree, shared_counts)
        for index in range(length):
            rank[preferences[child, index]], remaining_degree[index] = index, degree[index]
        next_gene, fallback = -1, 0
        for position in range(length):
            while next_gene < 0 or remaining_degree[next_gene] < 0:
                next_gene, fallback = preferences[child, fallback], fallback + 1
            current, next_gene, min_cost = next_gene, -1, 1 << 62
            # A negative degree marks a visited gene.
            children[child, position], remaining_degree[current] = current, -1
            for slot in range(degree[current]):
                neighbor = neighbors[current, slot]
                remaining_degree[neighbor] -= 1
                cost = ((slot >= shared_counts[current]) * 4 + remaining_degree[neighbor]) * length + rank[
                    neighbor
                ]
                if remaining_degree[neighbor] >= 0 and cost < min_cost:
                    next_gene, min_cost = neighbor, cost
    return children


@kernel
def _fill_edge_table(
    tours: Genomes, first: int, neighbors: Genomes, degree: Indices, shared_counts: Indices
) -> None:
    length = tours.shape[1]
    for position in range(length):
        gene = tours[first, position]
        neighbors[gene, 0] = tours[first, position - 1]
        neighbors[gene, 1] = tours[first, position + 1 - length]
        degree[gene], shared_counts[gene] = 2, 0
    for position in range(length):
        gene = tours[first + 1, position]
        for other in (tours[first + 1, position - 1], tours[first + 1, position + 1 - length]):
            if other == neighbors[gene, 1] and shared_counts[gene] == 0:
                neighbors[gene, 0], neighbors[gene, 1] = other, neighbors[gene, 0]
            if other == neighbors[gene, 0] or other == neighbors[gene, 1]:
                shared_counts[gene] += 1
            else:
                neighbors[gene, degree[gene]] = other
                degree[gene] += 1
