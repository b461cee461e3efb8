"""Permutation crossovers that preserve absolute gene positions: PMX and cycle crossover."""

from typing import Literal

import numpy as np

from app.core.arrays import BoolArray, Genomes, Indices, Plan
from app.core.genomes import Genome, Permutation
from app.jit.decorators import kernel
from app.operators.crossover.base import Recombination, clone_parents
from app.operators.crossover.order import SegmentCrossover


class PartiallyMapped(SegmentCrossover):
    title = "Partially mapped (PMX)"
    help_text = (
        "A child keeps a segment of one parent and the rest of the other, with duplicates mapped away."
    )
    kind: Literal["pmx"] = "pmx"
    fill_rule = "in their own positions where those are free"

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        return _apply_pmx(clone_parents(genomes, parents), genomes, parents, plan["crossed"], plan["cuts"])


class Cycle(Recombination):
    title = "Cycle"
    help_text = "Positions fall into cycles that hold the same genes in both parents. The parents take turns by cycle."
    kind: Literal["cycle"] = "cycle"
    genome_types = (Permutation,)
    inheritance = "genes"

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        return _swap_alternate_cycles(clone_parents(genomes, parents), plan["crossed"])


@kernel
def _apply_pmx(
    children: Genomes, genomes: Genomes, parents: Indices, crossed: BoolArray, cuts: Indices
) -> Genomes:
    length = genomes.shape[1]
    mapping = np.empty(length, np.int64)
    for child in range(len(parents)):
        if not crossed[child // 2]:
            continue
        segment_parent, fill_parent = parents[child], parents[child ^ 1]
        start, stop = cuts[child // 2, 0], cuts[child // 2, 1]
        for gene in range(length):
            mapping[gene] = gene
        for position in range(start, stop):
            mapping[genomes[segment_parent, position]] = genomes[fill_parent, position]
        for position in range(length):
            if not start <= position < stop:
                gene = genomes[fill_parent, position]
                # While the segment already contains the gene, follow the mapping.
                while mapping[gene] != gene:
                    gene = mapping[gene]
                children[child, position] = gene
    return children


@kernel
def _swap_alternate_cycles(children: Genomes, crossed: BoolArray) -> Genomes:
    length = children.shape[1]
    gene_positions, visited = np.empty(length, np.int64), np.empty(length, np.bool_)
    for pair in range(len(crossed)):
        if not crossed[pair]:
            continue
        first, second, is_swapped_cycle = 2 * pair, 2 * pair + 1, False
        for position in range(length):
            gene_positions[children[first, position]], visited[position] = position, False
        for start in range(length):
            if visited[start]:
                continue
            current = start
            while not visited[current]:
                visited[current], gene = True, children[second, current]
                if is_swapped_cycle:
                    children[first, current], children[second, current] = gene, children[first, current]
                current = gene_positions[gene]
            is_swapped_cycle = not is_swapped_cycle
    return children
