"""Base classes of all operators."""

from typing import ClassVar, Self

import numpy as np

from app.core.arrays import Genes, Indices, Plan
from app.core.component import Component
from app.core.genomes import Genome
from app.core.problem import Json
from app.operators.plan import PlanField


class Operator(Component):
    genome_types: ClassVar[tuple[type[Genome], ...]] = (Genome,)

    @classmethod
    def is_compatible(cls, genome: Genome) -> bool:
        return isinstance(genome, cls.genome_types)

    def resolve_defaults(self, genome: Genome) -> Self:
        """Return this operator with the defaults that depend on `genome` filled in."""
        return self

    def supports_manual_plan(self, genome: Genome) -> bool:
        """Return whether the operator may be applied by hand to `genome`, even if its children are invalid."""
        return self.is_compatible(genome)

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        """Return the arrays that a plan for `genome` holds once `apply_plan` has returned."""
        return []

    def describe_child_plan(self, child_plan: Json) -> dict[str, str]:
        """Return the microscope's text by stage for one child, whose part of the plan is `child_plan`.

        docs/development/operators.md lists the placeholders. A stage without text gets a comparison of the genes.
        """
        return {}


class InPlaceOperator(Operator):
    """An operator that modifies offspring in place after crossover."""

    def trace_positions(self, plan: Plan, row: int, genome: Genome, old: Genes, new: Genes) -> Indices:
        """For each gene of `new`, which is child `row` after `apply_plan`, return its position in `old`, or `NEW`.

        The caller compares the genes, so only an operator that shifts genes needs to override this.
        """
        return np.arange(len(new))
