"""Evolution strategies (Rechenberg, Schwefel) and evolutionary programming (Fogel)."""

from types import MappingProxyType
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from app.algorithms.add_ons.step_sizes import (
    STEP_SIZE,
    STEP_SIZE_METRIC,
    StepSizes,
    apply_one_fifth_rule,
    get_min_rate,
)
from app.algorithms.base import Algorithm, StageObserver
from app.algorithms.offspring import count_parents, create_offspring
from app.algorithms.searcher import clamp_to_evaluation_budget, evaluate_until_target
from app.core.arrays import Floats, Indices, Plan
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.feasibility import export_violations
from app.core.genomes import Permutation, Reals
from app.core.metrics import Metric
from app.core.population import (
    Population,
    argsort_by_score,
    concatenate_populations,
    to_maximized_score,
)
from app.core.problem import Capability, EvaluationContext, Json, Problem
from app.core.random import RngState, draw_integer, draw_uniforms
from app.core.state import State, StepResult
from app.core.stop import StopCriteria
from app.jit.decorators import kernel
from app.operators.climbing.moves import (
    SUPPORTED_GENOME_TYPES,
)
from app.operators.crossover import CROSSOVERS
from app.operators.crossover.base import Crossover, NoCrossover
from app.operators.mutation.base import NoMutation
from app.operators.plan import PlanField

_NO_MUTATION = NoMutation()  # `StepSizes` mutates instead.


class EvolutionStrategy(Algorithm):
    title = "Evolution strategy"
    help_text = (
        "The best few parents have many mutated offspring, and each inherits and varies its own step size."
    )
    plan_fields = MappingProxyType(
        {
            "selection": (PlanField("chosen", "adult"), PlanField("wins", "adult")),
            "mutation": (PlanField("strengths", "offspring", per_gene=True),),
        }
    )
    kind: Literal["evolution_strategy"] = "evolution_strategy"
    genome_types = SUPPORTED_GENOME_TYPES
    capabilities = frozenset({Capability.CONSTRAINTS})
    parents: int = define_setting(
        15, "Parents (μ)", "The number selected to reproduce.", ge=1, le=100_000, basic=True
    )
    children: int = define_setting(
        100, "Offspring (λ)", "The number created in each generation.", ge=1, le=100_000, basic=True
    )
    survival: Literal["comma", "plus", "tournament"] = define_setting(
        "comma",
        "Survivor selection",
        "Whether parents compete with their offspring. Tournaments with no crossover are evolutionary programming.",
        labels={
            "comma": "(μ, λ): offspring only",
            "plus": "(μ + λ): parents too",
            "tournament": "Tournament",
        },
        basic=True,
    )
    opponents: int = define_setting(
        10,
        "Opponents",
        "The individuals that beat the most opponents become parents.",
        ge=1,
        le=100,
        when={"survival": ["tournament"]},
    )
    crossover: Annotated[Crossover, CROSSOVERS] = define_setting(
        NoCrossover(), "Crossover", "How parents are combined."
    )
    strength: float = define_setting(
        0.1,
        "Initial step size σ",
        "For real genes, the step as a fraction of the range. For others, the probability that each gene changes.",
        gt=0,
        le=1,
        live=False,
    )
    one_fifth_rule: bool = define_setting(
        False,
        "One-fifth rule",
        "Step sizes grow while more than a fifth of the offspring beat their parents, and shrink otherwise.",
        basic=True,
    )
    self_adaptive: bool = define_setting(
        True,
        "Self-adaptive",
        "Step sizes mutate too, and good ones are inherited.",
        when={"one_fifth_rule": [False]},
    )

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        genome, context = problem.genome, EvaluationContext(0, rng, {})
        genomes = genome.sample_genomes(clamp_to_evaluation_budget(self.children, 0, stop), rng)
        population = self._rank_infeasible(
            problem, evaluate_until_target(problem, genomes, context, stop), context
        )
        step_sizes = np.full(
            (len(population), genome.length if isinstance(genome, Reals) else 1), self.strength
        )
        return StepResult(
            population.with_columns({STEP_SIZE: step_sizes}), len(population), 0, context.auxiliary_state
        )

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        parents, crossover = state.population, self.crossover
        count = clamp_to_evaluation_budget(self.children, state.evaluations, stop)

        plan = (
            self._select_parents(parents.fitness, problem.fitness_sign, rng)
            if problem.constrained
            else self._select_parents(parents.values, problem.sign, rng)
        )
        selected = plan["chosen"]
        parent_indices = selected[
            (draw_uniforms(rng, count_parents(crossover, count)) * len(selected)).astype(np.int64)
        ]
        observer("selection", plan, parent_indices)

        trait = StepSizes(
            parents.columns[STEP_SIZE].take(parent_indices, 0), self.self_adaptive and not self.one_fifth_rule
        )
        genomes, columns = create_offspring(
            problem.genome, parents, parent_indices, count, crossover, _NO_MUTATION, rng, observer, [trait]
        )

        context = EvaluationContext(state.generation + 1, rng, state.auxiliary_state)
        offspring = self._rank_infeasible(
            problem, evaluate_until_target(problem, genomes, context, stop), context
        )
        offspring = offspring.with_columns({STEP_SIZE: columns[STEP_SIZE][: len(offspring)]})
        observer(
            "evaluation", {"fitness": offspring.fitness} | export_violations(offspring), offspring.values
        )

        # Offspring come first, so that they win ties and the search can drift across a plateau.
        survivors, population = np.arange(len(parents), len(parents) + len(offspring)), offspring
        if self.survival != "comma":
            survivors = np.concatenate((survivors, selected))
            population = concatenate_populations((offspring, parents.select_rows(selected)))
            population = self._rank_infeasible(problem, population, context)
        if self.one_fifth_rule:
            own_parents = parents.select_rows(parent_indices[trait.births[: len(offspring)]])
            population = self._rescale_step_sizes(problem, population, own_parents, offspring, context)
        observer("survival", {"survivors": survivors}, population.genomes)
        return StepResult(population, len(offspring), 0, context.auxiliary_state)

    def get_metrics(self, problem: Problem) -> tuple[Metric, ...]:
        return (STEP_SIZE_METRIC,)

    def estimate_state_bytes(self, problem: Problem) -> int:
        """Add the column `STEP_SIZE`, which for real genes is as large as the genomes."""
        return super().estimate_state_bytes(problem) * (2 if isinstance(problem.genome, Reals) else 1)

    def get_genome_counts(self) -> dict[str, int]:
        return {
            "children": self.children,
            "parents": self.parents + self.children,
            "crossover": self.parents + self.children * 2 // self.crossover.get_offspring_per_pair(),
        }

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        genome = problem.genome
        return {
            "crossover": {"kind": "none"}
            if isinstance(genome, Permutation)
            else {"kind": "uniform", "rate": 1},
            "strength": 0.1 if isinstance(genome, Reals) else get_min_rate(genome.length),
        }

    @classmethod
    def get_warmup_configs(cls) -> list[Json]:
        return [{"survival": "tournament"}]

    def _rank_infeasible(
        self, problem: Problem, population: Population, context: EvaluationContext
    ) -> Population:
        if not problem.constrained:
            return population
        return self.handle_constraints(problem, population.select_rows(slice(0)), population, context)[1]

    def _rescale_step_sizes(
        self,
        problem: Problem,
        population: Population,
        own_parents: Population,
        offspring: Population,
        context: EvaluationContext,
    ) -> Population:
        """Return `population` after the one-fifth rule, which compares `offspring` with `own_parents` by row."""
        scores = (own_parents.values, offspring.values, problem.sign)
        if problem.constrained:
            own_parents, offspring = self.handle_constraints(problem, own_parents, offspring, context)
            scores = (own_parents.fitness, offspring.fitness, problem.fitness_sign)
        step_sizes = apply_one_fifth_rule(population.columns[STEP_SIZE], problem.genome, *scores)
        return population.with_columns({STEP_SIZE: step_sizes})

    def _select_parents(self, values: Floats, sign: float, rng: RngState) -> Plan:
        ranked = argsort_by_score(values, sign)
        if self.survival != "tournament":
            return {"chosen": ranked[: self.parents]}
        wins = _count_wins(values, sign, self.opponents, rng)
        return {"chosen": ranked[np.argsort(-wins[ranked], kind="stable")[: self.parents]], "wins": wins}

    @model_validator(mode="after")
    def _check_offspring_count(self) -> Self:
        if self.survival == "comma" and self.children < self.parents:
            raise FieldValidationError(
                "children",
                f"children must be at least parents ({self.parents}) with comma survival, got {self.children}",
            )
        return self


@kernel
def _count_wins(values: Floats, sign: float, opponents: int, rng: RngState) -> Indices:
    wins = np.zeros(len(values), np.int64)
    for i in range(len(values)):
        for _ in range(opponents):
            wins[i] += to_maximized_score(values[i], sign) >= to_maximized_score(
                values[draw_integer(rng, len(values))], sign
            )
    return wins
