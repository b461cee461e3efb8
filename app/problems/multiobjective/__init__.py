"""Problems with several objectives."""

from app.problems.multiobjective import benchmark, function, knapsack, tour

__all__ = ["benchmark", "function", "knapsack", "tour"]
