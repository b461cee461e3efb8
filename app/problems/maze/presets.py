"""Maze presets: one algorithm with three fitness functions, MAP-Elites and a textbook GA."""

from app.core.problem import Preset

_BASE_SETTINGS = {
    "population": 500,
    "elites": 0,
    "selection": {"kind": "tournament", "size": 1},
    "crossover": {"kind": "none"},
    "mutation": {"kind": "grow"},
    "local_search": {"kind": "no_detours"},
    "survival": {"kind": "mixing"},
}
_STOP_ON_CONVERGENCE = {"deviation": 0, "stall": 5000, "generations": 100_000}

PRESETS = (
    Preset(
        "novelty",
        "Novelty search",
        "Marchers score by ending where few have been. They are never told which way the goal lies, and find it.",
        _BASE_SETTINGS,
        stop=_STOP_ON_CONVERGENCE,
        pace=1,
    ),
    Preset(
        "straight_line",
        "Straight-line distance",
        "Marchers score by ending near the goal as the crow flies, and crowd into a dead end.",
        _BASE_SETTINGS,
        {"fitness": "straight_line"},
        stop={"stall": 30, "generations": 100_000},
        pace=1,
    ),
    Preset(
        "walking",
        "Walking distance",
        "Marchers score by the true distance still to walk. It works, because the fitness knows the answer.",
        _BASE_SETTINGS,
        {"fitness": "walking"},
        stop=_STOP_ON_CONVERGENCE,
        pace=1,
    ),
    Preset(
        "map_elites",
        "MAP-Elites",
        "Every cell of the maze keeps the shortest route that ends there. The goal is just one more cell.",
        {"kind": "map_elites", "population": 100},
        stop={"stall": 300, "generations": 100_000},
    ),
    Preset(
        "textbook",
        "Textbook",
        "One-point crossover and random resets, by walking distance. Marchers keep their bumps and loops.",
        {"population": 200, "crossover": {"kind": "one_point"}, "mutation": {"kind": "reset"}},
        {"fitness": "walking"},
    ),
)
