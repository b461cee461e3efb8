"""Objective values and the novelty archive for move sequences. All scores are minimised."""

import math

import numpy as np

from app.core.arrays import BoolArray, Floats, Genomes, Indices
from app.core.state import AuxiliaryState
from app.jit.decorators import kernel
from app.representations.move_sequence import TransitionTable, simulate_moves

DISTANCE_PENALTY = 10  # Penalty per cell of distance to the goal.
UNVISITED = np.iinfo(np.int32).max
_DOMINATED_PENALTY = 2.0**31  # Greater than any visit count.
# The goal's visit score when the whole population is on it. A higher value prolongs exploration.
_GOAL_VISIT_SCALE = 150

# Transitions, start cell, goal positions, column count, step bound.
MazeData = tuple[TransitionTable, int, Indices, int, int]


@kernel
def evaluate_genomes(genomes: Genomes, maze_data: MazeData) -> Floats:
    end_cells, steps = simulate_moves(genomes, maze_data[0], maze_data[1])
    return compute_values(end_cells, steps, maze_data)


@kernel
def compute_values(end_cells: Indices, steps: Indices, maze_data: MazeData) -> Floats:
    """Return `steps` for agents at a goal, else `step_bound` plus a Euclidean distance penalty."""
    _, _, goals, column_count, step_bound = maze_data
    values = np.empty(len(end_cells))
    for row in range(len(end_cells)):
        squared_distance = math.inf
        for goal in goals:
            squared_distance = min(
                squared_distance,
                (end_cells[row] // column_count - goal[0]) ** 2
                + (end_cells[row] % column_count - goal[1]) ** 2,
            )
        if squared_distance > 0:
            values[row] = step_bound + DISTANCE_PENALTY * math.sqrt(squared_distance)
        else:  # Step counts above `step_bound` map to below `step_bound + 1`, so any arrival beats any miss.
            values[row] = steps[row] if steps[row] <= step_bound else step_bound + 1 - step_bound / steps[row]
    return values


def format_value(value: float, step_bound: int) -> str:
    if value < step_bound + 1:
        steps = round(value if value <= step_bound else step_bound / (step_bound + 1 - value))
        return f"{steps:,} step{'' if steps == 1 else 's'}"
    distance = round((value - step_bound) / DISTANCE_PENALTY, 1)
    return f"{distance:,g} cell{'' if distance == 1 else 's'} short"


def copy_archive(auxiliary_state: AuxiliaryState, cell_count: int) -> AuxiliaryState:
    """Copy the archive in `auxiliary_state`, or create one: minimum steps and visit count per cell."""
    if "records" in auxiliary_state:
        return {name: auxiliary_state[name].copy() for name in ("records", "visits")}
    return {"records": np.full(cell_count, UNVISITED, np.int32), "visits": np.zeros(cell_count, np.int32)}


@kernel
def update_archive(
    end_cells: Indices, steps: Indices, arrived: BoolArray, min_steps: Indices, visit_counts: Indices
) -> Floats:
    """Update `min_steps` and `visit_counts`, and return each agent's visit count, including its own visit.

    A shorter path resets a cell's count, so a shortcut propagates to the cells beyond it. The goal's count is
    reset in every generation, so the population converges there as other counts grow.
    """
    for row in range(len(end_cells)):
        if steps[row] < min_steps[end_cells[row]] or arrived[row]:
            min_steps[end_cells[row]], visit_counts[end_cells[row]] = (
                min(steps[row], min_steps[end_cells[row]]),
                0,
            )
    visit_scores = np.empty(len(end_cells))
    for row in range(len(end_cells)):
        if steps[row] == min_steps[end_cells[row]]:
            visit_counts[end_cells[row]] += 1
            visit_scores[row] = visit_counts[end_cells[row]] * (
                _GOAL_VISIT_SCALE / len(end_cells) if arrived[row] else 1.0
            )
        else:
            visit_scores[row] = _DOMINATED_PENALTY + steps[row] - min_steps[end_cells[row]]
    return visit_scores
