"""Tour crossovers that use the distances between cities."""

from typing import Literal

import numpy as np

from app.core.arrays import BoolArray, Genomes, Indices, Plan
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.random import RngState, Seeds, draw_bernoulli, draw_integer, draw_seeds
from app.jit.decorators import kernel
from app.operators.crossover.base import Recombination
from app.operators.plan import PlanField, declare_seeds
from app.operators.tours.assembly import EaxWorkspace, allocate_workspace, apply_ab_cycles
from app.operators.tours.child import init_child_from_parent, write_tour
from app.operators.tours.cycles import find_ab_cycles
from app.representations.cities import Distances, NeighborLists, compute_distance
from app.representations.tour import Tour, get_cities


class TourCrossover(Recombination):
    genome_types = (Tour,)
    inheritance = "edges"

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        return {
            "crossed": draw_bernoulli(rng, pair_count, self.rate),
            "seeds": draw_seeds(rng, 2 * pair_count),
        }

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [*super().declare_plan(genome), declare_seeds("parent")]


class Greedy(TourCrossover):
    title = "Greedy"
    help_text = (
        "From a random city, a child always goes on to the nearer of its parents' next unvisited cities."
    )
    kind: Literal["greedy"] = "greedy"

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        children, distances = genomes[parents], get_cities(genome).distances
        _build_greedy_tours(children, genomes, parents, plan["crossed"], plan["seeds"].copy(), distances)
        return children


class Eax(TourCrossover):
    title = "Edge assembly"
    help_text = (
        "A child is one parent with some of the other's edges swapped in. The loops that this leaves are "
        "joined as cheaply as possible."
    )
    kind: Literal["eax"] = "eax"
    cycles: int = define_setting(
        5, "AB-cycles", "How many cycles of alternating edges are swapped.", ge=1, le=1000, unit="per child"
    )

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        children, rng_states = genomes[parents], plan["seeds"].copy()
        neighbor_lists, workspace = get_cities(genome).neighbor_lists, allocate_workspace(genome.length)
        _apply_eax(
            children, genomes, parents, plan["crossed"], rng_states, self.cycles, neighbor_lists, workspace
        )
        return children


@kernel
def _build_greedy_tours(
    children: Genomes,
    genomes: Genomes,
    parents: Indices,
    crossed: BoolArray,
    rng_states: Seeds,
    distances: Distances,
) -> None:
    size = genomes.shape[1]
    successors, predecessors = np.empty((2, size), np.uint32), np.empty((2, size), np.uint32)
    for row in range(len(children)):
        if not crossed[row // 2]:
            continue
        for parent in range(2):
            tour = genomes[parents[row ^ parent]]
            for position in range(size):
                successors[parent, tour[position - 1]] = tour[position]
                predecessors[parent, tour[position]] = tour[position - 1]
        current = draw_integer(rng_states[row : row + 1], size)
        for position in range(size):
            children[row, position] = current
            for parent in range(2):  # Unlink the visited city from both parents' lists.
                successors[parent, predecessors[parent, current]] = successors[parent, current]
                predecessors[parent, successors[parent, current]] = predecessors[parent, current]
            first, second = successors[0, current], successors[1, current]
            current = (
                first
                if compute_distance(distances, current, first) <= compute_distance(distances, current, second)
                else second
            )


@kernel(_nrt=False)
def _apply_eax(
    children: Genomes,
    genomes: Genomes,
    parents: Indices,
    crossed: BoolArray,
    rng_states: Seeds,
    max_cycles: int,
    neighbor_lists: NeighborLists,
    workspace: EaxWorkspace,
) -> None:
    child, cycles, subtours = workspace
    for row in range(len(children)):
        if crossed[row // 2]:
            init_child_from_parent(
                child, neighbor_lists.distances, genomes[parents[row]], genomes[parents[row ^ 1]]
            )
            cycle_count = find_ab_cycles(
                cycles, child.a, child.b, neighbor_lists.symmetric, max_cycles, rng_states[row : row + 1]
            )
            if cycle_count > 0:
                apply_ab_cycles(
                    child, subtours, neighbor_lists, cycles.cities, cycles.bounds[: cycle_count + 1], False
                )
                write_tour(child, children[row])
