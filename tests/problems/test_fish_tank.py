import math

import numpy as np
import pytest

from app.config import RunConfig
from app.core.random import create_rng
from app.engine import serialization
from app.engine.loop import SliceBudget, advance_run
from app.problems.fish_tank import FishTank, movement, simulation, steering
from app.problems.fish_tank.movement import (
    ALIVE,
    COOLDOWN,
    FISH,
    FORCE_X,
    FORCE_Y,
    HEADING_X,
    HEADING_Y,
    SHARK,
    X,
    Y,
)

# Only kernels can call the compiled steps, so these tests run their Python source.
KERNEL_NAMES_BY_MODULE = {
    module: [
        name for name, value in vars(module).items() if hasattr(value, "py_func") and name != "simulate_hunt"
    ]
    for module in (movement, simulation)
}


@pytest.fixture
def _python_kernels(monkeypatch):
    for module, names in KERNEL_NAMES_BY_MODULE.items():
        for name in set(names) - {"draw_uniform"}:
            monkeypatch.setattr(module, name, getattr(module, name).py_func)


uses_python_kernels = pytest.mark.usefixtures("_python_kernels")


def build_tank(*bodies):
    """Build a tank array from an (x, y, heading in degrees) tuple per body."""
    tank = np.zeros((movement.ROW_COUNT, len(bodies)))
    tank[X], tank[Y], degrees = np.array(bodies, float).T
    tank[HEADING_X], tank[HEADING_Y] = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    tank[[ALIVE, movement.STAMINA, movement.SPEED]] = 1
    return tank


def build_genome(**traits):
    genes = np.zeros(steering.STEERING_GENOME.length)
    for name, weight in traits.items():
        genes[getattr(steering, name.upper())] = weight
    return genes


def compute_steering_force(tank, body_index, **traits):
    movement.compute_steering(tank, np.tile(build_genome(**traits), (tank.shape[1], 1)), body_index, 1)
    return tank[[FORCE_X, FORCE_Y], body_index]


@uses_python_kernels
@pytest.mark.parametrize(
    ("fish", "is_detected"),
    [((109, 50), True), ((111, 50), False), ((60, 80), True), ((40, 50), False), ((55, 50), True)],
    ids=["ahead", "too far", "beside", "in the blind spot", "felt from behind"],
)
def test_shark_detection_range(fish, is_detected):
    assert movement.find_nearest_enemy(build_tank((60, 50, 0), (*fish, 0)), 0, SHARK, 1, 2) == (
        1 if is_detected else -1
    )


@uses_python_kernels
def test_nearest_enemy_ignores_dead_bodies():
    tank = build_tank((60, 50, 0), (90, 50, 0), (70, 50, 0), (80, 50, 0))
    tank[ALIVE, 2] = 0
    assert movement.find_nearest_enemy(tank, 0, SHARK, 1, 4) == 3


@uses_python_kernels
@pytest.mark.parametrize(
    ("traits", "expected"),
    [
        ({"approach": -1}, (1, 0)),
        ({"lunge": 2}, (-1, 0)),
        ({"lead": 1}, (0.6, 0.8)),
        ({"sidestep": 1}, (0.8, -0.6)),
        ({"gather": 1}, (0, 2)),
        ({"align": 1}, (-1, 0)),
        ({"wall_avoidance": 1}, (0, 0)),
    ],
)
def test_each_gene_produces_expected_steering_force(traits, expected):
    shark, fish, neighbor, distant_fish = (
        (44, 50, math.degrees(math.atan2(4, 3))),
        (60, 50, 90),
        (60, 60, 180),
        (99, 50, 0),
    )
    assert compute_steering_force(
        build_tank(shark, fish, neighbor, distant_fish), 1, **traits
    ) == pytest.approx(expected, abs=1e-9)


@uses_python_kernels
def test_wall_is_sensed_and_blocks_fish():
    tank = build_tank((9, 9, 0), (movement.WIDTH - 7, 50, 10))
    assert compute_steering_force(tank, 1, wall_avoidance=1) == pytest.approx((-1, 0))
    compute_steering_force(tank, 1)
    x_positions = []
    for _ in range(30):
        movement.move_body(tank, 1, FISH, create_rng(1, 0))
        x_positions.append(tank[X, 1])
    assert max(x_positions) == movement.WIDTH - movement.RADIUS[FISH]


@uses_python_kernels
def test_overlapping_fish_are_separated():
    tank = build_tank((9, 9, 0), (70, 50, 0), (71, 50, 0), (80, 50, 0))
    for fish in (1, 2, 3):
        compute_steering_force(tank, fish)
    assert tank[X, 1] < 70 < 71 < tank[X, 2]
    assert tank[X, 3] == 80


@uses_python_kernels
def test_sprint_ends_when_stamina_is_depleted():
    tank, speeds = build_tank((70, 50, 0)), []
    tank[movement.EFFORT] = 1
    for _ in range(150):
        movement.move_body(tank, 0, SHARK, create_rng(1, 0))
        speeds.append(tank[movement.SPEED, 0] / movement.MAX_SPEED)
    assert (speeds[60], speeds[-1]) == pytest.approx((1, 0.625), abs=0.01)


@uses_python_kernels
def test_strike_hits_in_front_and_has_cooldown():
    tank = build_tank((60, 50, 0), (58, 50, 0), (66, 50, 0), (66, 51, 0))
    caught_indices = [
        simulation.attempt_strike(tank, 0, 1, 0.0, create_rng(1, 0))
        for _ in range(simulation.CATCH_COOLDOWN_STEPS + 2)
    ]
    assert caught_indices == [2, *[-1] * simulation.CATCH_COOLDOWN_STEPS, 3]
    assert tank[ALIVE].tolist() == [1, 1, 0, 0]


@uses_python_kernels
def test_nearby_fish_reduce_catch_probability():
    tank, rng, catch_count = (
        build_tank((60, 50, 0), (66, 50, 0), (72, 50, 0), (70, 55, 0), (99, 50, 0)),
        create_rng(1, 0),
        0,
    )
    for _ in range(1000):
        tank[ALIVE], tank[COOLDOWN] = 1, 0
        catch_count += not tank[ALIVE, simulation.attempt_strike(tank, 0, 1, 1.5, rng)]
    assert catch_count / 1000 == pytest.approx(1 / (1 + 1.5 * 2), abs=0.04)


@pytest.mark.parametrize("seed", range(4))
def test_recorded_hunt_matches_score_and_stays_in_bounds(seed):
    pair = np.random.default_rng(seed).choice([-3.0, 0, 3], (2, steering.STEERING_GENOME.length))
    pair[0, steering.APPROACH] = 3
    poses, strikes = simulation.record_hunt(pair.repeat([4, 40], axis=0), 4, 0.3, seed)
    eaten = strikes[strikes[:, 3] == 1, 2]
    assert simulation.simulate_hunts(pair[None], np.array([seed]), 4, 40, 0.3).tolist() == [
        100 * len(set(eaten)) / 40
    ]
    assert len(eaten) == len(set(eaten))
    assert ((poses[..., :2] > 0) & (poses[..., :2] < (movement.WIDTH, movement.HEIGHT))).all()


def test_scores_are_constant_sum():
    tank, rng = FishTank(), create_rng(3, 0)
    sharks, fish = (
        np.array([build_genome(), build_genome(approach=2, lead=1, sprint=2)]),
        build_genome()[None],
    )
    passive_score, pursuing_score = tank.evaluate_against(sharks, fish, rng).values
    assert pursuing_score > passive_score + 20
    assert tank.rivals.evaluate_against(fish, sharks[1:], rng).values.tolist() == [100 - pursuing_score]


def test_frame_size_is_bounded_at_max_body_count():
    algorithm = {"kind": "coevolution", "population": 2, "opponents": 1, "rivals": {"population": 3}}
    config = RunConfig(problem={"kind": "fish_tank", "sharks": 4, "fish": 40}, algorithm=algorithm, seed=1)
    frame = serialization.serialize_frame(config.problem, advance_run(config, None, SliceBudget(1)).state, 0)
    assert len(frame["picture"]["hunts"]["now"]["tracks"]) == 44
    assert len(serialization.encode_json(frame)) < 200_000
