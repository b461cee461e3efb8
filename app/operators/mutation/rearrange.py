"""Mutations that reorder genes, and so keep a permutation valid."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np

from app.core.arrays import Genomes, Indices, Plan
from app.core.genomes import Bits, Genome, Integers, Permutation
from app.core.problem import Json
from app.core.random import RngState, draw_integer, draw_uniforms
from app.jit.decorators import kernel
from app.operators.mutation.base import SITES_FIELD, SiteMutation
from app.operators.plan import (
    PlanField,
    declare_permutations,
)


class Rearrangement(SiteMutation):
    """Each site has a partner: another position in the same child."""

    default_per_child = 0.2
    # Refers to the site and its partner as {first} and {second}, or as {low} and {high}.
    effect_template: ClassVar[str] = ""

    def sample_plan_at_sites(self, sites: Indices, genome: Genome, rng: RngState) -> Plan:
        return {"sites": sites, "partners": _sample_partners(sites, genome.length, rng)}

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [
            SITES_FIELD,
            PlanField("partners", "site", high=genome.length - 1, content="index", label="second gene"),
        ]

    def describe_child_plan(self, child_plan: Json) -> dict[str, str]:
        if not self.effect_template or len(child_plan.get("partners", ())) != 1:
            return {}
        first, second = child_plan["positions"][0] + 1, child_plan["partners"][0] + 1
        effect = self.effect_template.format(
            first=first, second=second, low=min(first, second), high=max(first, second)
        )
        return {"mutation": "In {child}, " + effect}


class Swap(Rearrangement):
    title = "Swap"
    help_text = "Two genes change places."
    kind: Literal["swap"] = "swap"
    effect_template = "genes {low} and {high} change places"
    genome_types = (Permutation,)

    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        _swap_genes(children, plan["sites"], plan["partners"])


class AdjacentSwap(Rearrangement):
    title = "Adjacent swap"
    help_text = "Two neighbouring genes change places."
    kind: Literal["adjacent_swap"] = "adjacent_swap"
    effect_template = Swap.effect_template
    genome_types = (Permutation,)

    def sample_plan_at_sites(self, sites: Indices, genome: Genome, rng: RngState) -> Plan:
        last = genome.length - 1
        is_last = sites[:, 1] == last  # The last gene has no successor, so resample those sites.
        sites[is_last, 1] = draw_uniforms(rng, int(is_last.sum())) * last
        return {"sites": sites, "partners": np.minimum(sites[:, 1] + 1, last)}

    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        _swap_genes(children, plan["sites"], plan["partners"])

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        def get_next_positions(plan: Plan) -> Indices:
            return np.asarray(np.minimum(plan["sites"][:, 1] + 1, genome.length - 1))

        low = high = default = get_next_positions
        return [
            SITES_FIELD,
            PlanField("partners", "site", np.int64, low, high, content="index", default=default),
        ]


class Insert(Rearrangement):
    title = "Insert"
    help_text = "Two genes are chosen, and the second moves to just after the first."
    kind: Literal["insert"] = "insert"
    effect_template = "gene {second} moves to just after gene {first}"
    genome_types = (Permutation,)

    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        _insert_genes(children, plan["sites"], plan["partners"])


class Scramble(Rearrangement):
    """For each of the plan's `mutants`, a row of `sources` gives the position that each gene comes from."""

    title = "Scramble"
    help_text = "A segment of genes is shuffled."
    kind: Literal["scramble"] = "scramble"
    effect_template = "genes {low} to {high} are shuffled"
    genome_types = (Permutation,)

    def sample_plan_at_sites(self, sites: Indices, genome: Genome, rng: RngState) -> Plan:
        plan = super().sample_plan_at_sites(sites, genome, rng)
        mutants, sources = _sample_shuffles(sites, plan["partners"], genome.length, rng)
        return plan | {"mutants": mutants, "sources": sources}

    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        children[plan["mutants"]] = children[plan["mutants"][:, None], plan["sources"]]

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [
            *(replace(field, is_manual=False) for field in super().declare_plan(genome)),
            PlanField("mutants", "subset", content="offspring", label="child"),
            declare_permutations("sources", "subset", genome.length, label="each gene's previous position"),
        ]


class Inversion(Rearrangement):
    title = "Inversion"
    help_text = "A segment of genes is reversed. In a tour this changes only two edges."
    kind: Literal["inversion"] = "inversion"
    effect_template = "genes {low} to {high} are reversed"
    genome_types = (Permutation, Bits, Integers)

    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        _reverse_segments(children, plan["sites"], plan["partners"])


@kernel
def _sample_partners(sites: Indices, length: int, rng: RngState) -> Indices:
    partners = np.empty(len(sites), np.int64)
    for site in range(len(sites)):
        partners[site] = (sites[site, 1] + 1 + draw_integer(rng, length - 1)) % length
    return partners


@kernel
def _swap_genes(children: Genomes, sites: Indices, partners: Indices) -> None:
    for site in range(len(sites)):
        child, i, j = sites[site, 0], sites[site, 1], partners[site]
        children[child, i], children[child, j] = children[child, j], children[child, i]


@kernel
def _reverse_segments(children: Genomes, sites: Indices, partners: Indices) -> None:
    for site in range(len(sites)):
        child = np.uint64(sites[site, 0])
        first, last = min(sites[site, 1], partners[site]), max(sites[site, 1], partners[site])
        for offset in range((last - first + 1) // 2):
            i, j = np.uint64(first + offset), np.uint64(last - offset)
            children[child, i], children[child, j] = children[child, j], children[child, i]


@kernel
def _insert_genes(children: Genomes, sites: Indices, partners: Indices) -> None:
    for site in range(len(sites)):
        child, first, second = sites[site, 0], sites[site, 1], partners[site]
        moved_gene = children[child, second]
        destination, step = (first + 1, -1) if second > first else (first, 1)
        for position in range(second, destination, step):
            children[child, position] = children[child, position + step]
        children[child, destination] = moved_gene


@kernel
def _sample_shuffles(
    sites: Indices, partners: Indices, length: int, rng: RngState
) -> tuple[Indices, Genomes]:
    """Return the mutated children and each one's source positions. `sites` must be sorted by child."""
    capacity = min(len(sites), sites[-1, 0] + 1) if len(sites) else 0
    mutants, sources = np.empty(capacity, np.int64), np.empty((capacity, length), np.int32)
    row = -1
    for site in range(len(sites)):
        if row < 0 or mutants[row] != sites[site, 0]:
            row += 1
            mutants[row] = sites[site, 0]
            for position in range(length):
                sources[row, position] = position
        first, last = min(sites[site, 1], partners[site]), max(sites[site, 1], partners[site])
        for i in range(first + 1, last + 1):
            j = first + draw_integer(rng, i - first + 1)
            sources[row, i], sources[row, j] = sources[row, j], sources[row, i]
    return mutants[: row + 1], sources[: row + 1]
