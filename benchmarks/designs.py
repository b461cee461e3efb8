"""Constrained engineering designs, declared as a user would: the median gap to the optimum of the default preset.

uv run python -m benchmarks.designs [--seeds N] [--preset NAME]

The presets were chosen on the first three designs. The last two were held out.
"""

import argparse
import math
from collections.abc import Callable
from typing import Any

import numpy as np

import evoscope as evo
from app.core.arrays import Floats
from benchmarks.harness import format_target_result, print_table
from evoscope import Choice, Integer, Real, variables

EVALUATIONS, MAX_MEDIAN_GAP = 30_000, 0.005
OPTIMA: dict[Callable[..., Any], float] = {}

type CostAndConstraints = tuple[Floats, list[Floats]]
type Model = Callable[..., CostAndConstraints]


def declare_design(optimum: float, **named: Real | Integer | Choice) -> Callable[[Model], None]:
    """Declare a function that takes an array for each of `named`, and returns the cost and the constraints."""

    def register_design(model: Model) -> None:
        def compute_cost(x: dict[str, Floats]) -> Floats:
            return model(**x)[0]

        compute_cost.__name__ = model.__name__
        declare = evo.problem(
            variables(named), goal="min", constraints=lambda x: model(**x)[1], vectorised=True
        )
        OPTIMA[declare(compute_cost)] = optimum

    return register_design


@declare_design(6059.714335, shell=Integer(1, 99), head=Integer(1, 99), r=Real(10, 200), length=Real(10, 200))
def pressure_vessel(shell: Floats, head: Floats, r: Floats, length: Floats) -> CostAndConstraints:
    """Sandgren (1990), with plates in sixteenths of an inch."""
    s, h = 0.0625 * shell, 0.0625 * head
    cost = 0.6224 * s * r * length + 1.7781 * h * r**2 + 3.1661 * s**2 * length + 19.84 * s**2 * r
    return cost, [0.0193 * r - s, 0.00954 * r - h, 1_296_000 - math.pi * r**2 * (length + 4 / 3 * r)]


@declare_design(1.724852, h=Real(0.1, 2), length=Real(0.1, 10), t=Real(0.1, 10), b=Real(0.1, 2))
def welded_beam(h: Floats, length: Floats, t: Floats, b: Floats) -> CostAndConstraints:
    """In the form of Coello (2000)."""
    load, span, young, shear_modulus = 6000, 14, 30e6, 12e6
    radius = np.hypot(length / 2, (h + t) / 2)
    polar_moment = 2 * math.sqrt(2) * h * length * (length**2 / 12 + (h + t) ** 2 / 4)
    direct, torsion = load / (math.sqrt(2) * h * length), load * (span + length / 2) * radius / polar_moment
    shear = np.sqrt(direct**2 + direct * torsion * length / radius + torsion**2)
    buckling = (
        4.013 * young * t * b**3 / (6 * span**2) * (1 - t / (4 * span) * math.sqrt(young / shear_modulus))
    )
    bar_cost = 0.04811 * t * b * (span + length)
    return 1.10471 * h**2 * length + bar_cost, [
        shear - 13_600,
        6 * load * span / (b * t**2) - 30_000,
        h - b,
        0.10471 * h**2 + bar_cost - 5,
        0.125 - h,
        4 * load * span**3 / (young * t**3 * b) - 0.25,
        load - buckling,
    ]


@declare_design(0.012665233, wire=Real(0.05, 2), coil=Real(0.25, 1.3), turns=Real(2, 15))
def tension_spring(wire: Floats, coil: Floats, turns: Floats) -> CostAndConstraints:
    """Arora (1989)."""
    return (turns + 2) * coil * wire**2, [
        1 - coil**3 * turns / (71_785 * wire**4),
        (4 * coil**2 - wire * coil) / (12_566 * (coil * wire**3 - wire**4)) + 1 / (5108 * wire**2) - 1,
        1 - 140.45 * wire / (coil**2 * turns),
        (wire + coil) / 1.5 - 1,
    ]


@declare_design(
    2994.471066,
    b=Real(2.6, 3.6),
    m=Real(0.7, 0.8),
    z=Integer(17, 28),
    l1=Real(7.3, 8.3),
    l2=Real(7.3, 8.3),
    d1=Real(2.9, 3.9),
    d2=Real(5, 5.5),
)
def speed_reducer(
    b: Floats, m: Floats, z: Floats, l1: Floats, l2: Floats, d1: Floats, d2: Floats
) -> CostAndConstraints:
    """Golinski (1973)."""
    gears = 0.7854 * b * m**2 * (3.3333 * z**2 + 14.9334 * z - 43.0934) - 1.508 * b * (d1**2 + d2**2)
    ratios = [
        27 / (b * m**2 * z),
        397.5 / (b * m**2 * z**2),
        1.93 * l1**3 / (m * z * d1**4),
        1.93 * l2**3 / (m * z * d2**4),
        np.sqrt((745 * l1 / (m * z)) ** 2 + 16.9e6) / (110 * d1**3),
        np.sqrt((745 * l2 / (m * z)) ** 2 + 157.5e6) / (85 * d2**3),
        m * z / 40,
        5 * m / b,
        b / (12 * m),
        (1.5 * d1 + 1.9) / l1,
        (1.1 * d2 + 1.9) / l2,
    ]
    shafts = 7.4777 * (d1**3 + d2**3) + 0.7854 * (l1 * d1**2 + l2 * d2**2)
    return gears + shafts, [ratio - 1 for ratio in ratios]


WIRE_GAUGES = """0.009 0.0095 0.0104 0.0118 0.0128 0.0132 0.014 0.015 0.0162 0.0173 0.018 0.02 0.023 0.025 0.028 0.032
0.035 0.041 0.047 0.054 0.063 0.072 0.08 0.092 0.105 0.12 0.135 0.148 0.162 0.177 0.192 0.207 0.225 0.244 0.263 0.283
0.307 0.331 0.362 0.394 0.4375 0.5"""


@declare_design(
    2.658559,
    turns=Integer(1, 70),
    coil=Real(0.6, 3),
    wire=Choice([float(gauge) for gauge in WIRE_GAUGES.split()]),
)
def compression_spring(turns: Floats, coil: Floats, wire: Floats) -> CostAndConstraints:
    """Sandgren (1990), with whole turns and standard wire."""
    index, stiffness = coil / wire, 11.5e6 * wire**4 / (8 * turns * coil**3)
    correction = (4 * index - 1) / (4 * index - 4) + 0.615 / index
    return math.pi**2 * coil * wire**2 * (turns + 2) / 4, [
        8 * correction * 1000 * coil / (math.pi * wire**3) - 189_000,
        1000 / stiffness + 1.05 * (turns + 2) * wire - 14,
        0.2 - wire,
        3 - index,
        300 / stiffness - 6,
        1.25 - 700 / stiffness,
    ]


def measure_gaps(design: Callable[..., Any], seed_count: int, preset: str | None) -> Floats:
    """Return the relative gap to the optimum of `design` for each seed. It is infinite if the best is infeasible."""
    stop = {"evaluations": EVALUATIONS}
    bests = [
        evo.solve(design, stop=stop, seed=seed, preset=preset, progress=False).best
        for seed in range(seed_count)
    ]
    return np.array([best.value / OPTIMA[design] - 1 if best.feasible else math.inf for best in bests])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=31)
    parser.add_argument("--preset")
    arguments = parser.parse_args()
    rows = []
    for design in OPTIMA:
        gaps = measure_gaps(design, arguments.seeds, arguments.preset)
        median, near_count = np.median(gaps), (gaps <= MAX_MEDIAN_GAP).sum()
        gap_texts = f"{median:z.4%}", f"{gaps.max():z.4%}", f"{near_count} of {len(gaps)}"
        rows.append([design.__name__, *gap_texts, format_target_result(median <= MAX_MEDIAN_GAP)])
    print_table(["Design", "Median gap", "Worst gap", f"Within {MAX_MEDIAN_GAP:.1%}", "Target"], rows)


if __name__ == "__main__":
    main()
