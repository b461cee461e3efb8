"""The step sizes of an evolution strategy: mutation by them, their self-adaptation, and the one-fifth rule."""

import math
from dataclasses import dataclass, field

import numpy as np

from app.algorithms.offspring import Trait
from app.core.arrays import Floats, Genomes, Indices, Plan
from app.core.genomes import Genome, Reals
from app.core.metrics import Metric
from app.core.population import (
    Columns,
    to_maximized_score,
)
from app.core.random import RngState, draw_normal, draw_uniform
from app.jit.decorators import kernel
from app.jit.reductions import sum_values
from app.operators.climbing.moves import (
    PERTURB,
    apply_move,
    get_neighborhood,
    sample_move_amount,
)

STEP_SIZE = "step_size"  # A column: σ for each real gene, or else one mutation rate.

_MIN_STEP_SIZE = 1e-15  # As a fraction of a gene's range. A smaller step would be lost in rounding.


@dataclass
class StepSizes(Trait):
    """Mutation with inherited step sizes, which are themselves mutated first if `self_adaptive` is set."""

    step_sizes: Floats  # One row for each selected parent.
    self_adaptive: bool
    births: Indices = field(init=False)  # Each offspring's own parent, among those selected.

    def adjust_crossover_plan(self, plan: Plan, rng: RngState) -> Plan:
        """Give a crossed pair's offspring the geometric mean of its step sizes."""
        if (crossed := plan.get("crossed")) is not None:
            pairs = self.step_sizes.reshape(len(crossed), 2, -1)
            pairs[crossed] = np.sqrt(pairs[:, :1] * pairs[:, 1:])[crossed]
        return plan

    def sample_mutation_plan(self, genome: Genome, births: Indices, rng: RngState) -> Plan:
        self.births, step_sizes = births, self.step_sizes.take(births, 0)
        if self.self_adaptive and isinstance(genome, Reals):  # Schwefel's learning rates.
            global_rate, local_rate = (2 * genome.length) ** -0.5, (4 * genome.length) ** -0.25
            _adapt_step_sizes(step_sizes, global_rate, local_rate, _MIN_STEP_SIZE, 1.0, rng)
        elif self.self_adaptive:  # Bäck and Schütz's learning rate.
            _adapt_step_sizes(step_sizes, 0.22, 0.0, get_min_rate(genome.length), 0.5, rng)
        return {"strengths": step_sizes}

    def apply_mutation_plan(
        self, plan: Plan, genome: Genome, births: Indices, genomes: Genomes, rng: RngState
    ) -> Columns:
        _mutate_genes(genomes, plan["strengths"], *get_neighborhood(genome), rng)
        return {STEP_SIZE: plan["strengths"]}


def apply_one_fifth_rule(
    step_sizes: Floats, genome: Genome, parent_scores: Floats, offspring_scores: Floats, sign: float
) -> Floats:
    """Return `step_sizes`, grown if over a fifth of `offspring_scores` beat `parent_scores`, or else shrunk.

    The change is smooth in the success rate, and damped as by Igel, Hansen and Roth (2007).
    """
    limits = (_MIN_STEP_SIZE, 1.0) if isinstance(genome, Reals) else (get_min_rate(genome.length), 0.5)
    damping = 1 + genome.length / (2 * len(offspring_scores))
    success_rate = _count_successes(parent_scores, offspring_scores, sign) / len(offspring_scores)
    return np.clip(step_sizes * math.exp((success_rate - 0.2) / 0.8 / damping), *limits)


def get_min_rate(length: int) -> float:
    """Return the rate of one change per `length` genes. Without this bound, selection drives the rate to 0."""
    return min(1 / length, 0.5)


@kernel
def _adapt_step_sizes(
    step_sizes: Floats,
    global_rate: float,
    local_rate: float,
    min_step_size: float,
    max_step_size: float,
    rng: RngState,
) -> None:
    for child in range(len(step_sizes)):
        global_noise = global_rate * draw_normal(rng)
        for gene in range(step_sizes.shape[1]):
            factor = math.exp(global_noise + local_rate * draw_normal(rng))
            step_sizes[child, gene] = min(max(step_sizes[child, gene] * factor, min_step_size), max_step_size)


@kernel
def _mutate_genes(offspring: Genomes, step_sizes: Floats, move: int, bounds: Floats, rng: RngState) -> None:
    for child in range(len(offspring)):
        genes = offspring[child : child + 1]
        for position in range(genes.shape[1]):
            step_size = step_sizes[child, position if move == PERTURB else 0]
            if move == PERTURB or draw_uniform(rng) < step_size:
                apply_move(
                    move, genes, position, sample_move_amount(move, genes, bounds, position, step_size, rng)
                )


@kernel
def _count_successes(parent_scores: Floats, offspring_scores: Floats, sign: float) -> int:
    count = 0
    for i in range(len(offspring_scores)):
        count += to_maximized_score(offspring_scores[i], sign) > to_maximized_score(parent_scores[i], sign)
    return count


@kernel
def _compute_mean(step_sizes: Floats) -> float:
    total = 0.0
    for row in range(len(step_sizes)):
        total += sum_values(step_sizes[row])
    return total / step_sizes.size


STEP_SIZE_METRIC = Metric(
    "step_size", "Step size σ", lambda state: _compute_mean(state.population.columns[STEP_SIZE])
)
