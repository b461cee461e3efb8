"""Cut and splice, and allele mutation. Each samples a plan, then applies it."""

import numpy as np

from app.core.arrays import BoolArray, Indices, Plan
from app.core.genomes import Bits
from app.core.random import RngState, draw_bernoulli, draw_uniforms
from app.jit.decorators import kernel
from app.operators.mutation.genes import BitFlip
from app.representations.messy_chromosome import EMPTY, Chromosomes, count_genes

UNCUT = 0


def sample_splice_plan(parents: Chromosomes, cut_rate: float, splice_rate: float, rng: RngState) -> Plan:
    """Return `crossed` flags, true with probability `splice_rate`, and the `cuts` of `parents`.

    A cut is the index of the gene after it, or `UNCUT`. The cut probability is `cut_rate` times the number of gaps
    between genes, so short blocks are rarely cut.
    """
    gaps = count_genes(parents) - 1
    positions = 1 + (draw_uniforms(rng, len(gaps)) * gaps).astype(np.int64)
    cuts = np.where(draw_uniforms(rng, len(gaps)) < cut_rate * gaps, positions, UNCUT)
    return {"crossed": draw_bernoulli(rng, len(gaps) // 2, splice_rate), "cuts": cuts.reshape(-1, 2)}


def apply_cut_and_splice(plan: Plan, parents: Chromosomes, max_length: int) -> Chromosomes:
    """Return each parent's head joined to its mate's tail, truncated to `max_length`. An uncut parent is used whole."""
    children = np.full((len(parents), min(2 * parents.shape[1], max_length)), EMPTY, np.int16)
    _splice_chromosomes(parents, count_genes(parents), plan["crossed"], plan["cuts"].ravel(), children)
    return children[:, : count_genes(children).max()].copy()


def sample_flip_plan(children: Chromosomes, rate: float, rng: RngState) -> Plan:
    """Return a plan whose `sites` has a (child, index) row for each gene that flips, with probability `rate`."""
    sites = BitFlip(per_gene=rate).sample_sites(Bits(children.shape[1]), len(children), rng)
    return {"sites": sites[children[sites[:, 0], sites[:, 1]] != EMPTY]}


def apply_flips(plan: Plan, children: Chromosomes) -> Chromosomes:
    mutants = children.copy()
    mutants[plan["sites"][:, 0], plan["sites"][:, 1]] ^= 1
    return mutants


@kernel
def _splice_chromosomes(
    parents: Chromosomes, sizes: Indices, crossed: BoolArray, cuts: Indices, children: Chromosomes
) -> None:
    for own_parent in range(len(parents)):
        mate = own_parent ^ 1
        head = (
            cuts[own_parent] if crossed[own_parent // 2] and cuts[own_parent] != UNCUT else sizes[own_parent]
        )
        tail = sizes[mate] - cuts[mate] if crossed[own_parent // 2] else 0
        for position in range(min(head + tail, children.shape[1])):
            children[own_parent, position] = (
                parents[own_parent, position]
                if position < head
                else parents[mate, cuts[mate] + position - head]
            )
