"""The parent selection base class."""

from abc import abstractmethod
from typing import ClassVar

from app.core.arrays import Floats, Indices, Plan
from app.core.random import RngState
from app.operators.base import Operator


class Selection(Operator):
    """`sign` is 1 if fitness is maximised, and -1 if it is minimised."""

    default_survival: ClassVar[str | None] = None

    @abstractmethod
    def sample_plan(
        self, fitness: Floats, sign: float, count: int, generation: int, rng: RngState
    ) -> Plan: ...

    @abstractmethod
    def apply_plan(self, plan: Plan, fitness: Floats, sign: float) -> Indices:
        """Return the parent indices that `plan` selects. Entries 2i and 2i+1 form a pair."""

    @abstractmethod
    def compute_probabilities(self, fitness: Floats, sign: float, generation: int) -> Floats:
        """Return each individual's selection probability, given `fitness`."""

    def describe_weights(self, fitness: Floats, sign: float) -> tuple[str, float] | None:
        """Return the formula of a slice's weight, with `{}` for the fitness, and the weights' sum, or None."""
        return None

    def compute_fitness_offset(self, fitness: Floats) -> float:
        """Return the offset added to `fitness` before probabilities are computed."""
        return 0.0
