"""One simulation step for one body: perception, steering forces and collisions.

`tank` has one column per body, sharks first. Lengths are in tank units and times in steps.
"""

import math

import numpy as np

from app.core.arrays import Floats
from app.core.portable_math import to_fixed_point
from app.core.random import RngState, draw_uniform
from app.jit.decorators import inlined
from app.problems.fish_tank.steering import (
    ALIGN,
    APPROACH,
    CRUISE,
    GATHER,
    LEAD,
    LUNGE,
    SIDESTEP,
    SPRINT,
    WALL_AVOIDANCE,
)

WIDTH, HEIGHT = 144.0, 96.0
X, Y, HEADING_X, HEADING_Y, SPEED, STAMINA, FORCE_X, FORCE_Y, EFFORT, ALIVE, COOLDOWN = range(11)
ROW_COUNT = 11
SHARK, FISH = 0, 1
NO_BODY = -1

MAX_SPEED = 1.3
# By species. A shark sees further, and a fish turns faster.
MAX_TURN_RATE = (0.17, 0.24)  # Radians a step.
VISION_RANGE = (50.0, 32.0)
FIELD_OF_VIEW_COSINE = (-0.5, -0.85)  # The cosine of the angle at which the blind spot begins.
RADIUS = (4.5, 1.9)
NEIGHBOR_RADIUS = (50.0, 20.0)  # Perception radius for bodies of the same species.
CONTACT_RADIUS = 7.0  # Within this radius, a body is detected even in the blind spot.
_WALL_RANGE, _HEADING_NOISE, _SUSTAINABLE_EFFORT, _FATIGUE_RATE = 14.0, 0.5, 0.5, 0.03
_RESOLUTION = 2.0**-40  # Fixed-point resolution of the neighbour sums; integer sums vectorise.


@inlined
def find_nearest_enemy(tank: Floats, body: int, species: int, first: int, last: int) -> int:
    """Return the nearest live body in range(`first`, `last`) that `body` perceives, or `NO_BODY`."""
    nearest, min_squared_distance = NO_BODY, VISION_RANGE[species] ** 2
    for other in range(first, last):
        dx, dy = tank[X, other] - tank[X, body], tank[Y, other] - tank[Y, body]
        squared_distance = dx * dx + dy * dy
        if squared_distance < min_squared_distance and tank[ALIVE, other]:
            forward = dx * tank[HEADING_X, body] + dy * tank[HEADING_Y, body]
            if squared_distance < CONTACT_RADIUS**2 or forward > FIELD_OF_VIEW_COSINE[species] * math.sqrt(
                squared_distance
            ):
                nearest, min_squared_distance = other, squared_distance
    return nearest


@inlined
def apply_enemy_steering(tank: Floats, genes: Floats, body: int, species: int, enemy: int) -> None:
    dx, dy = tank[X, enemy] - tank[X, body], tank[Y, enemy] - tank[Y, body]
    distance = max(math.sqrt(dx * dx + dy * dy), 1e-9)
    proximity = 1 - distance / VISION_RANGE[species]
    enemy_heading_x, enemy_heading_y = tank[HEADING_X, enemy], tank[HEADING_Y, enemy]
    attraction = (genes[body, APPROACH] + 2 * genes[body, LUNGE] * proximity**2) / distance
    lateral = (
        math.copysign(2 * proximity, dx * enemy_heading_y - dy * enemy_heading_x) * genes[body, SIDESTEP]
    )  # Perpendicular to the enemy's heading.
    tank[FORCE_X, body] += attraction * dx + genes[body, LEAD] * enemy_heading_x - lateral * enemy_heading_y
    tank[FORCE_Y, body] += attraction * dy + genes[body, LEAD] * enemy_heading_y + lateral * enemy_heading_x
    tank[EFFORT, body] += genes[body, SPRINT] * proximity / 2


@inlined
def apply_flocking(tank: Floats, genes: Floats, body: int, species: int, first: int, last: int) -> None:
    """Apply cohesion, alignment and separation to `body`, from its neighbours in range(`first`, `last`)."""
    count = center_x = center_y = heading_x = heading_y = separation_x = separation_y = 0
    x, y, neighbor_radius, diameter = (
        tank[X, body],
        tank[Y, body],
        NEIGHBOR_RADIUS[species],
        2 * RADIUS[species],
    )
    for other in range(np.uint64(first), np.uint64(last)):  # Unsigned and branch-free, to vectorise.
        dx, dy = tank[X, other] - x, tank[Y, other] - y
        squared_distance = dx * dx + dy * dy
        neighbor_mask = (
            tank[ALIVE, other]
            * (squared_distance > 0)
            * (squared_distance < neighbor_radius * neighbor_radius)
        )
        overlap = neighbor_mask * max(1 - squared_distance * (1 / (diameter * diameter)), 0.0)
        count += neighbor_mask > 0
        center_x += to_fixed_point(neighbor_mask * dx, _RESOLUTION)
        center_y += to_fixed_point(neighbor_mask * dy, _RESOLUTION)
        heading_x += to_fixed_point(neighbor_mask * tank[HEADING_X, other], _RESOLUTION)
        heading_y += to_fixed_point(neighbor_mask * tank[HEADING_Y, other], _RESOLUTION)
        separation_x -= to_fixed_point(overlap * dx, _RESOLUTION)
        separation_y -= to_fixed_point(overlap * dy, _RESOLUTION)
    if count:
        scale = _RESOLUTION / count
        cohesion, alignment = 4 * genes[body, GATHER] * scale / neighbor_radius, genes[body, ALIGN] * scale
        tank[FORCE_X, body] += cohesion * center_x + alignment * heading_x
        tank[FORCE_Y, body] += cohesion * center_y + alignment * heading_y
        if separation_x or separation_y:
            dx, dy = separation_x * _RESOLUTION, separation_y * _RESOLUTION
            separation_scale = 0.5 / max(math.sqrt(dx * dx + dy * dy), 1.0)
            tank[X, body], tank[Y, body] = x + separation_scale * dx, y + separation_scale * dy


@inlined
def apply_wall_avoidance(tank: Floats, genes: Floats, body: int) -> None:
    for position_row, force_row, size in ((X, FORCE_X, WIDTH), (Y, FORCE_Y, HEIGHT)):
        repulsion = max(_WALL_RANGE - tank[position_row, body], 0.0) - max(
            _WALL_RANGE - size + tank[position_row, body], 0.0
        )
        tank[force_row, body] += 2 * genes[body, WALL_AVOIDANCE] * repulsion / _WALL_RANGE


@inlined
def move_body(tank: Floats, body: int, species: int, rng: RngState) -> None:
    """Turn `body` towards its net force, limited by `MAX_TURN_RATE`, and advance it, sliding along walls."""
    x, y = tank[HEADING_X, body], tank[HEADING_Y, body]
    forward = 1 + tank[FORCE_X, body] * x + tank[FORCE_Y, body] * y
    lateral = tank[FORCE_Y, body] * x - tank[FORCE_X, body] * y + _HEADING_NOISE * (2 * draw_uniform(rng) - 1)
    turn = MAX_TURN_RATE[species] * min(max(lateral / max(forward, 1e-3), -1.0), 1.0)
    x, y = x - turn * y, y + turn * x

    effort = min(max(tank[EFFORT, body], 0.0), 1.0 if tank[STAMINA, body] > 0 else _SUSTAINABLE_EFFORT)
    tank[STAMINA, body] = min(tank[STAMINA, body] - _FATIGUE_RATE * (effort - _SUSTAINABLE_EFFORT), 1.0)
    tank[SPEED, body] += 0.15 * (MAX_SPEED * (0.25 + 0.75 * effort) - tank[SPEED, body])

    margin = RADIUS[species]
    unclamped_x, unclamped_y = tank[X, body] + tank[SPEED, body] * x, tank[Y, body] + tank[SPEED, body] * y
    tank[X, body], tank[Y, body] = (
        min(max(unclamped_x, margin), WIDTH - margin),
        min(max(unclamped_y, margin), HEIGHT - margin),
    )
    x, y = x + 0.4 * (tank[X, body] - unclamped_x), y + 0.4 * (tank[Y, body] - unclamped_y)
    length = max(math.sqrt(x * x + y * y), 1e-9)
    tank[HEADING_X, body], tank[HEADING_Y, body] = x / length, y / length


@inlined
def compute_steering(tank: Floats, genes: Floats, body: int, shark_count: int) -> None:
    """Write the steering force and effort of `body` to `tank`."""
    species = SHARK if body < shark_count else FISH
    ally_range, enemy_range = (
        ((0, shark_count), (shark_count, tank.shape[1]))
        if species == SHARK
        else ((shark_count, tank.shape[1]), (0, shark_count))
    )
    tank[FORCE_X, body], tank[FORCE_Y, body], tank[EFFORT, body] = 0.0, 0.0, 0.3 + genes[body, CRUISE] / 6
    enemy = find_nearest_enemy(tank, body, species, enemy_range[0], enemy_range[1])
    if enemy != NO_BODY:
        apply_enemy_steering(tank, genes, body, species, enemy)
    apply_flocking(tank, genes, body, species, ally_range[0], ally_range[1])
    apply_wall_avoidance(tank, genes, body)
