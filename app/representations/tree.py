"""The genome of genetic programming: a tree, stored as its nodes in prefix order and padded to a row.

A gene is the number of a primitive, or a constant. JSON has the primitive's name, or the constant's value.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.genomes import Genome
from app.core.random import RngState, draw_integer, draw_uniform
from app.jit.decorators import inlined, kernel
from app.representations.tree_constants import (
    FIRST_CONSTANT,
    LAST_CONSTANT,
    MAX_CONSTANT,
    MAX_EXPONENT,
    decode_constant,
    encode_constant,
)

PADDING = -1


class Primitives(NamedTuple):
    """The primitive set of a `Trees` genome, as arrays for kernels."""

    arities: Indices
    functions: Indices
    terminals: Indices
    constants: Indices
    constant_weight: int  # 0 if there are no constants.
    is_floating: bool


@dataclass(frozen=True)
class Trees(Genome):
    """At most `length` nodes and `depth` edges from the root to a leaf. Primitive i takes `arities[i]` arguments."""

    names: tuple[str, ...]
    arities: tuple[int, ...]
    depth: int = 17
    initial_depths: tuple[int, int] = (2, 6)  # The depth range of the initial population.
    constants: tuple[float, ...] = ()  # The values for new constant leaves. If empty, constants are invalid.
    primitive_weights: tuple[int, ...] = ()  # Each primitive's sampling weight, 1 by default.
    constant_weight: int = 1  # The sampling weight of all constants together.
    is_floating: bool = False  # Whether constants are in floating point, rather than fixed point.

    kind: ClassVar[str] = "tree"
    dtype: ClassVar[type] = np.int32
    default_crossover: ClassVar[str] = "subtree"
    default_mutation: ClassVar[str] = "subtree"

    @cached_property
    def primitives(self) -> Primitives:
        arities = np.array(self.arities, np.int64)
        constants = np.array([self._encode_gene(constant) for constant in self.constants], np.int64)
        weighted_indices = np.repeat(np.arange(len(arities)), self.primitive_weights or 1)
        return Primitives(
            arities,
            weighted_indices[arities[weighted_indices] > 0],
            weighted_indices[arities[weighted_indices] == 0],
            constants,
            self.constant_weight if self.constants else 0,
            self.is_floating,
        )

    def sample_genomes(self, count: int, rng: RngState) -> Genomes:
        """Return `count` trees by ramped half-and-half: for each depth, one "full" and one "grow" tree."""
        min_depth, max_depth = (min(depth, self.depth) for depth in self.initial_depths)
        return _generate_ramped_trees(count, self.length, min_depth, max_depth, self.primitives, rng)

    def get_validation_error(self, genes: Sequence[Any]) -> str | None:
        if len(genes) > self.length:
            return f"expected at most {self.length:,} nodes, got {len(genes):,}"
        pending_depths = [0]  # The depth of each argument that is still open.
        for position, gene in enumerate(genes):
            if error := self.get_node_error(gene):
                return f"a node {error}"
            if not pending_depths:
                return f"the tree is complete after {position} nodes, and more follow"
            if (depth := pending_depths.pop()) > self.depth:
                return f"it is deeper than the limit of {self.depth}"
            pending_depths += [depth + 1] * self.get_arity(gene)
        return (
            f"it ends with {len(pending_depths)} argument{'s' * (len(pending_depths) > 1)} missing"
            if pending_depths
            else None
        )

    def get_node_error(self, gene: Any) -> str | None:
        """Return why `gene` is neither a primitive's name nor a valid constant, or None."""
        if gene in self.names:
            return None
        if not isinstance(gene, int | float) or not self.constants:
            choices = " ".join(self.names) + (", or a number" if self.constants else "")
            return f"is '{str(gene)[:20]}', and must be one of {choices}"
        # Beyond 1e±22 a power of ten is inexact, so decoding can be off in the last bit.
        if abs(gene) < math.inf and math.isclose(self.round_constant(gene), gene, rel_tol=1e-15):
            return None
        if self.is_floating:
            return f"is {gene}, and a constant has at most 7 significant digits and an exponent within ±{MAX_EXPONENT}"
        return f"is {gene}, and a constant has at most 4 decimals and lies within ±{MAX_CONSTANT:,}"

    def round_constant(self, value: float) -> float:
        """Return the number nearest to `value` that a gene can hold."""
        return decode_constant(encode_constant(value, self.is_floating), self.is_floating)

    def get_arity(self, gene: Any) -> int:
        """Return the arity of `gene`, given in its JSON form."""
        return self.arities[self.names.index(gene)] if isinstance(gene, str) else 0

    def find_subtree_end(self, tree: Sequence[Any], node: int) -> int:
        """Return the index after the subtree at `node` in `tree`, given in its JSON form."""
        return int(_find_subtree_end(self.from_json([tree]), int(node), self.primitives.arities))

    def get_input_error(self, genes: Sequence[Any]) -> str | None:
        return self.get_validation_error(genes)

    def compute_distances(self, genomes: Genomes, pairs: Indices) -> Floats:
        return _compute_tree_distances(genomes, pairs, self.primitives.arities)

    def build_scene_data(self) -> dict[str, Any]:
        return super().build_scene_data() | {"arities": dict(zip(self.names, self.arities, strict=True))}

    def to_json(self, genes: Genes) -> list[Any]:
        used = np.flatnonzero(genes != PADDING)
        return [self._decode_gene(gene) for gene in genes[: used[-1] + 1 if len(used) else 0].tolist()]

    def from_json(self, rows: Sequence[Sequence[Any]]) -> Genomes:
        genomes: Genomes = np.full((len(rows), self.length), PADDING, self.dtype)
        for row, genes in zip(genomes, rows, strict=True):
            row[: len(genes)] = [self._encode_gene(gene) for gene in genes]
        return genomes

    def _encode_gene(self, token: str | float) -> int:
        return self.names.index(token) if isinstance(token, str) else encode_constant(token, self.is_floating)

    def _decode_gene(self, gene: int) -> str | float:
        if gene < FIRST_CONSTANT:
            # An imported file may hold an out-of-range gene.
            return self.names[gene] if 0 <= gene < len(self.names) else "?"
        value = decode_constant(min(gene, LAST_CONSTANT), self.is_floating)
        return int(value) if value.is_integer() and abs(value) <= MAX_CONSTANT else value


class FormulaTrees(Trees):
    """Trees of arithmetic functions. A problem with this genome is a `ConstantTuner`."""


@inlined
def get_gene_arity(gene: int, arities: Indices) -> int:
    return int(arities[gene]) if gene < FIRST_CONSTANT else 0


@inlined
def find_subtree_end(trees: Genomes, row: int, node: int, arities: Indices) -> int:
    """Return the index after the subtree at `node` in `trees[row]`, where no argument remains pending."""
    pending_count = 1
    while pending_count:
        pending_count += get_gene_arity(trees[row, node], arities) - 1
        node += 1
    return node


@inlined
def count_nodes(trees: Genomes, row: int) -> int:
    size = 0
    for position in range(trees.shape[1]):  # Counting the whole row at once is faster than stopping early.
        size += trees[np.uint64(row), position] != PADDING
    return size


@inlined
def sample_leaf(primitives: Primitives, rng: RngState) -> int:
    """Draw a leaf from `primitives`. The constants share one weight, like Koza's ephemeral constant."""
    terminals, constants = primitives.terminals, primitives.constants
    choice = draw_integer(rng, len(terminals) + primitives.constant_weight)
    return int(terminals[choice] if choice < len(terminals) else constants[draw_integer(rng, len(constants))])


@kernel
def generate_random_tree(
    trees: Genomes, row: int, depth: int, full: bool | np.bool_, primitives: Primitives, rng: RngState
) -> None:
    """Write a random tree of at most `depth` into the empty `trees[row]`, using leaves where it would overflow."""
    functions, capacity = primitives.functions, trees.shape[1]
    leaf_count = len(primitives.terminals) + primitives.constant_weight
    pending_depths = np.zeros(capacity + 1, np.int64)  # The depth of each argument that is still open.
    pending_count, size = 1, 0
    while pending_count:
        pending_count -= 1
        level, gene = pending_depths[pending_count], sample_leaf(primitives, rng)
        if (
            level < depth
            and len(functions)
            and (full or draw_uniform(rng) * (len(functions) + leaf_count) >= leaf_count)
        ):
            function = functions[draw_integer(rng, len(functions))]
            if size + 1 + pending_count + primitives.arities[function] <= capacity:
                gene = function
        trees[row, size] = gene
        size += 1
        for _ in range(get_gene_arity(gene, primitives.arities)):
            pending_depths[pending_count] = level + 1
            pending_count += 1


@kernel
def _find_subtree_end(trees: Genomes, node: int, arities: Indices) -> int:
    return find_subtree_end(trees, 0, node, arities)


@kernel
def _generate_ramped_trees(
    count: int, length: int, min_depth: int, max_depth: int, primitives: Primitives, rng: RngState
) -> Genomes:
    trees = np.full((count, length), PADDING, np.int32)
    for row in range(count):
        depth = min_depth + row // 2 % (max_depth - min_depth + 1)
        generate_random_tree(trees, row, depth, row % 2 == 0, primitives, rng)
        while depth and len(primitives.functions) and length > 1 + primitives.arities.max():
            if trees[row, 1] != PADDING:  # Resample trees that are a single leaf.
                break
            generate_random_tree(trees, row, depth, row % 2 == 0, primitives, rng)
    return trees


@kernel
def _compute_tree_distances(trees: Genomes, pairs: Indices, arities: Indices) -> Floats:
    """Return the fraction of unmatched nodes when each of `pairs` of `trees` is aligned at the root."""
    distances = np.empty(len(pairs))
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        size, first_index, second_index, equal_count = count_nodes(trees, first), 0, 0, 0
        while first_index < size:
            first_gene, second_gene = trees[first, first_index], trees[second, second_index]
            equal_count += first_gene == second_gene
            if get_gene_arity(first_gene, arities) == get_gene_arity(second_gene, arities):
                first_index, second_index = first_index + 1, second_index + 1
            else:
                first_index, second_index = (
                    find_subtree_end(trees, first, first_index, arities),
                    find_subtree_end(trees, second, second_index, arities),
                )
        distances[pair] = 1 - 2 * equal_count / (size + second_index)
    return distances
