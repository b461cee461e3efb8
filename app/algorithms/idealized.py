"""The idealised GA of Mitchell, Holland and Forrest (1994): an upper bound on the benefit of crossover."""

from types import MappingProxyType
from typing import Literal

import numpy as np

from app.algorithms.base import StageObserver, null_observer
from app.algorithms.searcher import SequentialSearch, clamp_to_evaluation_budget, evaluate_until_target
from app.core.arrays import BoolArray, Genes, Genomes
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.population import compute_statistics
from app.core.problem import BuildingBlocks, EvaluationContext, Problem
from app.core.random import RngState
from app.core.state import State, StepResult
from app.core.stop import StopCriteria
from app.jit.decorators import inlined, kernel
from app.operators.plan import PlanField


class Idealized(SequentialSearch):
    title = "Idealised GA"
    help_text = (
        "Sample random strings and keep every building block ever seen. It is told what the blocks are, so it"
        " is a baseline and not a practical algorithm."
    )
    plan_fields = MappingProxyType({"trials": (PlanField("found", "offspring", per_gene=True),)})
    kind: Literal["idealized"] = "idealized"
    genome_types = (Genome,)
    order: Literal["together", "in_turn"] = define_setting(
        "together",
        "Order",
        "Look for all building blocks in each sample, or guess at one until it is right.",
        labels={"together": "All at once", "in_turn": "One after another"},
        live=False,
        basic=True,
    )

    @classmethod
    def is_compatible(cls, problem: Problem) -> bool:
        return super().is_compatible(problem) and problem.get_building_blocks() is not None

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        # Unsampled genes start with a non-optimal value, so that no block is found without a trial.
        initial_genes = (_require_building_blocks(problem).genes == 0).astype(problem.genome.dtype)
        return self._run_trials(problem, initial_genes, 1, stop, EvaluationContext(0, rng, {}), null_observer)

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        max_evaluations = clamp_to_evaluation_budget(self.block, state.evaluations, stop)
        context = EvaluationContext(state.generation + 1, rng, {})
        return self._run_trials(
            problem, state.population.genomes[0], max_evaluations, stop, context, observer
        )

    def _run_trials(
        self,
        problem: Problem,
        previous_genes: Genes,
        count: int,
        stop: StopCriteria,
        context: EvaluationContext,
        observer: StageObserver,
    ) -> StepResult:
        blocks, samples = _require_building_blocks(problem), problem.genome.sample_genomes(count, context.rng)
        found = _preserve_blocks(
            samples, previous_genes, blocks.genes, blocks.positions, self.order == "in_turn"
        )
        trials = evaluate_until_target(problem, samples, context, stop)
        observer("trials", {"values": trials.values, "found": found[: len(trials)]}, trials.genomes)
        best_index = compute_statistics(trials.values, problem.sign)[0]
        return StepResult(
            trials.select_rows(np.array([-1])),
            len(trials),
            discarded=trials.select_rows(np.array([best_index])),
        )


def _require_building_blocks(problem: Problem) -> BuildingBlocks:
    blocks = problem.get_building_blocks()
    assert blocks is not None
    return blocks


@kernel
def _preserve_blocks(
    samples: Genomes, previous_genes: Genes, optimum: Genes, positions: Genomes, is_sequential: bool
) -> BoolArray:
    """Copy the blocks found so far into each row of `samples`. Return a mask of the blocks that each row has."""
    found = np.empty((len(samples), len(positions)), np.bool_)
    for row in range(len(samples)):
        genes, has_sampled = samples[row], False
        for block in range(len(positions)):
            if (is_sequential and has_sampled) or _contains_block(previous_genes, optimum, positions, block):
                for member in range(positions.shape[1]):
                    genes[positions[block, member]] = previous_genes[positions[block, member]]
            else:
                has_sampled = True
            found[row, block] = _contains_block(genes, optimum, positions, block)
        previous_genes = genes
    return found


@inlined
def _contains_block(genes: Genes, optimum: Genes, positions: Genomes, block: int) -> bool:
    matches = True
    for member in range(positions.shape[1]):
        matches &= genes[positions[block, member]] == optimum[positions[block, member]]
    return matches
