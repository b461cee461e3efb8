"""Symbolic regression: genetic programming that fits a formula to points."""

from app.problems.regression.problem import Regression

__all__ = ["Regression"]
