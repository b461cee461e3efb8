"""The variation of differential evolution (Storn and Price 1997), as a crossover of several parents."""

from typing import Literal

import numpy as np

from app.core.arrays import BoolArray, Floats, Genes, Genomes, Indices, Plan
from app.core.component import define_setting
from app.core.genomes import Genome, Integers, Reals
from app.core.problem import Json
from app.core.random import RngState, draw_bernoulli, draw_integer, draw_uniform
from app.jit.decorators import kernel
from app.operators.crossover.base import Recombination
from app.operators.gene_sources import NEW
from app.operators.plan import PlanField


class Differential(Recombination):
    """For each child the plan names two `donors` among the parents, and the `scales` of their difference by gene."""

    title = "Differential"
    help_text = (
        "A child moves by the difference between two other parents, so steps follow the population's shape."
    )
    kind: Literal["differential"] = "differential"
    genome_types = (Integers, Reals)
    inheritance = "difference"
    scale: float = define_setting(0.8, "Scale F", "The difference is multiplied by this.", ge=0, le=2)
    whole: float = define_setting(
        0.9,
        "All-gene step probability",
        "The chance that all genes move, as a slanting valley needs. Otherwise one gene moves.",
        ge=0,
        le=1,
        unit="per child",
    )

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        donors, scales = _sample_steps(2 * pair_count, genome.length, self.scale, self.whole, rng)
        return {"crossed": draw_bernoulli(rng, pair_count, self.rate), "donors": donors, "scales": scales}

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        assert isinstance(genome, Integers | Reals)
        return _add_differences(
            genomes,
            parents,
            plan["crossed"],
            plan["donors"],
            plan["scales"],
            genome.bounds,
            isinstance(genome, Integers),
        )

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [
            *super().declare_plan(genome),
            PlanField("donors", "parent", width=2, content="parent", label="two donors among the parents"),
            PlanField("scales", "parent", np.float64, 0, 2, per_gene=True, label="a scale per gene"),
        ]

    def trace_donors(self, plan: Plan, genome: Genome, parents: Genomes, index: int, child: Genes) -> Indices:
        return np.where(child == parents[0], index, NEW)

    def list_parents(self, plan: Plan, index: int) -> list[int]:
        return [index, *plan["donors"][index].tolist()]

    def get_lineage_parents(self, plan: Plan, indices: Indices) -> Indices:
        return np.column_stack((indices, plan["donors"][indices, 0]))

    def describe_child_plan(self, child_plan: Json) -> dict[str, str]:
        scale = f"{child_plan['scales'].max(initial=0):.4g}"
        return {
            "pairing": "{child} starts from {own}, and {mate} and {third} give it a direction",
            "crossover": "{child} is {own} moved by "
            + scale
            + " × ({mate} − {third}), which changes {created}",
        }


@kernel
def _sample_steps(
    count: int, length: int, scale: float, all_genes_probability: float, rng: RngState
) -> tuple[Indices, Floats]:
    donors, scales = np.empty((count, 2), np.int64), np.zeros((count, length))
    for child in range(count):
        donors[child, 0] = draw_integer(rng, count)
        donors[child, 1] = (donors[child, 0] + 1 + draw_integer(rng, count - 1)) % count
        if draw_uniform(rng) < all_genes_probability:
            for position in range(length):
                scales[child, position] = scale
        else:
            scales[child, draw_integer(rng, length)] = scale
    return donors, scales


@kernel
def _add_differences(
    genomes: Genomes,
    parents: Indices,
    crossed: BoolArray,
    donors: Indices,
    scales: Floats,
    bounds: Genomes,
    is_integer: bool,
) -> Genomes:
    children = np.empty((len(parents), genomes.shape[1]), genomes.dtype)
    for child in range(len(parents)):
        own_parent, first_donor, second_donor = (
            parents[child],
            parents[donors[child, 0]],
            parents[donors[child, 1]],
        )
        for position in range(genomes.shape[1]):
            step = scales[child, position] * (
                genomes[first_donor, position] - genomes[second_donor, position]
            )
            gene = (
                genomes[own_parent, position] + (np.rint(step) if is_integer else step) * crossed[child // 2]
            )
            children[child, position] = min(max(gene, bounds[0, position]), bounds[1, position])
    return children
