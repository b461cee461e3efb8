"""A maze's walls, start and goals. Cells are indexed in row-major order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.core.arrays import BoolArray
from app.representations.move_sequence import HEADINGS, STAY, TransitionTable

Position = tuple[int, int]  # A row and a column.


@dataclass(frozen=True, eq=False)
class Layout:
    """A maze whose `floor` mask marks the passable tiles. With block walls, each tile is a cell.

    If `has_thin_walls`, cells are the tiles in odd rows and columns, and the other tiles are walls or gaps.
    """

    floor: BoolArray
    has_thin_walls: bool
    start: Position
    goals: tuple[Position, ...]

    @property
    def open_cells(self) -> BoolArray:
        """The mask of passable cells, by row and column."""
        return self.floor[1::2, 1::2] if self.has_thin_walls else self.floor

    @property
    def column_count(self) -> int:
        return int(self.open_cells.shape[1])

    @cached_property
    def open_cell_count(self) -> int:
        return int(self.open_cells.sum())

    def to_cell_index(self, position: Position) -> int:
        return position[0] * self.column_count + position[1]

    def to_position(self, cell: int) -> Position:
        return divmod(cell, self.column_count)

    @cached_property
    def neighbors(self) -> TransitionTable:
        """The destination cell for each (cell, move). A blocked move maps to the same cell."""
        cells = np.arange(self.open_cells.size, dtype=np.uint32)
        table = np.repeat(cells[:, None], STAY + 1, axis=1)
        padded_floor = np.pad(self.floor, 1)
        for move, (dy, dx) in enumerate(HEADINGS):
            shifted_floor = np.roll(padded_floor, (-dy, -dx), (0, 1))[1:-1, 1:-1]
            passable = (
                self.open_cells & (shifted_floor[1::2, 1::2] if self.has_thin_walls else shifted_floor)
            ).ravel()
            table[:, move] = cells + passable * (dy * self.column_count + dx)
        return table

    @cached_property
    def transitions(self) -> TransitionTable:
        """A copy of `neighbors` in which the goal cells are absorbing."""
        table = self.neighbors.copy()
        for cell in map(self.to_cell_index, self.goals):
            table[cell] = cell
        return table
