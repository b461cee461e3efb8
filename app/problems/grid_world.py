"""The grid world: a genetic algorithm small enough to follow by hand."""

from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.genomes import Bits
from app.core.problem import Goal, Json, Measure, Objective, Preset, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.jit.decorators import kernel

Cell = tuple[int, int]  # Row and column, from the top left.
Grid = tuple[int, Cell, Cell]  # Size, start, goal.

_MOVE_LETTERS = "NWES"  # For the bits 00, 01, 10 and 11.
_ROW_OFFSETS, _COLUMN_OFFSETS = (-1, 0, 0, 1), (0, -1, 1, 0)
_MAX_DISPLAYED_WALKS = 6


class GridWorld(Problem):
    title = "Grid world"
    help_text = (
        "Cross a small grid in few steps. Every two bits are a move, so you can read each genome yourself."
    )
    group = "Routes"
    rank = 3
    kind: Literal["grid_world"] = "grid_world"
    size: int = define_setting(
        4, "Size", "The grid's width and height.", ge=2, le=16, unit="cells", basic=True
    )
    moves: int | None = define_setting(
        None, "Moves", "How many moves a genome holds. The default is twice the size.", ge=1, le=64
    )
    start: Cell | None = define_setting(None, "Start", "Row and column, from 0. The default is the top left.")
    goal: Cell | None = define_setting(
        None, "Goal", "Row and column, from 0. The default is the bottom right."
    )

    presets = (
        Preset("best", "Strongest", "A hundred walkers, chosen by tournament.", {}, pace=1),
        Preset(
            "six",
            "Six walkers",
            "A larger grid and a population that fits on the screen: every genome is in view.",
            {"population": 6},
            problem={"size": 6},
            pace=1,
        ),
        Preset(
            "textbook",
            "Textbook",
            "Four walkers. The best two survive and breed, with one-point crossover.",
            {
                "population": 4,
                "elites": 2,
                "selection": {"kind": "truncation"},
                "crossover": {"kind": "one_point", "rate": 1},
            },
            pace=1,
        ),
    )
    keywords = "path finding, binary encoding, genotype and phenotype"
    gallery_preset = "six"

    @model_validator(mode="after")
    def _check_endpoints(self) -> Self:
        _, start, goal = self.grid
        for name, cell in (("start", start), ("goal", goal)):
            if min(cell) < 0 or max(cell) >= self.size:
                raise FieldValidationError(
                    name,
                    f"{name} must be on the grid (rows and columns 0 to {self.size - 1}), got {list(cell)}",
                )
        if start == goal:
            raise FieldValidationError("goal", f"goal must differ from start, got {list(goal)} for both")
        return self

    @property
    def grid(self) -> Grid:
        return self.size, self.start or (0, 0), self.goal or (self.size - 1, self.size - 1)

    @property
    def optimum(self) -> int:
        _, start, goal = self.grid
        return self.genome.length // 2 - abs(goal[0] - start[0]) - abs(goal[1] - start[1])

    @cached_property
    def genome(self) -> Bits:
        return Bits(2 * (self.moves or 2 * self.size))

    @cached_property
    def objective(self) -> Objective:
        return score_walks, self.grid

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Moves to spare less distance left")

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(target=self.optimum, generations=2000)

    def get_reference_values(self) -> dict[str, float]:
        move_count = self.genome.length // 2 - self.optimum
        return {f"Best score (shortest route, {move_count} move{'s' * (move_count > 1)})": self.optimum}

    def decode_solution(self, genes: Genes) -> Json:
        cells = np.empty((len(genes) // 2 + 1, 2), np.int64)
        path = cells[: _trace_path(genes, self.grid, cells) + 1].tolist()
        return {
            "moves": "".join(_MOVE_LETTERS[move] for move in 2 * genes[::2] + genes[1::2]),
            "path": path,  # A wasted move repeats its cell.
            "reached": tuple(path[-1]) == self.grid[2],
        }

    def describe_phenotype(self, genes: Genes) -> str:
        return str(self.decode_solution(genes)["moves"])

    def build_scene_data(self) -> Json:
        size, start, goal = self.grid
        return {"size": size, "start": start, "goal": goal, "moves": self.genome.length // 2}

    def build_frame_data(self, state: State) -> Json:
        genomes, values = state.population.genomes, state.population.values
        walks = [
            self.decode_solution(genomes[row]) | {"bits": genomes[row], "value": values[row]}
            for row in self.sample_indices(state.population, _MAX_DISPLAYED_WALKS)
        ]
        return {"walks": walks}


@kernel
def _trace_path(genes: Genes, grid: Grid, cells: Indices) -> int:
    """Write the path of `genes` to `cells` and return the step count. The path ends at the goal."""
    size, (row, column), goal = grid
    cells[0, 0], cells[0, 1] = row, column
    for step in range(len(genes) // 2):
        move = 2 * genes[2 * step] + genes[2 * step + 1]
        row, column = (
            min(max(row + _ROW_OFFSETS[move], 0), size - 1),
            min(max(column + _COLUMN_OFFSETS[move], 0), size - 1),
        )
        cells[step + 1, 0], cells[step + 1, 1] = row, column
        if (row, column) == goal:
            return step + 1
    return len(genes) // 2


@kernel
def score_walks(genomes: Genomes, grid: Grid) -> Floats:
    move_count, goal = genomes.shape[1] // 2, grid[2]
    values, cells = np.empty(len(genomes)), np.empty((move_count + 1, 2), np.int64)
    for row in range(len(genomes)):
        step_count = _trace_path(genomes[row], grid, cells)
        values[row] = (
            move_count
            - step_count
            - abs(goal[0] - cells[step_count, 0])
            - abs(goal[1] - cells[step_count, 1])
        )
    return values
