"""Optimisation of a user-defined formula."""

from app.problems.function.problem import Function

__all__ = ["Function"]
