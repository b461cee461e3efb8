"""The adapters from users' functions to operators.

A plan holds one seed for the stage. The calls of a generation draw from one generator in turn, since creating a
generator for each would take longer than most functions do.
"""

from typing import Any

import numpy as np

from app.algorithms.add_ons.initialization import Initializer
from app.core.arrays import Floats, Genomes, Indices, Plan
from app.core.errors import FieldValidationError
from app.core.genomes import Genome
from app.core.population import Population, argsort_by_score
from app.core.problem import SearchProblem
from app.core.random import RngState, draw_seeds, draw_uniforms
from app.operators.base import Operator
from app.operators.crossover.base import Recombination, clone_parents
from app.operators.mutation.base import ChildMutation, declare_child_rate
from app.operators.plan import PlanField, declare_seeds
from app.operators.repair.base import Repair
from app.operators.selection.base import Selection
from app.operators.survival.base import Survival
from app.own.component import CustomComponent
from app.own.genome_view import GenomeView, get_gene_dtype
from app.own.results import check_genomes, convert_genomes, convert_indices, create_result_error, store_genes


class CustomOperator(CustomComponent, Operator):
    @classmethod
    def is_compatible(cls, genome: Genome) -> bool:
        return cls._accepts_genome(genome)

    def supports_manual_plan(self, genome: Genome) -> bool:
        return False  # Nobody can work out by hand what follows from a seed.

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [*super().declare_plan(genome), declare_seeds("shared")]

    def _transform_genomes(self, plan: Plan, genome: Genome, genomes: Genomes) -> Genomes:
        """Return the result of the function `(genes, rng)` for each of `genomes`."""
        results, name = np.empty(genomes.shape), self.declaration.kind
        with self._enter_code(int(plan["seeds"][0])) as (target, rng):
            function = self._bind_arguments(target, genome=lambda: GenomeView(genome))
            for row, genes in enumerate(genomes.astype(get_gene_dtype(genome))):
                store_genes(results, row, function(genes, rng), name)
        return check_genomes(results, genome, name, lambda row: {"Its input": genomes[row]})


class CustomCrossover(CustomOperator, Recombination):
    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        return super().sample_plan(genome, pair_count, rng) | {"seeds": draw_seeds(rng, 1)}

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        children, rows = clone_parents(genomes, parents), plan["crossed"].repeat(2).nonzero()[0]
        originals, name = children.take(rows, 0), self.declaration.kind
        results, inputs = np.empty(originals.shape), iter(originals.astype(get_gene_dtype(genome)))
        with self._enter_code(int(plan["seeds"][0])) as (target, rng):
            function = self._bind_arguments(target, genome=lambda: GenomeView(genome))
            for row, parent_a, parent_b in zip(range(0, len(rows), 2), inputs, inputs, strict=True):
                result = function(parent_a, parent_b, rng)
                try:
                    child_a, child_b = result
                except TypeError, ValueError:
                    raise create_result_error(name, "two children", result) from None
                store_genes(results, row, child_a, name)
                store_genes(results, row + 1, child_b, name)
        children[rows] = check_genomes(
            results,
            genome,
            name,
            lambda row: {"First parent": originals[row & ~1], "Second parent": originals[row | 1]},
        )
        return children


class CustomMutation(CustomOperator, ChildMutation):
    per_child: float = declare_child_rate(1.0)

    def sample_plan_at_rates(self, genome: Genome, rates: Floats, rng: RngState) -> Plan:
        return {"mutated": draw_uniforms(rng, len(rates)) < rates, "seeds": draw_seeds(rng, 1)}

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [PlanField("mutated", "offspring", np.bool_), *super().declare_plan(genome)]

    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        rows = plan["mutated"].nonzero()[0]
        children[rows] = self._transform_genomes(plan, genome, children.take(rows, 0))


class CustomRepair(CustomOperator, Repair):
    def sample_plan(self, count: int, rng: RngState) -> Plan:
        return {"seeds": draw_seeds(rng, 1)}

    def apply_plan(self, plan: Plan, problem: SearchProblem, genomes: Genomes) -> None:
        genomes[:] = self._transform_genomes(plan, problem.genome, genomes)


class _FitnessOperator(CustomOperator):
    """An operator that returns indices, and so suits every genome."""

    @classmethod
    def is_compatible(cls, genome: Genome) -> bool:
        needs_genes = cls.declaration.genomes or "genes" in cls.declaration.optional_arguments
        return not needs_genes or cls._accepts_genome(genome)


class CustomSelection(_FitnessOperator, Selection):
    def sample_plan(self, fitness: Floats, sign: float, count: int, generation: int, rng: RngState) -> Plan:
        seeds = draw_seeds(rng, 1)
        with self._enter_code(int(seeds[0])) as (target, generator):
            function = self._bind_arguments(target, generation=lambda: generation)
            result = function(to_maximized_fitness(fitness, sign), count, generator)
        return {
            "seeds": seeds,
            "parents": convert_indices(result, count, len(fitness), self.declaration.kind),
        }

    def apply_plan(self, plan: Plan, fitness: Floats, sign: float) -> Indices:
        return plan["parents"]

    def compute_probabilities(self, fitness: Floats, sign: float, generation: int) -> Floats:
        raise FieldValidationError(
            "selection", f"{self.kind} is a function, so its selection probabilities are unknown"
        )


class CustomSurvival(_FitnessOperator, Survival):
    def sample_plan(
        self, parents: Population, children: Population, sign: float, size: int, elites: int, rng: RngState
    ) -> Plan:
        def concatenate_genes() -> Any:
            genes = np.concatenate((parents.genomes, children.genomes))
            return genes.astype(np.float64 if genes.dtype.kind == "f" else np.int64, copy=False)

        fitness = to_maximized_fitness(np.concatenate((parents.fitness, children.fitness)), sign)
        with self._enter_code(int(draw_seeds(rng, 1)[0])) as (target, generator):
            function = self._bind_arguments(target, genes=concatenate_genes)
            result = function(fitness[: len(parents)].copy(), fitness[len(parents) :].copy(), size, generator)
        survivors = convert_indices(result, size, len(fitness), self.declaration.kind)
        _keep_elites(survivors, fitness, argsort_by_score(parents.fitness, sign)[:elites])
        return {"survivors": survivors}


class CustomInitializer(CustomComponent, Initializer):
    @classmethod
    def is_compatible(cls, genome: Genome) -> bool:
        return cls._accepts_genome(genome)

    def create_genomes(self, problem: SearchProblem, size: int, rng: RngState) -> Genomes:
        with self._enter_code(int(draw_seeds(rng, 1)[0])) as (target, generator):
            result = self._bind_arguments(target)(GenomeView(problem.genome), size, generator)
        return convert_genomes(result, problem.genome, self.declaration.kind, range(size, size + 1))


def to_maximized_fitness(fitness: Floats, sign: float) -> Floats:
    """Return a copy of `fitness` in which higher is better under `sign`, and NaN is -inf."""
    return np.fmax(sign * fitness, -np.inf)


def _keep_elites(survivors: Indices, fitness: Floats, elites: Indices) -> None:
    """Replace the least fit of `survivors` by those `elites` that it lacks. Higher `fitness` is better."""
    if missing_elites := sorted(set(elites.tolist()).difference(survivors.tolist())):
        is_kept_elite = np.zeros(len(survivors), np.bool_)
        indices, first_rows = np.unique(survivors, return_index=True)
        is_kept_elite[first_rows[np.isin(indices, elites)]] = True
        survivors[np.lexsort((fitness[survivors], is_kept_elite))[: len(missing_elites)]] = missing_elites
