"""Cars whose bodies and wheels evolve to drive over rough ground."""

from app.problems.cars.problem import Cars

__all__ = ["Cars"]
