"""The survivor selection base class."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from app.core.arrays import Floats, Genomes, Indices, Plan, copy_genes
from app.core.genomes import Genome
from app.core.population import Population, concatenate_columns
from app.core.random import RngState
from app.jit.decorators import kernel
from app.operators.base import Operator


class Survival(Operator):
    default_selection: ClassVar[str | None] = None
    uses_parentage: ClassVar[bool] = False  # Whether `sample_plan` needs the columns from `attach_parentage`.
    # Whether fitness decides who survives, apart from the elites. Fitness sharing then applies here too.
    is_competitive: ClassVar[bool] = True

    @property
    def is_stochastic(self) -> bool:
        """Whether the survivors depend on random numbers."""
        return False

    def attach_parentage(
        self, genome: Genome, parents: Population, children: Population, selected: Indices, births: Indices
    ) -> Population:
        """Return `children` with columns about their parents. Child i is of the pair of `selected[births[i]]`."""
        raise NotImplementedError

    def get_offspring_count(self, size: int) -> int:
        """Return the number of offspring to create for a population of `size`."""
        return size

    @abstractmethod
    def sample_plan(
        self, parents: Population, children: Population, sign: float, size: int, elites: int, rng: RngState
    ) -> Plan:
        """Return a plan whose `survivors` index the concatenation of `parents` and `children`."""

    def apply_plan(self, plan: Plan, parents: Population, children: Population) -> Population:
        """Return the next population. It may reuse `children.genomes`, so the caller must not use that array again."""
        survivors = plan["survivors"]
        genomes, values = children.genomes, np.empty(len(survivors), like=survivors)
        if not _gather_survivors_in_place(
            survivors, parents.genomes, parents.values, genomes, children.values, values
        ):
            genomes = _gather_survivors(survivors, parents.genomes, genomes)
        population = Population(genomes, values, values)
        if children.fitness is not children.values or parents.fitness is not parents.values:
            population.fitness = np.concatenate((parents.fitness, children.fitness))[survivors]
        if children.columns:
            columns = concatenate_columns((parents, children))
            population.columns = {name: column[survivors] for name, column in columns.items()}
        return population


@kernel
def _gather_survivors_in_place(
    survivors: Indices,
    parents: Genomes,
    parent_values: Floats,
    children: Genomes,
    child_values: Floats,
    values: Floats,
) -> bool:
    """Fill `values`. If no surviving child changes row, copy the surviving `parents` into `children`.

    Return whether `children` now holds the survivors.
    """
    in_place = len(survivors) == len(children)
    for row in range(len(survivors)):
        child = survivors[row] - len(parents)
        values[row] = parent_values[survivors[row]] if child < 0 else child_values[child]
        in_place &= child < 0 or child == row
    for row in range(len(survivors) if in_place else 0):
        if survivors[row] < len(parents):
            copy_genes(children, row, parents, survivors[row], 0, parents.shape[1])
    return in_place


@kernel
def _gather_survivors(survivors: Indices, parents: Genomes, children: Genomes) -> Genomes:
    genomes = np.empty((len(survivors), parents.shape[1]), parents.dtype)
    for row in range(len(survivors)):
        if survivors[row] < len(parents):
            copy_genes(genomes, row, parents, survivors[row], 0, parents.shape[1])
        else:
            copy_genes(genomes, row, children, survivors[row] - len(parents), 0, parents.shape[1])
    return genomes
