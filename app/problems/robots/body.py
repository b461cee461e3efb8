"""Robot sensors and differential-drive kinematics. y points down, so headings increase clockwise."""

import math

import numpy as np

from app.core.arrays import Floats
from app.jit.decorators import inlined
from app.problems.robots.arena import (
    BASE_RADIUS,
    BEARING_COUNT,
    PROXIMITY_LEVELS,
    RADIUS,
    SENSOR_RANGE,
    SUBCELLS_PER_TILE,
    Arena,
    cast_ray,
    resolve_wall_collision,
)
from app.problems.robots.layout import FLAG_POSITIONS, WIDTH

# The columns of `robots`, which has a row for each robot, team 0 first.
X, Y, HEADING, COS, SIN, LEFT, RIGHT = range(7)
COLUMN_COUNT = 7

MAX_SPEED = 0.3  # Tiles per step. It is less than `RADIUS`, which prevents tunnelling through walls.
AXLE_LENGTH = 2 * RADIUS

_DIRECTION_COUNT = 720  # A lookup table with 0.5° resolution is faster than sin and cos.
_DIRECTION_TABLE = np.array(
    [
        [f(math.tau * index / _DIRECTION_COUNT) for f in (math.cos, math.sin)]
        for index in range(_DIRECTION_COUNT)
    ]
)

RAY_COUNT, RAY_SPACING = 7, 6  # From left to right, spaced in bearing indices: every 30 degrees.
# Sensor indices after the rays: three (forward, right) direction pairs, then three scalars.
FLAG, HOME, RIVAL, DEPTH, ROLE, BIAS = (
    RAY_COUNT,
    RAY_COUNT + 2,
    RAY_COUNT + 4,
    RAY_COUNT + 6,
    RAY_COUNT + 7,
    RAY_COUNT + 8,
)
SENSOR_COUNT = BIAS + 1
INTRUDER, DEFENDER = HOME, RIVAL  # The tactical senses use these pairs for the two kinds of rival.
_LEAD_FRACTION = 0.25  # A rival is sensed this fraction of its distance ahead of itself.
_RIVAL_GAIN = 3.0  # A near rival must be able to outweigh the route.


@inlined
def get_direction_vector(heading: float) -> tuple[float, float]:
    index = math.floor(heading * (_DIRECTION_COUNT / math.tau) + 0.5) % _DIRECTION_COUNT
    return _DIRECTION_TABLE[index, 0], _DIRECTION_TABLE[index, 1]


@inlined
def set_pose(robots: Floats, robot: int, x: float, y: float, heading: float) -> None:
    heading -= math.tau * math.floor(heading * (1 / math.tau))
    robots[robot, X], robots[robot, Y], robots[robot, HEADING] = x, y, heading
    robots[robot, COS], robots[robot, SIN] = get_direction_vector(heading)


@inlined
def move_robot(arena: Arena, robots: Floats, robot: int) -> None:
    left, right = robots[robot, LEFT] * MAX_SPEED, robots[robot, RIGHT] * MAX_SPEED
    x, y = robots[robot, X], robots[robot, Y]
    set_pose(robots, robot, x, y, robots[robot, HEADING] + (left - right) * (1 / AXLE_LENGTH))
    displacement = (left + right) / 2
    robots[robot, X], robots[robot, Y] = resolve_wall_collision(
        arena.solid, x + displacement * robots[robot, COS], y + displacement * robots[robot, SIN]
    )


@inlined
def compute_field_depth(side: int, x: float) -> float:
    """Map `x` to [-1, 1], from the back of the half of team `side` to the back of the opponent's half."""
    return (x * (2 / WIDTH) - 1) * (1 - 2 * side)


@inlined
def is_exposed(side: int, x: float, y: float) -> bool:
    """Return whether team `side` can be tagged at (`x`, `y`).

    The opponent's base is excluded, or defenders could win by staying on their flag.
    """
    flag_x, flag_y = FLAG_POSITIONS[1 - side]
    return compute_field_depth(side, x) > 0 and (x - flag_x) ** 2 + (y - flag_y) ** 2 > BASE_RADIUS**2


@inlined
def compute_distance(robots: Floats, robot: int, other: int) -> float:
    return math.sqrt(compute_squared_distance(robots, robot, other))


@inlined
def compute_squared_distance(robots: Floats, robot: int, other: int) -> float:
    dx, dy = robots[other, X] - robots[robot, X], robots[other, Y] - robots[robot, Y]
    return float(dx * dx + dy * dy)


@inlined
def find_nearest_opponent(robots: Floats, robot: int, side: int) -> int:
    team_size = len(robots) // 2
    nearest = first = (1 - side) * team_size
    for opponent in range(first + 1, first + team_size):
        if compute_squared_distance(robots, robot, opponent) < compute_squared_distance(
            robots, robot, nearest
        ):
            nearest = opponent
    return nearest


@inlined
def read_sensors(arena: Arena, robots: Floats, robot: int, side: int, sensors: Floats) -> None:
    """Fill `sensors` in the reference frame of `robot`, so that a controller works on either `side`."""
    x, y, team_size = robots[robot, X], robots[robot, Y], len(robots) // 2
    row, column = int(y * SUBCELLS_PER_TILE), int(x * SUBCELLS_PER_TILE)
    leftmost = (
        int(robots[robot, HEADING] * (BEARING_COUNT / (2 * math.pi)))
        + BEARING_COUNT
        - RAY_COUNT // 2 * RAY_SPACING
    )
    for ray in range(RAY_COUNT):
        sensors[ray] = arena.wall_proximity[row, column, (leftmost + ray * RAY_SPACING) % BEARING_COUNT] * (
            1 / PROXIMITY_LEVELS
        )
    if arena.route_directions.size:  # Only an arena for tactical senses has routes.
        dx, dy = (
            arena.route_directions[1 - side, row, column, 0],
            arena.route_directions[1 - side, row, column, 1],
        )
        _write_direction_sensor(robots, robot, x + dx, y + dy, 1.0, sensors, FLAG)
        _read_visible_rivals(arena, robots, robot, side, sensors)
    else:
        _read_compass(robots, robot, side, sensors)
    sensors[DEPTH] = compute_field_depth(side, x)
    sensors[ROLE] = (2 * (robot - side * team_size) - (team_size - 1)) / max(team_size - 1, 1)
    sensors[BIAS] = 1.0


@inlined
def _read_compass(robots: Floats, robot: int, side: int, sensors: Floats) -> None:
    """Write to `sensors` the directions of both flags and of the nearest rival, in straight lines through walls."""
    _write_direction_sensor(
        robots, robot, FLAG_POSITIONS[1 - side][0], FLAG_POSITIONS[1 - side][1], 1.0, sensors, FLAG
    )
    _write_direction_sensor(
        robots, robot, FLAG_POSITIONS[side][0], FLAG_POSITIONS[side][1], 1.0, sensors, HOME
    )
    opponent = find_nearest_opponent(robots, robot, side)
    proximity = min(
        max(2 - compute_distance(robots, robot, opponent) * (2 / SENSOR_RANGE), 0.0), 1.0
    )  # Saturates at 1 within half of `SENSOR_RANGE`.
    _write_direction_sensor(
        robots, robot, robots[opponent, X], robots[opponent, Y], proximity, sensors, RIVAL
    )


@inlined
def _read_visible_rivals(arena: Arena, robots: Floats, robot: int, side: int, sensors: Floats) -> None:
    """Write to `sensors` where the nearest rival is heading, if it is in sight.

    It is an intruder if a contact halfway would tag it, and otherwise a defender. Chasing and dodging then have
    weights of their own, whereas a small network can hardly learn to switch between them by depth.
    """
    sensors[INTRUDER] = sensors[INTRUDER + 1] = sensors[DEFENDER] = sensors[DEFENDER + 1] = 0.0
    opponent = find_nearest_opponent(robots, robot, side)
    x, y, distance = robots[robot, X], robots[robot, Y], compute_distance(robots, robot, opponent) + 1e-12
    dx, dy = robots[opponent, X] - x, robots[opponent, Y] - y
    if distance < SENSOR_RANGE and cast_ray(arena.solid, x, y, dx / distance, dy / distance) >= distance:
        lead = _LEAD_FRACTION * distance
        _write_direction_sensor(
            robots,
            robot,
            x + dx + lead * robots[opponent, COS],
            y + dy + lead * robots[opponent, SIN],
            _RIVAL_GAIN * (1 - distance / SENSOR_RANGE),
            sensors,
            INTRUDER if is_exposed(1 - side, x + dx / 2, y + dy / 2) else DEFENDER,
        )


@inlined
def _write_direction_sensor(
    robots: Floats, robot: int, x: float, y: float, strength: float, sensors: Floats, sensor_index: int
) -> None:
    dx, dy = x - robots[robot, X], y - robots[robot, Y]
    scale = strength / math.sqrt(dx * dx + dy * dy + 1e-12)
    sensors[sensor_index] = scale * (dx * robots[robot, COS] + dy * robots[robot, SIN])
    sensors[sensor_index + 1] = scale * (dy * robots[robot, COS] - dx * robots[robot, SIN])
