"""Gene sources found by comparing genomes: the default for operators that declare none."""

import numpy as np

from app.core.arrays import Genes, Indices
from app.core.genomes import Genome
from app.representations.move_sequence import STAY, Moves
from app.representations.tour import Tour

NEW = -1  # Instead of a parent or a position: the gene was created at this stage.


def match_donors(genome: Genome, parents: Genes, index: int, child: Genes, by_edges: bool) -> Indices:
    """For each gene of `child`, return `index` if `parents[0]` has it, else the mate's index, else `NEW`.

    `parents` holds the child's own parent and the mate. With `by_edges`, gene i is the edge that leaves position i.
    """
    is_symmetric = not isinstance(genome, Tour) or genome.cities.symmetric
    in_own, in_mate = (
        match_edges(parent, child, is_symmetric) != NEW if by_edges else parent == child for parent in parents
    )
    return np.where(in_own, index, np.where(in_mate, index ^ 1, NEW))


def match_positions(genome: Genome, old: Genes, new: Genes, candidates: Indices | None = None) -> Indices:
    """For each gene of `new`, return its position in `old`, or `NEW`.

    `candidates` are the positions to compare, by default the same ones. In a tour, gene i is the edge that leaves
    position i.
    """
    if isinstance(genome, Tour) and np.bincount(old).max() == 1:  # An invalid manual tour has no edges.
        return match_edges(old, new, genome.cities.symmetric)
    positions = np.arange(len(new)) if candidates is None else candidates
    is_same = old[positions] == new
    return np.where(is_same | (new == STAY) if isinstance(genome, Moves) else is_same, positions, NEW)


def match_edges(old: Genes, new: Genes, is_symmetric: bool) -> Indices:
    """For each edge of the tour `new`, return the position at which it begins in `old`, or `NEW`."""
    starts = np.argsort(old)[new]
    ends = np.roll(starts, -1)
    is_reversed = is_symmetric & ((starts - ends) % len(old) == 1)
    return np.where((ends - starts) % len(old) == 1, starts, np.where(is_reversed, ends, NEW))
