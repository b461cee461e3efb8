"""Gene provenance for many individuals at once, where no operator moves a gene to another position.

That is the classic GA on strings. It gives the results of `GenerationTrace.trace_survivor_provenance`, which takes
about 0.1 ms for each individual, in about that time for all.
"""

from collections.abc import Callable

import numpy as np

from app.analysis.trace.generation_trace import GeneOrigin, GeneProvenance, GenerationTrace
from app.analysis.trace.recorder import IN_PLACE_STAGES, NO_PARENT
from app.core.arrays import Indices
from app.core.genomes import Bits, Integers, Reals
from app.operators.base import InPlaceOperator
from app.operators.crossover.base import PositionalCrossover
from app.operators.gene_sources import NEW


def is_positional(trace: GenerationTrace) -> bool:
    """Return whether `trace_positional_provenance` applies to `trace`."""
    subpopulation, *others = trace.recording.subpopulations
    return (
        not others
        and type(trace.problem.genome) in (Bits, Integers, Reals)
        and subpopulation.results.keys() & {"crossover", *IN_PLACE_STAGES} == {"crossover", "mutation"}
        and _inherits_method(trace.crossover, PositionalCrossover.trace_donors)
        and _inherits_method(trace.get_operator("mutation"), InPlaceOperator.trace_positions)
    )


def _inherits_method(operator: object, method: Callable[..., object]) -> bool:
    return getattr(type(operator), method.__name__, None) is method


def trace_positional_provenance(trace: GenerationTrace, rows: Indices, positions: Indices) -> GeneProvenance:
    """Return the provenance of the gene at each of `positions`, in the matching one of `rows` of `trace.after`."""
    [subpopulation], crossover = trace.recording.subpopulations, trace.crossover
    assert isinstance(crossover, PositionalCrossover)
    parent_rows, crossed_genomes = trace.origins[rows], subpopulation.results["crossover"]
    is_child = parent_rows >= len(trace.before)
    indices = subpopulation.crossover_rows[parent_rows[is_child] - len(trace.before)]
    labels = crossover.label_donors(
        subpopulation.plans["crossover"], trace.problem.genome, len(crossed_genomes)
    )
    donors = indices // 2 * 2 + labels[indices, positions[is_child]].astype(np.int64)
    parent_rows[is_child] = subpopulation.selected_parents[donors]
    is_new = trace.before.genomes[parent_rows, positions] != trace.after.genomes[rows, positions]
    return GeneProvenance(
        np.where(is_new, GeneOrigin.MUTATED, GeneOrigin.INHERITED),
        np.where(is_new, NO_PARENT, parent_rows),
        np.where(is_new, NEW, positions),
    )
