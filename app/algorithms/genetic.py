"""A generation of the genetic algorithm."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from types import MappingProxyType
from typing import Literal

import numpy as np

from app.algorithms.add_ons.baldwinian import evaluate_baldwinian
from app.algorithms.add_ons.hypermutation import HYPERMUTATION_FIELD, report_raised_rate
from app.algorithms.add_ons.immigrants import IMMIGRATION_FIELDS, IMMIGRATION_STAGE
from app.algorithms.add_ons.islands import ISLAND_BOUNDARIES, remove_island_state
from app.algorithms.add_ons.orders import GENE_ORDER, GeneOrders
from app.algorithms.add_ons.self_adaptation import RATE_FACTORS, AdaptiveRates
from app.algorithms.add_ons.traits import add_default_traits
from app.algorithms.base import StageObserver, null_observer, observe_evaluation
from app.algorithms.genetic_settings import GeneticSettings
from app.algorithms.offspring import Trait, count_parents, create_offspring
from app.core.arrays import Floats, Genomes, Indices, Plan
from app.core.entropy import create_entropy_metric
from app.core.feasibility import VIOLATION
from app.core.genomes import Genome
from app.core.metrics import Metric
from app.core.population import Population
from app.core.problem import Capability, EvaluationContext, Problem, SearchProblem
from app.core.random import RngState
from app.core.state import State, StepResult
from app.core.stop import StopCriteria
from app.operators.plan import PlanField


class Genetic(GeneticSettings):
    title = "Genetic algorithm"
    help_text = (
        "A population evolves: the fitter become parents, and crossover and mutation create offspring."
    )
    plan_fields = MappingProxyType(
        {
            "crossover": (PlanField("rates", "pair"),),
            "mutation": (PlanField("rates", "offspring"), HYPERMUTATION_FIELD),
            IMMIGRATION_STAGE: IMMIGRATION_FIELDS,
        }
    )
    kind: Literal["genetic"] = "genetic"
    genome_types = (Genome,)
    capabilities = frozenset({Capability.RELATIVE_VALUES, Capability.DYNAMIC_VALUES, Capability.CONSTRAINTS})

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        genomes = self.first_population.create_genomes(problem, self.population, rng)
        self._apply_repair(problem, rng, genomes)
        context = EvaluationContext(0, rng, {})
        population = self.evaluate_offspring(problem, genomes, context)[1]
        if self.mutation.carries_gene_order:
            population = add_default_traits(population, [GENE_ORDER])
        island_state = self.islands.create_auxiliary_state(self.population) if self.islands else {}
        evaluations = self.population + context.extra_evaluations
        return StepResult(population, evaluations, 0, context.auxiliary_state | island_state)

    def run_generation(
        self, problem: SearchProblem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        if self.hypermutation:
            mutation = self.mutation
            if self.hypermutation.is_active(state, state.generation + 1):
                mutation = mutation.scale_rate(self.hypermutation.factor)
                observer = report_raised_rate(observer, mutation.get_rate())
            algorithm = self.model_copy(update={"mutation": mutation, "hypermutation": None})
            result = algorithm.run_generation(problem, state, stop, rng, observer)
            self.hypermutation.detect_change(state, result, problem.sign)
            return result
        if self.islands:
            result = self.islands.step_islands(
                self.step_population, problem, state, self.population, rng, observer
            )
            if problem.constrained:  # An infeasible migrant's fitness was relative to its old island.
                result.population = self.constraint_handling.assign_fitness(
                    problem, result.population.select_rows(slice(0)), result.population, state.generation + 1
                )[1]
            return result
        if ISLAND_BOUNDARIES in state.auxiliary_state:
            state = replace(state, auxiliary_state=remove_island_state(state.auxiliary_state))
        return self.step_population(problem, state, self.population, rng, observer)

    def step_population(
        self, problem: SearchProblem, state: State, size: int, rng: RngState, observer: StageObserver
    ) -> StepResult:
        """Return the `size` individuals that follow `state.population`, which may be one island."""
        sign, parents = problem.fitness_sign, state.population
        context = EvaluationContext(state.generation + 1, rng, state.auxiliary_state, parents)
        if self.catastrophe and self.catastrophe.is_due(state):
            repair = partial(self._apply_repair, problem, rng)
            return self.catastrophe.replace_population(
                self, problem, context, size, self.elites, observer, repair
            )
        selection, crossover, mutation, survival = (
            self.selection,
            self.crossover,
            self.mutation,
            self.survival,
        )
        # An edit may have increased `size`.
        count = max(survival.get_offspring_count(size), size - len(parents.values))

        # Select parents.
        sharing = self.fitness_sharing
        fitness = sharing.share_for_selection(problem, parents, observer) if sharing else parents.fitness
        plan = selection.sample_plan(fitness, sign, count_parents(crossover, count), state.generation, rng)
        parent_indices = selection.apply_plan(plan, fitness, sign)
        observer("selection", plan, parent_indices)

        # Cross over, mutate, improve and repair.
        traits: Sequence[Trait] = ()
        if self.self_adaptation or mutation.carries_gene_order:
            context.parents, traits = self._create_traits(parents, parent_indices, observer)
        genomes, columns = create_offspring(
            problem.genome, parents, parent_indices, count, crossover, mutation, rng, observer, traits
        )
        if self.random_immigrants:
            self.random_immigrants.replace_offspring(problem.genome, genomes, rng, observer)
        moves, is_baldwinian = 0, self.local_search.is_baldwinian
        if self.local_search.kind != "none" and not is_baldwinian:
            moves = self._apply_local_search(problem, state, genomes, rng, observer)
        if self.repair.kind != "none":
            observer("repair", self._apply_repair(problem, rng, genomes), genomes)

        # Evaluate and assign fitness.
        if is_baldwinian:
            copies = genomes.copy()
            moves = self._apply_local_search(problem, state, copies, rng, null_observer)
            self._apply_repair(problem, rng, copies)
            parents, offspring, learned = evaluate_baldwinian(
                self, problem, genomes, copies, context, columns, observer
            )
        else:
            parents, offspring = self.evaluate_offspring(problem, genomes, context, columns)
        if problem.constrained and (
            repaired := self.constraint_handling.repair_offspring(problem, parents, offspring, context)
        ):
            plan = {"values_before": offspring.values, "violations_before": offspring.columns[VIOLATION]}
            observer("constraint_handling", plan, repaired.genomes)
            parents, offspring = self.assign_fitness(problem, parents, repaired, context)
        if survival.uses_parentage:
            births = np.arange(count) * (2 // crossover.get_offspring_per_pair())
            offspring = survival.attach_parentage(problem.genome, parents, offspring, parent_indices, births)
        ranked_parents, ranked_offspring = parents, offspring
        if sharing and (survival.is_competitive or self.elites > 1):
            ranked_parents, ranked_offspring = sharing.share_for_survival(
                problem, parents, offspring, self.elites
            )
        observe_evaluation(observer, ranked_parents, ranked_offspring)
        # Unless it compares values, survival may drop the offspring with the best value so far.
        discarded = learned if is_baldwinian else None
        if discarded is None and (ranked_offspring.fitness is not offspring.values or survival.is_stochastic):
            discarded = offspring.select_rows(problem.sample_indices(offspring, 1))

        # Select survivors.
        plan = survival.sample_plan(ranked_parents, ranked_offspring, sign, size, self.elites, rng)
        survivors = survival.apply_plan(plan, parents, offspring)
        observer("survival", plan, survivors.genomes)
        return StepResult(
            survivors, count + context.extra_evaluations, moves, context.auxiliary_state, discarded
        )

    def handle_constraints(
        self, problem: SearchProblem, parents: Population, offspring: Population, context: EvaluationContext
    ) -> tuple[Population, Population]:
        return self.constraint_handling.assign_fitness(problem, parents, offspring, context.generation)

    def _create_traits(
        self, parents: Population, parent_indices: Indices, observer: StageObserver
    ) -> tuple[Population, list[Trait]]:
        """Return `parents` with the columns of the enabled traits, which an edit may have added, and the traits."""
        traits: list[Trait] = []
        if self.self_adaptation:
            parents = add_default_traits(parents, RATE_FACTORS.values())
            traits.append(
                AdaptiveRates(self.self_adaptation, self.crossover, self.mutation, parents, parent_indices)
            )
        if self.mutation.carries_gene_order:
            parents = add_default_traits(parents, [GENE_ORDER])
            traits.append(GeneOrders(self.mutation, parents, parent_indices, observer))
        return parents, traits

    def _apply_local_search(
        self, problem: SearchProblem, state: State, genomes: Genomes, rng: RngState, observer: StageObserver
    ) -> int:
        assert isinstance(problem, Problem)  # Local search calls `objective`.
        plan = self.local_search.sample_plan(len(genomes), rng) | self.local_search.compute_schedule(
            state.generation
        )
        moves = self.local_search.apply_plan(plan, problem, genomes)
        observer("local_search", plan, genomes)
        return moves

    def _apply_repair(self, problem: SearchProblem, rng: RngState, genomes: Genomes) -> Plan:
        plan = self.repair.sample_plan(len(genomes), rng)
        self.repair.apply_plan(plan, problem, genomes)
        return plan

    def compute_selection_fitness(self, problem: SearchProblem, population: Population) -> Floats:
        if not self.fitness_sharing:
            return population.fitness
        size = len(population)
        boundaries = self.islands.get_boundaries(size) if self.islands else (0, size)
        islands = [population.select_rows(slice(*ends)) for ends in pairwise(boundaries) if ends[0] < ends[1]]
        return np.concatenate(
            [self.fitness_sharing.share_for_selection(problem, island, null_observer) for island in islands]
        )

    def get_metrics(self, problem: Problem) -> tuple[Metric, ...]:
        metrics = (self.hypermutation.create_metric(),) if self.hypermutation else ()
        is_niching = self.fitness_sharing or self.survival.uses_parentage
        return (*metrics, create_entropy_metric(problem.genome)) if is_niching else metrics
