"""Teams of robots that evolve by playing capture-the-flag against each other."""

from app.problems.robots.problem import Robots

__all__ = ["Robots"]
