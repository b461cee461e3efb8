"""TSP presets, from the strongest to the simplest."""

from app.core.problem import Preset

PRESETS = (
    Preset(
        "best",
        "Best: edge assembly",
        "Good tours trade edges while the population keeps its variety. Solves thousands of cities.",
        {"kind": "edge_assembly"},
        pace=5,
    ),
    Preset(
        "memetic",
        "Memetic GA",
        "Order crossover, and a few children untangle themselves by 2-opt.",
        {"population": 60, "local_search": {"kind": "two_opt", "rate": 0.1}},
        pace=3,
    ),
    Preset(
        "classic",
        "Plain GA",
        "Tournaments, order crossover and inversion. It is told nothing but each tour's length.",
        {"population": 300},
        pace=15,
    ),
    Preset(
        "textbook",
        "Textbook GA",
        "A roulette wheel, cut-and-fill crossover and swaps, as in a first lecture. It stays tangled.",
        {
            "population": 100,
            "selection": {"kind": "roulette"},
            "crossover": {"kind": "cut_and_fill"},
            "mutation": {"kind": "swap"},
        },
        pace=30,
    ),
    Preset(
        "local_search",
        "No GA: local search",
        "One tour, improved by 2-opt and Or-opt and kicked when it is stuck.",
        {"kind": "local_search"},
        pace=5,
    ),
)
SHOWCASE_PRESET = "classic"
