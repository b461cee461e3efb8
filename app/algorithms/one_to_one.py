"""The base of algorithms in which offspring i competes only with individual i."""

import numpy as np

from app.algorithms.base import Algorithm, StageObserver, null_observer, observe_evaluation
from app.core.arrays import Floats, Genomes, Indices, copy_genes
from app.core.derivation import DerivationStep, Term, build_layer
from app.core.genomes import Reals
from app.core.population import Population, concatenate_columns, to_maximized_score
from app.core.problem import Capability, EvaluationContext, Problem
from app.core.random import RngState
from app.core.state import AuxiliaryState, StepResult
from app.core.stop import StopCriteria
from app.jit.decorators import kernel


class OneToOneSearch(Algorithm):
    genome_types = (Reals,)
    capabilities = frozenset({Capability.CONSTRAINTS, Capability.DYNAMIC_VALUES})
    population: int

    def get_genome_counts(self) -> dict[str, int]:
        return {"population": 2 * self.population}

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        context = EvaluationContext(0, rng, {})
        genomes = problem.genome.sample_genomes(self.population, rng)
        population = self.evaluate_offspring(problem, genomes, context)[1]
        return StepResult(population, self.population + context.extra_evaluations, 0, context.auxiliary_state)


def finish_generation(
    parents: Population,
    offspring: Population,
    sign: float,
    context: EvaluationContext,
    auxiliary_state: AuxiliaryState,
    observer: StageObserver,
) -> StepResult:
    """Return the result of `select_pairwise`, with the algorithm's `auxiliary_state` added to that of `context`."""
    return StepResult(
        select_pairwise(parents, offspring, sign, observer),
        len(offspring.values) + context.extra_evaluations,
        0,
        context.auxiliary_state | auxiliary_state,
        None if offspring.fitness is offspring.values else offspring,  # A loser may have the best value.
    )


def select_pairwise(
    parents: Population, offspring: Population, sign: float, observer: StageObserver
) -> Population:
    """Return `parents`, each replaced by the same row of `offspring` if that has no worse a fitness under `sign`."""
    size = len(parents.values)
    genomes, fitness = np.empty_like(parents.genomes), np.empty_like(parents.fitness)
    survivors = np.empty(size, np.int64, like=fitness)
    _select_rows(
        parents.genomes,
        parents.fitness,
        offspring.genomes,
        offspring.fitness,
        sign,
        genomes,
        fitness,
        survivors,
    )
    is_fitness_value = parents.fitness is parents.values and offspring.fitness is offspring.values
    values = fitness if is_fitness_value else np.concatenate((parents.values, offspring.values))[survivors]
    if observer is not null_observer:
        observe_evaluation(observer, parents, offspring)
        observer("survival", {"survivors": survivors}, genomes)
    columns = concatenate_columns((parents, offspring)) if parents.columns else {}
    return Population(genomes, values, fitness, {name: column[survivors] for name, column in columns.items()})


def explain_replacement(
    parents: Population, offspring: Population, survivors: Indices, row: int, parent_role: str
) -> DerivationStep:
    """Describe the comparison of `offspring` and `parents` in `row`. `parent_role` names the parent's role."""
    is_replaced, parent, child = survivors[row] != row, f"#{row}", f"Child {row + 1}"
    parent_fitness, child_fitness = (
        "undefined" if np.isnan(group.fitness[row]) else f"{group.fitness[row]:.6g}"
        for group in (parents, offspring)
    )
    outcome = f"is no worse, so it becomes the new {parent}" if is_replaced else "is worse, so it is not kept"
    return DerivationStep(
        f"{child} (fitness {child_fitness}) competes only with its {parent_role}, {parent} ({parent_fitness}). "
        f"It {outcome}. In all, {(survivors >= len(parents)).sum():,} of {len(parents):,} are replaced.",
        [
            Term(f"{parent_role.capitalize()} {parent}", parents.genomes[row]),
            Term(child, offspring.genomes[row], "change"),
            Term(f"New {parent}", (offspring if is_replaced else parents).genomes[row], "best"),
        ],
        [
            build_layer("dots", parent_role, "population", parents.genomes[row]),
            build_layer("dots", "child", "change", offspring.genomes[row]),
            build_layer("rings", "survivor", "best", (offspring if is_replaced else parents).genomes[row]),
        ],
    )


@kernel
def _select_rows(
    parents: Genomes,
    parent_fitness: Floats,
    offspring: Genomes,
    offspring_fitness: Floats,
    sign: float,
    genomes: Genomes,
    fitness: Floats,
    survivors: Indices,
) -> None:
    """Fill `genomes`, `fitness` and `survivors` with the winner of each row. `offspring` may have fewer rows."""
    size, length = parents.shape
    for row in range(size):
        # Offspring win ties, so that the search can cross a plateau.
        if row < len(offspring) and to_maximized_score(offspring_fitness[row], sign) >= to_maximized_score(
            parent_fitness[row], sign
        ):
            survivors[row], fitness[row] = size + row, offspring_fitness[row]
            copy_genes(genomes, row, offspring, row, 0, length)
        else:
            survivors[row], fitness[row] = row, parent_fitness[row]
            copy_genes(genomes, row, parents, row, 0, length)
