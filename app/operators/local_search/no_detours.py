"""Loop erasure for move sequences."""

from typing import Literal

import numpy as np

from app.core.arrays import Genes, Genomes, Indices, Plan
from app.core.genomes import Genome
from app.core.problem import Problem
from app.core.random import RngState
from app.jit.decorators import kernel
from app.operators.local_search.base import LocalSearch
from app.representations.move_sequence import STAY, Moves, TransitionTable, count_moves


class NoDetours(LocalSearch):
    title = "Loop erasure"
    help_text = (
        "A marcher forgets the moves that hit a wall or led it round in a circle. It still ends where it did."
    )
    kind: Literal["no_detours"] = "no_detours"
    genome_types = (Moves,)

    def sample_plan(self, count: int, rng: RngState) -> Plan:
        return {}

    def apply_plan(self, plan: Plan, problem: Problem, children: Genomes) -> int:
        assert isinstance(problem.genome, Moves)
        _erase_loops(children, problem.genome.transitions, problem.genome.start)
        return 0  # No alternative is tried.

    def trace_positions(self, plan: Plan, row: int, genome: Genome, old: Genes, new: Genes) -> Indices:
        """Return the position in `old` of each move of `new`: the last move that left the same cell."""
        assert isinstance(genome, Moves)
        last_exits = {cell: position for position, cell in enumerate(_list_cells(genome, old))}
        positions = [last_exits[cell] for cell in _list_cells(genome, new)]
        return np.array(positions + [len(new) - 1] * (len(new) - len(positions)))


def _list_cells(genome: Moves, genes: Genes) -> list[int]:
    """Return the cell in which each move of `genes` is made."""
    cells = [genome.start]
    for move in genome.to_json(genes):
        cells.append(int(genome.transitions[cells[-1], move]))
    return cells[:-1]


@kernel
def _erase_loops(children: Genomes, transitions: TransitionTable, start: int) -> None:
    path = np.full(children.shape[1] + 1, start, np.uint32)  # The cell after each move that is kept.
    # Each cell's index in `path`. An entry is valid only if `path` agrees, so the array is never cleared.
    path_indices = np.zeros(len(transitions), np.uint32)
    for child in range(len(children)):
        count, kept_count, current = count_moves(children, child), 0, np.uint32(start)
        for position in range(count):
            move = children[child, position]
            current = transitions[current, move]
            # A wall collision is a loop of one move.
            if path_indices[current] <= kept_count and path[path_indices[current]] == current:
                kept_count = int(path_indices[current])
            else:
                children[child, kept_count] = move
                kept_count += 1
                path[kept_count], path_indices[current] = current, kept_count
        children[child, kept_count:count] = STAY
