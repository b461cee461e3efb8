"""The vehicle routing problem."""

from app.problems.vrp.problem import Vrp

__all__ = ["Vrp"]
