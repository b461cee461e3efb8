"""Crossovers that leave each gene in its position and choose which parent supplies it."""

from abc import abstractmethod
from collections import Counter
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import BoolArray, Genes, Genomes, Indices, Plan, copy_genes
from app.core.component import define_setting
from app.core.genomes import Bits, Genome, Integers, Permutation, Reals
from app.core.problem import Json
from app.core.random import RngState, draw_bernoulli, draw_bits
from app.jit.decorators import kernel
from app.operators.crossover.base import PositionalCrossover, clone_parents, declare_cuts, sample_cuts
from app.operators.plan import PlanField


class StringCrossover(PositionalCrossover):
    genome_types = (Bits, Integers, Reals)

    def supports_manual_plan(self, genome: Genome) -> bool:
        """Accept a permutation `genome` too, so that a manual plan can demonstrate the invalid offspring."""
        return self.is_compatible(genome) or isinstance(genome, Permutation)


class CutCrossover(StringCrossover):
    @abstractmethod
    def get_cut_count(self) -> int: ...

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        crossed, cuts = sample_cuts(pair_count, self.rate, self.get_cut_count(), 1, genome.length - 1, rng)
        return {"crossed": crossed, "cuts": cuts}

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        if "orders" in plan:
            return self._cross_in_gene_order(plan, genome, genomes[parents])
        children = np.empty((len(parents), genomes.shape[1]), genomes.dtype, like=genomes)
        _alternate_at_cuts(genomes, parents, plan["crossed"], plan["cuts"], children)
        return children

    def _cross_in_gene_order(self, plan: Plan, genome: Genome, parents: Genomes) -> Genomes:
        """Count the cuts along `plan["orders"]`, the order of the genes in each child's own parent."""
        indices, cuts = np.arange(len(parents)), {name: plan[name] for name in ("crossed", "cuts")}
        labels = np.repeat(np.array([[0], [1]], np.uint8), genome.length, axis=1)
        from_mate_by_rank = self.apply_plan(cuts, genome, labels, indices % 2) != indices[:, None] % 2
        from_mate = np.empty_like(from_mate_by_rank)
        np.put_along_axis(
            from_mate, plan["orders"].reshape(from_mate_by_rank.shape), from_mate_by_rank, axis=1
        )
        return np.where(from_mate, parents[indices ^ 1], parents)

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        last = genome.length - 1
        return [*super().declare_plan(genome), declare_cuts(min(self.get_cut_count(), last), 1, last)]


class OnePoint(CutCrossover):
    title = "One-point"
    help_text = "Both parents are cut at one point and exchange their tails."
    kind: Literal["one_point"] = "one_point"

    def get_cut_count(self) -> int:
        return 1


class TwoPoint(CutCrossover):
    title = "Two-point"
    help_text = "Both parents are cut at two points and exchange the segment between."
    kind: Literal["two_point"] = "two_point"

    def get_cut_count(self) -> int:
        return 2


class NPoint(CutCrossover):
    title = "N-point"
    help_text = "Both parents are cut at several points and exchange every second segment."
    kind: Literal["n_point"] = "n_point"
    points: int = define_setting(
        3, "Cut points", "A short genome is cut between all its genes.", ge=1, le=100
    )

    def get_cut_count(self) -> int:
        return self.points


class UniformCrossover(StringCrossover):
    title = "Uniform"
    help_text = "A coin is tossed for each gene to decide which parent supplies it."
    kind: Literal["uniform"] = "uniform"

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        return {
            "crossed": draw_bernoulli(rng, pair_count, self.rate),
            "swaps": _sample_masks(pair_count, genome.length, rng),
        }

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        children = np.empty((len(parents), genomes.shape[1]), genomes.dtype, like=genomes)
        _swap_by_mask(genomes, parents, plan["crossed"], plan["swaps"], children)
        return children

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        swaps = PlanField("swaps", "pair", np.uint8, per_gene=True, label="mask, where 1 swaps")
        return [*super().declare_plan(genome), swaps]


class Panmictic(StringCrossover):
    """For each child and gene, the plan's `donors` index the parents."""

    title = "Panmictic (many parents)"
    help_text = "Each gene comes from any of the chosen parents, so a child has many."
    kind: Literal["panmictic"] = "panmictic"
    inheritance = "pool"

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        return {
            "crossed": draw_bernoulli(rng, pair_count, self.rate),
            "donors": Integers(genome.length, 0, 2 * pair_count - 1).sample_genomes(2 * pair_count, rng),
        }

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        return _take_from_donors(clone_parents(genomes, parents), plan["crossed"], plan["donors"])

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        donors = PlanField(
            "donors", "parent", np.int32, per_gene=True, content="parent", label="a parent per gene"
        )
        return [*super().declare_plan(genome), donors]

    def trace_donors(self, plan: Plan, genome: Genome, parents: Genomes, index: int, child: Genes) -> Indices:
        return np.asarray(plan["donors"][index], np.int64)

    def list_parents(self, plan: Plan, index: int) -> list[int]:
        return [donor for donor, _ in Counter(plan["donors"][index].tolist()).most_common()]

    def get_lineage_parents(self, plan: Plan, indices: Indices) -> Indices:
        return np.asarray(plan["donors"][indices][:, [0, -1]])

    def describe_child_plan(self, child_plan: Json) -> dict[str, str]:
        return {
            "pairing": "{child} draws each gene from any of the chosen, and so has {parents}",
            "crossover": "{child} takes its genes from {parents}; {own} gives the most, {kept}",
        }


@kernel
def _alternate_at_cuts(
    genomes: Genomes, parents: Indices, crossed: BoolArray, cuts: Indices, children: Genomes
) -> None:
    length = genomes.shape[1]
    # Indexed from `length - cut`, this marks the genes after a cut. Byte comparisons are vectorised.
    past_cut_mask = np.zeros(2 * length, np.uint8)
    past_cut_mask[length:] = 1
    for pair in range(len(crossed)):
        first_parent, second_parent = np.uint64(parents[2 * pair]), np.uint64(parents[2 * pair + 1])
        first, second = np.uint64(2 * pair), np.uint64(2 * pair + 1)
        count = cuts.shape[1] if crossed[pair] else 0
        start = np.uint64(length - cuts[pair, 0] if count > 0 else 0)
        stop = np.uint64(length - cuts[pair, 1] if count > 1 else 0)
        # One pass over whole rows is faster than copying segments, whose random lengths cause branch
        # mispredictions.
        for position in range(np.uint64(length)):
            first_gene, second_gene = genomes[first_parent, position], genomes[second_parent, position]
            is_swapped = past_cut_mask[start + position] > past_cut_mask[stop + position]
            children[first, position] = second_gene if is_swapped else first_gene
            children[second, position] = first_gene if is_swapped else second_gene
        for cut in range(2, count, 2):
            end = cuts[pair, cut + 1] if cut + 1 < count else length
            copy_genes(children, 2 * pair, genomes, parents[2 * pair + 1], cuts[pair, cut], end)
            copy_genes(children, 2 * pair + 1, genomes, parents[2 * pair], cuts[pair, cut], end)


def _sample_masks(pair_count: int, length: int, rng: RngState) -> NDArray[np.uint8]:
    words = np.empty((pair_count * length + 7) // 8, np.uint64, like=rng)
    _fill_random_mask(words, rng)
    return words.view(np.uint8)[: pair_count * length].reshape(pair_count, length)


@kernel
def _fill_random_mask(words: NDArray[np.uint64], rng: RngState) -> None:
    for word in range(len(words)):  # One draw supplies the mask bits of eight genes, one per byte.
        words[word] = draw_bits(rng) & np.uint64(0x0101010101010101)


@kernel
def _swap_by_mask(
    genomes: Genomes, parents: Indices, crossed: BoolArray, swaps: NDArray[np.uint8], children: Genomes
) -> None:
    for child in range(len(parents)):
        row, pair = np.uint64(child), np.uint64(child // 2)
        # A pair that is not crossed swaps each parent with itself, which avoids an unpredictable branch.
        own_parent, other = np.uint64(parents[child]), np.uint64(parents[child ^ crossed[pair]])
        for position in range(np.uint64(genomes.shape[1])):
            kept, swapped = genomes[own_parent, position], genomes[other, position]
            children[row, position] = swapped if swaps[pair, position] else kept


@kernel
def _take_from_donors(pool: Genomes, crossed: BoolArray, donors: Genomes) -> Genomes:
    children = np.empty_like(pool)
    for child in range(len(pool)):
        for position in range(pool.shape[1]):
            donor = donors[child, position] if crossed[child // 2] else child
            children[child, position] = pool[np.uint64(donor), position]
    return children
