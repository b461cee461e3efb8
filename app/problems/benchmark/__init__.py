"""The standard test functions of real-valued optimisation."""

from app.problems.benchmark.problem import Benchmark

__all__ = ["Benchmark"]
