"""Breadth-first search, for the route overlay, the feasibility check and the walking-distance fitness."""

from functools import lru_cache

import numpy as np

from app.core.arrays import BoolArray, Indices
from app.problems.maze.layout import Layout

UNREACHABLE = -1


@lru_cache(maxsize=4)
def compute_goal_distances(layout: Layout) -> Indices:
    """Return each cell's shortest distance to a goal of `layout`, or `UNREACHABLE`."""
    neighbors = layout.neighbors.data  # Indexing a memoryview is faster than indexing an array.
    queue = [layout.to_cell_index(goal) for goal in layout.goals]
    distances = [UNREACHABLE] * len(neighbors)
    for cell in queue:
        distances[cell] = 0
    for cell in queue:  # The queue grows as cells are found.
        for move in range(4):
            if distances[neighbor := neighbors[cell, move]] == UNREACHABLE:
                distances[neighbor] = distances[cell] + 1
                queue.append(neighbor)
    return np.array(distances)


def find_reachable_cells(layout: Layout) -> BoolArray:
    """Return the mask of cells in `layout` from which a goal is reachable."""
    return np.asarray(compute_goal_distances(layout).reshape(layout.open_cells.shape) != UNREACHABLE)


@lru_cache(maxsize=4)
def find_shortest_path(layout: Layout) -> list[int] | None:
    """Return the moves of a shortest path through `layout`, or None if no goal is reachable."""
    distances, cell = compute_goal_distances(layout), layout.to_cell_index(layout.start)
    if distances[cell] == UNREACHABLE:
        return None
    moves = []
    while distances[cell]:
        moves.append(int(distances[layout.neighbors[cell]].argmin()))
        cell = layout.neighbors[cell, moves[-1]]
    return moves
