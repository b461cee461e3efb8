"""Edge differences between tours, for the generation trace."""

import numpy as np

from app.core.arrays import Genomes, Indices, Plan
from app.operators.plan import PlanField

EDGE_CHANGE_FIELDS = (PlanField("removed", "edge"), PlanField("added", "edge"))


def compute_edge_changes(before: Genomes, after: Genomes, symmetric: bool) -> Plan:
    return {
        "removed": _find_missing_edges(before, after, symmetric),
        "added": _find_missing_edges(after, before, symmetric),
    }


def _find_missing_edges(tours: Genomes, others: Genomes, symmetric: bool) -> Indices:
    """Return (row, city, next city) for each edge of `tours` that is absent from the same row of `others`."""
    successors, rows = np.empty_like(others), np.arange(len(tours))[:, None]
    successors[rows, others] = np.roll(others, -1, axis=1)
    ends = np.roll(tours, -1, axis=1)
    is_shared = successors[rows, tours] == ends
    if symmetric:
        is_shared |= successors[rows, ends] == tours
    return np.column_stack((np.nonzero(~is_shared)[0], tours[~is_shared], ends[~is_shared]))
