"""Presets for the robots problem."""

from app.core.problem import Json, Preset

_BLENDING_SETTINGS: Json = {
    "population": 20,
    "elites": 2,
    "selection": {"kind": "tournament", "size": 2},
    "crossover": {"kind": "arithmetic", "rate": 1},
    "mutation": {"kind": "gaussian", "per_gene": 0.5, "sigma": 0.35},
    "survival": {"kind": "overproduction", "factor": 4},
}

PRESETS = (
    Preset(
        "best",
        "Strongest",
        "Tactical senses, and losses count. Many children compete, and blending two parents averages out the noise.",
        _BLENDING_SETTINGS | {"mutation": {"kind": "gaussian", "per_gene": 0.5, "sigma": 0.2}},
        problem={"senses": "tactical", "counts_losses": True},
        pace=4,
    ),
    Preset(
        "nelson",
        "Nelson's league",
        "No crossover: the better half stays, and its mutated copies replace the rest.",
        {
            "population": 24,
            "elites": 12,
            "selection": {"kind": "truncation"},
            "crossover": {"kind": "none"},
            "mutation": {"kind": "gaussian", "per_gene": 0.1, "sigma": 0.4},
        },
        pace=4,
    ),
    Preset(
        "wins_only",
        "Wins only",
        "A long way, and no distance score. Until a team wins by chance, selection has nothing to go by.",
        _BLENDING_SETTINGS | {"population": 10},
        problem={"maze": 7, "distance_score": False},
        pace=4,
    ),
)
