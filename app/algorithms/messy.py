"""The messy genetic algorithm of Goldberg, Korb and Deb (1989)."""

import math
from enum import IntEnum
from types import MappingProxyType
from typing import Literal, Self

import numpy as np

from app.algorithms.base import Algorithm, StageObserver, null_observer
from app.algorithms.climbers import NextAscent
from app.core.arrays import Genes, Genomes, Indices, Plan
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.genomes import Bits
from app.core.population import Population
from app.core.problem import EvaluationContext, Json, Problem, SearchProblem
from app.core.random import RngState
from app.core.state import AuxiliaryState, State, StepResult
from app.core.stop import StopCriteria
from app.operators.messy.blocks import count_blocks, generate_building_blocks, sample_tournament_pairs
from app.operators.messy.variation import (
    apply_cut_and_splice,
    apply_flips,
    sample_flip_plan,
    sample_splice_plan,
)
from app.operators.mutation.base import SITES_FIELD
from app.operators.selection.tournament import Tournament
from app.representations.messy_chromosome import check_length, decode_chromosomes

PROGRESS, TEMPLATE = "messy.clock", "messy.template"  # Keys in the auxiliary state.
CHROMOSOME = "chromosome"  # A column.

_DEFAULT_GENE_BUDGET = 2_000_000  # The total length of all building blocks, decoded to bit strings.
_MAX_LENGTH_FACTOR = 4  # A splice truncates a chromosome at this multiple of the string length.


class MessyPhase(IntEnum):
    CLIMBING = 0
    BUILDING_BLOCKS = 1
    PRIMORDIAL = 2
    JUXTAPOSITIONAL = 3


class Messy(Algorithm):
    title = "Messy GA"
    help_text = (
        "Genes name their own positions. Selection first enriches the good short blocks, and then cut and "
        "splice joins them, however far apart their bits lie."
    )
    plan_fields = MappingProxyType({"mutation": (SITES_FIELD,)})
    kind: Literal["messy"] = "messy"
    genome_types = (Bits,)
    order: int = define_setting(
        3,
        "Block order",
        "How many positions each of the first chromosomes names. It must match the deception.",
        ge=1,
        le=6,
        unit="genes",
        basic=True,
    )
    template: Literal["climbed", "random"] = define_setting(
        "climbed",
        "Initial template",
        "It fills the positions that a chromosome omits. Only a true building block improves a local optimum.",
        labels={"climbed": "Hill-climbed", "random": "Random"},
        basic=True,
        live=False,
    )
    blocks: int = define_setting(
        50_000,
        "Maximum building blocks",
        "Every block of that order is made if there are no more than this; otherwise this many, at random.",
        ge=2,
        le=1_000_000,
        unit="individuals",
    )
    rounds: int | None = define_setting(
        None,
        "Primordial phase",
        "Each round doubles the proportion of the best blocks. Left empty, it is derived from their number.",
        ge=0,
        le=100,
        unit="generations",
    )
    population: int = define_setting(
        2000,
        "Population",
        "The last primordial rounds halve the population down to this, for cut and splice.",
        ge=2,
        le=100_000,
        unit="individuals",
        basic=True,
    )
    splicing: int = define_setting(
        15,
        "Juxtapositional phase",
        "After this many generations of cut and splice a new era begins, with the best string as its template.",
        ge=1,
        le=10**6,
        unit="generations",
    )
    cut_rate: float | None = define_setting(
        None,
        "Cut rate",
        "What each gap between genes adds to the probability of a cut. Left empty, it is 1 / (2 × bits).",
        ge=0,
        le=1,
        unit="per gap",
    )
    splice_rate: float = define_setting(
        1.0,
        "Splice rate",
        "The probability that a pair is spliced rather than copied.",
        ge=0,
        le=1,
        unit="per pair",
    )
    flip_rate: float = define_setting(
        0.001, "Mutation rate", "The probability that a gene's value flips.", ge=0, le=1, unit="per gene"
    )

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        genomes, context = problem.genome.sample_genomes(1, rng), EvaluationContext(0, rng, {})
        population = self.evaluate_offspring(problem, genomes, context)[1]
        return StepResult(population, 1, 0, _encode_progress(1, MessyPhase.CLIMBING, 0, 0))

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        era, phase, completed_count, _ = state.auxiliary_state[PROGRESS].tolist()
        if phase == MessyPhase.CLIMBING:
            is_local_optimum = state.best.generation < state.generation
            if self.template == "random" or is_local_optimum:
                return self._create_building_blocks(problem, state, era, rng, observer)
            result = NextAscent().run_single_pass(problem, state, stop, rng, observer)
            result.auxiliary_state = _encode_progress(era, MessyPhase.CLIMBING, completed_count + 1, 0)
            return result
        rounds = self._get_round_count(problem.genome.length)
        if phase <= MessyPhase.PRIMORDIAL and completed_count < rounds:
            return self._run_primordial_round(
                problem,
                state,
                _encode_progress(era, MessyPhase.PRIMORDIAL, completed_count + 1, rounds),
                rng,
                observer,
            )
        completed_count = completed_count if phase == MessyPhase.JUXTAPOSITIONAL else 0
        if completed_count < self.splicing:
            progress = _encode_progress(era, MessyPhase.JUXTAPOSITIONAL, completed_count + 1, self.splicing)
            return self._run_juxtapositional_round(problem, state, progress, rng, observer)
        return self._create_building_blocks(problem, state, era + 1, rng, observer)

    def _create_building_blocks(
        self, problem: Problem, state: State, era: int, rng: RngState, observer: StageObserver
    ) -> StepResult:
        template, length = state.best.genes, problem.genome.length
        chromosomes = generate_building_blocks(length, self.order, self.blocks, rng)
        blocks = self._evaluate_chromosomes(problem, state, chromosomes, template, rng)

        rows = len(state.population) + np.arange(len(blocks))
        observer(
            "blocks",
            {"newcomers": blocks.genomes, "values": blocks.values, "survivors": rows},
            blocks.genomes,
        )
        columns = state.population.columns
        parent_plan: Plan = {"adults": columns[CHROMOSOME]} if CHROMOSOME in columns else {}
        observer("genotypes", parent_plan | {"children": chromosomes, "template": template}, blocks.genomes)
        auxiliary_state = _encode_progress(era, MessyPhase.BUILDING_BLOCKS, 0, 0) | {TEMPLATE: template}
        return StepResult(blocks, len(blocks), 0, auxiliary_state)

    def _run_primordial_round(
        self, problem: Problem, state: State, progress: AuxiliaryState, rng: RngState, observer: StageObserver
    ) -> StepResult:
        """Apply selection alone to `state.population`, which needs no evaluations."""
        *_, completed_count, rounds = progress[PROGRESS].tolist()
        count = min(len(state.population), self.population << (rounds - completed_count))
        winners = _select_parents(problem, state, count, rng, observer)
        copies = state.population.select_rows(winners)

        observer("crossover", {}, copies.genomes)
        observer("evaluation", {"fitness": copies.fitness}, copies.values)
        _report_offspring(state, copies.genomes, {"children": copies.columns[CHROMOSOME]}, observer)
        return StepResult(copies, 0, 0, state.auxiliary_state | progress)

    def _run_juxtapositional_round(
        self, problem: Problem, state: State, progress: AuxiliaryState, rng: RngState, observer: StageObserver
    ) -> StepResult:
        template, size = state.auxiliary_state[TEMPLATE], self.population
        parents = state.population.columns[CHROMOSOME][
            _select_parents(problem, state, size + size % 2, rng, observer)
        ]

        cut_rate = 1 / (2 * len(template)) if self.cut_rate is None else self.cut_rate
        splices = sample_splice_plan(parents, cut_rate, self.splice_rate, rng)
        spliced = apply_cut_and_splice(splices, parents, _MAX_LENGTH_FACTOR * len(template))

        flips = sample_flip_plan(spliced[:size], self.flip_rate, rng)
        chromosomes = apply_flips(flips, spliced[:size])

        offspring = self._evaluate_chromosomes(problem, state, chromosomes, template, rng)

        if observer is not null_observer:
            observer("crossover", splices, decode_chromosomes(spliced, template))
            observer("mutation", flips, offspring.genomes)
            observer("evaluation", {"fitness": offspring.fitness}, offspring.values)
            _report_offspring(
                state, offspring.genomes, {"crossed": spliced[:size], "children": chromosomes}, observer
            )
        return StepResult(offspring, size, 0, state.auxiliary_state | progress)

    def _evaluate_chromosomes(
        self, problem: Problem, state: State, chromosomes: Genomes, template: Genes, rng: RngState
    ) -> Population:
        genomes, context = (
            decode_chromosomes(chromosomes, template),
            EvaluationContext(state.generation + 1, rng, {}),
        )
        return self.evaluate_offspring(problem, genomes, context, {CHROMOSOME: chromosomes})[1]

    def _get_round_count(self, length: int) -> int:
        """Return `rounds`, or enough doublings for one good block per 3 of `length` bits to dominate."""
        count = min(count_blocks(length, self.order), self.blocks)
        return max(round(math.log2(2 * count / length)), 1) if self.rounds is None else self.rounds

    def get_genome_counts(self) -> dict[str, int]:
        return {"population": self.population, "blocks": self.blocks}

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        length = problem.genome.length
        max_blocks = max(min(_DEFAULT_GENE_BUDGET // length, 50_000), 2)
        orders = [order for order in (1, 2, 3) if 0 < count_blocks(length, order) <= max_blocks]
        return {"order": max(orders, default=1), "blocks": max_blocks}

    @classmethod
    def get_warmup_configs(cls) -> list[Json]:
        return [{"template": "random", "blocks": 2, "rounds": 0}]

    def resolve_defaults(self, problem: SearchProblem) -> Self:
        check_length(problem.genome)
        if self.order > problem.genome.length:
            raise FieldValidationError(
                "order",
                f"order must be at most the genome length ({problem.genome.length}), got {self.order}",
            )
        return self


def _encode_progress(era: int, phase: MessyPhase, completed_count: int, total: int) -> AuxiliaryState:
    """Return auxiliary state for `era` and `phase`, with `completed_count` of `total` generations done."""
    return {PROGRESS: np.array([era, phase, completed_count, total])}


def _select_parents(
    problem: Problem, state: State, count: int, rng: RngState, observer: StageObserver
) -> Indices:
    plan: Plan = {"entrants": sample_tournament_pairs(state.population.columns[CHROMOSOME], count, rng)}
    winners = Tournament().apply_plan(plan, state.population.fitness, problem.fitness_sign)
    observer("selection", plan, winners)
    return winners


def _report_offspring(state: State, genomes: Genomes, genotypes: Plan, observer: StageObserver) -> None:
    observer("survival", {"survivors": len(state.population) + np.arange(len(genomes))}, genomes)
    inherited: Plan = {
        "adults": state.population.columns[CHROMOSOME],
        "template": state.auxiliary_state[TEMPLATE],
    }
    observer("genotypes", inherited | genotypes, genomes)
