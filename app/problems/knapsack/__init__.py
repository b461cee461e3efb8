"""The 0/1 knapsack problem: its settings, kernels, exact optimum and file import."""

from app.problems.knapsack.problem import Knapsack

__all__ = ["Knapsack"]
