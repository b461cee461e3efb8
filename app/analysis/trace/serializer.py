"""Serialises a generation trace: a window of children in full, their parents, and totals for the rest."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

import numpy as np

from app.algorithms.add_ons.baldwinian import LEARNING_STAGE
from app.algorithms.add_ons.fitness_sharing import SHARING_STAGE
from app.algorithms.add_ons.immigrants import IMMIGRATION_STAGE
from app.analysis.front import format_objectives
from app.analysis.population_table import Window
from app.analysis.trace.child_plan import ChildPlanExtractor
from app.analysis.trace.generation_trace import GenerationTrace
from app.analysis.trace.genotypes import (
    get_max_chromosome_length,
    serialize_child_genotypes,
    serialize_parent_genotype,
    serialize_template,
)
from app.analysis.trace.placement import serialize_placement, serialize_traced_archive
from app.analysis.trace.ranking import RankingTrace
from app.analysis.trace.recorder import IN_PLACE_STAGES, NO_PARENT, SubpopulationTrace
from app.analysis.trace.totals import summarize_migration, summarize_subpopulation
from app.core.arrays import Floats, Genes, Plan
from app.core.component import Component
from app.core.derivation import SAMPLING_STAGE
from app.core.feasibility import get_violation
from app.core.objectives import OBJECTIVES
from app.core.population import Population
from app.core.problem import Json
from app.operators.crossover.base import Crossover
from app.operators.gene_sources import NEW
from app.representations.move_sequence import STAY, Moves

MAX_ROWS, MAX_GENES = 2000, 1_000_000  # Limits per window.
_MAX_DISPLAYED_PARENTS = 4  # Per child. Those that contributed the most genes are included.
_MAX_PHENOTYPE_LENGTH = 60
_MAX_DERIVED_ROWS, _MAX_DERIVED_GENES = 20, 64  # A derivation is many times as large as its genome.


@dataclass
class TraceSerializer:
    trace: GenerationTrace
    window: Window
    _splits: dict[str, list[int]] = field(default_factory=dict)  # By genome: where its parts start.

    @cached_property
    def max_genome_length(self) -> int:
        """The length of the longest genome, excluding the padding of move sequences."""
        trace = self.trace
        if not isinstance(trace.problem.genome, Moves):
            return max(trace.problem.genome.length, get_max_chromosome_length(trace))
        subpopulations = trace.recording.subpopulations
        groups = [trace.before.genomes, *(subpopulation.genomes for subpopulation in subpopulations)]
        groups += [
            subpopulation.results["mutation"]
            for subpopulation in subpopulations
            if "mutation" in subpopulation.results
        ]
        return max(len(trace.problem.genome.to_json(group.min(axis=0, initial=STAY))) for group in groups)

    @cached_property
    def columns(self) -> slice:
        length, first = self.max_genome_length, self.window.first_gene
        max_columns = MAX_GENES // min(self.window.count or 1, MAX_ROWS)
        return slice(first, first + max(min(self.window.genes or length, length - first, max_columns), 0))

    @cached_property
    def rows(self) -> range:
        max_rows = min(MAX_ROWS, MAX_GENES // max(self.columns.stop - self.columns.start, 1))
        return range(self.window.first, self.window.first + min(self.window.count or max_rows, max_rows))

    def to_json(self) -> Json:
        trace, rows = self.trace, self.rows
        children = [
            self._serialize_child(child)
            for child in range(rows.start, min(rows.stop, trace.child_offsets[-1]))
        ]
        components = {"algorithm": trace.algorithm} | dict(trace.algorithm)
        return (
            {
                "window": {"first": rows.start, "count": len(rows), "first_gene": self.columns.start}
                | {"genes": self.columns.stop - self.columns.start},
                "sizes": {
                    "adults": len(trace.before),
                    "children": trace.child_offsets[-1],
                    "survivors": len(trace.after),
                    "genes": self.max_genome_length,
                },
                "goal": trace.problem.direction,
                "fitness_goal": "max" if trace.problem.fitness_sign > 0 else "min",
                "parts": {
                    role: _serialize_component(component)
                    for role, component in components.items()
                    if isinstance(component, Component)
                },
                "broods": [
                    summarize_subpopulation(trace, index)
                    for index in range(len(trace.recording.subpopulations))
                ],
                "adults": self._serialize_parents(children),
                "children": children,
                "survivors": [
                    self._serialize_survivor(origin)
                    for origin in trace.origins[rows.start : rows.stop].tolist()
                ],
                "migration": summarize_migration(trace),
            }
            | ({"splits": self._splits} if self._splits else {})
            | serialize_template(trace)
            | serialize_traced_archive(trace)
            | ({"ranking": self._ranking.to_json()} if self._ranking else {})
        )

    @cached_property
    def _ranking(self) -> RankingTrace | None:
        trace, space = self.trace, self.trace.problem.objective_space
        return (
            RankingTrace(trace, space)
            if space and "survival" in trace.recording.subpopulations[0].plans
            else None
        )

    def _serialize_child(self, child: int) -> Json:
        trace, columns = self.trace, self.columns
        (subpopulation, row), stage_genomes = trace.locate_child(child), trace.get_stage_genomes(child)
        parents, donors = self._trace_parents_and_donors(child, stage_genomes.get("crossover"))
        genes, *_ = stage_genomes.values()
        entry: Json = {
            "index": child,
            "parents": parents,
            "crossed": self._serialize_genes(genes),
            "places": {},
        }
        entry["donors"] = donors[columns][: len(entry["crossed"])]
        if "crossover" not in stage_genomes and parents:  # A single-solution algorithm has one stage.
            genes, stage_genomes = trace.before.genomes[parents[0]], dict.fromkeys(subpopulation.plans, genes)
        for stage in [
            stage for stage in ("trials", SAMPLING_STAGE, *IN_PLACE_STAGES) if stage in stage_genomes
        ]:
            if stage in ("local_search", "constraint_handling"):
                entry |= {
                    "mutated": self._serialize_genes(genes),
                    "unimproved": self._format_score_before(subpopulation.plans[stage], row, genes),
                }
            if stage == IMMIGRATION_STAGE:
                entry["unreplaced"] = self._serialize_genes(genes)
            if stage == "repair":
                entry["unrepaired"] = self._serialize_genes(genes)
            positions, genes = (
                trace.trace_positions(child, stage, genes, stage_genomes[stage]),
                stage_genomes[stage],
            )
            entry["places"][stage] = positions[columns][: len(self._serialize_genes(genes))]
        if LEARNING_STAGE in subpopulation.plans:
            learned = subpopulation.results[LEARNING_STAGE][row]
            learned_value = subpopulation.plans[LEARNING_STAGE]["learned_values"][row]
            entry["learned"] = {
                "genome": self._serialize_genes(learned),
                "text": trace.problem.format_score(learned_value),
            }
            entry["places"][LEARNING_STAGE] = trace.trace_positions(child, LEARNING_STAGE, genes, learned)[
                columns
            ]
        fitness = subpopulation.plans.get("evaluation", {}).get("fitness", subpopulation.values)[row]
        plan, entry["narration"] = self._plan_extractors[id(subpopulation)].extract_plan(row), {}
        for stage in ("crossover", *IN_PLACE_STAGES):
            if stage in plan and (operator := trace.get_operator(stage)):
                entry["narration"] |= operator.describe_child_plan(plan[stage])
        if self._ranking and child < self.rows.start + _MAX_DERIVED_ROWS:
            entry["standing"] = self._ranking.explain_child(child)
        objectives = subpopulation.objectives[row] if trace.problem.objective_space else None
        return (
            entry
            | self._serialize_scores(
                subpopulation.values[row], fitness, subpopulation.violations[row], objectives
            )
            | self._serialize_individual(genes)
            | serialize_child_genotypes(subpopulation, row, columns)
            | {"survives": self._survival_flags[len(trace.before) + child], "plan": plan}
            | self._serialize_derivation(child)
            | serialize_placement(trace, child)
        )

    def _serialize_derivation(self, child: int) -> Json:
        trace, (subpopulation, row) = self.trace, self.trace.locate_child(child)
        if SAMPLING_STAGE not in subpopulation.plans or child >= self.rows.start + _MAX_DERIVED_ROWS:
            return {}
        evaluation = subpopulation.plans["evaluation"]
        steps = trace.algorithm.explain_offspring(
            trace.before.with_fitness(evaluation.get("adult_fitness", trace.before.fitness)),
            Population(subpopulation.genomes, subpopulation.values, evaluation["fitness"]),
            subpopulation.plans,
            row,
        )
        columns = slice(self.columns.start, min(self.columns.stop, self.columns.start + _MAX_DERIVED_GENES))
        return {"derivation": {name: step.to_json(columns) for name, step in steps.items()}}

    @cached_property
    def _plan_extractors(self) -> dict[int, ChildPlanExtractor]:
        subpopulations = self.trace.recording.subpopulations
        return {
            id(subpopulation): ChildPlanExtractor(self.trace, subpopulation, self.columns)
            for subpopulation in subpopulations
        }

    def _trace_parents_and_donors(self, child: int, crossed: Genes | None) -> tuple[list[int], list[int]]:
        """Return all parents of `child` and, for each gene of `crossed`, the index of its donor among them."""
        trace, (subpopulation, row) = self.trace, self.trace.locate_child(child)
        if crossed is None:
            parents = [parent for parent in trace.parents[child].tolist() if parent != NO_PARENT]
            if parents and SAMPLING_STAGE in subpopulation.plans:
                is_kept = subpopulation.genomes[row] == trace.before.genomes[parents[0]]
                return parents, np.where(is_kept, 0, NEW).tolist()
            return parents, [0 if parents else NEW] * subpopulation.genomes.shape[1]
        index = int(subpopulation.crossover_rows[row])
        donors, selection_indices = trace.trace_donors(subpopulation, index).tolist(), [index]
        if trace.get_crossed_flags(subpopulation)[index // 2]:
            plan = subpopulation.plans["crossover"]
            selection_indices = (
                trace.crossover.list_parents(plan, index) if trace.crossover else [index, index ^ 1]
            )
        donor_indices = {
            selection_index: donor_index
            for donor_index, selection_index in reversed(list(enumerate(selection_indices)))
        } | {NEW: NEW}
        return subpopulation.selected_parents[selection_indices].tolist(), [
            donor_indices[donor] for donor in donors
        ]

    def _serialize_parents(self, children: list[Json]) -> list[Json]:
        """Return parent entries. Genomes are included for a small population, or if the window refers to them."""
        trace, size = self.trace, len(self.trace.before)
        selections = [selection for child in children for selection in child["plan"].get("selection", [])]
        detailed_rows = {
            *range(self.rows.start, min(self.rows.stop, size)),
            *(int(selection["parent"]) for selection in selections),
        }
        detailed_rows |= {
            parent for child in children for parent in child["parents"][:_MAX_DISPLAYED_PARENTS]
        }
        incumbents = [child["placement"].get("incumbent", {}) for child in children if "placement" in child]
        detailed_rows |= {incumbent["adult"] for incumbent in incumbents if "adult" in incumbent}
        if size <= len(self.rows):
            detailed_rows = set(range(size))
        entrants = {
            entrant
            for selection in selections
            for entrant in np.ravel(selection.get("entrants", [])).tolist()
        }
        objectives = trace.before.columns.get(OBJECTIVES)
        parent_entries = {
            index: {"index": index}
            | self._serialize_scores(
                trace.before.values[index],
                trace.before.fitness[index],
                get_violation(trace.before, index),
                None if objectives is None else objectives[index],
            )
            for index in sorted({*range(min(size, MAX_ROWS)), *detailed_rows, *entrants})
        }
        for index in detailed_rows:
            parent_entries[index] |= self._serialize_individual(
                trace.before.genomes[index]
            ) | serialize_parent_genotype(trace, index, self.columns)
        for subpopulation in trace.recording.subpopulations:
            if "selection" in subpopulation.plans:
                _add_selection_statistics(parent_entries, subpopulation, size)
        return list(parent_entries.values())

    def _serialize_survivor(self, origin: int) -> Json:
        parent_count = len(self.trace.before)
        return {"adult": origin} if origin < parent_count else {"child": origin - parent_count}

    @cached_property
    def _survival_flags(self) -> list[bool]:
        trace = self.trace
        return list(
            (
                np.bincount(
                    trace.origins_before_migration, minlength=len(trace.before) + trace.child_offsets[-1]
                )
                > 0
            ).tolist()
        )

    def _serialize_scores(
        self, value: float, fitness: float, violation: float, objectives: Floats | None
    ) -> Json:
        scores = {"value": value, "fitness": fitness, "feasible": not violation}
        if objectives is None:
            return scores | {"text": self.trace.problem.format_score(value, violation)}
        # The fitness of a trace of generation 0 is only the value.
        fitness_text = self.trace.algorithm.format_fitness(fitness) if self._ranking else ""
        return scores | {
            "text": format_objectives(objectives, violation),
            "objectives": objectives,
            "fitness_text": fitness_text,
        }

    def _format_score_before(self, plan: Plan, row: int, genes: Genes) -> str:
        """Return the score of the child in `row` before the stage with `plan`, when it had `genes`."""
        problem = self.trace.problem
        if "values_before" in plan:
            return problem.format_score(plan["values_before"][row], plan["violations_before"][row])
        child = problem.evaluate_population(genes[None])
        return problem.format_score(child.values[0], get_violation(child, 0))

    def _serialize_individual(self, genes: Genes) -> Json:
        return {
            "genome": self._serialize_genes(genes),
            "phenotype": self.trace.problem.describe_phenotype(genes)[:_MAX_PHENOTYPE_LENGTH],
        }

    def _serialize_genes(self, genes: Genes) -> list[float]:
        genome = self.trace.problem.genome
        displayed_genes = genome.to_json(genes)[self.columns]
        if len(displayed_genes) == genome.length and len(parts := genome.split_genes(genes)) > 1:
            self._splits[",".join(map(str, displayed_genes))] = list(
                accumulate(map(len, parts[:-1]), initial=0)
            )
        return displayed_genes


def _add_selection_statistics(
    parent_entries: dict[int, Json], subpopulation: SubpopulationTrace, size: int
) -> None:
    """Add each parent's selection count, and any wheel interval and niche count, to `parent_entries`."""
    plan, rows = (
        subpopulation.plans["selection"],
        np.arange(size) if subpopulation.population_rows is None else subpopulation.population_rows,
    )
    columns = {"matings": np.bincount(subpopulation.results["selection"], minlength=len(rows))}
    if "shares" in plan:
        columns |= {"share": plan["shares"], "slice_end": plan["shares"].cumsum()}
    columns |= {name: plan[key] for name, key in (("share", "slices"), ("wins", "wins")) if key in plan}
    if sharing := subpopulation.plans.get(SHARING_STAGE):
        columns |= {"unshared_fitness": sharing["unshared"], "niche_count": sharing["niche_counts"]}
    for index, entry in parent_entries.items():
        if rows[0] <= index <= rows[-1]:
            entry |= {name: column[index - rows[0]] for name, column in columns.items()}


def _serialize_component(component: Component) -> Json:
    settings = {name: value for name, value in component if isinstance(value, str | int | float)}
    settings |= {"inheritance": component.inheritance} if isinstance(component, Crossover) else {}
    return settings | {"title": component.title, "summary": component.help_text}
