"""The local search base class."""

from abc import abstractmethod
from typing import ClassVar, Literal

from app.core.arrays import Genomes, Plan
from app.core.problem import Problem
from app.core.random import RngState
from app.operators.base import InPlaceOperator


class LocalSearch(InPlaceOperator):
    respects_constraints: ClassVar[bool] = False  # Only then is it offered for a constrained problem.

    @property
    def is_baldwinian(self) -> bool:
        """Whether the search improves copies, from which the offspring get only their fitness."""
        return False

    @abstractmethod
    def sample_plan(self, count: int, rng: RngState) -> Plan: ...

    def compute_schedule(self, generation: int) -> Plan:
        """Return the plan entries that depend only on `generation`, such as a temperature."""
        return {}

    @abstractmethod
    def apply_plan(self, plan: Plan, problem: Problem, children: Genomes) -> int:
        """Improve `children` in place, and return the number of moves tried."""


class NoLocalSearch(LocalSearch):
    title = "None"
    help_text = "Children are evaluated without local search."
    kind: Literal["none"] = "none"
    respects_constraints = True

    def sample_plan(self, count: int, rng: RngState) -> Plan:
        return {}

    def apply_plan(self, plan: Plan, problem: Problem, children: Genomes) -> int:
        return 0
