"""Evolution of move sequences that solve a maze."""

from app.problems.maze.problem import Maze

__all__ = ["Maze"]
