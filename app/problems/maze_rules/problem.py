"""The maze rules problem, whose genome is a program tree: settings, evaluation and frame data."""

from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from app.core.arrays import Floats, Genes, Genomes
from app.core.component import define_setting
from app.core.problem import Json, Measure, Objective
from app.core.state import State
from app.core.stop import StopCriteria
from app.problems.maze import frame_encoding
from app.problems.maze.base import MazeProblem, create_size_setting
from app.problems.maze.fitness import DISTANCE_PENALTY
from app.problems.maze.generate import generate_maze
from app.problems.maze.layout import Layout
from app.problems.maze.shortest_path import find_shortest_path
from app.problems.maze_rules.presets import PRESETS
from app.problems.maze_rules.programs import (
    CELL,
    INITIAL_HEADING,
    MAX_NODES,
    MazeSet,
    create_program_genome,
    simulate_programs,
)
from app.problems.maze_rules.trial import (
    DEFAULT_TEST_SET,
    check_cell_count,
    compute_action_limit,
    extract_moves,
)
from app.problems.maze_rules.trial_action import MazeTrial
from app.representations.move_sequence import STAY
from app.representations.tree import PADDING, Trees

_NODE_PENALTY = 0.001  # Less than one action for the largest program, so size only breaks ties.
_MAX_DISPLAYED_AGENTS, _MAX_LOGGED_ACTIONS, _MAX_DISPLAYED_ACTIONS, _MAX_DISPLAYED_MAZES = (
    300,
    500_000,
    3000,
    8,
)
_MAX_THUMBNAIL_CELLS = 1000


class MazeRules(MazeProblem):
    title = "Maze rules"
    help_text = "Marchers feel the walls and run an evolved program. Did it learn a rule, or only a route?"
    group = "Programs and players"
    rank = 2
    kind: Literal["maze_rules"] = "maze_rules"
    rows: int = create_size_setting(7, "Rows", "height")
    columns: int = create_size_setting(11, "Columns", "width")
    mazes: int = define_setting(
        8,
        "Training mazes",
        "The maze on show, and generated ones with the next maze numbers.",
        ge=1,
        le=50,
        basic=True,
    )
    nodes: int = define_setting(
        31, "Size limit", "No program may grow beyond this.", ge=3, le=MAX_NODES, unit="nodes"
    )

    presets = PRESETS
    actions = {"trial": MazeTrial}  # noqa: RUF012
    keywords = "genetic programming, GP, expression trees, generalisation, wall following"
    gallery_preset = "rule"
    poster_seconds = 14

    @cached_property
    def layouts(self) -> list[Layout]:
        seeds = range(self.seed + 1, self.seed + self.mazes)
        return [
            self.layout,
            *(generate_maze(self.style, self.rows, self.columns, maze_seed) for maze_seed in seeds),
        ]

    @cached_property
    def max_actions(self) -> int:
        return compute_action_limit(self.layouts)

    @property
    def action_bound(self) -> int:
        """The maximum total action count of a program that solves every training maze."""
        return self.max_actions * self.mazes

    @cached_property
    def genome(self) -> Trees:
        return create_program_genome(self.nodes)

    @cached_property
    def objective(self) -> Objective:
        return evaluate_programs, MazeSet.from_layouts(self.layouts, self.max_actions)

    @cached_property
    def displayed_maze_set(self) -> MazeSet:
        return MazeSet.from_layouts([self.layout], self.max_actions)

    @property
    def measure(self) -> Measure:
        return Measure("Actions plus penalty")

    def get_infeasibility_reason(self) -> str | None:
        route = find_shortest_path(self.layout)
        if route and len(route) > self.max_actions:
            return (
                f"The goal is out of reach: it is {len(route):,} steps away, "
                f"and the action limit is {self.max_actions:,}"
            )
        return super().get_infeasibility_reason()

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(generations=40)

    def format_value(self, value: float) -> str:
        if value < self.action_bound + 1:
            return f"{int(value):,} action{'s' * (int(value) != 1)}"
        cells = int(value - self.action_bound) // DISTANCE_PENALTY
        return f"{cells:,} cell{'s' * (cells != 1)} short"

    def get_reference_values(self) -> dict[str, float]:
        return {"At every goal below" if self.mazes > 1 else "At the goal below": self.action_bound}

    def decode_solution(self, genes: Genes) -> Json:
        ((action_count,),), ((remaining_distance,),), ((log,),) = simulate_programs(
            genes[None], self.displayed_maze_set, record_log=True
        )
        cells = np.append(self.displayed_maze_set.starts, log[:action_count, CELL])
        return {
            "reached": bool(remaining_distance == 0),
            "actions": int(action_count),
            "path": [
                self.layout.to_position(cell) for cell in cells[np.diff(cells, prepend=-1) != 0].tolist()
            ],
            "nodes": int((genes != PADDING).sum()),
            "training_solved": int(
                (simulate_programs(genes[None], self.objective[1]).remaining_distances == 0).sum()
            ),
            "unseen_solved": DEFAULT_TEST_SET.evaluate_program(genes)["solved"],
            "unseen_mazes": DEFAULT_TEST_SET.mazes,
        }

    def describe_phenotype(self, genes: Genes) -> str:
        solved_count = int((simulate_programs(genes[None], self.objective[1]).remaining_distances == 0).sum())
        return (
            f"solves {solved_count} of {self.mazes}" if self.mazes > 1 else ("lost", "arrives")[solved_count]
        )

    def build_scene_data(self) -> Json:
        is_small = self.rows * self.columns <= _MAX_THUMBNAIL_CELLS
        return super().build_scene_data() | {
            "heading": INITIAL_HEADING,
            "others": [
                frame_encoding.encode_layout(layout)
                for layout in self.layouts[1 : _MAX_DISPLAYED_MAZES if is_small else 1]
            ],
            "unseen": [frame_encoding.encode_layout(layout) for layout in DEFAULT_TEST_SET.layouts],
        }

    def build_frame_data(self, state: State) -> Json:
        population, best_genes, maze_set = state.population, state.best.genes, self.displayed_maze_set
        shown_indices = self.sample_indices(
            population, min(_MAX_DISPLAYED_AGENTS, _MAX_LOGGED_ACTIONS // self.max_actions)
        )
        actions, _, logs = simulate_programs(
            np.vstack((best_genes, population.genomes[shown_indices])), maze_set, record_log=True
        )
        moves = np.full((len(logs), actions.max()), STAY, np.uint8)
        for row, ((action_count,), (log,)) in enumerate(zip(actions, logs, strict=True)):
            moves[row, :action_count] = extract_moves(log[:action_count], maze_set.starts[0])
        return frame_encoding.encode_routes(moves, self.layout) | {
            "arrived": int((simulate_programs(population.genomes, maze_set).remaining_distances == 0).sum()),
            "places": None,
            "program": self.genome.to_json(best_genes),
            "log": logs[0, 0, : min(actions[0, 0], _MAX_DISPLAYED_ACTIONS)],
            "reached": simulate_programs(best_genes[None], self.objective[1]).remaining_distances[0] == 0,
            "trial": DEFAULT_TEST_SET.evaluate_program(best_genes),
        }

    @model_validator(mode="after")
    def _check_total_cells(self) -> Self:
        check_cell_count(self.mazes, self.rows, self.columns)
        return self


def evaluate_programs(trees: Genomes, maze_set: MazeSet) -> Floats:
    """Score `trees` by total actions if all mazes are solved, else by the bound plus a distance penalty."""
    actions, remaining_distances, _ = simulate_programs(trees, maze_set)
    # An unreachable goal has distance -1, and must count as unsolved.
    remaining_distance = np.abs(remaining_distances).sum(axis=1)
    values = np.where(
        remaining_distance > 0,
        maze_set.max_actions * len(maze_set.starts) + DISTANCE_PENALTY * remaining_distance,
        actions.sum(axis=1),
    )
    return np.asarray(values + _NODE_PENALTY * (trees != PADDING).sum(axis=1))
