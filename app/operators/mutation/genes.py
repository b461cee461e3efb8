"""Mutations that change the value of a single gene."""

from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genomes, Indices, Plan
from app.core.genomes import Bits, Genome, Integers, Reals
from app.core.random import RngState, draw_uniform
from app.jit.decorators import kernel
from app.operators.mutation.base import SITES_FIELD, SiteMutation
from app.operators.plan import PlanField


class BitFlip(SiteMutation):
    title = "Bit flip"
    help_text = "A 0 becomes a 1, and a 1 becomes a 0."
    kind: Literal["bit_flip"] = "bit_flip"
    genome_types = (Bits,)

    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        _flip_bits(children, plan["sites"])


class Reset(SiteMutation):
    title = "Random reset"
    help_text = "A gene is drawn afresh from all its possible values, which may give the same one again."
    kind: Literal["reset"] = "reset"
    genome_types = (Integers, Reals)

    def sample_plan_at_sites(self, sites: Indices, genome: Genome, rng: RngState) -> Plan:
        assert isinstance(genome, Integers | Reals)
        return {
            "sites": sites,
            "genes": _sample_genes(sites, genome.bounds, isinstance(genome, Integers), rng),
        }

    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        _overwrite_genes(children, plan["sites"], plan["genes"])

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        assert isinstance(genome, Integers | Reals)
        low, high = (lambda plan, side=side: genome.bounds[side, plan["sites"][:, 1]] for side in (0, 1))
        is_integer = isinstance(genome, Integers)
        return [
            SITES_FIELD,
            PlanField("genes", "site", np.float64, low, high, is_integer=is_integer, label="new value"),
        ]


@kernel
def _flip_bits(children: Genomes, sites: Indices) -> None:
    for site in range(len(sites)):
        children[sites[site, 0], sites[site, 1]] ^= 1


@kernel
def _sample_genes(sites: Indices, bounds: Genomes, is_integer: bool, rng: RngState) -> Floats:
    genes = np.empty(len(sites))
    for site in range(len(sites)):
        low, high = bounds[0, sites[site, 1]], bounds[1, sites[site, 1]]
        offset = (high - low + is_integer) * draw_uniform(rng)
        genes[site] = min(low + (np.floor(offset) if is_integer else offset), high)
    return genes


@kernel
def _overwrite_genes(children: Genomes, sites: Indices, genes: Floats) -> None:
    for site in range(len(sites)):
        children[sites[site, 0], sites[site, 1]] = genes[site]
