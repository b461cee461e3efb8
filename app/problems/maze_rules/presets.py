"""Maze rule presets: one algorithm, with a training set of several mazes or one."""

from app.core.problem import Preset

_GP_SETTINGS = {
    "population": 150,
    "selection": {"kind": "tournament", "size": 3},
    "crossover": {"kind": "subtree"},
    "mutation": {"kind": "tree_mix", "per_child": 0.4},
}

PRESETS = (
    Preset(
        "best",
        "Strongest",
        "So many marchers that a general rule turns up almost at once, and the rest of the run speeds it up.",
        _GP_SETTINGS | {"population": 1000},
        pace=1,
    ),
    Preset(
        "rule",
        "Eight mazes: a rule",
        "One program must solve eight mazes, so only a general rule will do, such as keeping a hand on the wall.",
        _GP_SETTINGS,
        pace=1,
    ),
    Preset(
        "route",
        "One maze: a route",
        "With a single maze to solve, a program is rewarded for short cuts that often fail elsewhere.",
        _GP_SETTINGS,
        {"mazes": 1},
        pace=1,
    ),
)
