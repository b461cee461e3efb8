"""A placeholder problem for genomes submitted without one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from app.core.arrays import Genes, Genomes
from app.core.genomes import Bits, Genome, Integers, Permutation, Reals
from app.core.population import Population
from app.core.problem import EvaluationContext, Goal, Measure, SearchProblem
from app.problems.regression.primitives import create_formula_genome

Encoding = Literal["bits", "permutation", "integers", "reals", "tree"]  # From the narrowest to the widest.


@dataclass(frozen=True)
class OneBasedPermutation(Permutation):
    """The numbers 1..length, as textbooks write them."""

    def get_validation_error(self, genes: Sequence[float]) -> str | None:
        missing = set(range(1, self.length + 1)) - set(genes)
        return Integers(self.length, 1, self.length).get_validation_error(genes) or (
            f"a gene appears more than once and {min(missing)} is missing" if missing else None
        )

    def to_json(self, genes: Genes) -> list[Any]:
        return super().to_json(genes + 1)

    def from_json(self, rows: Sequence[Sequence[float]]) -> Genomes:
        return super().from_json(rows) - 1


class PlaceholderProblem(SearchProblem):
    encoding: Encoding
    example: list[Any]
    goal: Goal

    @cached_property
    def genome(self) -> Genome:
        length = len(self.example)
        return {
            "bits": Bits(length),
            "permutation": Permutation(length) if 0 in self.example else OneBasedPermutation(length),
            "integers": Integers(length, -(10**9), 10**9),
            "reals": Reals(length, np.repeat([[-1e100], [1e100]], length, axis=1)),
            "tree": create_formula_genome(255, 17),
        }[self.encoding]

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        values = np.full(len(genomes), np.nan)
        return Population(genomes, values, values)

    @property
    def direction(self) -> Goal:
        return self.goal

    @property
    def measure(self) -> Measure:
        return Measure("Value")
