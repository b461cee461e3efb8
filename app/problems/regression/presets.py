"""Presets for symbolic regression."""

from app.core.problem import Json, Preset, Problem
from app.problems.regression.settings import TABLE_DEFAULTS, RegressionSettings

_BEST_SETTINGS: Json = {
    "population": 500,
    "selection": {"kind": "tournament", "size": 4},
    "crossover": {"kind": "subtree", "rate": 0.7, "functions": 0.7},
    "mutation": {"kind": "tree_mix", "per_child": 0.6},
    "catastrophe": {"stall": 15, "share": 1.0},
}
_SIZE_CLASS_SETTINGS: Json = _BEST_SETTINGS | {
    "population": 1000,
    "selection": {"kind": "tournament", "size": 6},
    "crossover": {"kind": "subtree", "rate": 0.5, "functions": 0.7},
    "mutation": {"kind": "tree_mix", "per_child": 0.9},
}
_KOZA_SETTINGS: Json = {
    "population": 500,
    "selection": {"kind": "tournament", "size": 7},
    "crossover": {"kind": "subtree", "rate": 0.9},
    "mutation": {"kind": "none"},
}
_UNWEIGHTED_PROBLEM: Json = {"weighted": False, "parsimony": 0.0, "depth": 17, "nodes": 255}


class _StrongPreset(Preset):
    """Size classes keep a population diverse, so with them it is not split into islands."""

    def get_algorithm_settings(self, problem: Problem) -> Json:
        if isinstance(problem, RegressionSettings) and problem.size_classes:
            return {"kind": "genetic"} | _SIZE_CLASS_SETTINGS
        return super().get_algorithm_settings(problem)


PRESETS = (
    _StrongPreset(
        "strong",
        "Weighted terms",
        "Evolution finds the terms, and least squares their weights. It recovers a polynomial in moments.",
        _BEST_SETTINGS | {"population": 1000, "islands": {"count": 10, "interval": 100}},
        pace=4,
    ),
    Preset(
        "wave",
        "A hidden law",
        "A small population looks for the formula behind a wave.",
        _BEST_SETTINGS | {"population": 150},
        {"target": "x sin(2x) + x^2/4", "low": -5, "high": 5, "nodes": 31},
        pace=3,
    ),
    Preset(
        "noisy",
        "Noisy measurements",
        "A fading swing, measured badly. Parsimony keeps the formula from chasing the noise.",
        _BEST_SETTINGS,
        {"target": "3exp(-x/3) cos(2x)", "low": 0, "high": 8, "samples": 80, "noise": 0.1, "nodes": 31},
    ),
    Preset(
        "inputs",
        "Several inputs",
        "A noisy law of three inputs, with a constant inside it. A fourth input has no effect.",
        _SIZE_CLASS_SETTINGS | {"population": 500},
        TABLE_DEFAULTS
        | {
            "target": "x1 exp(-0.37 x2)/x3 + 0 x4",
            "low": 1,
            "high": 5,
            "samples": 300,
            "noise": 0.01,
            "nodes": 31,
        },
        {"generations": 60},
        pace=3,
    ),
    Preset(
        "overfit",
        "Overfitting",
        "Few noisy points, large trees and no parsimony. The error falls on the training points alone.",
        _BEST_SETTINGS | {"population": 300, "catastrophe": None},
        TABLE_DEFAULTS
        | {
            "target": "x1 x2",
            "low": 1,
            "high": 5,
            "samples": 80,
            "noise": 1.5,
            "holdout": 0.7,
            "parsimony": 0.0,
            "size_classes": 0,
        },
        {"generations": 80},
        pace=5,
    ),
    Preset(
        "koza",
        "Koza's quartic",
        "The textbook run: the tree alone is the formula, bred by crossover with no mutation.",
        _KOZA_SETTINGS,
        _UNWEIGHTED_PROBLEM
        | {
            "target": "x^4 + x^3 + x^2 + x",
            "low": -1,
            "high": 1,
            "samples": 20,
            "functions": "koza",
            "constants": False,
        },
        {"target": 0, "generations": 50},
        pace=2,
    ),
    Preset(
        "bloat",
        "Bloat",
        "Nothing charges for size, and no tree can be exact. The trees go on growing after the fit has stalled.",
        _KOZA_SETTINGS | {"population": 300},
        _UNWEIGHTED_PROBLEM | {"target": "3sin(2x)", "functions": "arithmetic", "nodes": 511},
        {"generations": 150},
        pace=5,
    ),
)
