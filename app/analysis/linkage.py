"""Frame data for position-tagged genes: messy GA chromosomes and reordered genomes."""

from collections.abc import Callable

import numpy as np

from app.algorithms.add_ons.orders import GENE_ORDER
from app.algorithms.messy import CHROMOSOME, PROGRESS, TEMPLATE, MessyPhase
from app.core.arrays import Genomes, Indices
from app.core.problem import Json, Problem
from app.core.state import State
from app.representations.messy_chromosome import Chromosomes, count_genes, decode_gene_pairs, encode_in_order

_DISPLAY_SAMPLE_SIZE, _MAX_DISPLAYED_BITS, _SPAN_SAMPLE_SIZE = 8, 120, 500


def serialize_linkage(problem: Problem, state: State) -> Json:
    population = state.population
    if PROGRESS in state.auxiliary_state:
        return {"messy": _serialize_messy_state(problem, state)}
    if GENE_ORDER not in population.columns:
        return {}
    rows, orders = problem.sample_indices(population, _SPAN_SAMPLE_SIZE), population.columns[GENE_ORDER]
    payload: Json = {"orders": len({order.tobytes() for order in orders})}
    payload |= _serialize_sample(
        problem, state, lambda rows: encode_in_order(population.genomes[rows], orders[rows])
    )
    blocks = problem.get_building_blocks()
    if blocks and blocks.positions.shape[1] > 1:
        spans = _compute_defining_lengths(orders[rows], blocks.positions).mean(axis=0)
        payload |= {"spans": spans.round(2), "span": spans.mean().round(2)}
    return {"reorder": payload}


def _serialize_messy_state(problem: Problem, state: State) -> Json:
    era, phase, done, total = state.auxiliary_state[PROGRESS].tolist()
    payload: Json = {"era": era, "phase": MessyPhase(phase).name.lower(), "done": done, "total": total}
    if CHROMOSOME not in state.population.columns:
        return payload
    chromosomes, template = state.population.columns[CHROMOSOME], state.auxiliary_state[TEMPLATE]
    payload |= {"template": template, "mean_length": count_genes(chromosomes).mean().round(2)}
    return payload | _serialize_sample(problem, state, lambda rows: chromosomes[rows])


def _serialize_sample(
    problem: Problem, state: State, get_chromosomes: Callable[[Indices], Chromosomes]
) -> Json:
    """Return a sample of `state`'s individuals, best first, or {} if genomes exceed `_MAX_DISPLAYED_BITS`."""
    if problem.genome.length > _MAX_DISPLAYED_BITS:
        return {}
    rows = problem.sample_indices(state.population, _DISPLAY_SAMPLE_SIZE)
    return {
        "genotypes": [decode_gene_pairs(chromosome) for chromosome in get_chromosomes(rows)],
        "genomes": state.population.genomes[rows],
        "values": state.population.values[rows],
    }


def _compute_defining_lengths(orders: Genomes, positions: Indices) -> Indices:
    """Return the defining length of each block in `positions` under each of the gene `orders`."""
    return np.asarray(np.ptp(orders.argsort(axis=1)[:, positions], axis=2))
