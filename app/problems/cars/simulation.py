"""One car's drive, simulated by pymunk. Each drive has a new space, so its result depends on nothing before it."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

import numpy as np

from app.core.arrays import Floats
from app.problems.cars.design import SPOKE_DIRECTIONS, CarDesign, decode_design
from app.problems.cars.terrain import FIRST_X, generate_heights

if TYPE_CHECKING:
    from pymunk import Body, Space

DRIVE_SECONDS, POSES_PER_SECOND = 20, 10
SUSPENSION_TRAVEL = 0.3  # Metres beyond the wheel's corner of the body.
_STEPS_PER_POSE = 5
_STALL_POSES, _STALL_DISTANCE = (
    15,
    0.2,
)  # A car that gains less than this distance in so many poses has stalled.
_GRAVITY = 9.81
_BODY_DENSITY, _WHEEL_DENSITY = 40.0, 25.0  # Kilograms per square metre.
_MOTOR_POWER = 550.0  # Each wheel's torque times its top speed, so a faster motor is weaker.
_DAMPING_RATIO = 0.5
_BODY_FRICTION, _WHEEL_FRICTION = 0.5, 1.1
_GROUND_RADIUS = 0.3  # A thin segment would let a fast corner through.
_GROUND_MARGIN = 6  # Metres of ground that exist on either side of the car.


@dataclass(frozen=True)
class Drive:
    """`poses` has a row per pose: the body's x, y and angle, and each wheel's suspension travel and angle."""

    distance: float
    outcome: Literal["stalled", "timeout"]
    poses: Floats


@lru_cache(maxsize=1024)  # A frame replays drives that were just evaluated, and clones are common.
def simulate_drive(gene_bytes: bytes, seed: int, roughness: float) -> Drive:
    """Drive the car with the float64 genes in `gene_bytes` over the terrain of `seed` and `roughness`."""
    import pymunk  # Only the workers that run this problem pay for the import.

    design, heights = decode_design(np.frombuffer(gene_bytes)), generate_heights(seed, roughness)
    space = pymunk.Space()
    space.gravity = 0, -_GRAVITY
    body, wheels = _add_car(space, design)
    # Most cars stall near the start, so the ground is added as they reach it.
    first_index = last_index = -FIRST_X
    rows, distance, mark_distance, mark_pose = [], 0.0, 0.0, 0
    outcome: Literal["stalled", "timeout"] = "timeout"
    step, step_seconds = space.step, 1 / (POSES_PER_SECOND * _STEPS_PER_POSE)
    for pose in range(DRIVE_SECONDS * POSES_PER_SECOND + 1):
        for _ in range(_STEPS_PER_POSE if pose else 0):
            step(step_seconds)
        x, y = body.position
        rows.append(
            (x, y, body.angle, *wheels[0].position, wheels[0].angle, *wheels[1].position, wheels[1].angle)
        )
        distance = max(distance, x)
        if distance > mark_distance + _STALL_DISTANCE:
            mark_distance, mark_pose = distance, pose
        elif pose - mark_pose >= _STALL_POSES:
            outcome = "stalled"
            break
        while last_index < min(x - FIRST_X + _GROUND_MARGIN, len(heights) - 1):
            _add_ground_segment(space, heights, last_index)
            last_index += 1
        while first_index > max(x - FIRST_X - _GROUND_MARGIN, 0):
            first_index -= 1
            _add_ground_segment(space, heights, first_index)
    return Drive(distance, outcome, _convert_to_poses(np.array(rows), design))


def _add_ground_segment(space: Space, heights: tuple[float, ...], index: int) -> None:
    """Add the segment from `heights[index]` to the next height, shifted so that its surface lies on that line."""
    import pymunk

    rise = heights[index + 1] - heights[index]
    depth = _GROUND_RADIUS / math.sqrt(1 + rise * rise)
    x, y = FIRST_X + index + rise * depth, heights[index] - depth
    segment = pymunk.Segment(space.static_body, (x, y), (x + 1, y + rise), _GROUND_RADIUS)
    segment.friction = 1.0
    space.add(segment)


def _add_car(space: Space, design: CarDesign) -> tuple[Body, list[Body]]:
    """Add the car of `design` to `space`, just above the start, and return its body and wheels."""
    import pymunk

    corners, car_filter = design.corners, pymunk.ShapeFilter(group=1)
    directions = [pymunk.Vec2d(*SPOKE_DIRECTIONS[wheel.spoke]) for wheel in design.wheels]
    axles = [
        direction * (design.spokes[wheel.spoke] + SUSPENSION_TRAVEL)
        for wheel, direction in zip(design.wheels, directions, strict=True)
    ]
    lowest_points = [y for _, y in corners]
    lowest_points += [axle.y - wheel.radius for wheel, axle in zip(design.wheels, axles, strict=True)]
    body = pymunk.Body()
    triangles = [pymunk.Poly(body, [(0, 0), *side]) for side in pairwise([*corners, corners[0]])]
    for triangle in triangles:
        triangle.density, triangle.friction, triangle.filter = _BODY_DENSITY, _BODY_FRICTION, car_filter
    space.add(body, *triangles)
    body.position = 0, 0.05 - min(lowest_points)

    wheel_bodies, sprung_mass = [], body.mass / len(design.wheels)
    angular_frequency = math.tau * design.spring_frequency
    for wheel, direction, axle in zip(design.wheels, directions, axles, strict=True):
        wheel_body = pymunk.Body()
        tyre = pymunk.Circle(wheel_body, wheel.radius)
        tyre.density, tyre.friction, tyre.filter = _WHEEL_DENSITY, _WHEEL_FRICTION, car_filter
        wheel_body.position = body.position + axle
        groove = pymunk.GrooveJoint(body, wheel_body, axle - direction * SUSPENSION_TRAVEL, axle, (0, 0))
        stiffness = sprung_mass * angular_frequency * angular_frequency
        damping = 2 * _DAMPING_RATIO * sprung_mass * angular_frequency
        spring = pymunk.DampedSpring(body, wheel_body, axle - direction, (0, 0), 1, stiffness, damping)
        motor = pymunk.SimpleMotor(body, wheel_body, design.motor_speed)
        motor.max_force = _MOTOR_POWER / design.motor_speed
        space.add(wheel_body, tyre, groove, spring, motor)
        wheel_bodies.append(wheel_body)
    return body, wheel_bodies


def _convert_to_poses(rows: Floats, design: CarDesign) -> Floats:
    """Replace each wheel's x and y in `rows` by its distance beyond its spoke in `design`."""
    columns = [rows[:, :3]]
    for wheel, wheel_rows in zip(design.wheels, (rows[:, 3:6], rows[:, 6:9]), strict=True):
        travel = np.hypot(*(wheel_rows[:, :2] - rows[:, :2]).T) - design.spokes[wheel.spoke]
        columns += [travel, wheel_rows[:, 2]]
    return np.column_stack(columns)
