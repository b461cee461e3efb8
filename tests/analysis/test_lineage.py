import numpy as np
import pytest

from app.analysis.lineage import Ancestry, FounderLineages
from app.config import RunConfig
from app.engine.loop import compute_next_state, trace_generation

ONEMAX = {"kind": "onemax", "length": 40}
SETUPS = {
    "bits": (ONEMAX, {}),
    "islands": (ONEMAX, {"islands": {"interval": 3}, "population": 24}),
    "catastrophes": (ONEMAX, {"catastrophe": {"stall": 1}}),
    "reals": ({"kind": "benchmark"}, {"mutation": {"per_gene": 0.05}}),
    "permutation": ({"kind": "sorting"}, {}),
    "tour": ({"kind": "tsp", "cities": 15}, {}),
}


def run_with_traces(problem, algorithm, generations):
    """Return the genomes of each of `generations`, and the traces between them."""
    config = RunConfig.model_validate(
        {"problem": problem, "algorithm": {"population": 12} | algorithm, "seed": 2}
    )
    state, traces = compute_next_state(config, config.get_phase(0), None), []
    genomes = [state.population.genomes]
    for _ in range(generations):
        state, trace = trace_generation(config, config.get_phase(0), state)
        genomes.append(state.population.genomes)
        traces.append(trace)
    return genomes, traces


def trace_ancestry(genomes, traces, row):
    ancestry = Ancestry.from_individual(len(traces), row, genomes[0].shape[1])
    for trace in reversed(traces):
        ancestry.step_backward(trace)
    return ancestry


@pytest.mark.parametrize("name", SETUPS)
def test_ancestry_locates_each_gene_in_source_ancestor(name):
    genomes, traces = run_with_traces(*SETUPS[name], 12)

    def get_gene_or_edge(genes, position):
        return {genes[position], genes[(position + 1) % len(genes)]} if name == "tour" else genes[position]

    causes = set()
    for row, genes in enumerate(genomes[-1]):
        ancestry = trace_ancestry(genomes, traces, row)
        document = ancestry.to_json(slice(None))
        for position, index in enumerate(document["genes"]):
            source = document["sources"][index]
            ancestor_genes = genomes[source["generation"]][source["index"]]
            assert get_gene_or_edge(ancestor_genes, ancestry.positions[position]) == get_gene_or_edge(
                genes, position
            )
            assert (source["cause"] == "founder") == (source["generation"] == 0)
            causes.add(source["cause"])
    assert "founder" in causes
    assert len(causes) > 1


def test_selection_only_run_descends_from_one_founder():
    selection_only = {"crossover": {"rate": 0}, "mutation": {"kind": "none"}}
    genomes, traces = run_with_traces(ONEMAX, selection_only, 30)
    takeover = FounderLineages.from_founders(0, 12)
    for trace in traces:
        takeover.step_forward(trace)
    document = takeover.to_json()
    winner = document["lines"][0]["founder"]
    assert (genomes[-1] == genomes[0][winner]).all()
    for line in document["lines"]:
        assert list(line["sizes"]) == [
            (rows == genomes[0][line["founder"]]).all(axis=1).sum() for rows in genomes
        ]
    sources = trace_ancestry(genomes, traces, 5).to_json(slice(None))["sources"]
    assert sources == [{"cause": "founder", "generation": 0, "index": winner, "genes": 40}]


def test_long_takeover_is_bounded_and_counts_all_lineages():
    _, traces = run_with_traces(
        ONEMAX, {"population": 300, "selection": {"kind": "tournament", "size": 1}}, 451
    )
    takeover = FounderLineages.from_founders(0, 300)
    for trace in traces:
        takeover.step_forward(trace)
    document = takeover.to_json()
    assert len(document["generations"]) <= 201
    assert (document["generations"][0], document["generations"][-1], len(document["lines"])) == (0, 451, 60)
    assert document["others"][0] == 240
    assert document["others"][-1] == 0
    assert (np.diff(document["alive"]) <= 0).all()
