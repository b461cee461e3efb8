"""Sorting networks, and the parasites that look for inputs which they cannot sort."""

from app.problems.sorting_network.problem import SortingNetwork

__all__ = ["SortingNetwork"]
