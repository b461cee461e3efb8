"""Seeded maze generation. It uses only `Random.random`, whose sequence is stable across Python releases."""

import random
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

import numpy as np

from app.core.arrays import BoolArray
from app.problems.maze.layout import Layout
from app.representations.move_sequence import HEADINGS

Style = Literal["loops", "winding", "rooms", "trap", "empty"]
type DrawInteger = Callable[[int], int]

_CELLS_PER_LOOP = 16
_ROOM_SIZE = 4


@lru_cache(maxsize=4)
def generate_maze(style: Style, rows: int, columns: int, seed: int) -> Layout:
    """Generate a thin-walled maze with the start at the middle left and the goal at the middle right."""
    draw_uniform = random.Random(seed).random
    floor = np.pad(np.ones((2 * rows - 1, 2 * columns - 1), np.bool_), 1)
    if style != "empty":
        build_walls = {
            "loops": _carve_braided_maze,
            "winding": _carve_perfect_maze,
            "rooms": _build_rooms,
            "trap": _build_trap,
        }[style]
        build_walls(floor, lambda bound: int(draw_uniform() * bound))
    return Layout(floor, True, (rows // 2, 0), ((rows // 2, columns - 1),))


def _carve_perfect_maze(floor: BoolArray, draw_integer: DrawInteger) -> None:
    """Carve a spanning tree into `floor` by randomised depth-first search."""
    height, width = floor.shape
    floor[:] = False
    floor[1, 1] = True
    stack = [(1, 1)]
    while stack:
        y, x = stack[-1]
        directions = [
            (dy, dx)
            for dy, dx in HEADINGS
            if 0 < y + 2 * dy < height and 0 < x + 2 * dx < width and not floor[y + 2 * dy, x + 2 * dx]
        ]
        if directions:
            dy, dx = directions[draw_integer(len(directions))]
            floor[y + dy, x + dx] = floor[y + 2 * dy, x + 2 * dx] = True
            stack.append((y + 2 * dy, x + 2 * dx))
        else:
            stack.pop()


def _carve_braided_maze(floor: BoolArray, draw_integer: DrawInteger) -> None:
    """Carve a perfect maze into `floor`, then remove random walls to create alternative routes."""
    _carve_perfect_maze(floor, draw_integer)
    walls = [(y + 1, x + 1) for y, x in np.argwhere(~floor[1:-1, 1:-1]).tolist() if (y + x) % 2]
    for _ in range(floor[1::2, 1::2].size // _CELLS_PER_LOOP):
        floor[walls[draw_integer(len(walls))]] = True


def _build_rooms(floor: BoolArray, draw_integer: DrawInteger) -> None:
    """Divide `floor` into rooms, with doors at the openings of a braided maze over the room grid."""
    spans = [np.linspace(0, size // 2, max(size // 2 // _ROOM_SIZE + 1, 2) + 1) for size in floor.shape]
    ys, xs = ((2 * span.round()).astype(int).tolist() for span in spans)
    room_grid = np.empty((2 * len(ys) - 1, 2 * len(xs) - 1), np.bool_)
    _carve_braided_maze(room_grid, draw_integer)
    floor[ys, :] = floor[:, xs] = False

    def choose_door_coordinate(lines: list[int], index: int) -> int:
        line = lines[index // 2]
        return line + 1 + 2 * draw_integer((lines[index // 2 + 1] - line) // 2) if index % 2 else line

    for y, x in np.argwhere(room_grid).tolist():
        floor[choose_door_coordinate(ys, y), choose_door_coordinate(xs, x)] = True


def _build_trap(floor: BoolArray, draw_integer: DrawInteger) -> None:
    """Add a U-shaped wall to `floor` that opens towards the start: a local optimum of goal distance."""
    columns = floor.shape[1] // 2
    base = 2 * (columns - 1 - draw_integer(min(columns // 4, 3)))
    floor[[2, -3], 2 : base + 1] = floor[2:-2, base] = False
