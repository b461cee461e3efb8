"""Presets for function optimisation."""

from app.core.problem import Json, Preset
from app.problems.landscape import BEST_REAL_VALUED_SETTINGS, GENETIC_REAL_VALUED_SETTINGS

_LOW_PRESSURE_SETTINGS: Json = {
    "selection": {"kind": "rank", "pressure": 1.5},
    "crossover": {"kind": "two_point"},
}
_BIT_STRING_SETTINGS = {
    "bits": {
        "population": 200,
        "selection": {"kind": "tournament", "size": 2},
        "crossover": {"kind": "uniform", "rate": 1},
        "survival": {"kind": "overproduction"},
    }
}

PRESETS = (
    Preset(
        "strongest",
        "Strongest",
        "Adaptive differential evolution for real genes, and a tuned genetic algorithm for bits.",
        BEST_REAL_VALUED_SETTINGS,
        by_genome=_BIT_STRING_SETTINGS,
        pace=3,
    ),
    Preset(
        "best",
        "Tuned genetic algorithm",
        "Parents compete with their children. Real genes take differential steps.",
        GENETIC_REAL_VALUED_SETTINGS,
        by_genome=_BIT_STRING_SETTINGS,
        pace=3,
    ),
    Preset(
        "peaks",
        "Climbing the peaks",
        "Twelve bits spell each point. Watch the leading bits agree first, as the highest peak wins.",
        _LOW_PRESSURE_SETTINGS | {"population": 40, "mutation": {"per_child": 0.3}},
        problem={"encoding": "binary", "bits": 12},
        stop={"generations": 80},
        pace=2,
    ),
    Preset(
        "hills",
        "Hills in two variables",
        "A Gray-coded population spreads over a range of hills, and gathers on the highest.",
        _LOW_PRESSURE_SETTINGS | {"population": 100, "mutation": {"per_child": 0.5}},
        problem={
            "expression": "sin(2x) cos(2y - x) + 2exp(-((x - 1)² + y²)/8)",
            "bounds": [[-4, 4]],
            "encoding": "gray",
            "bits": 8,
        },
        stop={"generations": 80},
        pace=2,
    ),
    Preset(
        "textbook",
        "Textbook",
        "Four strings of four bits and a roulette wheel. The best is x = 14, though 8 comes close.",
        {
            "population": 4,
            "elites": 0,
            "selection": {"kind": "roulette"},
            "crossover": {"kind": "one_point", "rate": 1},
            "mutation": {"per_gene": 0.05},
        },
        problem={"expression": "50(sin x + 1)", "bounds": [[0, 15]], "encoding": "binary", "bits": 4},
        start=[[1, 0, 0, 1], [0, 0, 1, 1], [1, 0, 1, 0], [0, 1, 0, 1]],
        stop={"generations": 60},
        pace=1,
    ),
    Preset(
        "unreachable",
        "An optimum out of reach",
        "The peak of 4 is at x = 7/11, which 8 bits cannot spell. Try 10.",
        _LOW_PRESSURE_SETTINGS | {"population": 20},
        problem={
            "expression": "(1 - ((11x - 7)/2)²)(cos((11x - 7)/2) + 1) + 2",
            "bounds": [[0, 1]],
            "encoding": "binary",
            "bits": 8,
        },
        stop={"generations": 60},
        pace=3,
    ),
    Preset(
        "probabilities",
        "Estimation of distribution",
        "UMDA keeps a probability for each bit. Those of the leading bits settle first.",
        {"kind": "umda", "selected_fraction": 0.5},
        problem={"encoding": "gray", "bits": 16},
        by_genome={"reals": {"kind": "cma_es"}},
        stop={"generations": 40},
        pace=2,
    ),
)
