"""Presets for the moving peaks."""

from app.core.problem import Json, Preset

# Crossover climbs a peak, and the rare mutations are long jumps.
_GENETIC: Json = {
    "population": 100,
    "selection": {"kind": "tournament", "size": 3},
    "crossover": {"kind": "blend", "rate": 0.9},
    "mutation": {"kind": "gaussian", "range_share": 0.3, "per_gene": 0.002},
}
_STRONGEST = _GENETIC | {
    "selection": {"kind": "tournament", "size": 5},
    "mutation": {"kind": "gaussian", "range_share": 0.03, "per_gene": 0.3},
    "random_immigrants": {"rate": 0.4},
}

PRESETS = (
    Preset(
        "strongest",
        "Strongest",
        "Short mutations follow the current peak, while random immigrants look for a higher one.",
        _STRONGEST,
        pace=6,
    ),
    Preset(
        "immigrants",
        "Random immigrants",
        "Random individuals arrive in every generation, so some are always near the next highest peak.",
        _GENETIC | {"random_immigrants": {"rate": 0.3}},
        pace=6,
    ),
    Preset(
        "converged",
        "Plain genetic algorithm",
        "It gathers on one peak, and has no diversity left when that peak moves or sinks.",
        _GENETIC,
        pace=6,
    ),
    Preset(
        "hypermutation",
        "Triggered hypermutation",
        "When the best value falls, a burst of mutation scatters the population.",
        _GENETIC | {"hypermutation": {"factor": 250, "duration": 3}},
        pace=6,
    ),
    Preset(
        "particles",
        "Particle swarm",
        "Personal bests are evaluated again after each change, but a swarm that has slowed down is slow to move.",
        {"kind": "particle_swarm", "population": 30},
        pace=6,
    ),
    Preset(
        "noisy",
        "Noisy evaluation",
        "One peak stands still, and every measurement is wrong. Try more samples, or a larger population.",
        _GENETIC | {"population": 30, "elites": 0},
        problem={"peaks": 1, "period": None, "noise": 30},
        stop={"generations": 100},
        pace=6,
    ),
    Preset(
        "scenario_2",
        "Branke's scenario 2",
        "The standard test: five dimensions, and a shift of 1 after every 5,000 offspring.",
        _STRONGEST,
        problem={"dimensions": 5, "period": 50, "shift": 1},
        stop={"generations": 4999},
        pace=25,
    ),
)
