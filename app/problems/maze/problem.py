"""The maze problem, whose genome is a move sequence: settings, evaluation and frame data."""

import math
from functools import cached_property
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes
from app.core.behavior import BehaviorSpace, Descriptor
from app.core.component import define_setting
from app.core.population import Population, concatenate_columns
from app.core.problem import EvaluationContext, Json, Measure, Objective
from app.core.state import State
from app.core.stop import StopCriteria
from app.formats.protocols import FileExporter
from app.formats.text import format_csv
from app.problems.maze import fitness, frame_encoding
from app.problems.maze.base import MazeProblem
from app.problems.maze.presets import PRESETS
from app.problems.maze.shortest_path import compute_goal_distances, find_shortest_path
from app.representations.move_sequence import STAY, Moves, simulate_moves

_MAX_DISPLAYED_AGENTS = 500
_DEFAULT_MAX_MOVES = 20_000
_END_CELL_COLUMN, _STEP_COUNT_COLUMN = "end_cell", "step_count"  # Column names.


class Maze(MazeProblem, FileExporter):
    title = "Maze marchers"
    help_text = "A swarm of blind marchers inherits its moves, and learns the way through a maze."
    group = "Routes"
    rank = 2
    kind: Literal["maze"] = "maze"
    fitness: Literal["novelty", "straight_line", "walking"] = define_setting(
        "novelty",
        "Fitness",
        "What selection rewards: ending where few have been, or near the goal by one of two measures. "
        "MAP-Elites compares step counts instead.",
        basic=True,
        ignored_by=["map_elites"],
        labels={
            "novelty": "Novelty search",
            "straight_line": "Straight-line distance",
            "walking": "Walking distance",
        },
    )
    moves: int | None = define_setting(
        None,
        "Maximum moves",
        f"The longest a genome may grow. By default about one for each open cell, up to {_DEFAULT_MAX_MOVES:,}.",
        ge=1,
        le=100_000,
        unit="moves",
    )

    presets = PRESETS
    is_featured = True
    keywords = "path finding, deception, quality diversity, variable-length genome"
    gallery_preset = "novelty"
    poster_seconds = 36
    exports = {"csv": "Route as CSV"}  # noqa: RUF012

    @cached_property
    def step_bound(self) -> int:
        """The open cell count rounded up to a multiple of 100: an upper bound on any loop-free route."""
        return 100 * math.ceil(self.layout.open_cell_count / 100)

    @cached_property
    def genome(self) -> Moves:
        length = self.moves or min(self.step_bound, _DEFAULT_MAX_MOVES)
        return Moves(length, 0, STAY, self.layout.transitions, self.layout.to_cell_index(self.layout.start))

    @cached_property
    def objective(self) -> Objective:
        layout = self.layout
        maze_data = (
            layout.transitions,
            self.genome.start,
            np.array(layout.goals),
            layout.column_count,
            self.step_bound,
        )
        return fitness.evaluate_genomes, maze_data

    @property
    def measure(self) -> Measure:
        return Measure("Steps plus penalty")

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        end_cells, steps = simulate_moves(genomes, self.genome.transitions, self.genome.start)
        values = fitness.compute_values(end_cells, steps, self.objective[1])
        return Population(genomes, values, values, {_END_CELL_COLUMN: end_cells, _STEP_COUNT_COLUMN: steps})

    def assign_fitness(
        self, parents: Population, offspring: Population, context: EvaluationContext
    ) -> tuple[Population, Population]:
        """Score `parents` and `offspring`. `parents` re-enter the archive, since their novelty decays too.

        With the other fitness functions the archive is used only for frame data.
        """
        if _END_CELL_COLUMN not in parents.columns:  # Checkpoints of release 0.1.0 lack the columns.
            parents = parents.with_columns(self.evaluate_population(parents.genomes).columns)
        columns = concatenate_columns((parents, offspring))
        end_cells, steps = columns[_END_CELL_COLUMN], columns[_STEP_COUNT_COLUMN]
        values = np.concatenate((parents.values, offspring.values))
        arrived = values < self.step_bound + 1
        archive = fitness.copy_archive(context.auxiliary_state, len(self.genome.transitions))
        scores = fitness.update_archive(end_cells, steps, arrived, archive["records"], archive["visits"])
        if self.fitness == "straight_line":
            scores = values
        elif self.fitness == "walking":
            scores = np.where(
                arrived,
                values,
                self.step_bound + fitness.DISTANCE_PENALTY * compute_goal_distances(self.layout)[end_cells],
            )
        if context.generation > 0:  # Generation 0 is entered as the parents of generation 1.
            context.auxiliary_state = archive
        return parents.with_fitness(scores[: len(parents)]), offspring.with_fitness(scores[len(parents) :])

    @cached_property
    def behavior_space(self) -> BehaviorSpace:
        rows, columns = self.layout.open_cells.shape
        descriptors = (
            Descriptor("column", "Final column", -0.5, columns - 0.5, columns),
            Descriptor("row", "Final row", -0.5, rows - 0.5, rows, is_descending=True),
        )
        operators = {"crossover": {"kind": "none"}, "local_search": {"kind": "no_detours"}}
        return BehaviorSpace(descriptors, "Route", "steps", self.step_bound, operators)

    def measure_behavior(self, population: Population) -> tuple[Floats, Floats]:
        """The quality is the step count, since every route to one cell other than a goal has the same value."""
        rows, columns = np.divmod(population.columns[_END_CELL_COLUMN], self.layout.column_count)
        return np.column_stack((columns, rows)).astype(float), population.columns[_STEP_COUNT_COLUMN].astype(
            float
        )

    def get_infeasibility_reason(self) -> str | None:
        route = find_shortest_path(self.layout)
        if route and len(route) > self.genome.length:
            return f"The goal is out of reach of {self.genome.length:,} moves: set 'moves' to {len(route):,} or more"
        return super().get_infeasibility_reason()

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(generations=1000 + min(self.step_bound, 20_000))

    def format_value(self, value: float) -> str:
        return fitness.format_value(value, self.step_bound)

    def get_reference_values(self) -> dict[str, float]:
        route = find_shortest_path(self.layout)
        return {"At the goal below": self.step_bound} | ({"Shortest route": len(route)} if route else {})

    def decode_solution(self, genes: Genes) -> Json:
        cells = [self.genome.start]
        for move in self.genome.to_json(genes):
            if (cell := int(self.genome.transitions[cells[-1], move])) != cells[-1]:
                cells.append(cell)
        path = [self.layout.to_position(cell) for cell in cells]
        return {"reached": path[-1] in self.layout.goals, "steps": len(path) - 1, "path": path}

    def build_frame_data(self, state: State) -> Json:
        population = state.population
        shown_indices = self.sample_indices(population, _MAX_DISPLAYED_AGENTS)
        # Interleave the ranks, so that a truncated trie still samples all of them.
        shown_indices = shown_indices[np.argsort(np.arange(len(shown_indices)) % 16, kind="stable")]
        visited_cells = (
            state.auxiliary_state["records"] < fitness.UNVISITED
            if "records" in state.auxiliary_state
            else None
        )
        return frame_encoding.encode_routes(
            np.vstack((state.best.genes, population.genomes[shown_indices])), self.layout
        ) | {
            "arrived": int((population.values < self.step_bound + 1).sum()),
            "places": None
            if visited_cells is None
            else frame_encoding.encode_cell_mask(visited_cells.reshape(self.layout.open_cells.shape)),
        }

    def export_solution(self, format: str, genes: Genes, solution: Json) -> str:
        steps = ((step, *position) for step, position in enumerate(solution["path"]))
        return format_csv([("step", "row", "column"), *steps])
