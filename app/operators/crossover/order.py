"""Permutation crossovers that preserve a segment of one parent and the relative order of the other."""

from typing import ClassVar, Literal

import numpy as np

from app.core.arrays import BoolArray, Genes, Genomes, Indices, Plan, copy_genes
from app.core.component import define_setting
from app.core.genomes import Genome, Permutation
from app.core.problem import Json
from app.core.random import RngState
from app.jit.decorators import kernel
from app.operators.crossover.base import Recombination, declare_cuts, sample_cuts
from app.operators.plan import PlanField

_CUT, _BEGINNING, _LAST_GENE = range(3)
_READ_FROM = {"cut": _CUT, "beginning": _BEGINNING, "last_gene": _LAST_GENE}


class SegmentCrossover(Recombination):
    """A child keeps the segment of its own parent that ends at the last of its `cuts`, and takes the rest."""

    genome_types = (Permutation,)
    inheritance = "genes"
    fill_rule: ClassVar[str] = "in the order that they have there"

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        crossed, cuts = sample_cuts(pair_count, self.rate, 2, 0, genome.length, rng)
        return {"crossed": crossed, "cuts": cuts}

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [*super().declare_plan(genome), declare_cuts(2, 0, genome.length)]

    def trace_donors(self, plan: Plan, genome: Genome, parents: Genomes, index: int, child: Genes) -> Indices:
        (start, stop), positions = [0, *plan["cuts"][index // 2]][-2:], np.arange(len(child))
        return np.where((start <= positions) & (positions < stop), index, index ^ 1)

    def describe_child_plan(self, child_plan: Json) -> dict[str, str]:
        return {"crossover": "{child} keeps {kept} of {own} and takes {taken} from {mate}, " + self.fill_rule}


class Order(SegmentCrossover):
    title = "Order"
    help_text = (
        "A child keeps a segment of one parent, and takes the remaining genes in the other parent's order."
    )
    kind: Literal["order"] = "order"

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        return _apply_order_crossover(genomes, parents, plan["crossed"], plan["cuts"], _CUT)


class CutAndFill(SegmentCrossover):
    title = "Cut and fill"
    help_text = (
        "A child keeps the head of one parent, and takes the remaining genes in the other parent's order."
    )
    kind: Literal["cut_and_fill"] = "cut_and_fill"
    read_from: Literal["cut", "beginning", "last_gene"] = define_setting(
        "cut",
        "Read the other parent",
        "Textbooks differ on where to start. The reading wraps around.",
        labels={
            "cut": "From the cut",
            "beginning": "From its beginning",
            "last_gene": "After the head's last gene",
        },
    )

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        crossed, cuts = sample_cuts(pair_count, self.rate, 1, 1, max(genome.length - 1, 1), rng)
        return {"crossed": crossed, "cuts": cuts}

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        head_segments = np.hstack((0 * plan["cuts"], plan["cuts"]))
        return _apply_order_crossover(
            genomes, parents, plan["crossed"], head_segments, _READ_FROM[self.read_from]
        )

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [*Recombination.declare_plan(self, genome), declare_cuts(1, 1, max(genome.length - 1, 1))]


@kernel
def _apply_order_crossover(
    genomes: Genomes, parents: Indices, crossed: BoolArray, cuts: Indices, read_from: int
) -> Genomes:
    """Return the children of `parents`. Loops cover whole rows, as random lengths cause branch mispredictions."""
    length = genomes.shape[1]
    children = np.empty((len(parents), length), genomes.dtype)
    kept_by = np.full(length, -1, np.int32)  # The last child to have kept each gene.
    # Reads and writes wrap around, so both buffers have twice the genome length.
    read_buffer, fill_buffer = np.empty(2 * length, genomes.dtype), np.zeros(2 * length + 1, genomes.dtype)
    for child in range(len(parents)):
        if not crossed[child // 2]:
            copy_genes(children, child, genomes, parents[child], 0, length)
            continue
        segment_parent, fill_parent = np.uint64(parents[child]), np.uint64(parents[child ^ 1])
        start, stop = np.uint64(cuts[child // 2, 0]), np.uint64(cuts[child // 2, 1])
        end = np.uint64(length)
        for position in range(start, stop):
            kept_by[np.uint32(genomes[segment_parent, position])] = child
        for position in range(end):
            read_buffer[position] = read_buffer[end + position] = genomes[fill_parent, position]
        begin = stop if read_from == _CUT else np.uint64(0)
        if read_from == _LAST_GENE:
            while read_buffer[begin] != genomes[segment_parent, stop - np.uint64(1)]:
                begin += np.uint64(1)
        write_position = stop
        for offset in range(end):
            gene = read_buffer[begin + offset]
            fill_buffer[write_position] = gene  # Overwritten if it was kept: a branch here is unpredictable.
            write_position += np.uint64(kept_by[np.uint32(gene)] != np.int32(child))
        for position in range(end):
            head, kept, tail = (
                fill_buffer[end + position],
                genomes[segment_parent, position],
                fill_buffer[position],
            )
            gene = head if np.int32(position) < np.int32(start) else kept
            children[child, position] = tail if np.int32(position) >= np.int32(stop) else gene
    return children
