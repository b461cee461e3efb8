"""Algorithms that approximate the Pareto front of a problem with several objectives."""

from app.algorithms.multiobjective import moead, nsga2, nsga3

__all__ = ["moead", "nsga2", "nsga3"]
