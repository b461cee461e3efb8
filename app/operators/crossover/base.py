"""Crossover base classes and cut point sampling."""

from abc import abstractmethod
from typing import ClassVar, Literal

import numpy as np

from app.core.arrays import BoolArray, Genes, Genomes, Indices, Plan, copy_genes
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.random import RngState, draw_bernoulli, draw_integer, draw_uniform
from app.jit.decorators import kernel
from app.operators.base import Operator
from app.operators.gene_sources import match_donors
from app.operators.plan import PlanField

# How a child derives from its parents: by genes, edges or subtrees of a pair, by blending a pair's genes, by genes
# of any parents, or by a difference of parents. "unknown" claims only what comparing the genomes shows.
type Inheritance = Literal["unknown", "genes", "edges", "subtrees", "blend", "pool", "difference"]


class Crossover(Operator):
    inheritance: ClassVar[Inheritance] = "unknown"

    @abstractmethod
    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan: ...

    @abstractmethod
    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        """Return one new row per entry of `parents`: children 2i and 2i+1 derive from parents 2i and 2i+1."""

    def get_offspring_per_pair(self) -> int:
        """Return how many of a pair's two children are kept."""
        return 2

    def trace_donors(self, plan: Plan, genome: Genome, parents: Genomes, index: int, child: Genes) -> Indices:
        """For each gene of `child`, return the index of the selected parent that supplied it, or `NEW`.

        `child` is row `index` of `apply_plan`'s result, and is crossed. `parents` holds its own parent and the mate.
        """
        by_edges = self.inheritance == "edges"
        return match_donors(genome, parents, index, child, by_edges)

    def trace_donor_positions(self, plan: Plan, genome: Genome, parents: Genomes, index: int) -> Indices:
        """For each gene of the crossed child `index`, return its position in its donor. Permutations are looked up."""
        return np.arange(genome.length)

    def list_parents(self, plan: Plan, index: int) -> list[int]:
        """Return the indices of all selected parents of the crossed child `index`."""
        return [index, index ^ 1]

    def get_lineage_parents(self, plan: Plan, indices: Indices) -> Indices:
        """For each child in `indices`, return the indices of the two selected parents that lineage follows."""
        return np.column_stack((indices, indices ^ 1))


class NoCrossover(Crossover):
    title = "None"
    help_text = "Each child starts as a copy of one parent."
    kind: Literal["none"] = "none"

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        return {}

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        return clone_parents(genomes, parents)


class Recombination(Crossover):
    """A crossover whose plan says, in `crossed`, which pairs are crossed. The others are cloned."""

    rate: float = define_setting(
        0.8,
        "Crossover rate",
        "The chance that a pair is crossed rather than copied.",
        ge=0,
        le=1,
        unit="per pair",
        basic=True,
    )
    children: Literal[1, 2] = define_setting(
        2,
        "Children per pair",
        "With one, one of the two children is kept at random.",
        labels={"1": "One", "2": "Two"},
    )

    def get_offspring_per_pair(self) -> int:
        return self.children

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        return {"crossed": draw_bernoulli(rng, pair_count, self.rate)}

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [PlanField("crossed", "pair", np.bool_, default=True)]


class PositionalCrossover(Recombination):
    """A crossover whose plan alone decides which of a pair supplies the gene at each position."""

    inheritance: ClassVar[Inheritance] = "genes"

    def label_donors(self, plan: Plan, genome: Genome, child_count: int) -> Genomes:
        """For each gene of the `child_count` children of `plan`, return which of its pair supplied it: 0 or 1."""
        labels: Genomes = np.repeat(np.array([[0], [1]], genome.dtype), genome.length, axis=1)
        return self.apply_plan(plan, genome, labels, np.arange(child_count) % 2)

    def trace_donors(self, plan: Plan, genome: Genome, parents: Genomes, index: int, child: Genes) -> Indices:
        pair = index // 2
        per_parent = {field.name for field in self.declare_plan(genome) if field.axis == "parent"}
        pair_plan = {
            name: array[2 * pair : 2 * pair + 2] if name in per_parent else array[pair : pair + 1]
            for name, array in plan.items()
        }
        return np.asarray(self.label_donors(pair_plan, genome, 2)[index % 2], np.int64) + 2 * pair


def declare_cuts(count: int, low: int, high: int) -> PlanField:
    """Return the field for `count` cuts per pair from `low` to `high`, as `sample_cuts` samples them."""
    label = "cut, after gene…" if count == 1 else f"{count} cuts, after genes…"
    return PlanField("cuts", "pair", np.int64, low, high, width=count, row_order="increasing", label=label)


@kernel
def sample_offspring_indices(pair_count: int, count: int, rng: RngState) -> Indices:
    """Return the indices of the `count` children to keep: one per pair at random, or the first `count`."""
    indices = np.empty(max(count, pair_count), np.int64)
    for row in range(len(indices)):
        indices[row] = row if count > pair_count else 2 * row + (draw_uniform(rng) < 0.5)
    return indices


@kernel
def clone_parents(genomes: Genomes, parents: Indices) -> Genomes:
    children = np.empty((len(parents), genomes.shape[1]), genomes.dtype)
    for child in range(len(parents)):
        copy_genes(children, child, genomes, parents[child], 0, genomes.shape[1])
    return children


def sample_cuts(
    pair_count: int, rate: float, count: int, low: int, high: int, rng: RngState
) -> tuple[BoolArray, Indices]:
    """Return a crossed flag per pair, true with probability `rate`, and `count` distinct sorted cuts per pair.

    Cuts range from `low` to `high`; cut c precedes gene c. If `count` exceeds that range, every position is cut.
    """
    position_count = high - low + 1
    crossed = np.empty(pair_count, np.bool_, like=rng)
    cuts = np.empty((pair_count, min(count, position_count)), np.int64, like=rng)
    _fill_cuts(crossed, cuts, rate, low, position_count, rng)
    return crossed, cuts


@kernel
def _fill_cuts(
    crossed: BoolArray, cuts: Indices, rate: float, low: int, position_count: int, rng: RngState
) -> None:
    for pair in range(len(crossed)):
        crossed[pair] = draw_uniform(rng) < rate
        for cut_index in range(cuts.shape[1]):
            cut = low + draw_integer(rng, position_count - cut_index)
            for slot in range(cut_index):  # Skip the positions already sampled.
                cut += cut >= cuts[pair, slot]
            for slot in range(cut_index):  # Keep the row sorted.
                existing_cut = cuts[pair, slot]
                cuts[pair, slot], cut = min(cut, existing_cut), max(cut, existing_cut)
            cuts[pair, cut_index] = cut
