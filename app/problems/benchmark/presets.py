"""Presets for the benchmark functions."""

from app.core.problem import Preset
from app.problems.landscape import BEST_REAL_VALUED_SETTINGS, GENETIC_REAL_VALUED_SETTINGS

PRESETS = (
    Preset(
        "strongest",
        "Strongest",
        "Differential evolution that adapts its own F and CR.",
        BEST_REAL_VALUED_SETTINGS,
        pace=5,
    ),
    Preset(
        "best",
        "Tuned genetic algorithm",
        "Differential steps follow the valleys, and long jumps escape the pits.",
        GENETIC_REAL_VALUED_SETTINGS,
        pace=5,
    ),
    Preset(
        "swarm",
        "Gentle selection",
        "Watch the population settle in many pits before the deepest wins.",
        {
            "population": 150,
            "selection": {"kind": "rank", "pressure": 1.3},
            "crossover": {"kind": "uniform", "rate": 0.5},
            "mutation": {"kind": "gaussian", "range_share": 0.015, "per_gene": 0.3},
        },
        stop={"generations": 120},
        pace=3,
    ),
    Preset(
        "many",
        "Twenty dimensions",
        "Each individual is a line across twenty axes, and the lines gather one axis at a time.",
        {
            "population": 200,
            "selection": {"kind": "tournament", "size": 2},
            "crossover": {"kind": "uniform", "rate": 0.9},
            "mutation": {"kind": "polynomial", "per_child": 0.5},
        },
        problem={"dimensions": 20},
        stop={"generations": 400},
        pace=5,
    ),
    Preset(
        "differences",
        "Differential evolution",
        "The classic DE/rand/1/bin. Differences between individuals are the steps, so they shrink as it converges.",
        {"kind": "differential_evolution", "population": 24, "strategy": "rand_1", "adaptive": False},
        problem={"name": "rosenbrock"},
        pace=2,
    ),
    Preset(
        "ellipse",
        "CMA-ES",
        "Watch the ellipse stretch and turn to follow the bent valley.",
        {"kind": "cma_es", "population": 16, "step_size": 0.1},
        problem={"name": "rosenbrock"},
        pace=2,
    ),
    Preset(
        "particles",
        "Particle swarm",
        "Particles overshoot, and swing back towards their own best points and the swarm's.",
        {"kind": "particle_swarm", "population": 20},
        problem={"name": "ackley"},
        pace=3,
    ),
    Preset(
        "one_fifth",
        "The one-fifth rule",
        "One parent and one child. Choose Step size σ in the curve's menu, and watch it fall with the error.",
        {
            "kind": "evolution_strategy",
            "parents": 1,
            "children": 1,
            "survival": "plus",
            "crossover": {"kind": "none"},
            "one_fifth_rule": True,
        },
        problem={"name": "sphere", "dimensions": 5},
        pace=20,
    ),
)
