import numpy as np
import pytest

from app.analysis.trace.generation_trace import GeneOrigin
from app.analysis.trace.recorder import NO_PARENT
from app.representations.move_sequence import STAY, Moves
from app.representations.tour import Tour
from tests.support.traces import TRACE_CONFIGS, iter_traces


def get_edge(genes, position):
    return {genes[position], genes[(position + 1) % len(genes)]}


@pytest.mark.parametrize("name", TRACE_CONFIGS)
def test_trace_origins_and_provenance_match_genomes(name):
    for trace in iter_traces(TRACE_CONFIGS[name]):
        parent_genomes, genome = trace.before.genomes, trace.problem.genome
        all_genomes = np.concatenate(
            [parent_genomes, *(subpopulation.genomes for subpopulation in trace.recording.subpopulations)]
        )
        if trace.algorithm.kind != "sahc":
            assert np.array_equal(all_genomes[trace.origins], trace.after.genomes)
            assert np.array_equal(
                np.append(trace.before.values, trace.child_values)[trace.origins], trace.after.values
            )
        for row, genes in enumerate(trace.after.genomes):
            provenance = trace.trace_survivor_provenance(row)
            inherited = provenance.causes == GeneOrigin.INHERITED
            assert np.array_equal(inherited, provenance.parent_rows != NO_PARENT)
            if "panmictic" not in name:
                assert set(provenance.parent_rows[inherited]) <= set(trace.survivor_parents[row])
            inherited_positions = np.flatnonzero(
                inherited & (genes != STAY) if isinstance(genome, Moves) else inherited
            )
            if isinstance(genome, Tour):
                assert all(
                    get_edge(genes, i)
                    == get_edge(parent_genomes[provenance.parent_rows[i]], provenance.positions[i])
                    for i in inherited_positions
                )
            else:
                assert np.array_equal(
                    genes[inherited_positions],
                    parent_genomes[
                        provenance.parent_rows[inherited_positions], provenance.positions[inherited_positions]
                    ],
                )


def test_provenance_follows_cuts_when_parent_genes_are_equal():
    algorithm = {
        "crossover": {"kind": "one_point", "rate": 1},
        "mutation": {"kind": "bit_flip", "per_gene": 0.1},
    }
    trace = next(iter_traces({"problem": {"kind": "onemax", "length": 12}, "algorithm": algorithm}))
    plans = trace.recording.subpopulations[0].plans
    for child, (first_parent, second_parent) in enumerate(trace.parents):
        cut, sites = plans["crossover"]["cuts"][child // 2, 0], plans["mutation"]["sites"]
        expected = np.array([first_parent] * cut + [second_parent] * (12 - cut))
        expected[sites[sites[:, 0] == child, 1]] = NO_PARENT
        provenance = trace.trace_child_provenance(child)
        assert np.array_equal(provenance.parent_rows, expected)
        assert np.array_equal(provenance.causes == GeneOrigin.MUTATED, expected == NO_PARENT)
