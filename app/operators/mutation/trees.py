"""Mutations of trees."""

import math
from functools import partial
from typing import ClassVar, Literal, Self

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices, Plan, copy_genes
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.random import (
    RngState,
    Seeds,
    draw_integer,
    draw_normal,
    draw_seeds,
    draw_uniform,
    draw_uniforms,
)
from app.jit.decorators import inlined, kernel
from app.operators.gene_sources import NEW
from app.operators.mutation.base import ChildMutation
from app.operators.mutation.tree_plan import (
    HOIST,
    INSERT,
    KEEP,
    POINT,
    SUBTREE,
    check_against_trees,
    parse_grafts,
)
from app.operators.plan import PlanField
from app.operators.subtree_replacement import NO_NODE, replace_subtree, splice_positions
from app.representations.tree import (
    PADDING,
    Primitives,
    Trees,
    count_nodes,
    find_subtree_end,
    generate_random_tree,
    sample_leaf,
)
from app.representations.tree_constants import (
    CONSTANT_OFFSET,
    CONSTANT_SCALE,
    FIRST_CONSTANT,
    GENES_PER_DECADE,
    LAST_CONSTANT,
)

MAX_SUBTREE_NODES, _MAX_SUBTREE_DEPTH = 31, 3  # Limits for a generated subtree.
_DEFAULT_INSERTIONS = 0.5  # Where constants are in floating point: insertion adds those that tuning needs.


class TreeMutation(ChildMutation):
    """The plan holds each child's action in `actions`, its target in `nodes`, and the replacement.

    The replacement is a new subtree or a single new node in `grafts`, or the subtree at the node `hoisted`.
    An insertion replaces the target with the graft, and then the graft's node `hoisted` with the target.
    """

    genome_types = (Trees,)
    actions: ClassVar[tuple[int, ...]]  # A mutant gets one of these at random.

    def sample_plan_at_rates(self, genome: Genome, rates: Floats, rng: RngState) -> Plan:
        """Sample an action and a seed per child at `rates`. `apply_plan` derives the nodes once the trees are known."""
        actions = self.choose_actions(draw_uniforms(rng, len(rates)))
        actions[draw_uniforms(rng, len(rates)) >= rates] = KEEP
        return {"actions": actions, "seeds": draw_seeds(rng, len(rates))}

    def choose_actions(self, quantiles: Floats) -> Indices:
        """Return the action at each of `quantiles`, which are from 0 to 1."""
        return np.array(self.actions)[(quantiles * len(self.actions)).astype(np.int64)]

    def list_allowed_actions(self) -> tuple[int, ...]:
        return self.actions

    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        assert isinstance(genome, Trees)
        if "seeds" in plan:
            chosen = _sample_mutation_nodes(children, plan["actions"], plan.pop("seeds"), genome.primitives)
            plan["nodes"], plan["hoisted"], plan["grafts"] = chosen
        else:
            check_against_trees(plan, genome, children)
        choices = plan["actions"], plan["nodes"], plan["hoisted"], plan["grafts"]
        _mutate_trees(children, *choices, genome.primitives.arities, genome.depth)

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        assert isinstance(genome, Trees)
        declare_node = partial(
            PlanField, axis="offspring", low=NO_NODE, high=genome.length - 1, content="index", default=NO_NODE
        )
        has_choice, has_grafts = len(set(self.actions)) > 1, self.actions != (HOIST,)
        allowed_actions = self.list_allowed_actions()
        return [
            declare_node("nodes", label="node"),
            PlanField(
                "actions",
                "offspring",
                high=max(HOIST, *allowed_actions),
                default=lambda plan: np.where(plan["nodes"] == NO_NODE, KEEP, self.actions[0]),
                label=f"action (1 subtree, 2 point, 3 hoist{', 4 insert' * (INSERT in allowed_actions)})"
                * has_choice,
            ),
            declare_node("hoisted", label=("node to hoist" + " or 0" * has_choice) * (HOIST in self.actions)),
            PlanField(
                "grafts",
                "offspring",
                np.int32,
                content="nodes",
                default=PADDING,
                label="new nodes in prefix order" * has_grafts,
                parse=partial(parse_grafts, genome, allowed_actions),
            ),
        ]

    def trace_positions(self, plan: Plan, row: int, genome: Genome, old: Genes, new: Genes) -> Indices:
        assert isinstance(genome, Trees)
        action, node, root = (int(plan[name][row]) for name in ("actions", "nodes", "hoisted"))
        if action == KEEP or np.array_equal(old, new):
            return np.arange(len(new))
        tree = genome.to_json(old)
        end = node + 1 if action == POINT else genome.find_subtree_end(tree, node)
        if action == HOIST:
            return splice_positions(old, node, end, range(root, genome.find_subtree_end(tree, root)))
        inserted = [NEW] * len(genome.to_json(plan["grafts"][row]))
        if action == INSERT:
            inserted[root : genome.find_subtree_end(genome.to_json(plan["grafts"][row]), root)] = range(
                node, end
            )
        return splice_positions(old, node, end, inserted)


class SubtreeMutation(TreeMutation):
    title = "Subtree"
    help_text = "A subtree is replaced by a new random one, unless the tree would be too large or too deep."
    kind: Literal["subtree"] = "subtree"
    actions = (SUBTREE,)


class PointMutation(TreeMutation):
    title = "Point"
    help_text = "One node becomes another that takes as many arguments. A constant is more often nudged than replaced."
    kind: Literal["point"] = "point"
    actions = (POINT,)


class Hoist(TreeMutation):
    title = "Hoist"
    help_text = "A subtree is replaced by one of its own subtrees, so the tree can only shrink."
    kind: Literal["hoist"] = "hoist"
    actions = (HOIST,)


class MixedTreeMutation(TreeMutation):
    title = "Subtree, point or hoist"
    help_text = "Apart from any insertions, two mutations in five replace a subtree, two change one node, and one hoists."
    kind: Literal["tree_mix"] = "tree_mix"
    actions = (SUBTREE, SUBTREE, POINT, POINT, HOIST)
    insertions: float | None = define_setting(
        None,
        "Insertions",
        "This fraction of the mutations instead puts a new function above a subtree: a becomes a * b.",
        ge=0,
        le=1,
    )

    def resolve_defaults(self, genome: Genome) -> Self:
        assert isinstance(genome, Trees)
        default = _DEFAULT_INSERTIONS if genome.is_floating else 0.0
        resolved = super().resolve_defaults(genome)
        return resolved.model_copy(update={"insertions": default} if self.insertions is None else {})

    def choose_actions(self, quantiles: Floats) -> Indices:
        other_fraction = 1 - (self.insertions or 0.0)
        actions, is_other = np.full(len(quantiles), INSERT), quantiles < other_fraction
        actions[is_other] = super().choose_actions(quantiles[is_other] / other_fraction)
        return actions

    def list_allowed_actions(self) -> tuple[int, ...]:
        return (*self.actions, INSERT) if self.insertions else self.actions


@inlined
def _sample_replacement_node(gene: int, primitives: Primitives, rng: RngState) -> int:
    arities = primitives.arities
    if gene >= FIRST_CONSTANT and draw_uniform(rng) < 0.75:
        # The step scale is log-uniform from 0.001 to 1 times the constant, for both coarse and fine search.
        magnitude = max(abs(gene - CONSTANT_OFFSET), CONSTANT_SCALE / 10)
        scale = GENES_PER_DECADE / 3 if primitives.is_floating else magnitude
        step = draw_normal(rng) * scale * 10 ** (-3 * draw_uniform(rng))
        resolution = 10.0 ** math.floor(math.log10(abs(step) + 1))  # Rounding to it finds 0.04, not 0.0401.
        perturbed = CONSTANT_OFFSET + round((gene - CONSTANT_OFFSET + step) / resolution) * resolution
        return int(min(max(perturbed, FIRST_CONSTANT), LAST_CONSTANT))
    if gene >= FIRST_CONSTANT or arities[gene] == 0:
        leaf = gene
        for _ in range(20):  # There may be no other leaf.
            if leaf == gene:
                leaf = sample_leaf(primitives, rng)
        return leaf
    chosen, candidate_count = gene, 0
    for function in primitives.functions:
        if function != gene and arities[function] == arities[gene]:
            candidate_count += 1
            chosen = function if draw_integer(rng, candidate_count) == 0 else chosen
    return chosen


@kernel
def _sample_mutation_nodes(
    children: Genomes, actions: Indices, seeds: Seeds, primitives: Primitives
) -> tuple[Indices, Indices, Genomes]:
    nodes, hoisted = np.full(len(children), NO_NODE), np.full(len(children), NO_NODE)
    grafts = np.full((len(children), min(MAX_SUBTREE_NODES, children.shape[1])), PADDING, np.int32)
    rng = np.empty(1, np.uint64)
    for child in range(len(children)):
        if actions[child] == KEEP:
            continue
        rng[0] = seeds[child]
        node = nodes[child] = draw_integer(rng, count_nodes(children, child))
        if actions[child] == SUBTREE:
            generate_random_tree(
                grafts, child, 1 + draw_integer(rng, _MAX_SUBTREE_DEPTH), np.bool_(False), primitives, rng
            )
        elif actions[child] == POINT:
            grafts[child, 0] = _sample_replacement_node(children[child, node], primitives, rng)
        elif actions[child] == INSERT:
            generate_random_tree(grafts, child, int(np.int64(1)), np.bool_(True), primitives, rng)
            argument_count = count_nodes(grafts, child) - 1
            hoisted[child] = min(1 + draw_integer(rng, max(argument_count, 1)), argument_count)
        else:
            while node and find_subtree_end(children, child, node, primitives.arities) == node + 1:
                # Resample, as a leaf has no subtree to hoist.
                node = nodes[child] = draw_integer(rng, count_nodes(children, child))
            descendant_count = find_subtree_end(children, child, node, primitives.arities) - node - 1
            hoisted[child] = node + min(1 + draw_integer(rng, descendant_count), descendant_count)
    return nodes, hoisted, grafts


@kernel
def _mutate_trees(
    children: Genomes, actions: Indices, nodes: Indices, hoisted: Indices, grafts: Genomes,
    arities: Indices, depth: int,
) -> None:  # fmt: skip
    mutant, depth_stack = (
        np.empty((1, children.shape[1]), np.int32),
        np.empty(children.shape[1] + 1, np.int64),
    )
    extended_graft = np.empty(mutant.shape, np.int32)
    for child in range(len(children)):
        if actions[child] == POINT:
            children[child, nodes[child]] = grafts[child, 0]
        elif actions[child] != KEEP:
            donors, root = (children, hoisted[child]) if actions[child] == HOIST else (grafts, 0)
            donor_row = child
            if actions[child] == INSERT:
                donors, donor_row = extended_graft, 0
                if not replace_subtree(
                    donors,
                    0,
                    grafts,
                    child,
                    hoisted[child],
                    children,
                    child,
                    nodes[child],
                    arities,
                    depth,
                    depth_stack,
                ):
                    continue
            if replace_subtree(
                mutant, 0, children, child, nodes[child], donors, donor_row, root, arities, depth, depth_stack
            ):
                copy_genes(children, child, mutant, 0, 0, children.shape[1])
