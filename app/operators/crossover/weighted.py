"""Crossovers for real numbers, whose children lie between or around their parents."""

import math
from abc import abstractmethod
from typing import Literal

import numpy as np

from app.core.arrays import BoolArray, Floats, Genomes, Indices, Plan
from app.core.component import define_setting
from app.core.genomes import Genome, Reals
from app.core.problem import Json
from app.core.random import RngState, draw_bernoulli, draw_bits, draw_uniform
from app.jit.decorators import inlined, kernel
from app.operators.crossover.base import Recombination
from app.operators.plan import MAX_MAGNITUDE, PlanField


class WeightedCrossover(Recombination):
    """The plan's `weights` hold an interpolation weight for each pair and gene.

    Weight 0 gives the own parent's gene and 1 the mate's. Weights outside that range extrapolate.
    """

    genome_types = (Reals,)
    inheritance = "blend"

    @abstractmethod
    def sample_weights(self, pair_count: int, length: int, rng: RngState) -> Floats: ...

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        crossed = draw_bernoulli(rng, pair_count, self.rate)
        weights = self.sample_weights(pair_count, genome.length, rng)
        return {"crossed": crossed, "weights": weights.reshape(pair_count, genome.length)}

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        assert isinstance(genome, Reals)
        return _compute_weighted_means(genomes, parents, plan["crossed"], plan["weights"], genome.bounds)

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        weights = PlanField("weights", "pair", np.float64, -MAX_MAGNITUDE, MAX_MAGNITUDE, per_gene=True)
        return [*super().declare_plan(genome), weights]

    def describe_child_plan(self, child_plan: Json) -> dict[str, str]:
        text = "{child} blends its parents' genes"
        for weight in child_plan["weights"][:1]:
            text += f". Its first has weight {weight:.2g} on the way from ".replace("-", "−")
            text += "{own}'s {own_gene} to {mate}'s {mate_gene}, which gives {child_gene}"
        return {"crossover": text}


class Arithmetic(WeightedCrossover):
    title = "Arithmetic"
    help_text = "The children are weighted averages of their parents, on the straight line between them."
    kind: Literal["arithmetic"] = "arithmetic"
    weight: float | None = define_setting(
        None,
        "Weight",
        "The other parent's weight in a child. Left empty, each pair draws its own.",
        ge=0,
        le=1,
    )

    def sample_weights(self, pair_count: int, length: int, rng: RngState) -> Floats:
        weight = math.nan if self.weight is None else self.weight
        return _sample_pair_weights(pair_count, length, weight, rng)


class Blend(WeightedCrossover):
    title = "BLX-α"
    help_text = "Each gene is drawn from the interval between the parents' genes, widened at both ends."
    kind: Literal["blend"] = "blend"
    alpha: float = define_setting(
        0.5,
        "Extension α",
        "How far a child may lie beyond a parent, as a fraction of their gap.",
        ge=0,
        le=10,
    )

    def sample_weights(self, pair_count: int, length: int, rng: RngState) -> Floats:
        return _sample_blend_weights(pair_count * length, self.alpha, rng)


class SimulatedBinary(WeightedCrossover):
    title = "Simulated binary (SBX)"
    help_text = (
        "Each gene lands near one parent's, spread as one-point crossover would spread a binary number."
    )
    kind: Literal["sbx"] = "sbx"
    eta: float = define_setting(
        15.0, "Distribution index η", "A higher index keeps children nearer their parents.", ge=0, le=10_000
    )
    gene_rate: float = define_setting(
        1.0,
        "Gene rate",
        "The chance that each gene of a crossed pair is blended rather than copied. NSGA-II's authors use 0.5.",
        ge=0,
        le=1,
        unit="per gene",
    )

    def sample_weights(self, pair_count: int, length: int, rng: RngState) -> Floats:
        # Deb and Agrawal's spread factor is the children's distance over the parents'. It is u^(1/(η+1)) or, with
        # equal probability, the reciprocal. A second random sign assigns the children to the parents' sides.
        gene_count = pair_count * length
        if self.gene_rate < 1:
            return _sample_sparse_weights(gene_count, self.gene_rate, self.eta, rng)
        return _sample_dense_weights(gene_count, self.eta, rng)


@kernel
def _sample_pair_weights(pair_count: int, length: int, weight: float, rng: RngState) -> Floats:
    """Return `length` equal weights for each pair: `weight` or, if that is NaN, a uniform one."""
    weights = np.empty(pair_count * length)
    for pair in range(pair_count):
        pair_weight = draw_uniform(rng) if math.isnan(weight) else weight
        for position in range(length):
            weights[pair * length + position] = pair_weight
    return weights


@kernel
def _sample_blend_weights(count: int, alpha: float, rng: RngState) -> Floats:
    weights = np.empty(count)
    for index in range(count):
        weights[index] = draw_uniform(rng) * (1 + 2 * alpha) - alpha
    return weights


@kernel
def _sample_dense_weights(count: int, eta: float, rng: RngState) -> Floats:
    """Return `count` of SBX's weights for `eta`."""
    weights = np.empty(count)
    for index in range(count):
        weights[index] = math.log(1 - draw_uniform(rng))
    for index in range(count):
        weights[index] = math.exp(weights[index] * _draw_sign(rng) / (eta + 1))
    for index in range(count):
        weights[index] = (weights[index] * _draw_sign(rng) + 1) / 2
    return weights


@kernel
def _sample_sparse_weights(count: int, rate: float, eta: float, rng: RngState) -> Floats:
    """Return `count` weights, each of which is SBX's for `eta` with probability `rate`, and otherwise 0."""
    weights, positions, blended_count = np.zeros(count), np.empty(count + 1, np.int64), 0
    for position in range(count):  # Listing the genes first avoids an unpredictable branch.
        positions[blended_count] = position
        blended_count += draw_uniform(rng) < rate
    exponents, sides = np.empty(blended_count), np.empty(blended_count)
    for index in range(blended_count):  # Short loops let the processor overlap the library calls.
        bits = np.int64(draw_bits(rng) >> np.uint64(9))  # 53 bits for u, and two signs.
        exponents[index] = math.log(((bits >> 2) + 1) * 2.0**-53) * (2 * (bits & 1) - 1)
        sides[index] = (bits & 2) - 1
    scale = 1 / (eta + 1)
    for index in range(blended_count):
        weights[positions[index]] = (1 + sides[index] * math.exp(scale * exponents[index])) / 2
    return weights


@inlined
def _draw_sign(rng: RngState) -> int:
    return 2 * (draw_uniform(rng) < 0.5) - 1


@kernel
def _compute_weighted_means(
    genomes: Genomes, parents: Indices, crossed: BoolArray, weights: Floats, bounds: Genomes
) -> Genomes:
    children = np.empty((len(parents), genomes.shape[1]))
    for child in range(len(parents)):
        own_parent, other = parents[child], parents[child ^ 1] if crossed[child // 2] else parents[child]
        for position in range(genomes.shape[1]):
            gene = genomes[own_parent, position]
            gene += weights[child // 2, position] * (genomes[other, position] - gene)
            children[child, position] = min(max(gene, bounds[0, position]), bounds[1, position])
    return children
