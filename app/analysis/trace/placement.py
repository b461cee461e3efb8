"""The part of a trace that only MAP-Elites has: each child's cell, and its contest with the elite there."""

import numpy as np

from app.algorithms.map_elites import PLACEMENT_STAGE, get_behavior_space
from app.analysis.elite_archive import serialize_archive_map, to_map_cells
from app.analysis.trace.generation_trace import GenerationTrace
from app.core.behavior import NO_CELL
from app.core.problem import Json


def serialize_traced_archive(trace: GenerationTrace) -> Json:
    """Return the entry `archive`, the map of the parents in `trace`, or no entry if it has no placement."""
    plan = trace.recording.subpopulations[0].plans.get(PLACEMENT_STAGE)
    return {"archive": serialize_archive_map(trace.problem, plan["bins"], trace.before)} if plan else {}


def serialize_placement(trace: GenerationTrace, child: int) -> Json:
    """Return the entry `placement` for `child` in `trace`, or no entry if it has no placement."""
    subpopulation, row = trace.locate_child(child)
    if not (plan := subpopulation.plans.get(PLACEMENT_STAGE)):
        return {}
    parent_count, space = len(trace.before), get_behavior_space(trace.problem)
    index, qualities = parent_count + row, subpopulation.plans["evaluation"]["fitness"]
    cell, incumbent = int(plan["cells"][index]), int(plan["incumbents"][index])
    descriptors = subpopulation.results[PLACEMENT_STAGE][row]
    placement = {
        "descriptors": [
            {"title": axis.title, "value": value, "unit": axis.unit}
            for axis, value in zip(space.descriptors, descriptors, strict=True)
        ],
        "map_cell": to_map_cells(np.array([cell]), plan["bins"])[0],
        "outcome": "excluded" if cell == NO_CELL else "new",
    }
    if incumbent >= 0:
        is_parent = incumbent < parent_count
        quality = trace.before.fitness[incumbent] if is_parent else qualities[incumbent - parent_count]
        origin = {"adult": incumbent} if is_parent else {"child": incumbent - parent_count}
        # A child that took its cell is either there at the end, or was met by a later child.
        has_won = index in subpopulation.survivors or index in plan["incumbents"]
        placement |= {
            "incumbent": origin | {"quality": quality},
            "outcome": "improved" if has_won else "rejected",
        }
    return {"placement": placement}
