"""Match simulation. Fitness, baseline matches and replays all use this kernel."""

import math

import numpy as np

from app.core.arrays import Floats, Genomes, Indices
from app.jit.decorators import inlined, kernel
from app.problems.robots.arena import RADIUS, Arena, get_flag_distance, resolve_wall_collision
from app.problems.robots.body import (
    COLUMN_COUNT,
    HEADING,
    LEFT,
    MAX_SPEED,
    RIGHT,
    SENSOR_COUNT,
    X,
    Y,
    compute_distance,
    compute_squared_distance,
    is_exposed,
    move_robot,
    read_sensors,
    set_pose,
)
from app.problems.robots.layout import FLAG_POSITIONS, HEIGHT, WIDTH
from app.problems.robots.network import GENES_PER_NEURON, run_forward_pass
from app.problems.robots.script import run_scripted_controller

SCRIPTED = -1  # Sentinel genome index for the scripted team.
CAPTURE_RADIUS = 1.5  # Maximum distance from the opponent's flag for a capture.
OUTCOME, PROGRESS, STEPS = range(3)  # The columns of a result.


@kernel
def simulate_matches(
    arena: Arena, genomes: Genomes, pairs: Indices, starts: Floats, max_steps: int, recording: Floats
) -> Floats:
    """Simulate a match for each pair of `genomes` indices in `pairs`, cycling through `starts`.

    Results are for team 0. The outcome is 1 for a win, -1 for a loss and 0 for a draw; progress is the mean
    fraction of the distance to the flag covered. If `recording` is non-empty, it receives each robot's state,
    sensors and activations at every step.
    """
    results = np.zeros((len(pairs), 3))
    team_size = starts.shape[2]
    robots, sensors = np.zeros((2 * team_size, COLUMN_COUNT)), np.zeros(SENSOR_COUNT)
    hidden = np.zeros(genomes.shape[1] // GENES_PER_NEURON)
    initial_distances, min_distances = (
        np.zeros(team_size),
        np.zeros(team_size),
    )  # Team 0's walking distances to the flag.
    for match in range(len(pairs)):
        start = starts[match % len(starts)]
        for robot in range(2 * team_size):
            _respawn_robot(robots, robot, start)
        for robot in range(team_size):
            initial_distances[robot] = min_distances[robot] = get_flag_distance(
                arena, 1, robots[robot, X], robots[robot, Y]
            )
        step, team_0_captured, team_1_captured = 0, False, False
        while True:
            for robot in range(2 * team_size):
                side = int(robot >= team_size)
                if pairs[match, side] == SCRIPTED:
                    robots[robot, LEFT], robots[robot, RIGHT] = run_scripted_controller(
                        arena, robots, robot, side
                    )
                else:
                    read_sensors(arena, robots, robot, side, sensors)
                    robots[robot, LEFT], robots[robot, RIGHT] = run_forward_pass(
                        genomes, pairs[match, side], sensors, hidden
                    )
                if len(recording):
                    _record_step(robots, robot, sensors, hidden, recording, step)
            if team_0_captured or team_1_captured or step == max_steps:
                break
            step += 1
            for robot in range(2 * team_size):
                move_robot(arena, robots, robot)
            _resolve_collisions(arena, robots, start)
            for robot in range(team_size):
                min_distances[robot] = min(
                    min_distances[robot], get_flag_distance(arena, 1, robots[robot, X], robots[robot, Y])
                )
            team_0_captured, team_1_captured = _has_captured_flag(robots, 0), _has_captured_flag(robots, 1)
        results[match, OUTCOME] = int(team_0_captured) - int(team_1_captured)
        for robot in range(team_size):
            results[match, PROGRESS] += (1 - min_distances[robot] / initial_distances[robot]) / team_size
        results[match, STEPS] = step
    return results


@inlined
def _respawn_robot(robots: Floats, robot: int, start: Floats) -> None:
    side, member = divmod(robot, start.shape[1])
    x, y, heading = start[side, member, X], start[side, member, Y], start[side, member, HEADING]
    if side == 1:
        x, y, heading = WIDTH - x, HEIGHT - y, heading + math.pi
    set_pose(robots, robot, x, y, heading)


@inlined
def _resolve_collisions(arena: Arena, robots: Floats, start: Floats) -> None:
    """Respawn exposed `robots` that touch an opponent, and separate all other overlapping pairs."""
    team_size, tagged_mask = len(robots) // 2, 0
    for first in range(len(robots)):
        for second in range(first + 1, len(robots)):
            if compute_squared_distance(robots, first, second) >= (2 * RADIUS) ** 2:
                continue
            x, y = (robots[first, X] + robots[second, X]) / 2, (robots[first, Y] + robots[second, Y]) / 2
            if first < team_size <= second and is_exposed(0, x, y):
                tagged_mask |= 1 << first
            elif first < team_size <= second and is_exposed(1, x, y):
                tagged_mask |= 1 << second
            else:
                distance = compute_distance(robots, first, second) + 1e-12
                push = min(RADIUS - distance / 2, MAX_SPEED) / distance
                dx, dy = (
                    push * (robots[second, X] - robots[first, X]),
                    push * (robots[second, Y] - robots[first, Y]),
                )
                _displace_robot(arena, robots, first, -dx, -dy)
                _displace_robot(arena, robots, second, dx, dy)
    for robot in range(len(robots) if tagged_mask else 0):
        if tagged_mask >> robot & 1:
            _respawn_robot(robots, robot, start)


@inlined
def _displace_robot(arena: Arena, robots: Floats, robot: int, dx: float, dy: float) -> None:
    robots[robot, X], robots[robot, Y] = resolve_wall_collision(
        arena.solid, robots[robot, X] + dx, robots[robot, Y] + dy
    )


@inlined
def _has_captured_flag(robots: Floats, side: int) -> bool:
    team_size, (x, y), captured = len(robots) // 2, FLAG_POSITIONS[1 - side], False
    for robot in range(side * team_size, (side + 1) * team_size):
        captured |= (robots[robot, X] - x) ** 2 + (robots[robot, Y] - y) ** 2 < CAPTURE_RADIUS**2
    return captured


@inlined
def _record_step(
    robots: Floats, robot: int, sensors: Floats, hidden: Floats, recording: Floats, step: int
) -> None:
    for column in range(COLUMN_COUNT):
        recording[robot, step, column] = robots[robot, column]
    for column in range(SENSOR_COUNT):
        recording[robot, step, COLUMN_COUNT + column] = sensors[column]
    for column in range(len(hidden)):
        recording[robot, step, COLUMN_COUNT + SENSOR_COUNT + column] = hidden[column]
