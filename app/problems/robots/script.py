"""The scripted team: a baseline that is never used for fitness. It reads the maze's distance field."""

import math

from app.core.arrays import Floats
from app.jit.decorators import inlined
from app.problems.robots.arena import RADIUS, SENSOR_RANGE, Arena, cast_ray, get_flag_distance
from app.problems.robots.body import (
    COS,
    HEADING,
    SIN,
    X,
    Y,
    compute_distance,
    find_nearest_opponent,
    get_direction_vector,
    is_exposed,
)

# Parameters tuned for the highest win rate against evolved teams.
_DIRECTION_COUNT = 32
_LOOK_AHEAD = 0.55  # Less than `RADIUS`, so the lookup stays within bounds.
_PREDICTION_FACTOR = 0.15  # Lead on the opponent's position, as a fraction of its distance.
_AVOIDANCE_RADIUS = 2.5  # Clearance from an opponent that can tag.
_AVOIDANCE_COST = 0.7  # Cost in tiles per tile of lost clearance.
_TURN_COST = 0.05  # Cost in tiles per radian of turn.


@inlined
def run_scripted_controller(arena: Arena, robots: Floats, robot: int, side: int) -> tuple[float, float]:
    """Return wheel speeds for `robot`: approach the flag, avoid defenders and chase visible intruders."""
    x, y, opponent = robots[robot, X], robots[robot, Y], find_nearest_opponent(robots, robot, side)
    opponent_x, opponent_y, distance = (
        robots[opponent, X],
        robots[opponent, Y],
        compute_distance(robots, robot, opponent) + 1e-12,
    )
    dx, dy = (opponent_x - x) / distance, (opponent_y - y) / distance
    is_visible = distance < SENSOR_RANGE and cast_ray(arena.solid, x, y, dx, dy) >= distance
    is_blocking = (
        get_flag_distance(arena, side, x, y) < get_flag_distance(arena, side, opponent_x, opponent_y) + 1
    )
    is_chasing = (
        is_visible and is_blocking and is_exposed(1 - side, (x + opponent_x) / 2, (y + opponent_y) / 2)
    )
    avoidance_radius = _AVOIDANCE_RADIUS if is_exposed(side, opponent_x, opponent_y) else 2 * RADIUS + 0.2
    opponent_x += _PREDICTION_FACTOR * distance * robots[opponent, COS]
    opponent_y += _PREDICTION_FACTOR * distance * robots[opponent, SIN]

    min_cost, turn = math.inf, 0.0
    for direction_index in range(_DIRECTION_COUNT):
        angle = math.tau * (direction_index / _DIRECTION_COUNT - 0.5)
        dx, dy = get_direction_vector(robots[robot, HEADING] + angle)
        next_x, next_y = x + _LOOK_AHEAD * dx, y + _LOOK_AHEAD * dy
        cost = get_flag_distance(arena, 1 - side, next_x, next_y)
        if is_visible and cost < math.inf:
            separation = math.sqrt((opponent_x - next_x) ** 2 + (opponent_y - next_y) ** 2)
            cost = (
                separation if is_chasing else cost + _AVOIDANCE_COST * max(avoidance_radius - separation, 0.0)
            )
        cost += _TURN_COST * abs(angle)
        if cost < min_cost:
            min_cost, turn = cost, angle
    inner_wheel_speed = max(1 - abs(turn), -1.0)  # The outer wheel runs at maximum speed.
    return (1.0, inner_wheel_speed) if turn > 0 else (inner_wheel_speed, 1.0)
