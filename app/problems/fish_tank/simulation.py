"""Hunt simulation: sharks and fish move for `STEP_COUNT` steps, and catches are counted."""

import math

import numpy as np

from app.core.arrays import Floats, Genomes, Indices
from app.core.random import RngState, Seeds, draw_uniform
from app.jit.decorators import inlined, kernel
from app.problems.fish_tank.movement import (
    ALIVE,
    COOLDOWN,
    FISH,
    HEADING_X,
    HEADING_Y,
    HEIGHT,
    RADIUS,
    ROW_COUNT,
    SHARK,
    SPEED,
    STAMINA,
    WIDTH,
    X,
    Y,
    compute_steering,
    move_body,
)

STEP_COUNT, STEPS_PER_POSE = 240, 3
STRIKE_RADIUS = 4.0  # Maximum distance from a shark's mouth to its target.
CONFUSION_RADIUS = 9.0  # Fish within this radius of the target reduce the catch probability.
CATCH_COOLDOWN_STEPS, MISS_COOLDOWN_STEPS = 14, 6  # Steps until the next strike.


@inlined
def _initialize_bodies(tank: Floats, shark_count: int, rng: RngState) -> None:
    """Place the first `shark_count` bodies at the left of `tank`, and the fish in the remaining area."""
    for body in range(tank.shape[1]):
        low, high = (0.05, 0.15) if body < shark_count else (0.35, 0.95)
        angle = 2 * math.pi * draw_uniform(rng)
        tank[X, body] = WIDTH * (low + (high - low) * draw_uniform(rng))
        tank[Y, body] = HEIGHT * (0.08 + 0.84 * draw_uniform(rng))
        tank[HEADING_X, body], tank[HEADING_Y, body] = math.cos(angle), math.sin(angle)
        tank[SPEED, body], tank[STAMINA, body], tank[ALIVE, body], tank[COOLDOWN, body] = 0.5, 1.0, 1.0, 0.0


@inlined
def _is_near(tank: Floats, fish: int, x: float, y: float, distance: float) -> bool:
    return bool(tank[ALIVE, fish] > 0 and (tank[X, fish] - x) ** 2 + (tank[Y, fish] - y) ** 2 < distance**2)


@inlined
def attempt_strike(tank: Floats, shark: int, shark_count: int, confusion: float, rng: RngState) -> int:
    """Return the index of the fish that `shark` strikes at, or -1.

    The catch probability is 1 / (1 + `confusion` × the target's neighbour count).
    """
    tank[COOLDOWN, shark] -= 1
    if tank[COOLDOWN, shark] >= 0:
        return -1
    x = tank[X, shark] + RADIUS[SHARK] * tank[HEADING_X, shark]
    y = tank[Y, shark] + RADIUS[SHARK] * tank[HEADING_Y, shark]
    for fish in range(shark_count, tank.shape[1]):
        if _is_near(tank, fish, x, y, STRIKE_RADIUS):
            neighbor_count = -1
            for other in range(shark_count, tank.shape[1]):
                neighbor_count += _is_near(tank, other, tank[X, fish], tank[Y, fish], CONFUSION_RADIUS)
            is_caught = draw_uniform(rng) * (1 + confusion * neighbor_count) < 1
            tank[ALIVE, fish], tank[COOLDOWN, shark] = (
                not is_caught,
                CATCH_COOLDOWN_STEPS if is_caught else MISS_COOLDOWN_STEPS,
            )
            return fish
    return -1


@kernel
def simulate_hunt(
    genes: Genomes, shark_count: int, confusion: float, seed: int, poses: Floats, strikes: Indices
) -> int:
    """Simulate one hunt and return the number of fish caught. `genes` has one row per body.

    If `poses` is non-empty, it receives each body's x, y and heading every `STEPS_PER_POSE` steps, and
    `strikes[step, shark]` receives the target's index, negated for a miss.
    """
    tank, rng = np.empty((ROW_COUNT, len(genes))), np.full(1, seed, np.uint64)
    _initialize_bodies(tank, shark_count, rng)
    caught_count = 0
    for step in range(STEP_COUNT + 1):
        for body in range(len(poses) if step % STEPS_PER_POSE == 0 else 0):
            pose = poses[body, step // STEPS_PER_POSE]
            pose[0], pose[1] = tank[X, body], tank[Y, body]
            pose[2] = math.atan2(tank[HEADING_Y, body], tank[HEADING_X, body])
        if step == STEP_COUNT:
            break
        for body in range(tank.shape[1]):
            if tank[ALIVE, body]:
                compute_steering(tank, genes, body, shark_count)
        for body in range(tank.shape[1]):
            if tank[ALIVE, body]:
                move_body(tank, body, SHARK if body < shark_count else FISH, rng)
        for shark in range(shark_count):
            target = attempt_strike(tank, shark, shark_count, confusion, rng)
            if target >= 0:
                caught_count += tank[ALIVE, target] == 0
                if len(poses):
                    strikes[step, shark] = -target if tank[ALIVE, target] else target
    return caught_count


def simulate_hunts(
    pairs: Genomes, seeds: Seeds, shark_count: int, fish_count: int, confusion: float
) -> Floats:
    """Return the percentage of fish caught for each (shark genome, fish genome) in `pairs`."""
    teams, empty_poses, empty_strikes = (
        pairs.repeat([shark_count, fish_count], axis=1),
        np.empty((0, 0, 3)),
        np.empty((0, 0), int),
    )
    hunts = zip(teams, seeds.tolist(), strict=True)
    return np.array(
        [
            100 * simulate_hunt(genes, shark_count, confusion, seed, empty_poses, empty_strikes) / fish_count
            for genes, seed in hunts
        ]
    )


def record_hunt(genes: Genomes, shark_count: int, confusion: float, seed: int) -> tuple[Floats, Indices]:
    """Simulate a hunt and return all poses, and a (step, shark, fish, is_caught) row per strike."""
    poses = np.empty((len(genes), STEP_COUNT // STEPS_PER_POSE + 1, 3))
    strikes = np.zeros((STEP_COUNT, shark_count), np.int64)
    simulate_hunt(genes, shark_count, confusion, seed, poses, strikes)
    steps, shark_indices = strikes.nonzero()
    targets = strikes[steps, shark_indices]
    return poses, np.column_stack((steps + 1, shark_indices, np.abs(targets), targets > 0))
