"""Design problems with named variables, constraints and drawings. Try `evoscope serve --problems examples/designs.py`."""

import math
from functools import lru_cache

import numpy as np

from app.own import Choice, Integer, Real, problem, variables

# --- A pressure vessel (Sandgren, 1990): integer and real variables, constraints and a drawing ---

PLATE = 0.0625  # Steel plate comes in multiples of this thickness, in inches.
REQUIRED_VOLUME = 1_296_000  # In cubic inches.


def compute_volume(x):
    return math.pi * x["radius"] ** 2 * (x["length"] + 4 / 3 * x["radius"])


def compute_vessel_limits(x):
    """Each limit is relative, so that none outweighs the others."""
    return [
        0.0193 * x["radius"] / (PLATE * x["shell"]) - 1,
        0.00954 * x["radius"] / (PLATE * x["head"]) - 1,
        1 - compute_volume(x) / REQUIRED_VOLUME,
    ]


def draw_vessel(x):
    radius, half_length = x["radius"], x["length"] / 2
    shell, head = (6 * PLATE * x[name] for name in ("shell", "head"))  # Exaggerated, to be visible.
    shell_color, head_color, volume_color = (
        "red" if limit > 0 else color
        for limit, color in zip(compute_vessel_limits(x), ("black", "grey", "blue"), strict=True)
    )
    angles = np.linspace(-math.pi / 2, math.pi / 2, 25)
    arc = np.column_stack((np.cos(angles), np.sin(angles)))
    inner_arc, outer_arc = (size * arc + [half_length, 0] for size in (radius, radius + head))
    head_section = np.vstack((inner_arc, outer_arc[::-1]))
    shell_section = np.array([[-1, 0], [1, 0], [1, 1], [-1, 1]]) * [half_length, shell] + [0, radius]
    shapes = [
        {"kind": "polygon", "points": np.vstack((inner_arc, -inner_arc)), "color": volume_color, "width": 0}
    ]
    for section, color in ((shell_section, shell_color), (head_section, head_color)):
        shapes += [
            {"kind": "polygon", "points": side * section, "color": color, "opacity": 1, "width": 0}
            for side in (1, -1)
        ]
    volume_text = f"{compute_volume(x) / REQUIRED_VOLUME:.1%} of the required volume"
    return [*shapes, {"kind": "label", "at": [0, 0], "text": volume_text}]


@problem(
    variables(shell=Integer(1, 99), head=Integer(1, 99), radius=Real(10, 200), length=Real(10, 200)),
    goal="min",
    constraints=compute_vessel_limits,
    draw=draw_vessel,
    measure="Cost",
)
def pressure_vessel(x):
    """Find the cheapest air tank that holds 750 cubic feet at 3,000 psi. The optimum costs 6,059.71."""
    shell, head, radius, length = PLATE * x["shell"], PLATE * x["head"], x["radius"], x["length"]
    material = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    return material + 3.1661 * shell**2 * length + 19.84 * shell**2 * radius


# --- A truss bridge: a choice, log scales, a setting, metrics, and one simulation shared by all functions ---

SPAN, PANEL_COUNT = 24, 6  # In metres.
# Stiffness and allowable stress in Pa, and density in kg/m³.
MATERIALS = {"steel": (210e9, 250e6, 7850), "aluminium": (70e9, 160e6, 2700), "timber": (11e9, 14e6, 500)}
MAX_SAG = 0.06  # In metres.
# Joints 0 to 6 form the deck, and 7 to 11 stand above joints 1 to 5.
BARS = {
    "deck": [(i, i + 1) for i in range(6)],
    "arch": [(0, 7), (7, 8), (8, 9), (9, 10), (10, 11), (11, 6)],
    "posts": [(i, i + 6) for i in range(1, 6)],
    "diagonals": [(7, 2), (8, 3), (10, 3), (11, 4)],
}
ENDS = np.concatenate(list(BARS.values()))


@lru_cache(maxsize=1)  # The constraints and the fitness of one individual are called consecutively.
def simulate_bridge(items, load):
    """Return the joints, each bar's area and utilisation (negative in compression), the sag and the mass."""
    x = dict(items)
    stiffness, max_stress, density = MATERIALS[x["material"]]
    positions = np.linspace(0, SPAN, PANEL_COUNT + 1)
    heights = [x["outer"], x["inner"], x["centre"], x["inner"], x["outer"]]
    joints = np.column_stack(([*positions, *positions[1:-1]], [0] * len(positions) + heights))
    areas = np.concatenate([[x[group] * 1e-4] * len(bars) for group, bars in BARS.items()])
    vectors = joints[ENDS[:, 1]] - joints[ENDS[:, 0]]
    lengths = np.hypot(*vectors.T)

    # The truss is statically determinate, so the equilibrium of its joints gives each bar's force.
    equilibrium = np.zeros((len(joints), 2, len(ENDS)))
    for end, sign in enumerate((1, -1)):
        equilibrium[ENDS[:, end], :, range(len(ENDS))] = sign * vectors / lengths[:, None]
    loads = np.zeros((len(joints), 2, 2))  # The traffic, and a unit load at mid-span for the sag.
    loads[1:PANEL_COUNT, 1, 0], loads[PANEL_COUNT // 2, 1, 1] = 1000 * load, 1
    is_free = np.ones((len(joints), 2), bool)
    is_free[0] = is_free[PANEL_COUNT, 1] = False
    forces, unit_forces = np.linalg.solve(equilibrium[is_free], loads[is_free]).T

    buckling_stress = (
        math.pi**2 * stiffness * areas / (2 * lengths**2)
    )  # Euler's, for a tube with I = A² / 2.
    utilisation = forces / areas / np.where(forces < 0, np.minimum(max_stress, buckling_stress), max_stress)
    sag = (forces * unit_forces * lengths / (stiffness * areas)).sum()
    return joints, areas, utilisation, sag, density * areas @ lengths


def compute_bridge_limits(x, load):
    _, _, utilisation, sag, _ = simulate_bridge(tuple(x.items()), load)
    return [*(abs(utilisation) - 1), sag / MAX_SAG - 1]


def draw_bridge(x, load):
    joints, areas, utilisation, sag, _ = simulate_bridge(tuple(x.items()), load)
    shapes = [{"kind": "viewport", "points": [[-1.5, -2.2], [SPAN + 1.5, 8]]}]
    for side, edge in ((-1, 0), (1, SPAN)):
        bank = [
            [edge - 0.4 * side, 0],
            [edge + 1.5 * side, 0],
            [edge + 1.5 * side, -2.2],
            [edge - side, -2.2],
        ]
        shapes.append({"kind": "polygon", "points": bank, "color": "grey", "width": 0})
    for ends, area, usage in zip(ENDS, areas, utilisation, strict=True):
        color = "red" if abs(usage) > 1 else "blue" if usage > 0 else "orange"
        shapes.append({"kind": "line", "points": joints[ends], "color": color, "width": 70 * math.sqrt(area)})
    caption = f"sags {1000 * sag:,.0f} mm of {1000 * MAX_SAG:.0f}"
    return [
        *shapes,
        {"kind": "points", "points": joints, "color": "black"},
        {
            "kind": "label",
            "at": [SPAN / 2, -1.3],
            "text": caption,
            "color": "red" if sag > MAX_SAG else "grey",
        },
    ]


@problem(
    variables(
        material=Choice(list(MATERIALS)),
        **dict.fromkeys(("outer", "inner", "centre"), Real(0.5, 8)),  # Heights, in metres.
        **dict.fromkeys(BARS, Real(1, 500, log=True)),  # Cross-sections, in cm².
    ),
    goal="min",
    constraints=compute_bridge_limits,
    metrics=["sag_mm"],
    draw=draw_bridge,
    measure="Mass",
    unit="kg",
)
def truss_bridge(x, load=60.0):  # In kN, on each joint of the deck.
    """Find the lightest truss for a 24 m span. Blue bars are in tension, orange in compression, and red fail."""
    *_, sag, mass = simulate_bridge(tuple(x.items()), load)
    return mass, {"sag_mm": 1000 * sag}


# --- A moving target: the generation as an argument ---


def locate_target(generation):
    return [5 * math.cos(generation / 30), 3 * math.sin(generation / 15)]


def draw_chase(x, generation):
    return [
        {"kind": "viewport", "points": [[-6, -4], [6, 4]]},
        {"kind": "line", "points": [locate_target(step) for step in range(0, 193, 3)], "color": "grey"},
        {"kind": "points", "points": [locate_target(generation)], "color": "green", "size": 3},
        {"kind": "points", "points": [[x["east"], x["north"]]], "size": 1.5},
    ]


@problem(variables(east=Real(-6, 6), north=Real(-4, 4)), goal="min", draw=draw_chase, measure="Distance")
def moving_target(x, generation):
    """Follow a target that moves in every generation. A population that has converged cannot."""
    return math.dist((x["east"], x["north"]), locate_target(generation))
