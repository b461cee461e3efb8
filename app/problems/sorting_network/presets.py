"""Presets for sorting networks."""

from app.core.problem import Json, Preset

_GA_SETTINGS: Json = {
    "population": 100,
    "selection": {"kind": "tournament", "size": 3},
    "crossover": {"kind": "two_point", "rate": 0.9},
    "mutation": {"kind": "reset", "per_gene": 0.008},
}
_COEVOLUTION_SETTINGS: Json = _GA_SETTINGS | {
    "kind": "coevolution",
    "opponents": 100,
    "rivals": {"population": 100, "survival": {"kind": "mixing"}},
}
_DEMO_OVERRIDES: Json = {"problem": {"inputs": 14, "opening": "none"}, "stop": {"generations": 600}}

PRESETS = (
    Preset(
        "smallest",
        "Smallest networks",
        "Every network is kept correct, and rewired again and again to lose a comparator.",
        {
            "population": 32,
            "elites": 0,
            "first_population": {"kind": "heuristic"},
            "selection": {"kind": "tournament", "size": 2},
            "crossover": {"kind": "none"},
            "mutation": {"kind": "none"},
            "local_search": {"kind": "rewire", "tries": 300},
        },
    ),
    Preset(
        "parasites",
        "With parasites",
        "Networks are tested on 100 inputs, which evolve to find their faults.",
        _COEVOLUTION_SETTINGS,
        **_DEMO_OVERRIDES,
    ),
    Preset(
        "no_parasites",
        "Without parasites",
        "The same, but the 100 inputs are drawn at random for every generation.",
        _COEVOLUTION_SETTINGS | {"rivals": _COEVOLUTION_SETTINGS["rivals"] | {"evolve": False}},
        **_DEMO_OVERRIDES,
    ),
)
