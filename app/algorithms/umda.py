"""The univariate marginal distribution algorithm (Mühlenbein and Paaß 1996), for bit strings."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal

import numpy as np

from app.algorithms.base import Algorithm, StageObserver, null_observer
from app.algorithms.searcher import clamp_to_evaluation_budget
from app.core.arrays import Floats, Genomes, Indices, Plan
from app.core.component import define_setting
from app.core.derivation import (
    MODEL_STAGE,
    SAMPLING_STAGE,
    Derivation,
    DerivationStep,
    Term,
    format_gene_count,
)
from app.core.feasibility import export_violations
from app.core.genomes import Bits
from app.core.population import Population, argsort_by_score
from app.core.problem import Capability, EvaluationContext, Problem
from app.core.random import RngState, draw_uniform, draw_uniforms
from app.core.state import State, StepResult
from app.core.stop import StopCriteria
from app.jit.decorators import kernel
from app.operators.plan import PlanField

PROBABILITIES = "umda.probabilities"  # In the auxiliary state: the model that the population was drawn from.
_DISPLAYED_PARENTS = 4


class Umda(Algorithm):
    title = "Estimation of distribution (UMDA)"
    help_text = (
        "The frequency of ones at each position among the best becomes a probability, from which every new "
        "string is drawn. There is no crossover or mutation."
    )
    plan_fields = MappingProxyType(
        {
            SAMPLING_STAGE: (
                PlanField("probabilities", "shared", per_gene=True),
                PlanField("draws", "offspring", per_gene=True),
            )
        }
    )
    kind: Literal["umda"] = "umda"
    genome_types = (Bits,)
    capabilities = frozenset({Capability.CONSTRAINTS, Capability.DYNAMIC_VALUES})
    population: int = define_setting(
        100, "Population", "The number of strings drawn in each generation.", ge=1, le=100_000, basic=True
    )
    selected_fraction: float = define_setting(
        0.3,
        "Selected fraction",
        "The best fraction, from which the model is estimated.",
        gt=0,
        le=1,
        basic=True,
    )
    margins: bool = define_setting(
        True,
        "Margins",
        "Keep each probability 1/n away from 0 and 1, for n bits, so that a lost allele can return.",
        basic=True,
    )

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        probabilities, context = np.full(problem.genome.length, 0.5), EvaluationContext(0, rng, {})
        count = clamp_to_evaluation_budget(self.population, 0, stop)
        return self._sample_population(problem, probabilities, count, context, null_observer)

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        parents = state.population
        selected_count = max(1, round(self.selected_fraction * len(parents)))
        selected = argsort_by_score(parents.fitness, problem.fitness_sign)[:selected_count]
        margin = min(1 / problem.genome.length, 0.25) if self.margins else 0.0
        probabilities = _estimate_probabilities(parents.genomes, selected, margin)
        observer(MODEL_STAGE, {"selected": selected}, probabilities)

        count = clamp_to_evaluation_budget(self.population, state.evaluations, stop)
        context = EvaluationContext(state.generation + 1, rng, state.auxiliary_state)
        result = self._sample_population(problem, probabilities, count, context, observer)
        observer(
            "survival",
            {"survivors": np.arange(len(parents), len(parents) + count)},
            result.population.genomes,
        )
        return result

    def explain_offspring(
        self, parents: Population, offspring: Population, plans: Mapping[str, Plan], row: int
    ) -> Derivation:
        selected, plan, genes = plans[MODEL_STAGE]["selected"], plans[SAMPLING_STAGE], offspring.genomes[row]
        probabilities, one_counts = plan["probabilities"][0], parents.genomes[selected].sum(axis=0)
        is_limited = probabilities != one_counts / len(selected)
        margin_text = (
            f" The margins hold {format_gene_count(is_limited)} away from 0 or 1." if is_limited.any() else ""
        )
        estimation = DerivationStep(
            f"The best {len(selected):,} of {len(parents):,} are selected. The fraction of them with a 1 at a "
            f"position becomes that position's probability.{margin_text}",
            [
                *(
                    Term(f"Rank {rank}: #{index}", parents.genomes[index], marked=parents.genomes[index] == 1)
                    for rank, index in enumerate(selected[:_DISPLAYED_PARENTS], 1)
                ),
                Term(f"Ones among all {len(selected):,}", one_counts, "ink"),
                Term("Probability", probabilities, "change", is_limited),
            ],
        )
        sampling = DerivationStep(
            f"Child {row + 1} has no parents. Each of its bits draws a number from 0 to 1, and is a 1 if that is "
            "below the position's probability.",
            [
                Term("Probability", probabilities, "change"),
                Term("Draw", plan["draws"][row], "muted"),
                Term(f"Child {row + 1}", genes, marked=genes == 1),
            ],
        )
        return {"estimation": estimation, "sampling": sampling}

    def get_genome_counts(self) -> dict[str, int]:
        return {"population": self.population}

    def _sample_population(
        self,
        problem: Problem,
        probabilities: Floats,
        count: int,
        context: EvaluationContext,
        observer: StageObserver,
    ) -> StepResult:
        initial_rng = context.rng.copy()
        genomes = _sample_bits(probabilities, count, context.rng)
        if (
            observer is not null_observer
        ):  # The draws are eight times as large as the genomes, so they are redrawn.
            draws = draw_uniforms(initial_rng, genomes.size).reshape(genomes.shape)
            observer(SAMPLING_STAGE, {"probabilities": probabilities[None], "draws": draws}, genomes)
        offspring = self.evaluate_offspring(problem, genomes, context)[1]
        observer(
            "evaluation", {"fitness": offspring.fitness} | export_violations(offspring), offspring.values
        )
        return StepResult(
            offspring,
            count + context.extra_evaluations,
            0,
            context.auxiliary_state | {PROBABILITIES: probabilities},
        )


@kernel
def _estimate_probabilities(genomes: Genomes, selected: Indices, margin: float) -> Floats:
    probabilities = np.zeros(genomes.shape[1])
    for row in selected:
        for position in range(len(probabilities)):
            probabilities[position] += genomes[row, position]
    for position in range(len(probabilities)):
        probabilities[position] = min(max(probabilities[position] / len(selected), margin), 1 - margin)
    return probabilities


@kernel
def _sample_bits(probabilities: Floats, count: int, rng: RngState) -> Genomes:
    genomes = np.empty((count, len(probabilities)), np.uint8)
    for row in range(count):
        for position in range(len(probabilities)):
            genomes[row, position] = draw_uniform(rng) < probabilities[position]
    return genomes
