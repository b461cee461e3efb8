"""The archive of MAP-Elites: as a bounded map for frames and traces, and in full for clients."""

import math
from dataclasses import asdict

import numpy as np

from app.algorithms.map_elites import (
    BIN_COUNTS,
    QD_OFFSET,
    compute_coverage,
    compute_qd_score,
    get_archive,
    get_behavior_space,
)
from app.core.arrays import Indices
from app.core.behavior import DESCRIPTORS, NO_CELL, contest_cells, locate_cells
from app.core.population import Population, argsort_by_score
from app.core.problem import Json, SearchProblem
from app.core.state import State

MAX_MAP_BINS = 64  # Along each of the map's two axes.


def has_archive(state: State) -> bool:
    return BIN_COUNTS in state.auxiliary_state


def serialize_archive_map(problem: SearchProblem, bin_counts: Indices, archive: Population) -> Json:
    """Return the map of `archive` over its first two descriptors. A map cell shows the best elite that it covers."""
    space = get_behavior_space(problem)
    cells, map_shape = locate_cells(space, bin_counts, archive), _get_map_shape(bin_counts)
    elites = contest_cells(
        to_map_cells(cells, bin_counts), archive.fitness, problem.sign, math.prod(map_shape)
    )[0]
    filled_cells = np.flatnonzero(elites >= 0)
    return {
        "axes": [
            asdict(axis) | {"bins": count} for axis, count in zip(space.descriptors, map_shape, strict=False)
        ],
        "quality": {"name": space.quality_name, "unit": space.quality_unit},
        "elite_count": np.count_nonzero(cells != NO_CELL),
        "cell_count": bin_counts.prod(),
        "best_cell": to_map_cells(cells[argsort_by_score(archive.values, problem.sign)[:1]], bin_counts)[0],
        "cells": filled_cells,
        "indices": elites[filled_cells],
        "qualities": archive.fitness[elites[filled_cells]],
    }


def to_map_cells(cells: Indices, bin_counts: Indices) -> Indices:
    """Return the map cell that covers each of `cells` in a grid of `bin_counts`. `NO_CELL` is kept."""
    map_shape = _get_map_shape(bin_counts)
    bins = np.unravel_index(np.maximum(cells, 0), tuple(bin_counts))
    map_bins = [
        (2 * bins[axis] + 1) * count // (2 * bin_counts[axis]) for axis, count in enumerate(map_shape)
    ]
    return np.where(cells == NO_CELL, NO_CELL, np.ravel_multi_index(map_bins, map_shape))


def serialize_archive(problem: SearchProblem, state: State) -> Json:
    """Return every elite of `state`, in cell order."""
    space, archive, bin_counts = (
        get_behavior_space(problem),
        get_archive(state),
        state.auxiliary_state[BIN_COUNTS],
    )
    cells = locate_cells(space, bin_counts, archive)
    archive = archive.select_rows(np.flatnonzero(cells != NO_CELL))
    return {
        "generation": state.generation,
        "axes": [
            asdict(axis) | {"bins": count} for axis, count in zip(space.descriptors, bin_counts, strict=True)
        ],
        "quality": {"name": space.quality_name, "unit": space.quality_unit},
        "coverage": compute_coverage(state),
        "qd_score": compute_qd_score(state, problem.sign),
        "qd_offset": state.auxiliary_state[QD_OFFSET][0],
        "cells": np.column_stack(np.unravel_index(cells[cells != NO_CELL], tuple(bin_counts))),
        "descriptors": archive.columns[DESCRIPTORS],
        "qualities": archive.fitness,
        "values": archive.values,
        "genomes": [problem.genome.to_json(genes) for genes in archive.genomes],
    }


def _get_map_shape(bin_counts: Indices) -> list[int]:
    return [min(count, MAX_MAP_BINS) for count in bin_counts[:2].tolist()]
