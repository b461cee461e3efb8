"""The Pareto front of a generation: in full for clients, and as a bounded sample for frames."""

import numpy as np

from app.core.arrays import Floats, Indices
from app.core.feasibility import VIOLATION
from app.core.objectives import OBJECTIVES, REFERENCE_POINT, ObjectiveSpace
from app.core.population import Population
from app.core.problem import Json, Problem
from app.core.state import State
from app.formats.text import format_csv

_MAX_SAMPLE_ROWS, _MAX_SAMPLE_VALUES = 400, 2000
_MAX_TRUE_FRONT_ROWS = 600


def serialize_objective_space(space: ObjectiveSpace) -> Json:
    """Return a scene's description of `space`."""
    true_front = space.true_front
    if true_front is not None:
        true_front = true_front[spread_indices(len(true_front), _MAX_TRUE_FRONT_ROWS)].astype(np.float32)
    return {"names": space.names, "goals": space.goals, "true_front": true_front}


def sample_front(space: ObjectiveSpace, state: State) -> Json:
    """Return a frame's sample of the defined individuals of `state`, in order of Pareto rank."""
    population = state.population
    objectives, ranks = population.columns[OBJECTIVES], space.rank_population(population)
    rows = np.lexsort((objectives[:, 0], ranks))
    rows = rows[~np.isnan(objectives[rows, 0])]
    rows = rows[spread_indices(len(rows), min(_MAX_SAMPLE_ROWS, _MAX_SAMPLE_VALUES // len(space.names)))]
    front_size, best_row = len(space.find_front(population)), find_best_row(state)
    return {
        "indices": rows,
        "objectives": objectives[rows],
        "ranks": ranks[rows],
        "feasible": population.columns.get(VIOLATION, np.zeros(len(population)))[rows] == 0,
        "size": front_size,
        "compromise": objectives[best_row] if front_size else None,
        "reference_point": state.auxiliary_state.get(REFERENCE_POINT),
    }


def export_objectives(population: Population, rows: Indices | slice = slice(None)) -> dict[str, Floats]:
    """Return the `objectives` of `rows` of `population`, or nothing if it has a single objective."""
    return {"objectives": population.columns[OBJECTIVES][rows]} if OBJECTIVES in population.columns else {}


def format_objectives(objectives: Floats, violation: float) -> str:
    """Return one individual's `objectives` as text, with a label if it has a `violation`."""
    numbers = (f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}" for value in objectives)
    text = "undefined" if np.isnan(objectives[0]) else f"({', '.join(numbers)})"
    return f"{text} (infeasible)" if violation else text


def find_best_row(state: State) -> int:
    """Return the row of `state.best` in the population. Of noisy clones, it is the one with the highest value."""
    population = state.population
    rows = (population.genomes == state.best.genes).all(axis=1).nonzero()[0]
    return int(rows[np.nan_to_num(population.values[rows]).argmax()]) if len(rows) else 0


def serialize_front(problem: Problem, state: State) -> Json:
    """Return the non-dominated individuals of `state`, in ascending order of their objectives."""
    if problem.keeps_front:  # Its members may have left the population, so they have no indices.
        empty_fields: Json = {"indices": [], "hypervolume": None, "reference_point": None}
        return {"generation": state.generation} | empty_fields | problem.describe_front(state)
    space, population = problem.objective_space, state.population
    assert space is not None
    objectives, rows = population.columns[OBJECTIVES], space.find_front(population)
    rows = rows[np.lexsort(objectives[rows].T[::-1])]
    variables = problem.decode_variables(population.genomes[rows])
    return {
        "generation": state.generation,
        "names": space.names,
        "goals": space.goals,
        "indices": rows,
        "objectives": objectives[rows],
        "genomes": [problem.genome.to_json(genes) for genes in population.genomes[rows]],
        "hypervolume": state.best.feasible_value,
        "reference_point": state.auxiliary_state.get(REFERENCE_POINT),
    } | ({} if variables is None else {"variables": variables})


def tabulate_front(front: Json) -> list[list[object]]:
    """Return a header and a row for each member of `front`: its objectives, and then its solution, variables or genes."""
    solutions = [
        {name: value for name, value in solution.items() if name not in front["names"] and np.isscalar(value)}
        for solution in front.get("solutions", ())
    ]
    if variables := solutions or front.get("variables"):
        gene_names, gene_rows = (
            list(variables[0]),
            [[row.get(name) for name in variables[0]] for row in variables],
        )
    else:
        gene_rows = front["genomes"]
        gene_names = [f"gene_{number}" for number in range(1, max(map(len, gene_rows), default=0) + 1)]
    rows = zip(np.asarray(front["objectives"]).tolist(), gene_rows, strict=True)
    return [[*front["names"], *gene_names], *([*objectives, *genes] for objectives, genes in rows)]


def format_front_csv(front: Json) -> bytes:
    """Encode `front` as CSV. Without the byte order mark, Excel garbles names with accents."""
    text = format_csv(tabulate_front(front))
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def spread_indices(length: int, max_count: int) -> Indices:
    """Return at most `max_count` evenly spaced indices below `length`, including the first and the last."""
    return np.linspace(0, length - 1, min(length, max_count)).round().astype(np.int64)
