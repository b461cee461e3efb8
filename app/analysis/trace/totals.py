"""Summary statistics for a whole subpopulation, independent of the window."""

import math
import re
from itertools import pairwise

import numpy as np

from app.algorithms.add_ons.fitness_sharing import SHARING_STAGE
from app.algorithms.add_ons.immigrants import IMMIGRATION_STAGE
from app.analysis.trace.generation_trace import GenerationTrace
from app.analysis.trace.recorder import IN_PLACE_STAGES, SubpopulationTrace
from app.core.arrays import BoolArray, Indices
from app.core.feasibility import VIOLATION, compute_feasible_statistics, get_violation
from app.core.population import Population, argsort_by_score
from app.core.problem import Json, SearchProblem
from app.operators.selection.base import Selection

_MAX_RANKED, _MAX_MIGRANTS = 200, 5


def summarize_subpopulation(trace: GenerationTrace, index: int) -> Json:
    subpopulation, problem = trace.recording.subpopulations[index], trace.problem
    parent_rows = (
        np.arange(len(trace.before))
        if subpopulation.population_rows is None
        else subpopulation.population_rows
    )
    children = np.arange(trace.child_offsets[index], trace.child_offsets[index + 1])
    evaluation_plan = subpopulation.plans.get("evaluation", {})
    parent_fitness = evaluation_plan.get("adult_fitness", trace.before.fitness[parent_rows])
    survival_masks = (
        np.isin(parent_rows, trace.origins_before_migration),
        np.isin(len(trace.before) + children, trace.origins_before_migration),
    )
    # Both groups use the same stride, so that the chart keeps their proportions.
    stride = -(-max(len(parent_rows), len(children)) // _MAX_RANKED)

    def summarize_group(indices: Indices, group: Population, survives: BoolArray) -> Json:
        best_index, best, mean = compute_feasible_statistics(group, problem.sign)[:3]
        fitness, best_text = group.fitness, "undefined"
        if len(group):
            best_text = problem.format_score(group.values[best_index], get_violation(group, best_index))
        ranked = argsort_by_score(fitness, problem.fitness_sign)[::stride]
        return {
            "first": indices[0] if len(indices) else 0,
            "count": len(indices),
            "staying": survives.sum(),
            "leader": indices[best_index] if len(indices) else None,
            "best": best,
            "best_text": best_text,
            "mean": mean,
            "mean_text": _format_mean(problem, mean),
            "ranked": {"indices": indices[ranked], "fitness": fitness[ranked], "stays": survives[ranked]},
        }

    return {
        "stages": [stage for stage in subpopulation.plans if stage != "birth"],
        "adults": summarize_group(
            parent_rows, trace.before.select_rows(parent_rows).with_fitness(parent_fitness), survival_masks[0]
        ),
        "children": summarize_group(
            children,
            Population(
                subpopulation.genomes,
                subpopulation.values,
                evaluation_plan.get("fitness", subpopulation.values),
                {VIOLATION: subpopulation.violations},
            ),
            survival_masks[1],
        ),
        "wheel": _describe_wheel(trace, subpopulation, parent_rows),
        "counts": _count_stage_events(trace, subpopulation),
    } | (
        {"sharing_baseline": sharing["baseline"][0]}
        if (sharing := subpopulation.plans.get(SHARING_STAGE))
        else {}
    )


def summarize_migration(trace: GenerationTrace) -> list[Json] | None:
    """Return each island's destination, and the values of its first migrants and of the individuals they replace."""
    if (plan := trace.recording.migration) is None:
        return None
    values = np.concatenate((trace.before.values, trace.child_values))[trace.origins_before_migration]
    return [
        {"to": destination, "count": len(rows), "migrants": values[rows[:_MAX_MIGRANTS]]}
        | {"displaced": values[target_rows[:_MAX_MIGRANTS]]}
        for destination, rows, target_rows in zip(
            plan["destinations"], plan["migrants"], plan["places"], strict=True
        )
    ]


def _describe_wheel(trace: GenerationTrace, subpopulation: SubpopulationTrace, rows: Indices) -> Json | None:
    selection = trace.get_operator("selection")
    if not isinstance(selection, Selection) or "shares" not in subpopulation.plans.get("selection", {}):
        return None
    weights = selection.describe_weights(trace.before.fitness[rows], trace.problem.fitness_sign)
    return weights and {"formula": weights[0], "total": weights[1]}


def _format_mean(problem: SearchProblem, mean: float) -> str | None:
    """Format `mean`, or return None if `problem` encodes several quantities in a value, as in "3 cells short"."""
    text = problem.format_value(mean + 0.0) if np.isfinite(mean) else ""  # Adding 0.0 converts -0.0 to 0.0.
    number_match = re.match(r"-?[\d.]+(e[-+]?\d+)?", text.replace(",", ""))
    return text if number_match and math.isclose(float(number_match[0]), mean, rel_tol=0.01) else None


def _count_stage_events(trace: GenerationTrace, subpopulation: SubpopulationTrace) -> Json:
    if "verdicts" in (trials := subpopulation.plans.get("trials", {})):
        return {
            "verdicts": np.bincount(trials["verdicts"], minlength=3),
            "restarts": trials["restarts"].sum(),
        }
    if "selection" not in subpopulation.plans:
        return {}
    counts: Json = {
        "turns": len(subpopulation.selected_parents),
        "parents": len(np.unique(subpopulation.selected_parents)),
        "crossed": trace.get_crossed_flags(subpopulation).sum(),
    }
    stages = [stage for stage in IN_PLACE_STAGES if stage in subpopulation.results]
    stage_genomes = [
        subpopulation.results["crossover"][subpopulation.crossover_rows],
        *(subpopulation.results[s][: len(subpopulation.crossover_rows)] for s in stages),
    ]
    for stage, (old, new) in zip(stages, pairwise(stage_genomes), strict=True):
        if stage == "local_search":  # Local search may reverse a tour without changing its edges.
            old, new = map(trace.problem.genome.canonicalize_genomes, (old, new))
        counts[stage] = (old != new).any(axis=1).sum()  # The number of children changed.
    if IMMIGRATION_STAGE in stages:  # An immigrant can equal the child that it replaces.
        counts[IMMIGRATION_STAGE] = subpopulation.immigrant_flags.sum()
    return counts
