"""Evaluation of a program on unseen mazes, to measure generalisation."""

from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from app.core.arrays import Genes
from app.core.component import ConfigModel, define_setting
from app.core.errors import FieldValidationError
from app.core.problem import Json
from app.problems.maze.generate import generate_maze
from app.problems.maze.layout import Layout
from app.problems.maze_rules.programs import CELL, HEADING, ActionLog, MazeSet, simulate_programs
from app.representations.move_sequence import STAY

ACTIONS_PER_CELL, MAX_ACTIONS = 10, 20_000
MAX_CELLS = 100_000  # Total over one training set or test set.

_TEST_SEED_OFFSET = 2**54  # Greater than any training seed.


def compute_action_limit(layouts: list[Layout]) -> int:
    """Return an action limit that allows traversing each of `layouts` both ways, including turns."""
    return min(ACTIONS_PER_CELL * max(layout.open_cell_count for layout in layouts), MAX_ACTIONS)


def extract_moves(log: ActionLog, start: int) -> Genes:
    """Convert each action in `log` to a move: its heading if the cell changed, else `STAY`."""
    return np.where(np.diff(log[:, CELL], prepend=start) != 0, log[:, HEADING], STAY).astype(np.uint8)


class MazeTestSet(ConfigModel):
    help_text = "New mazes, whose numbers no run can train on."
    mazes: int = define_setting(20, "Mazes", "How many to try.", ge=1, le=1000)
    style: Literal["winding", "loops", "rooms"] = define_setting("winding", "Style", "The kind of maze.")
    rows: int = define_setting(7, "Rows", "Each maze's height.", ge=3, le=44, unit="cells")
    columns: int = define_setting(11, "Columns", "Each maze's width.", ge=3, le=44, unit="cells")
    seed: int = define_setting(0, "Seed", "Each number gives other mazes.", ge=0, lt=2**53)

    @cached_property
    def layouts(self) -> list[Layout]:
        first_seed = _TEST_SEED_OFFSET + 1000 * self.seed
        return [
            generate_maze(self.style, self.rows, self.columns, first_seed + index)
            for index in range(self.mazes)
        ]

    @cached_property
    def maze_set(self) -> MazeSet:
        return MazeSet.from_layouts(self.layouts, compute_action_limit(self.layouts))

    def evaluate_program(self, program: Genes) -> Json:
        """Return the number of mazes that `program` solves, and each attempt. `route` has a digit per move."""
        (actions,), (remaining_distances,), (logs,) = simulate_programs(
            program[None], self.maze_set, record_log=True
        )
        attempts = []
        for action_count, remaining_distance, log, start in zip(
            actions, remaining_distances, logs, self.maze_set.starts, strict=True
        ):
            route = "".join(
                str(move) for move in extract_moves(log[:action_count], start).tolist() if move != STAY
            )
            attempts.append(
                {"reached": bool(remaining_distance == 0), "actions": int(action_count), "route": route}
            )
        return {"mazes": self.mazes, "solved": int((remaining_distances == 0).sum()), "marches": attempts}

    @model_validator(mode="after")
    def _check_total_cells(self) -> Self:
        check_cell_count(self.mazes, self.rows, self.columns)
        return self


def check_cell_count(maze_count: int, rows: int, columns: int) -> None:
    if maze_count > 1 and maze_count * rows * columns > MAX_CELLS:
        max_mazes = max(MAX_CELLS // (rows * columns), 1)
        raise FieldValidationError(
            "mazes",
            f"mazes must be at most {max_mazes:,} at {rows}×{columns} ({MAX_CELLS:,} cells in total), got {maze_count:,}",
        )


DEFAULT_TEST_SET = MazeTestSet()  # Shared by all runs, so that their results are comparable.
