"""Crossover of trees."""

from typing import Literal

import numpy as np

from app.core.arrays import BoolArray, Floats, Genes, Genomes, Indices, Plan, copy_genes
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.random import RngState, draw_bernoulli, draw_uniforms
from app.jit.decorators import kernel
from app.operators.crossover.base import Recombination
from app.operators.gene_sources import NEW
from app.operators.plan import PlanField
from app.operators.subtree_replacement import check_nodes, replace_subtree, select_node, splice_positions
from app.representations.tree import Trees


class SubtreeCrossover(Recombination):
    title = "Subtree"
    help_text = "The parents exchange one subtree each. A child that would be too large or too deep copies its parent."
    kind: Literal["subtree"] = "subtree"
    genome_types = (Trees,)
    inheritance = "subtrees"

    functions: float = define_setting(
        0.9,
        "Cuts at functions",
        "Half a tree is leaves, so cutting anywhere would mostly exchange single leaves.",
        ge=0,
        le=1,
        unit="of the cuts",
    )

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        """Sample each cut as a quantile from 0 to 1, which `apply_plan` converts to `roots` once the trees are
        known.
        """
        return {
            "crossed": draw_bernoulli(rng, pair_count, self.rate),
            "places": draw_uniforms(rng, 2 * pair_count),
        }

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        assert isinstance(genome, Trees)
        arities = genome.primitives.arities
        if "places" in plan:
            plan["roots"] = _select_nodes(genomes, parents, plan.pop("places"), self.functions, arities)
        else:
            for side in (0, 1):
                check_nodes(f"plan.roots.{{}}.{side}", plan["roots"][:, side], genomes[parents[side::2]])
        return _swap_subtrees(genomes, parents, plan["crossed"], plan["roots"], arities, genome.depth)

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        roots = PlanField(
            "roots", "pair", high=genome.length - 1, width=2, content="index", label="two nodes"
        )
        return [*super().declare_plan(genome), roots]

    def trace_donors(self, plan: Plan, genome: Genome, parents: Genomes, index: int, child: Genes) -> Indices:
        is_grafted, positions = _trace_graft(plan, genome, parents, index)
        return np.where(positions == NEW, NEW, np.where(is_grafted, index ^ 1, index))

    def trace_donor_positions(self, plan: Plan, genome: Genome, parents: Genomes, index: int) -> Indices:
        return _trace_graft(plan, genome, parents, index)[1]


def _trace_graft(plan: Plan, genome: Genome, parents: Genomes, index: int) -> tuple[BoolArray, Indices]:
    """For each gene of child `index`, return whether the mate supplied it, and its position in its donor."""
    assert isinstance(genome, Trees)
    positions, (own_parent, mate) = np.arange(genome.length), map(genome.to_json, parents)
    node, root = (int(plan["roots"][index // 2, side]) for side in (index % 2, 1 - index % 2))
    end, inserted = (
        genome.find_subtree_end(own_parent, node),
        range(root, genome.find_subtree_end(mate, root)),
    )
    if genome.get_validation_error([*own_parent[:node], *mate[root : inserted.stop], *own_parent[end:]]):
        return positions < 0, positions
    is_grafted = (node <= positions) & (positions < node + len(inserted))
    return is_grafted, splice_positions(parents[0], node, end, inserted)


@kernel
def _select_nodes(
    trees: Genomes, parents: Indices, quantiles: Floats, function_probability: float, arities: Indices
) -> Indices:
    nodes = np.empty((len(parents) // 2, 2), np.int64)
    for index in range(len(parents)):
        nodes[index // 2, index % 2] = select_node(
            trees, parents[index], quantiles[index], function_probability, arities
        )
    return nodes


@kernel
def _swap_subtrees(
    trees: Genomes, parents: Indices, crossed: BoolArray, nodes: Indices, arities: Indices, depth: int
) -> Genomes:
    children = np.empty((len(parents), trees.shape[1]), trees.dtype)
    depth_stack = np.empty(trees.shape[1] + 1, np.int64)
    for child in range(len(parents)):
        own_parent, other, pair, side = parents[child], parents[child ^ 1], child // 2, child % 2
        node, root = nodes[pair, side], nodes[pair, 1 - side]
        if not (
            crossed[pair]
            and replace_subtree(
                children, child, trees, own_parent, node, trees, other, root, arities, depth, depth_stack
            )
        ):
            copy_genes(children, child, trees, own_parent, 0, trees.shape[1])
    return children
