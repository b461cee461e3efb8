"""The travelling salesperson problem."""

from app.problems.tsp.problem import Tsp

__all__ = ["Tsp"]
