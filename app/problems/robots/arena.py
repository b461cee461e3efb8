"""Lookup tables precomputed once per maze, and wall collision and ray casting."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import BoolArray, Floats
from app.core.random import RngState, draw_uniforms
from app.jit.decorators import inlined, kernel
from app.problems.robots.layout import FLAG_POSITIONS, HEIGHT, WIDTH

# Lengths are in tiles. `RADIUS` avoids subcell boundaries, where rounding would favour one team.
RADIUS = 0.58
SENSOR_RANGE = 6.0
SUBCELLS_PER_TILE = 5  # Per axis. With `BEARING_COUNT`, this sets the range sensors' resolution.
BEARING_COUNT = 72
PROXIMITY_LEVELS = 255
# A team starts within this path distance of its flag, and cannot tag within this Euclidean distance of it.
BASE_RADIUS = 5.5
_OBSTRUCTED_COST = 4.0  # Path cost factor for subcells where a robot overlaps a wall.
_ROUTE_LOOK_AHEAD = 4  # In subcells. Less than a tile, so that no route passes through a wall.


class Arena(NamedTuple):
    solid: BoolArray  # By tile.
    wall_proximity: NDArray[np.uint8]  # By subcell and bearing, from 0 (out of range) to 255.
    flag_distances: Floats  # By team and subcell: the path distance to that team's flag.
    start_positions: Floats  # The x and y at which a robot of team 0 may start.
    route_directions: (
        Floats  # By team and subcell: a unit vector along the path to that team's flag. May be empty.
    )


def build_arena(solid: BoolArray, has_routes: bool = False) -> Arena:
    """Return the tables for the tiles `solid`. Without `has_routes`, `route_directions` is empty."""
    is_clear = _find_clear_subcells(solid)
    distances = _compute_distance_field(solid, is_clear, *FLAG_POSITIONS[0])
    rows, columns = np.nonzero(is_clear & (distances <= BASE_RADIUS))
    start_positions = (np.column_stack((columns, rows)) + 0.5) / SUBCELLS_PER_TILE
    directions = _compute_route_directions(distances) if has_routes else np.empty((0, 0, 2))
    return Arena(
        solid,
        _compute_wall_proximity(solid),
        np.array([distances, distances[::-1, ::-1]]),
        start_positions,
        np.array([directions, -directions[::-1, ::-1]]),
    )


def _compute_route_directions(distances: Floats) -> Floats:
    """Return, for each subcell, the unit vector (x, y) in which `distances` falls most steeply."""
    span = range(-_ROUTE_LOOK_AHEAD, _ROUTE_LOOK_AHEAD + 1)
    offsets = np.array([(x, y) for x in span for y in span if round(math.hypot(x, y)) == _ROUTE_LOOK_AHEAD])
    lengths = np.sqrt((offsets * offsets).sum(axis=1))
    with np.errstate(invalid="ignore"):  # Within a wall, both distances are infinite.
        changes = np.stack([np.roll(distances, (-y, -x), (0, 1)) - distances for x, y in offsets], axis=-1)
    return np.asarray((offsets / lengths[:, None])[(changes / lengths).argmin(axis=-1)])


def draw_starts(arena: Arena, count: int, team_size: int, rng: RngState) -> Floats:
    """Draw (x, y, heading) in team 0's base by match, side and robot. A match rotates team 1's by 180°."""
    position_draws, headings = draw_uniforms(rng, 4 * count * team_size).reshape(2, count, 2, team_size)
    positions = arena.start_positions[(position_draws * len(arena.start_positions)).astype(np.int64)]
    return np.concatenate((positions, 2 * math.pi * headings[..., None]), axis=-1)


@inlined
def get_flag_distance(arena: Arena, flag: int, x: float, y: float) -> float:
    return float(arena.flag_distances[flag, int(y * SUBCELLS_PER_TILE), int(x * SUBCELLS_PER_TILE)])


@inlined
def resolve_wall_collision(solid: BoolArray, x: float, y: float) -> tuple[float, float]:
    """Return (`x`, `y`) moved out of any overlapping `solid` tile, so that a robot slides along walls."""
    column, row = int(x), int(y)
    # Resolve faces before corners, or a robot would stick at tile boundaries.
    if solid[row, int(x - RADIUS)]:
        x = column + RADIUS
    elif solid[row, int(x + RADIUS)]:
        x = column + 1 - RADIUS
    if solid[int(y - RADIUS), column]:
        y = row + RADIUS
    elif solid[int(y + RADIUS), column]:
        y = row + 1 - RADIUS
    for row_offset in range(2):
        for column_offset in range(2):
            if solid[row + 2 * row_offset - 1, column + 2 * column_offset - 1]:
                dx, dy = x - (column + column_offset), y - (row + row_offset)
                if dx * dx + dy * dy < RADIUS**2:
                    push = RADIUS / math.sqrt(dx * dx + dy * dy) - 1
                    x, y = x + dx * push, y + dy * push
    return x, y


@inlined
def cast_ray(solid: BoolArray, x: float, y: float, dx: float, dy: float) -> float:
    """Return the distance from (`x`, `y`) along (`dx`, `dy`) to a `solid` tile, at most `SENSOR_RANGE`."""
    column, row, distance = int(x), int(y), 0.0
    while distance < SENSOR_RANGE and not solid[row, column]:
        x_distance, y_distance = abs((column + (dx > 0) - x) / dx), abs((row + (dy > 0) - y) / dy)
        distance = min(x_distance, y_distance)
        if x_distance < y_distance:
            column += 1 if dx > 0 else -1
        else:
            row += 1 if dy > 0 else -1
    return min(distance, SENSOR_RANGE)


@kernel
def _compute_wall_proximity(solid: BoolArray) -> NDArray[np.uint8]:
    wall_proximity = np.empty(
        (HEIGHT * SUBCELLS_PER_TILE, WIDTH * SUBCELLS_PER_TILE, BEARING_COUNT), np.uint8
    )
    for bearing in range(BEARING_COUNT):
        angle = 2 * math.pi * (bearing + 0.5) / BEARING_COUNT
        dx, dy = math.cos(angle), math.sin(angle)
        for row in range(HEIGHT * SUBCELLS_PER_TILE):
            for column in range(WIDTH * SUBCELLS_PER_TILE):
                distance = cast_ray(
                    solid, (column + 0.5) / SUBCELLS_PER_TILE, (row + 0.5) / SUBCELLS_PER_TILE, dx, dy
                )
                wall_proximity[row, column, bearing] = int(
                    PROXIMITY_LEVELS * (1 - distance / SENSOR_RANGE) + 0.5
                )
    return wall_proximity


@kernel
def _find_clear_subcells(solid: BoolArray) -> BoolArray:
    """Return the mask of subcells where a robot overlaps no `solid` tile."""
    is_clear = np.zeros((HEIGHT * SUBCELLS_PER_TILE, WIDTH * SUBCELLS_PER_TILE), np.bool_)
    for row in range(HEIGHT * SUBCELLS_PER_TILE):
        for column in range(WIDTH * SUBCELLS_PER_TILE):
            x, y = (column + 0.5) / SUBCELLS_PER_TILE, (row + 0.5) / SUBCELLS_PER_TILE
            is_clear[row, column] = not solid[int(y), int(x)] and resolve_wall_collision(solid, x, y) == (
                x,
                y,
            )
    return is_clear


@kernel
def _compute_distance_field(solid: BoolArray, is_clear: BoolArray, x: float, y: float) -> Floats:
    """Return each subcell's path distance to (`x`, `y`), by alternating relaxation sweeps."""
    rows, columns = is_clear.shape
    distances = np.full((rows, columns), math.inf)
    distances[int(y * SUBCELLS_PER_TILE), int(x * SUBCELLS_PER_TILE)] = 0
    has_changed, is_forward = True, False
    while has_changed:
        has_changed, is_forward = False, not is_forward
        for subcell in range(rows * columns):
            row, column = divmod(subcell if is_forward else rows * columns - 1 - subcell, columns)
            if solid[row // SUBCELLS_PER_TILE, column // SUBCELLS_PER_TILE]:
                continue
            cost = (1 if is_clear[row, column] else _OBSTRUCTED_COST) / SUBCELLS_PER_TILE
            for row_offset in range(-2, 3):
                for column_offset in range(-2, 3):
                    candidate_distance = distances[
                        row + row_offset, column + column_offset
                    ] + cost * math.sqrt(row_offset**2 + column_offset**2)
                    if candidate_distance < distances[row, column] - 1e-9:
                        distances[row, column], has_changed = candidate_distance, True
    return distances
