"""The interpreter for maze programs. A program is stateless and senses only adjacent walls."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Genomes, Indices
from app.jit.decorators import inlined, kernel
from app.problems.maze.layout import Layout
from app.problems.maze.shortest_path import compute_goal_distances
from app.representations.move_sequence import TransitionTable
from app.representations.tree import Trees, count_nodes, find_subtree_end

ARITIES = {"step": 0, "left": 0, "right": 0, "then": 2, "wall_ahead": 2, "wall_left": 2, "wall_right": 2}
STEP, LEFT, RIGHT, THEN, WALL_AHEAD, WALL_LEFT, WALL_RIGHT = range(len(ARITIES))
MAX_NODES = 127  # A full binary tree of the maximum depth.
INITIAL_HEADING = 1  # East.
NODE, CELL, HEADING = range(3)  # Log columns: the executed leaf, and the resulting cell and heading.

type ActionLog = NDArray[np.int32]

_ARITY_ARRAY = np.array(list(ARITIES.values()))
_END_OF_PROGRAM = -1


def create_program_genome(max_nodes: int) -> Trees:
    return Trees(max_nodes, tuple(ARITIES), tuple(ARITIES.values()), depth=6, initial_depths=(1, 3))


class MazeSet(NamedTuple):
    """Several mazes, concatenated into one cell index space."""

    neighbors: TransitionTable
    distances: Indices  # Shortest distances to the goal. Used for scoring only; programs cannot read them.
    starts: Indices
    max_actions: int  # Per maze.

    @staticmethod
    def from_layouts(layouts: Sequence[Layout], max_actions: int) -> MazeSet:
        offsets = np.cumsum([0, *(layout.open_cells.size for layout in layouts[:-1])])
        mazes = list(zip(layouts, offsets.tolist(), strict=True))
        return MazeSet(
            np.concatenate([layout.neighbors + offset for layout, offset in mazes]),
            np.concatenate([compute_goal_distances(layout) for layout in layouts]),
            np.array([layout.to_cell_index(layout.start) + offset for layout, offset in mazes]),
            max_actions,
        )


class SimulationResults(NamedTuple):
    """Arrays with one row per program and one column per maze."""

    action_counts: Indices
    remaining_distances: Indices  # The minimum distance to the goal along the path: 0 if solved.
    logs: ActionLog  # One row per action if `record_log` is set.


def simulate_programs(trees: Genomes, maze_set: MazeSet, record_log: bool = False) -> SimulationResults:
    shape = len(trees), len(maze_set.starts)
    logs = np.zeros((*shape, maze_set.max_actions if record_log else 0, 3), np.int32)
    results = SimulationResults(np.empty(shape, np.int64), np.empty(shape, np.int64), logs)
    _run_programs(trees, _ARITY_ARRAY, *maze_set, *results)
    return results


@kernel
def _run_programs(
    trees: Genomes,
    arities: Indices,
    neighbors: TransitionTable,
    distances: Indices,
    starts: Indices,
    max_actions: int,
    action_counts: Indices,
    remaining_distances: Indices,
    logs: ActionLog,
) -> None:
    """Run each of `trees` repeatedly until it reaches the goal, reaches `max_actions` or enters a cycle."""
    second_branches, successors = np.empty(trees.shape[1], np.int64), np.empty(trees.shape[1], np.int64)
    visited_by = np.full((len(neighbors), 4), -1, np.int32)
    for row in range(len(trees)):
        _link_nodes(trees, row, arities, second_branches, successors)
        for maze in range(len(starts)):
            cell, heading, node = starts[maze], INITIAL_HEADING, _END_OF_PROGRAM
            action_count, min_distance = 0, distances[cell]
            while min_distance != 0 and action_count < max_actions:
                if node == _END_OF_PROGRAM:
                    if visited_by[cell, heading] == row:  # A stateless program would now loop forever.
                        break
                    visited_by[cell, heading], node = row, 0
                gene = trees[row, node]
                if gene >= THEN:
                    side = (heading + (gene == WALL_RIGHT) - (gene == WALL_LEFT)) & 3
                    node = (
                        node + 1 if gene == THEN or neighbors[cell, side] == cell else second_branches[node]
                    )
                    continue
                if gene == STEP:
                    cell = np.int64(neighbors[cell, heading])
                    min_distance = min(min_distance, distances[cell])
                heading = (heading + (gene == RIGHT) - (gene == LEFT)) & 3
                if logs.shape[2]:
                    log = logs[row, maze, action_count]
                    log[NODE], log[CELL], log[HEADING] = node, cell, heading
                action_count, node = action_count + 1, successors[node]
            action_counts[row, maze], remaining_distances[row, maze] = action_count, min_distance


@inlined
def _link_nodes(
    trees: Genomes, row: int, arities: Indices, second_branches: Indices, successors: Indices
) -> None:
    """Fill `second_branches` and `successors` (the node that runs after each subtree) for `trees[row]`."""
    successors[0] = _END_OF_PROGRAM
    for node in range(count_nodes(trees, row)):
        if trees[row, node] >= THEN:
            second_branch = second_branches[node] = find_subtree_end(trees, row, node + 1, arities)
            successors[node + 1] = second_branch if trees[row, node] == THEN else successors[node]
            successors[second_branch] = successors[node]
