"""Frame encoding of sorting networks and parasites."""

import numpy as np

from app.core.arrays import Genes, Genomes
from app.core.population import Population, argsort_by_score
from app.core.problem import Json
from app.problems.sorting_network.evaluation import compute_failure_matrix
from app.representations.comparator_network import PAIRS, Comparators

_MAX_DISPLAYED_PARASITES = 100


def encode_parasites(parasites: Population) -> Json:
    ranks = (
        np.linspace(0, len(parasites) - 1, min(_MAX_DISPLAYED_PARASITES, len(parasites))).round().astype(int)
    )
    sampled_parasites = parasites.select_rows(argsort_by_score(parasites.values, 1)[ranks])
    return {
        "inputs": sampled_parasites.genomes,
        "beaten": sampled_parasites.values.round(1),
        "count": len(parasites),
    }


def trace_input(genome: Comparators, genes: Genes, parasites: Population | None, generation: int) -> Json:
    """Trace an input through the network `genes`: a failing input if one exists, else a permutation."""
    source, values = _select_example_input(genome, genes, parasites, generation)
    states = [values.tolist()]
    for low, high in PAIRS[genome.get_active_comparators(genes)].tolist():
        state = states[-1].copy()
        state[low], state[high] = sorted((state[low], state[high]))
        states.append(state)
    return {"source": source, "states": states}


def _select_example_input(
    genome: Comparators, genes: Genes, parasites: Population | None, generation: int
) -> tuple[str, Genomes]:
    if parasites is not None:
        ranked_inputs = parasites.genomes[argsort_by_score(parasites.values, 1)]
        failed = compute_failure_matrix(genome, genes[None], ranked_inputs)[:, 0]
        if failed.any() or len(parasites) == 1:  # A single parasite was selected for inspection.
            return "parasite", ranked_inputs[failed.argmax()]
    if (unsorted_input := genome.find_unsorted_input(genes)) is not None:
        return "missed", unsorted_input
    return "numbers", np.random.default_rng(generation).permutation(genome.inputs) + 1
