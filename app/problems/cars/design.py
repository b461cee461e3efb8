"""A car's genome, and the design that it encodes. Lengths are in metres."""

import math
from dataclasses import dataclass

import numpy as np

from app.core.arrays import Genes
from app.core.genomes import Reals

SPOKE_COUNT = 8
SPOKE_RANGE, RADIUS_RANGE = (0.3, 1.2), (0.1, 0.6)
_SPRING_RANGE = (1.5, 5.0)  # The suspension's natural frequency, in hertz.
_MOTOR_RANGE = (4.0, 26.0)  # The wheels' top speed, in radians per second.
_GENE_RANGES = (
    [SPOKE_RANGE] * SPOKE_COUNT + [(0, SPOKE_COUNT), RADIUS_RANGE] * 2 + [_SPRING_RANGE, _MOTOR_RANGE]
)
CAR_GENOME = Reals(len(_GENE_RANGES), np.array(_GENE_RANGES, np.float64).T.copy())

_DIAGONAL = math.sqrt(0.5)  # Not `math.cos`, whose last bit depends on the C library.
# Anticlockwise from the direction of travel.
SPOKE_DIRECTIONS = (
    (1.0, 0.0), (_DIAGONAL, _DIAGONAL), (0.0, 1.0), (-_DIAGONAL, _DIAGONAL),
    (-1.0, 0.0), (-_DIAGONAL, -_DIAGONAL), (0.0, -1.0), (_DIAGONAL, -_DIAGONAL),
)  # fmt: skip


@dataclass(frozen=True)
class Wheel:
    spoke: int  # The index of the spoke along which its suspension slides.
    radius: float


@dataclass(frozen=True)
class CarDesign:
    spokes: list[float]  # The distance from the centre to each corner of the body.
    wheels: list[Wheel]
    spring_frequency: float
    motor_speed: float

    @property
    def corners(self) -> list[tuple[float, float]]:
        return [
            (x * length, y * length) for (x, y), length in zip(SPOKE_DIRECTIONS, self.spokes, strict=True)
        ]

    @property
    def wheelbase(self) -> float:
        """The distance between the corners that carry the wheels."""
        corners = self.corners
        return math.dist(*(corners[wheel.spoke] for wheel in self.wheels))

    @property
    def mean_wheel_radius(self) -> float:
        return sum(wheel.radius for wheel in self.wheels) / len(self.wheels)


def decode_design(genes: Genes) -> CarDesign:
    *shape, spring_frequency, motor_speed = genes.tolist()
    wheels = [
        Wheel(min(int(position), SPOKE_COUNT - 1), radius)
        for position, radius in zip(shape[SPOKE_COUNT::2], shape[SPOKE_COUNT + 1 :: 2], strict=True)
    ]
    return CarDesign(shape[:SPOKE_COUNT], wheels, spring_frequency, motor_speed)
