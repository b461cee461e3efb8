"""The declarations of users' problems, operators and algorithms. See docs/guide/own-problems.md."""

from app.own.declarations import bits, integers, permutation, problem, reals, variables
from app.own.decorators import algorithm, crossover, initialization, mutation, repair, selection, survival
from app.own.variable_types import Choice, Integer, Real

__all__ = [
    "Choice",
    "Integer",
    "Real",
    "algorithm",
    "bits",
    "crossover",
    "initialization",
    "integers",
    "mutation",
    "permutation",
    "problem",
    "reals",
    "repair",
    "selection",
    "survival",
    "variables",
]
