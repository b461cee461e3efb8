"""The generation that the multi-objective algorithms share. They differ in parent and survivor selection."""

from abc import abstractmethod
from typing import Annotated, Any

import numpy as np

from app.algorithms.base import Algorithm, StageObserver, null_observer
from app.algorithms.offspring import create_offspring
from app.core.arrays import Floats, Genomes, Indices, Plan
from app.core.component import define_setting
from app.core.evaluation_budget import evaluate_within_budget
from app.core.feasibility import export_violations
from app.core.genomes import Genome, Reals
from app.core.objectives import OBJECTIVES, ObjectiveSpace
from app.core.population import Population, concatenate_populations
from app.core.problem import Capability, EvaluationContext, Json, Problem, SearchProblem
from app.core.random import RngState
from app.core.simplex import count_lattice_points, find_max_divisions
from app.core.state import State, StepResult
from app.core.stop import StopCriteria
from app.operators.crossover import CROSSOVERS
from app.operators.crossover.base import Crossover
from app.operators.crossover.weighted import SimulatedBinary
from app.operators.mutation import MUTATIONS
from app.operators.mutation.base import Mutation
from app.operators.mutation.steps import Polynomial
from app.operators.plan import PlanField
from app.operators.repair import REPAIRS
from app.operators.repair.base import NoRepair, Repair

IDEAL_POINT = "ideal_point"  # In the auxiliary state: each objective's least feasible cost so far.
_DEFAULT_POPULATION = 100


def define_population(max_size: int, note: str = "", live: bool = True) -> Any:
    """Return the setting `population`, of at most `max_size`. `note` ends its help; see `define_setting` for `live`."""
    description = f"The number of individuals in each generation. {note}".strip()
    return define_setting(
        _DEFAULT_POPULATION,
        "Population",
        description,
        ge=2,
        le=max_size,
        unit="individuals",
        basic=True,
        live=live,
    )


def declare_candidate_fields(*names: str) -> tuple[PlanField, ...]:
    """Return the survival plan's fields `names`. Each array has one row, which describes the whole selection."""
    return tuple(PlanField(name, "shared") for name in names)


class ParetoSearch(Algorithm):
    genome_types = (Genome,)
    capabilities = frozenset({Capability.MULTIPLE_OBJECTIVES, Capability.CONSTRAINTS})
    population: int
    crossover: Annotated[Crossover, CROSSOVERS] = define_setting(
        SimulatedBinary(), "Crossover", "How parents are combined.", basic=True
    )
    mutation: Annotated[Mutation, MUTATIONS] = define_setting(
        Polynomial(), "Mutation", "How offspring change at random.", basic=True
    )
    repair: Annotated[Repair, REPAIRS] = define_setting(
        NoRepair(), "Repair", "How each new genome is made feasible before it is evaluated."
    )

    @abstractmethod
    def select_parents(self, space: ObjectiveSpace, state: State, rng: RngState) -> tuple[Plan, Indices]:
        """Return the selection's plan, and the rows of `state.population` to cross in consecutive pairs."""

    @abstractmethod
    def select_survivors(
        self, space: ObjectiveSpace, candidates: Population, context: EvaluationContext
    ) -> tuple[Plan, Population]:
        """Return the survival's plan, and `candidates` with their fitness and any new columns.

        `candidates` are `context.parents`, if there are any, followed by the offspring.
        """

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        context, space = EvaluationContext(0, rng, {}), problem.objective_space
        assert space is not None
        genomes = problem.genome.sample_genomes(self.population, rng)
        self._apply_repair(problem, genomes, rng)
        population = self.select_survivors(space, evaluate_within_budget(problem, genomes, context), context)[
            1
        ]
        return StepResult(population, self.population, 0, context.auxiliary_state)

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        parents, space, count = state.population, problem.objective_space, self.population
        assert space is not None
        context = EvaluationContext(state.generation + 1, rng, state.auxiliary_state, parents)

        plan, parent_indices = self.select_parents(space, state, rng)
        observer("selection", plan, parent_indices)
        genomes, _ = create_offspring(
            problem.genome, parents, parent_indices, count, self.crossover, self.mutation, rng, observer
        )
        if self.repair.kind != "none":
            observer("repair", self._apply_repair(problem, genomes, rng), genomes)
        offspring = evaluate_within_budget(problem, genomes, context)

        candidates = concatenate_populations((parents.with_fitness(parents.values), offspring))
        plan, candidates = self.select_survivors(space, candidates, context)
        survivors = candidates.select_rows(plan["survivors"])
        if observer is not null_observer:
            parent_fitness, fitness = np.split(candidates.fitness, [len(parents)])
            scores = {
                "fitness": fitness,
                "adult_fitness": parent_fitness,
                "objectives": offspring.columns[OBJECTIVES],
            }
            observer("evaluation", scores | export_violations(offspring), offspring.values)
            observer("survival", plan, survivors.genomes)
        return StepResult(survivors, count + context.extra_evaluations, 0, context.auxiliary_state)

    def _apply_repair(self, problem: SearchProblem, genomes: Genomes, rng: RngState) -> Plan:
        plan = self.repair.sample_plan(len(genomes), rng)
        self.repair.apply_plan(plan, problem, genomes)
        return plan

    def get_genome_counts(self) -> dict[str, int]:
        return {"population": 2 * self.population}

    def estimate_state_bytes(self, problem: Problem) -> int:
        column_count = len(problem.objective_space.names) + 1 if problem.objective_space else 0
        return super().estimate_state_bytes(problem) + 8 * column_count * self.get_max_genome_count()

    @classmethod
    def is_compatible(cls, problem: Problem) -> bool:
        return super().is_compatible(problem) and problem.objective_space is not None

    @classmethod
    def get_operator_choices(cls, problem: SearchProblem) -> dict[str, list[str]]:
        choices = super().get_operator_choices(problem)
        choices["mutation"] = [
            kind for kind in choices["mutation"] if not MUTATIONS.kinds[kind].carries_gene_order
        ]
        return choices

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        genome = problem.genome
        defaults: Json = (
            {"crossover": {"kind": "sbx", "rate": 0.9, "gene_rate": 0.5}, "mutation": {"kind": "polynomial"}}
            if isinstance(genome, Reals)
            else {
                "crossover": {"kind": genome.default_crossover},
                "mutation": {"kind": genome.default_mutation},
            }
        )
        return defaults | {
            name: operator
            for name, operator in problem.get_default_operators().items()
            if name in cls.model_fields
        }


class DirectionSearch(ParetoSearch):
    """An algorithm with a reference direction for each individual."""

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        assert problem.objective_space is not None
        objective_count = len(problem.objective_space.names)
        divisions = find_max_divisions(objective_count, _DEFAULT_POPULATION)
        # A lattice alone is the most even, but one with fewer divisions than objectives has no interior point.
        size = (
            count_lattice_points(objective_count, divisions)
            if divisions >= objective_count
            else _DEFAULT_POPULATION
        )
        return {"population": size} | super().get_default_settings(problem)


def update_ideal_point(costs: Floats, context: EvaluationContext) -> None:
    """Lower `IDEAL_POINT` in the auxiliary state of `context` to the least of the feasible `costs`."""
    if len(costs):
        ideal = np.minimum(costs.min(axis=0), context.auxiliary_state.get(IDEAL_POINT, np.inf))
        context.auxiliary_state = context.auxiliary_state | {IDEAL_POINT: ideal}
