"""Predator-prey coevolution of sharks and fish."""

from app.problems.fish_tank.problem import FishTank

__all__ = ["FishTank"]
