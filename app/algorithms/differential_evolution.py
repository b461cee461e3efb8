"""Differential evolution (Storn and Price 1997), with success-history adaptation (Tanabe and Fukunaga 2013)."""

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from app.algorithms.base import StageObserver, null_observer
from app.algorithms.one_to_one import OneToOneSearch, explain_replacement, finish_generation
from app.algorithms.searcher import clamp_to_evaluation_budget
from app.core.arrays import Floats, Indices, Plan
from app.core.component import define_setting
from app.core.derivation import (
    SAMPLING_STAGE,
    Derivation,
    DerivationStep,
    Layer,
    Term,
    build_layer,
    format_gene_count,
)
from app.core.genomes import Reals
from app.core.population import Population, argsort_by_score
from app.core.problem import EvaluationContext, Json, Problem
from app.core.random import RngState
from app.core.state import State, StepResult
from app.core.stop import StopCriteria
from app.operators.plan import PlanField
from app.operators.vectors.differential import (
    BEST_1,
    CURRENT_TO_PBEST_1,
    DISPLAYED_TRIALS,
    HISTORY_LENGTH,
    RAND_1,
    compute_mutant,
    create_trials,
    is_from_mutant,
    sample_plan,
    update_history,
)

_HISTORY, VECTORS = "differential.history", "differential.vectors"  # Keys of the auxiliary state.
_DISPLAYED_INDIVIDUALS = 100
_MAX_INSERTION_SORT_SIZE = 1000  # Up to this size, the kernel finds the best faster than NumPy sorts.
_INITIAL_HISTORY = np.full((HISTORY_LENGTH, 2), 0.5)
_STRATEGIES = {"rand_1": RAND_1, "best_1": BEST_1, "current_to_pbest_1": CURRENT_TO_PBEST_1}


class DifferentialEvolution(OneToOneSearch):
    title = "Differential evolution"
    help_text = (
        "The difference between two individuals is the step of a third, so steps shrink and turn with the "
        "population. Each trial competes only with its target."
    )
    plan_fields = MappingProxyType(
        {
            SAMPLING_STAGE: (
                PlanField("mask", "offspring", per_gene=True),
                PlanField("mutants", "offspring", per_gene=True),
            )
        }
    )
    kind: Literal["differential_evolution"] = "differential_evolution"
    population: int = define_setting(
        100,
        "Population",
        "At least 4, since a target and its three donors are distinct.",
        ge=4,
        le=100_000,
        basic=True,
        live=False,
    )
    strategy: Literal["current_to_pbest_1", "rand_1", "best_1"] = define_setting(
        "current_to_pbest_1",
        "Strategy",
        "Where the difference is added: to the target moved towards one of the best 11%, to a random "
        "individual (the classic), or to the best.",
        labels={
            "current_to_pbest_1": "current-to-pbest/1/bin",
            "rand_1": "rand/1/bin",
            "best_1": "best/1/bin",
        },
        basic=True,
    )
    adaptive: bool = define_setting(
        True,
        "Adapt F and CR",
        "Each trial draws its own F and CR, near values that recently succeeded (SHADE).",
        basic=True,
    )
    scale: float = define_setting(
        0.5,
        "Scale factor F",
        "The multiple of the difference vector.",
        gt=0,
        le=2,
        basic=True,
        when={"adaptive": [False]},
    )
    crossover_rate: float = define_setting(
        0.9,
        "Crossover rate CR",
        "The probability that a gene comes from the mutant. One random gene always does.",
        ge=0,
        le=1,
        unit="per gene",
        basic=True,
        when={"adaptive": [False]},
    )

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        result = super().initialize_population(problem, stop, rng)
        no_vectors = np.empty((0, 4, min(problem.genome.length, 2)))
        result.auxiliary_state = (result.auxiliary_state or {}) | {VECTORS: no_vectors}
        return result

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        genome, sign, parents = problem.genome, problem.fitness_sign, state.population
        assert isinstance(genome, Reals)
        size = len(parents.values)
        count = clamp_to_evaluation_budget(size, state.evaluations, stop)
        history = state.auxiliary_state.get(_HISTORY, _INITIAL_HISTORY)

        settings = (_STRATEGIES[self.strategy], self.adaptive, self.scale, self.crossover_rate, sign)
        order = (
            _get_index_range(size)
            if size <= _MAX_INSERTION_SORT_SIZE
            else argsort_by_score(parents.fitness, sign)
        )
        plan_inputs = (settings, history, parents.fitness, order, (count, genome.length))
        # Returning the whole plan from the kernel would slow every run, so an observer's is sampled again.
        plan = (
            None
            if observer is null_observer
            else _build_plan(parents, *sample_plan(*plan_inputs, rng.copy()))
        )
        genomes, parameters, vectors = create_trials(*plan_inputs, rng, parents.genomes, genome.bounds)
        if plan:
            observer(SAMPLING_STAGE, plan, genomes)

        context = EvaluationContext(state.generation + 1, rng, state.auxiliary_state, parents)
        parents, trials = self.evaluate_offspring(problem, genomes, context)
        if self.adaptive:
            history = update_history(history, parameters, parents.fitness, trials.fitness, sign)
        auxiliary_state = {_HISTORY: history, VECTORS: vectors}
        return finish_generation(parents, trials, sign, context, auxiliary_state, observer)

    def explain_offspring(
        self, parents: Population, offspring: Population, plans: Mapping[str, Plan], row: int
    ) -> Derivation:
        plan = {name: array[row] for name, array in plans[SAMPLING_STAGE].items()}
        mask, mutant, target, trial = (
            plan["mask"],
            plan["mutants"],
            parents.genomes[row],
            offspring.genomes[row],
        )
        is_repaired = mask & (trial != mutant)
        repair_text = (
            f" Beyond the bounds: {format_gene_count(is_repaired)}, put halfway from #{row} to the bound."
            if is_repaired.any()
            else ""
        )
        crossover = DerivationStep(
            f"Child {row + 1} takes {format_gene_count(mask)} from the mutant and {format_gene_count(~mask)} from "
            f"its target, #{row}. Each gene is the mutant's with probability CR = {plan['rates']:.3g}, and one "
            f"always is.{repair_text}",
            [
                Term(f"Target #{row}", target, marked=~mask),
                Term("Mutant", mutant, "good", mask),
                Term(f"Child {row + 1}", trial, "change"),
            ],
            [
                build_layer("dots", "target", "population", target),
                build_layer("dots", "mutant", "good", mutant),
                build_layer("rings", "child", "change", trial),
            ],
        )
        return {
            "difference": self._explain_mutant(parents, plan),
            "binomial": crossover,
            "replacement": explain_replacement(
                parents, offspring, plans["survival"]["survivors"], row, "target"
            ),
        }

    @classmethod
    def get_dependent_defaults(cls, raw_settings: Json) -> Json:
        return {"adaptive": False} if raw_settings.keys() & {"scale", "crossover_rate"} else {}

    def _explain_mutant(self, parents: Population, plan: Plan) -> DerivationStep:
        base, guide, head, tail = (f"#{donor}" for donor in plan["donors"])
        (base_genes, guide_genes, head_genes, tail_genes), scale = (
            parents.genomes[plan["donors"]],
            plan["scales"],
        )
        pull, mutant = scale * (guide_genes - base_genes), plan["mutants"]
        terms = [Term(f"Base {base}", base_genes)]
        diagram = [
            build_layer("dots", "base", "population", base_genes),
            build_layer("arrows", f"{head} − {tail}", "ink", tail_genes, head_genes),
            build_layer("arrows", "F × difference", "change", base_genes + pull, mutant),
            build_layer("dots", "mutant", "good", mutant),
        ]
        origin = f"{'the best' if self.strategy == 'best_1' else 'a random base'}, {base}"
        if self.strategy == "current_to_pbest_1":
            origin = f"the target, {base}, moved towards {guide}, one of the best"
            terms.append(Term(f"+ F × ({guide} − {base})", pull, "best"))
            diagram.insert(
                1, build_layer("arrows", f"towards {guide}", "best", base_genes, base_genes + pull)
            )
        terms += [
            Term(f"+ F × ({head} − {tail})", scale * (head_genes - tail_genes), "change"),
            Term("= Mutant", mutant, "good"),
        ]
        text = f"The mutant is {origin}, plus F = {scale:.3g} times the difference from {tail} to {head}."
        return DerivationStep(text, terms, diagram)


def build_difference_diagram(state: State) -> list[Layer]:
    """Return the vectors of the first few trials of the generation in `state`."""
    bases, mutants, tails, heads = state.auxiliary_state[VECTORS].transpose(1, 0, 2)
    # With one gene each mark has a row of its own, so there is room for few.
    genomes = state.population.genomes[: _DISPLAYED_INDIVIDUALS if mutants.shape[1] > 1 else DISPLAYED_TRIALS]
    return [
        build_layer("dots", "population", "population", genomes),
        build_layer("arrows", "difference of two donors", "ink", tails, heads),
        build_layer("arrows", "step from base to mutant", "change", bases, mutants),
    ]


@lru_cache(maxsize=16)
def _get_index_range(size: int) -> Indices:
    """Return the same array in every generation, so that a trace takes it as a constant."""
    return np.arange(size)


def _build_plan(parents: Population, parameters: Floats, donors: Indices, draws: NDArray[np.uint16]) -> Plan:
    scales, rates = parameters.T
    bases, guides, heads, tails = parents.genomes[donors.T]
    mutants = compute_mutant(bases, guides, heads, tails, scales[:, None])
    lineage = np.column_stack((np.arange(len(donors)), donors[:, 2]))
    return {
        "parents": lineage,
        "donors": donors,
        "scales": scales,
        "rates": rates,
        "mask": is_from_mutant(draws, rates[:, None]),
        "mutants": mutants,
    }
