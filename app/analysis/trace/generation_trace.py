"""Parentage and gene provenance in one generation, derived from the stages that `TraceRecorder` recorded.

Parents are rows of the previous generation. Children are indexed from 0 across all islands, and include a restart's
random individuals and a baseline algorithm's trials.
"""

from bisect import bisect_right
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

import numpy as np

from app.algorithms.add_ons.fitness_sharing import SHARING_STAGE
from app.algorithms.add_ons.immigrants import IMMIGRATION_STAGE
from app.algorithms.base import Algorithm
from app.analysis.front import export_objectives
from app.analysis.trace.recorder import IN_PLACE_STAGES, NO_PARENT, SubpopulationTrace, TraceRecorder
from app.core.arrays import BoolArray, Floats, Genes, Genomes, Indices, Plan
from app.core.derivation import SAMPLING_STAGE
from app.core.feasibility import export_violations
from app.core.genomes import Permutation
from app.core.population import Population
from app.core.problem import SearchProblem
from app.operators.base import InPlaceOperator, Operator
from app.operators.crossover.base import Crossover, NoCrossover
from app.operators.gene_sources import NEW, match_donors, match_positions
from app.operators.plan import Axis, PlanField
from app.representations.tour import Tour

# The axis of the arrays that an algorithm records without an operator, unless it declares another.
_DEFAULT_AXES: dict[str, Axis] = {"selection": "parent", "crossover": "pair"}


class GeneOrigin(IntEnum):
    """The origin of a child's gene."""

    INHERITED = 0
    RECOMBINED = 1  # Made by crossover: a blend of numbers, or an edge that neither parent has.
    MUTATED = 2
    IMPROVED = 3  # By local search or repair.
    RANDOM = 4  # The child has no parents.


_ORIGINS_BY_STAGE = {"mutation": GeneOrigin.MUTATED, IMMIGRATION_STAGE: GeneOrigin.RANDOM}


@dataclass(frozen=True)
class GeneProvenance:
    """Each gene's `GeneOrigin` and, if it is inherited, its parent row and its position in that parent."""

    causes: Indices
    parent_rows: Indices
    positions: Indices

    @staticmethod
    def from_positions(positions: Indices | None, length: int) -> GeneProvenance:
        """Return the start of a trace of the genes at `positions`, or of all `length` genes if that is None."""
        positions = np.arange(length) if positions is None else positions
        return GeneProvenance(
            np.zeros(len(positions), np.int64), np.full(len(positions), NO_PARENT), positions
        )

    def step_backward(
        self, stage_positions: Indices, cause: GeneOrigin, parent_rows: Indices | None = None
    ) -> GeneProvenance:
        """Follow the inherited genes through a stage that took gene i from `stage_positions[i]`.

        Those that are `NEW` there get `cause`. A child's first stage also gives each traced gene's `parent_rows`.
        """
        is_inherited = self.positions != NEW
        positions = np.where(is_inherited, stage_positions[self.positions], NEW)
        is_new = positions == NEW
        return GeneProvenance(
            np.where(is_new & is_inherited, int(cause), self.causes),  # NumPy converts an enum slowly.
            self.parent_rows if parent_rows is None else np.where(is_new, NO_PARENT, parent_rows),
            positions,
        )


@dataclass
class GenerationTrace:
    """The transition from `before` to `after`. Derived arrays are computed lazily."""

    problem: SearchProblem
    algorithm: Algorithm
    before: Population
    after: Population
    recording: TraceRecorder

    def __post_init__(self) -> None:
        """Give `before` the shared fitness, if that is what parent selection compared."""
        for subpopulation in self.recording.subpopulations:
            if SHARING_STAGE in subpopulation.results:
                fitness, shared = self.before.fitness.copy(), subpopulation.results[SHARING_STAGE]
                fitness[subpopulation.to_population_rows(np.arange(len(shared)))] = shared
                self.before = self.before.with_fitness(fitness)

    @cached_property
    def child_offsets(self) -> Indices:
        """The index of each subpopulation's first child, followed by the total child count."""
        return np.cumsum(
            [0, *(len(subpopulation.genomes) for subpopulation in self.recording.subpopulations)]
        )

    @cached_property
    def parents(self) -> Indices:
        """Two parent rows per child, or `NO_PARENT`. `trace_child_provenance` reports any further parents."""
        return np.concatenate(
            [self._find_parents(subpopulation) for subpopulation in self.recording.subpopulations]
        )

    @cached_property
    def origins_before_migration(self) -> Indices:
        """`origins` as they were before any migration."""
        subpopulations = zip(self.recording.subpopulations, self.child_offsets, strict=False)
        return np.concatenate(
            [
                self._find_survivor_origins(subpopulation, len(self.before) + first)
                for subpopulation, first in subpopulations
            ]
        )

    @cached_property
    def origins(self) -> Indices:
        """For each row of `after`, its index in the concatenation of `before` and the children."""
        origins = self.origins_before_migration.copy()
        if (migration := self.recording.migration) is not None:
            origins[migration["places"]] = self.origins_before_migration[migration["migrants"]]
        return origins

    @cached_property
    def survivor_parents(self) -> Indices:
        """The `parents` of each row of `after`. A surviving individual is its own only parent."""
        parent_rows = np.arange(len(self.before))
        return np.concatenate((np.column_stack((parent_rows, parent_rows * 0 + NO_PARENT)), self.parents))[
            self.origins
        ]

    @cached_property
    def child_values(self) -> Floats:
        """The objective values of all children."""
        return np.concatenate([subpopulation.values for subpopulation in self.recording.subpopulations])

    def locate_child(self, child: int) -> tuple[SubpopulationTrace, int]:
        """Return the subpopulation of `child`, and its row in that subpopulation."""
        subpopulation_index = bisect_right(self.child_offsets, child) - 1
        return self.recording.subpopulations[subpopulation_index], child - int(
            self.child_offsets[subpopulation_index]
        )

    def get_stage_genomes(self, child: int) -> dict[str, Genes]:
        """Return the genes of `child` after each stage that created or changed them."""
        subpopulation, row = self.locate_child(child)
        if "crossover" not in subpopulation.results:
            return {"birth": subpopulation.genomes[row]}
        later_stages = {
            stage: subpopulation.results[stage][row]
            for stage in IN_PLACE_STAGES
            if stage in subpopulation.results
        }
        return {
            "crossover": subpopulation.results["crossover"][subpopulation.crossover_rows[row]]
        } | later_stages

    @cached_property
    def crossover(self) -> Crossover | None:
        """The crossover operator, or None if the algorithm recombines without one."""
        return operator if isinstance(operator := self.get_operator("crossover"), Crossover) else None

    def get_operator(self, stage: str) -> Operator | None:
        return operator if isinstance(operator := getattr(self.algorithm, stage, None), Operator) else None

    def get_plan_fields(self, subpopulation: SubpopulationTrace, stage: str) -> list[PlanField]:
        """Return the declarations of the arrays in `subpopulation.plans[stage]`, omitting an operator's undeclared
        ones.
        """
        plan, operator = subpopulation.plans[stage], self.get_operator(stage)
        fields = (
            operator.declare_plan(self.problem.genome)
            if operator
            else [PlanField(name, _DEFAULT_AXES.get(stage, "offspring")) for name in plan]
        )
        fields_by_name = {
            field.name: field for field in (*fields, *self.algorithm.plan_fields.get(stage, ()))
        }
        return [field for name, field in fields_by_name.items() if name in plan]

    def get_crossed_flags(self, subpopulation: SubpopulationTrace) -> BoolArray:
        """For each pair, return whether it was crossed. A crossover without `crossed` crosses every pair."""
        if "crossed" in subpopulation.plans["crossover"]:
            return subpopulation.plans["crossover"]["crossed"]
        return np.full(
            (len(subpopulation.selected_parents) + 1) // 2, not isinstance(self.crossover, NoCrossover | None)
        )

    def trace_donors(self, subpopulation: SubpopulationTrace, index: int) -> Indices:
        """For each gene of the crossover's child `index`, return the selected parent that supplied it, or `NEW`."""
        genome, child = self.problem.genome, subpopulation.results["crossover"][index]
        if not self.get_crossed_flags(subpopulation)[index // 2]:
            return np.full(len(child), index)
        parents = self._get_pair_genomes(subpopulation, index)
        if self.crossover is None:
            return match_donors(genome, parents, index, child, by_edges=isinstance(genome, Tour))
        return self.crossover.trace_donors(subpopulation.plans["crossover"], genome, parents, index, child)

    def trace_positions(self, child: int, stage: str, old: Genes, new: Genes) -> Indices:
        """For each gene of `new`, which is `child` after `stage`, return its position in `old`, or `NEW`."""
        (subpopulation, row), genome, candidates = self.locate_child(child), self.problem.genome, None
        if stage == IMMIGRATION_STAGE and subpopulation.immigrant_flags[row]:
            return np.full(len(new), NEW)
        if isinstance(operator := self.get_operator(stage), InPlaceOperator):
            candidates = operator.trace_positions(subpopulation.plans[stage], row, genome, old, new)
        return match_positions(genome, old, new, candidates)

    def trace_child_provenance(self, child: int, positions: Indices | None = None) -> GeneProvenance:
        """Return the provenance of the genes of `child` at `positions`, by default all of them.

        In a tour, gene i is the edge that leaves position i.
        """
        stages = list(self.get_stage_genomes(child).items())
        provenance = GeneProvenance.from_positions(positions, len(stages[-1][1]))
        for (stage, new), (_, old) in pairwise(reversed(stages)):
            cause = _ORIGINS_BY_STAGE.get(stage, GeneOrigin.IMPROVED)
            provenance = provenance.step_backward(self.trace_positions(child, stage, old, new), cause)
        stage, genes = stages[0]
        trace_birth = (
            self._trace_crossover_provenance if stage == "crossover" else self._trace_trial_provenance
        )
        return trace_birth(child, genes, provenance)

    def trace_survivor_provenance(self, row: int, positions: Indices | None = None) -> GeneProvenance:
        """Return the provenance of the genes at `positions`, by default all, in `row` of the new generation."""
        origin, genes = int(self.origins[row]), self.after.genomes[row]
        if origin >= len(self.before):
            return self.trace_child_provenance(origin - len(self.before), positions)
        # A steepest-ascent climber may apply a move that it evaluated in an earlier generation.
        provenance = GeneProvenance.from_positions(positions, len(genes))
        return self._trace_copy_provenance(origin, genes, provenance, GeneOrigin.MUTATED)

    def _get_pair_genomes(self, subpopulation: SubpopulationTrace, index: int) -> Genomes:
        parents = subpopulation.selected_parents
        return self.before.genomes.take((parents[index], parents[index ^ 1]), axis=0)

    def _find_parents(self, subpopulation: SubpopulationTrace) -> Indices:
        parents = np.full((len(subpopulation.genomes), 2), NO_PARENT)
        if "selection" in subpopulation.plans:
            parents[:, 0] = subpopulation.selected_parents[subpopulation.crossover_rows]
            is_crossed = self.get_crossed_flags(subpopulation)[subpopulation.crossover_rows // 2]
            crossover = self.crossover or NoCrossover()
            indices = crossover.get_lineage_parents(
                subpopulation.plans["crossover"], subpopulation.crossover_rows[is_crossed]
            )
            parents[is_crossed] = subpopulation.selected_parents[indices]
            parents[subpopulation.immigrant_flags] = NO_PARENT
        elif "parents" in subpopulation.plans.get(SAMPLING_STAGE, {}):
            parents[:] = subpopulation.plans[SAMPLING_STAGE]["parents"][: len(parents)]
        elif "restarts" in (trials := subpopulation.plans.get("trials", {})):
            parents[trials["restarts"].cumsum() == 0, 0] = 0
        elif "found" in trials or "local_search" in subpopulation.plans:
            parents[:, 0] = 0
        return parents

    def _trace_crossover_provenance(self, child: int, genes: Genes, later: GeneProvenance) -> GeneProvenance:
        """Follow `later`, whose positions are in `genes`, through the crossover that gave `child` those genes."""
        (subpopulation, row), genome = self.locate_child(child), self.problem.genome
        if isinstance(genome, Tour):
            parent_rows, positions = np.full(len(genes), NO_PARENT), np.full(len(genes), NEW)
            for parent in self.parents[child, ::-1]:  # An edge that both have counts as the own parent's.
                if parent != NO_PARENT:
                    edge_positions = match_positions(genome, self.before.genomes[parent], genes)
                    parent_rows[edge_positions != NEW], positions[edge_positions != NEW] = (
                        parent,
                        edge_positions[edge_positions != NEW],
                    )
            return later.step_backward(positions, GeneOrigin.RECOMBINED, parent_rows[later.positions])
        index = int(subpopulation.crossover_rows[row])
        donors, positions = self.trace_donors(subpopulation, index), np.arange(len(genes))
        if self.crossover and self.get_crossed_flags(subpopulation)[index // 2]:
            parents = self._get_pair_genomes(subpopulation, index)
            positions = self.crossover.trace_donor_positions(
                subpopulation.plans["crossover"], genome, parents, index
            )
        for parent in set(self.parents[child]) - {NO_PARENT} if isinstance(genome, Permutation) else ():
            is_donor = subpopulation.selected_parents[donors] == parent
            positions = np.where(is_donor, np.argsort(self.before.genomes[parent])[genes], positions)
        parent_rows = subpopulation.selected_parents[donors[later.positions]]
        return later.step_backward(
            np.where(donors == NEW, NEW, positions), GeneOrigin.RECOMBINED, parent_rows
        )

    def _trace_trial_provenance(self, child: int, genes: Genes, later: GeneProvenance) -> GeneProvenance:
        if (parent := int(self.parents[child, 0])) == NO_PARENT:
            return later.step_backward(np.full(len(genes), NEW), GeneOrigin.RANDOM)
        is_improved = "local_search" in self.locate_child(child)[0].plans
        cause = GeneOrigin.IMPROVED if is_improved else GeneOrigin.MUTATED
        return self._trace_copy_provenance(parent, genes, later, cause)

    def _trace_copy_provenance(
        self, parent_row: int, genes: Genes, later: GeneProvenance, cause: GeneOrigin
    ) -> GeneProvenance:
        """Follow `later`, whose positions are in `genes`, to `parent_row`. Genes that differ get `cause`."""
        positions = match_positions(self.problem.genome, self.before.genomes[parent_row], genes)
        return later.step_backward(positions, cause, np.full(len(later.causes), parent_row))

    def _find_survivor_origins(self, subpopulation: SubpopulationTrace, first_child: int) -> Indices:
        children = first_child + np.arange(len(subpopulation.genomes))
        if "trials" not in subpopulation.plans:
            parent_rows = (
                np.arange(len(self.before))
                if subpopulation.population_rows is None
                else subpopulation.population_rows
            )
            return np.asarray(np.concatenate((parent_rows, children))[subpopulation.survivors])
        if (self._find_parents(subpopulation) == NO_PARENT).all() and len(self.after) == len(children):
            return children
        # A single-solution algorithm's new solution is one of its trials, or its previous solution.
        matching_trials = children[(subpopulation.genomes == self.after.genomes[0]).all(axis=1)]
        return matching_trials[-1:] if len(matching_trials) else np.zeros(1, np.int64)


def trace_initial_population(
    problem: SearchProblem, algorithm: Algorithm, population: Population
) -> GenerationTrace:
    """Return a trace of generation 0, in which every individual of `population` is a child without parents."""
    recording = TraceRecorder()
    plan: Plan = {
        "survivors": np.arange(len(population)),
        "newcomers": population.genomes,
        "values": population.values,
    }
    recording(
        "founding", plan | export_violations(population) | export_objectives(population), population.genomes
    )
    return GenerationTrace(problem, algorithm, population.select_rows(slice(0)), population, recording)
