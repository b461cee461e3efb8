"""Problem-independent frame data for the genetic algorithm's add-ons."""

from itertools import pairwise

import numpy as np

from app.algorithms.add_ons.catastrophe import IS_NEWCOMER
from app.algorithms.add_ons.islands import ISLAND_BOUNDARIES, MIGRATION
from app.algorithms.add_ons.self_adaptation import RATE_FACTORS
from app.algorithms.map_elites import BIN_COUNTS, get_archive
from app.analysis.cell_grid import serialize_cell_grid
from app.analysis.elite_archive import has_archive, serialize_archive_map
from app.analysis.front import sample_front
from app.analysis.linkage import serialize_linkage
from app.analysis.search_state import serialize_search_state
from app.core.feasibility import compute_feasible_statistics, get_feasible_values
from app.core.population import Population
from app.core.problem import Json, Problem
from app.core.state import State

_ISLAND_SAMPLE_SIZE = 24


def serialize_add_ons(problem: Problem, state: State) -> Json:
    """Return an entry for each add-on that is active in `state`."""
    auxiliary_state, columns, payload = state.auxiliary_state, state.population.columns, Json()
    if ISLAND_BOUNDARIES in auxiliary_state:
        payload["islands"] = [
            _serialize_island(problem, state.population.select_rows(slice(start, end)))
            for start, end in pairwise(auxiliary_state[ISLAND_BOUNDARIES])
        ]
    if MIGRATION[0] in auxiliary_state:
        generation, destinations, migrants = (auxiliary_state[name] for name in MIGRATION)
        payload["migration"] = {
            "generation": generation[0],
            "destinations": destinations,
            "migrants": migrants.shape[1],
        }
    if factors := {
        operator: np.median(columns[name]) for operator, name in RATE_FACTORS.items() if name in columns
    }:
        payload["rate_factors"] = factors
    if has_archive(state):
        payload["archive"] = serialize_archive_map(problem, auxiliary_state[BIN_COUNTS], get_archive(state))
    if IS_NEWCOMER in columns:
        payload["newcomers"] = columns[IS_NEWCOMER].sum()
    payload |= serialize_cell_grid(problem, state)
    if space := problem.objective_space:
        payload["front"] = sample_front(space, state)
    return payload | serialize_linkage(problem, state) | serialize_search_state(state)


def _serialize_island(problem: Problem, population: Population) -> Json:
    best, mean = compute_feasible_statistics(population, problem.sign)[1:3]
    return {
        "size": len(population),
        "best": best,
        "mean": mean,
        "values": get_feasible_values(population)[problem.sample_indices(population, _ISLAND_SAMPLE_SIZE)],
    }
