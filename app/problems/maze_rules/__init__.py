"""Genetic programming of maze navigation rules."""

from app.problems.maze_rules.problem import MazeRules

__all__ = ["MazeRules"]
