"""The repair base class."""

from abc import abstractmethod
from typing import Literal

from app.core.arrays import Genomes, Plan
from app.core.problem import SearchProblem
from app.core.random import RngState
from app.operators.base import InPlaceOperator


class Repair(InPlaceOperator):
    """The last change to every new genome, including those of generation 0 and of a restart."""

    @abstractmethod
    def sample_plan(self, count: int, rng: RngState) -> Plan: ...

    @abstractmethod
    def apply_plan(self, plan: Plan, problem: SearchProblem, genomes: Genomes) -> None:
        """Repair `genomes` in place."""


class NoRepair(Repair):
    title = "None"
    help_text = "New genomes are evaluated as they are."
    kind: Literal["none"] = "none"

    def sample_plan(self, count: int, rng: RngState) -> Plan:
        return {}

    def apply_plan(self, plan: Plan, problem: SearchProblem, genomes: Genomes) -> None:
        return
