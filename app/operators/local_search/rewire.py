"""Local search over valid sorting networks."""

from difflib import SequenceMatcher
from typing import Literal

import numpy as np

from app.core.arrays import Genes, Genomes, Indices, Plan
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.problem import Problem
from app.core.random import RngState, Seeds, draw_integer, draw_seeds, draw_uniform
from app.jit.decorators import inlined, kernel
from app.operators.gene_sources import NEW
from app.operators.local_search.base import LocalSearch
from app.operators.plan import PlanField, declare_seeds
from app.representations.comparator_network import (
    EMPTY,
    PAIRS,
    Comparators,
    Wires,
    apply_comparator,
    copy_wires,
    encode_comparator,
    get_unsorted_mask,
)


class Rewire(LocalSearch):
    title = "Rewire and repair"
    help_text = (
        "A child drops its redundant comparators and adds useful ones until it sorts. Then it tries small changes,"
        " repairs each in the same way, and keeps those that leave it no larger."
    )
    kind: Literal["rewire"] = "rewire"
    genome_types = (Comparators,)
    tries: int = define_setting(
        100,
        "Iterations",
        "With none, a child is only repaired.",
        ge=0,
        le=100_000,
        unit="per child",
        basic=True,
    )
    leniency: float = define_setting(
        0.03, "Growth probability", "The chance of keeping a change that adds one comparator.", ge=0, le=1
    )

    def sample_plan(self, count: int, rng: RngState) -> Plan:
        return {"seeds": draw_seeds(rng, count)}

    def apply_plan(self, plan: Plan, problem: Problem, children: Genomes) -> int:
        assert isinstance(problem.genome, Comparators)
        _rewire_networks(children, problem.genome.unsorted_inputs, self.tries, self.leniency, plan["seeds"])
        return len(children) * self.tries

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [declare_seeds("offspring")]

    def trace_positions(self, plan: Plan, row: int, genome: Genome, old: Genes, new: Genes) -> Indices:
        """Align `new` with `old` as sequences, because removing a comparator shifts the later ones."""
        positions = np.full(len(new), NEW)
        matcher = SequenceMatcher(None, old.tolist(), new.tolist(), autojunk=False)
        for old_start, new_start, count in matcher.get_matching_blocks():
            positions[new_start : new_start + count] = range(old_start, old_start + count)
        return positions


@kernel
def _rewire_networks(
    children: Genomes, inputs: Wires, attempt_count: int, growth_probability: float, seeds: Seeds
) -> None:
    wires, trial, rng = inputs.copy(), children[0].copy(), seeds[:1].copy()
    for child in range(len(children)):
        genes, rng[0] = children[child], seeds[child]
        size = _repair_network(genes, len(genes), len(genes), inputs, wires, rng)
        for _ in range(attempt_count):
            for slot in range(size):
                trial[slot] = genes[slot]
            for _ in range(1 + draw_integer(rng, 2)):
                _mutate_network(trial, size, len(inputs), rng)
            max_size = min(size + (draw_uniform(rng) < growth_probability), len(genes))
            repaired_size = _repair_network(trial, size, max_size, inputs, wires, rng)
            if repaired_size <= max_size:
                size = repaired_size
                for slot in range(size):
                    genes[slot] = trial[slot]
        for slot in range(size, len(genes)):
            genes[slot] = EMPTY


@inlined
def _mutate_network(genes: Genes, size: int, input_count: int, rng: RngState) -> None:
    """Mutate the first `size` of `genes`: remove, replace, rewire or move a comparator, or cross two."""
    action, first_index, second_index = draw_integer(rng, 6), draw_integer(rng, size), draw_integer(rng, size)
    end, wire = PAIRS[genes[first_index], draw_integer(rng, 2)], draw_integer(rng, input_count)
    if action == 0:
        genes[first_index] = EMPTY
    elif action == 1:
        genes[first_index] = 1 + draw_integer(rng, input_count * (input_count - 1) // 2)
    elif action == 2:
        genes[first_index] = _encode_comparator(end, wire)
    elif action == 3:
        side = draw_integer(rng, 2)
        far_end = PAIRS[genes[first_index], 0] + PAIRS[genes[first_index], 1] - end
        near, far = PAIRS[genes[second_index], side], PAIRS[genes[second_index], 1 - side]
        genes[first_index], genes[second_index] = (
            _encode_comparator(end, near),
            _encode_comparator(far_end, far),
        )
    else:
        step = 1 if second_index > first_index else -1
        for slot in range(first_index, second_index, step):
            genes[slot], genes[slot + step] = genes[slot + step], genes[slot]


@inlined
def _encode_comparator(first_wire: int, second_wire: int) -> int:
    return EMPTY if first_wire == second_wire else encode_comparator(first_wire, second_wire)


@kernel
def _repair_network(
    genes: Genes, size: int, max_size: int, inputs: Wires, wires: Wires, rng: RngState
) -> int:
    """Repair the first `size` of `genes` into a sorting network without redundant comparators.

    Return its size, or `max_size` + 1 if it needs more than `max_size` comparators.
    """
    copy_wires(wires, inputs)
    kept_count = 0
    for slot in range(size):
        if apply_comparator(wires, genes[slot]):
            genes[kept_count] = genes[slot]
            kept_count += 1
    while True:
        gene = _sample_repair_comparator(wires, rng)
        if gene == EMPTY:
            return kept_count
        if kept_count == max_size:
            return max_size + 1
        apply_comparator(wires, gene)
        genes[kept_count] = gene
        kept_count += 1


@inlined
def _sample_repair_comparator(wires: Wires, rng: RngState) -> int:
    """Return the comparator between the first 1 and the last 0 of a random unsorted input in `wires`, or `EMPTY`."""
    word_count = wires.shape[1]
    word = draw_integer(rng, word_count)
    for _ in range(word_count):
        unsorted_mask = get_unsorted_mask(wires, word)
        if unsorted_mask:
            candidate_mask = unsorted_mask & (-1 << draw_integer(rng, 64))
            candidate_mask = candidate_mask if candidate_mask else unsorted_mask
            bit, low, high = candidate_mask & -candidate_mask, 0, len(wires) - 1
            while not wires[low, word] & bit:
                low += 1
            while wires[high, word] & bit:
                high -= 1
            return encode_comparator(low, high)
        word = word + 1 if word + 1 < word_count else 0
    return EMPTY
