"""Maze generation with 180° rotational symmetry, so that neither team has an advantage."""

from random import Random

import numpy as np

from app.core.arrays import BoolArray

ROOM_COLUMNS, ROOM_ROWS = 6, 4
PITCH = 4  # Tiles from one wall to the next: a corridor is three wide.
WIDTH, HEIGHT = PITCH * ROOM_COLUMNS + 1, PITCH * ROOM_ROWS + 1
FLAG_POSITIONS = (
    (2.5, HEIGHT - 2.5),
    (WIDTH - 2.5, 2.5),
)  # Team 0 defends the left half, and team 1 the right.

type Room = tuple[int, int]
type Wall = tuple[Room, Room]  # The two rooms that it separates.


def generate_inner_walls(seed: int, density: float) -> list[Wall]:
    """Return the fraction `density` of the walls of the maze for `seed`. All rooms are connected."""
    rooms = [(x, y) for x in range(ROOM_COLUMNS) for y in range(ROOM_ROWS)]
    candidate_walls = [(a, b) for a in rooms for b in ((a[0] + 1, a[1]), (a[0], a[1] + 1)) if b in rooms]
    draw_uniform = Random(seed).random
    component_by_room = {room: room for room in rooms}
    remaining_walls = []
    for wall in sorted(
        (wall for wall in candidate_walls if wall <= _rotate_wall(wall)), key=lambda _: draw_uniform()
    ):
        if component_by_room[wall[0]] == component_by_room[wall[1]]:
            remaining_walls.append(wall)
            continue
        for a, b in (wall, _rotate_wall(wall)):  # Kruskal's algorithm, on symmetric pairs of walls.
            component_by_room = {
                room: component_by_room[a] if component == component_by_room[b] else component
                for room, component in component_by_room.items()
            }
    kept_walls = remaining_walls[: round(density * len(remaining_walls))]
    return sorted({*kept_walls, *map(_rotate_wall, kept_walls)})


def _rotate_wall(wall: Wall) -> Wall:
    a, b = ((ROOM_COLUMNS - 1 - x, ROOM_ROWS - 1 - y) for x, y in wall)
    return b, a


def build_wall_rectangles(walls: list[Wall]) -> list[tuple[int, int, int, int]]:
    """Return the border and `walls` as (x, y, width, height) rectangles in tiles."""
    border = [(0, 0, WIDTH, 1), (0, HEIGHT - 1, WIDTH, 1), (0, 0, 1, HEIGHT), (WIDTH - 1, 0, 1, HEIGHT)]
    return border + [
        (PITCH * x, PITCH * y, *((1, PITCH + 1) if x > adjacent_room[0] else (PITCH + 1, 1)))
        for adjacent_room, (x, y) in walls
    ]


def rasterize_walls(walls: list[Wall]) -> BoolArray:
    """Return the mask of solid tiles for `walls`, by row and column."""
    solid = np.zeros((HEIGHT, WIDTH), np.bool_)
    for x, y, width, height in build_wall_rectangles(walls):
        solid[y : y + height, x : x + width] = True
    return solid
